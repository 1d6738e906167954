// An entry is a `StoredHead`, the cache key, and blocks of records. A block is its length in four bytes and a gzip
// member, which holds the first byte of each of its records, then the second of each, and so on. All is little-endian.
#include "sequence/strips/cache.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/input_file.hpp"
#include "base/output_file.hpp"
#include "base/parallel.hpp"
#include "base/size.hpp"
#include "image/deflate.hpp"

namespace escapade {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(RecordDetail) == 16,
              "records are stored as they lie in memory");

// The byte planes of this many records fit in a core's cache.
constexpr std::uint64_t block_records = 1U << 15;

struct StoredHead {
  std::array<char, 8> magic{'E', 'S', 'C', 'S', 'T', 'R', 'I', 'P'};
  std::uint32_t version = 1;
  std::uint32_t record_bytes = 0;
  std::uint64_t records = 0;
  std::uint64_t key_bytes = 0;
};

// A field is an array that holds `width` bytes for each record.
template <class Byte>
struct Field {
  Byte* bytes;
  std::size_t width;
};

template <class Byte>
struct StoredArrays {
  std::uint64_t count;
  std::vector<Field<Byte>> fields;

  [[nodiscard]] std::uint32_t width() const {
    std::uint32_t sum = 0;
    for (const Field<Byte>& field : fields) sum += field.width;
    return sum;
  }
  [[nodiscard]] std::uint64_t blocks() const { return divide_up(count, block_records); }
  [[nodiscard]] std::uint64_t count_in(std::uint64_t block) const {
    return std::min(block_records, count - block * block_records);
  }

  // Calls visit(byte of a record, its place in the byte planes) for each byte of a block.
  template <class Visit>
  void pair_with_planes(std::uint64_t block, std::uint8_t* plane, Visit visit) const {
    const std::uint64_t length = count_in(block);
    for (const auto [bytes, stride] : fields) {
      for (std::size_t byte = 0; byte < stride; ++byte, plane += length) {
        Byte* const first = bytes + block * block_records * stride + byte;
        for (std::uint64_t i = 0; i < length; ++i) visit(first[i * stride], plane[i]);
      }
    }
  }
};

using RecordsToStore = StoredArrays<const std::uint8_t>;
using RecordsToLoad = StoredArrays<std::uint8_t>;

template <class Value>
auto records_in(std::span<Value> values) {
  using Byte = std::conditional_t<std::is_const_v<Value>, const std::uint8_t, std::uint8_t>;
  return StoredArrays<Byte>{values.size(), {{reinterpret_cast<Byte*>(values.data()), sizeof(Value)}}};
}

template <class Byte>
StoredArrays<Byte> records_in(const PerChannel<std::span<std::byte>>& channels) {
  StoredArrays<Byte> records{channels[Channel::Count].size() / sizeof(std::int64_t)};
  for (const Channel channel : shaded_channels) {
    const std::span bytes = channels[channel];
    if (!bytes.empty()) records.fields.push_back({reinterpret_cast<Byte*>(bytes.data()), bytes.size() / records.count});
  }
  return records;
}

template <class Value>
std::string stored_form(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class Byte>
std::string header_of(const StoredArrays<Byte>& records, std::string_view cache_key) {
  return stored_form(
             StoredHead{.record_bytes = records.width(), .records = records.count, .key_bytes = cache_key.size()})
      .append(cache_key);
}

// A batch of blocks bounds the memory that deflated data takes.
std::uint64_t blocks_at_once() { return std::uint64_t{4} * core_count(); }

// Each thread keeps its buffer, because touching fresh pages costs more than filling them.
std::span<std::uint8_t> plane_buffer(std::size_t bytes) {
  thread_local std::vector<std::uint8_t> planes;
  planes.resize(bytes);
  return planes;
}

std::string deflate_block(const RecordsToStore& records, std::uint64_t block) {
  const std::span planes = plane_buffer(records.count_in(block) * records.width());
  records.pair_with_planes(block, planes.data(), [](std::uint8_t byte, std::uint8_t& place) { place = byte; });
  const std::string_view member = deflated(planes, DeflateFormat::Gzip);
  return stored_form(static_cast<std::uint32_t>(member.size())).append(member);
}

bool inflate_block(std::string_view member, const RecordsToLoad& records, std::uint64_t block) {
  const std::span planes = plane_buffer(records.count_in(block) * records.width());
  if (!inflate_exactly(member, DeflateFormat::Gzip, planes)) return false;
  records.pair_with_planes(block, planes.data(), [](std::uint8_t& byte, std::uint8_t place) { byte = place; });
  return true;
}

void store_entry(const std::string& path, std::string_view cache_key, const RecordsToStore& records) {
  OutputFile file(path);
  file.write(header_of(records, cache_key));
  parallel_in_order(
      records.blocks(), blocks_at_once(), [&](std::size_t block) { return deflate_block(records, block); },
      [&](const std::string& block) { file.write(block); });
  file.commit();
}

// Bytes past the end of the file read as zeros.
template <class Value>
Value read_stored(InputFile& file) {
  std::array<char, sizeof(Value)> bytes{};
  std::ranges::copy(file.read(sizeof(Value)), bytes.begin());
  return std::bit_cast<Value>(bytes);
}

bool load_entry(const std::string& path, std::string_view cache_key, const RecordsToLoad& records) {
  InputFile file(path);
  const std::string header = header_of(records, cache_key);
  if (file.read(header.size()) != header) return false;
  std::atomic<bool> sound = true;
  for (std::uint64_t first = 0; sound && first < records.blocks(); first += blocks_at_once()) {
    std::vector<std::string> members(std::min(blocks_at_once(), records.blocks() - first));
    for (std::string& member : members) {
      const auto length = read_stored<std::uint32_t>(file);
      if (length > most_deflated_bytes(block_records * records.width())) return false;
      member = file.read(length);
      if (member.size() != length) return false;
    }
    parallel_for(members.size(), [&](std::size_t i) {
      if (!inflate_block(members[i], records, first + i)) sound = false;
    });
  }
  return sound && file.read(1).empty();
}

std::string entry_path(const std::filesystem::path& folder, std::string_view name, std::string_view cache_key,
                       std::string_view extension) {
  return folder / fmt::format("{}-{}{}", name, digest_of(cache_key), extension);
}

}  // namespace

StripCache::StripCache(std::filesystem::path folder) : folder_(std::move(folder)) {
  check_writable(folder_ / "*.strip");
  make_folder(folder_);
}

bool StripCache::has(std::string_view name, std::string_view cache_key) const {
  std::error_code unknown;
  return std::filesystem::exists(entry_path(folder_, name, cache_key, ".strip"), unknown);
}

bool StripCache::load(std::string_view name, std::string_view cache_key,
                      const PerChannel<std::span<std::byte>>& records) const {
  try {
    return load_entry(entry_path(folder_, name, cache_key, ".strip"), cache_key, records_in<std::uint8_t>(records));
  } catch (const InputError&) {
    return false;
  }
}

void StripCache::store(std::string_view name, std::string_view cache_key,
                       const PerChannel<std::span<std::byte>>& records) const {
  store_entry(entry_path(folder_, name, cache_key, ".strip"), cache_key, records_in<const std::uint8_t>(records));
}

std::optional<std::vector<double>> StripCache::load(std::string_view name, std::string_view cache_key) const {
  const std::string path = entry_path(folder_, name, cache_key, ".numbers");
  try {
    InputFile file(path);
    const std::uint64_t count = read_stored<StoredHead>(file).records;
    // A damaged count must not claim all memory. Deflate packs at most 1,032 bytes into one.
    std::error_code error;
    const std::uint64_t length = std::filesystem::file_size(path, error);
    if (error || count > length * 1032 / sizeof(double)) return std::nullopt;
    std::vector<double> numbers(count);
    if (!load_entry(path, cache_key, records_in(std::span(numbers)))) return std::nullopt;
    return numbers;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void StripCache::store(std::string_view name, std::string_view cache_key, std::span<const double> numbers) const {
  store_entry(entry_path(folder_, name, cache_key, ".numbers"), cache_key, records_in(numbers));
}

}  // namespace escapade
