// Writes records as NumPy arrays in a ZIP64 archive. Each band adds to all the arrays, which a ZIP library cannot do,
// so they are stored without compression at places that are known from the start.
#include <Imath/half.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/digest.hpp"
#include "base/parallel.hpp"
#include "image/file_sink.hpp"
#include "image/npy.hpp"

namespace escapade {
namespace {

template <class... Numbers>
std::string little_endian(Numbers... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

using U16 = std::uint16_t;
constexpr U16 zip64_version = 45;
// A field of this value is given in full by a ZIP64 record.
constexpr std::uint32_t see_zip64 = 0xffffffff;

struct NpzArray {
  std::string name, header;
  std::function<std::string(const Rows&)> bytes_of;
  std::uint64_t length = 0;  // This counts the header too.
  std::uint64_t start = 0, written = 0;
  std::uint32_t crc = 0;

  // The local header and the directory both have these fields. The date is the format's first, 1 January 1980.
  [[nodiscard]] std::string description(U16 extra_bytes) const {
    return little_endian(zip64_version, U16{0}, U16{0}, U16{0}, U16{0x21}, crc, see_zip64, see_zip64,
                         static_cast<U16>(name.size()), extra_bytes);
  }
  [[nodiscard]] std::string local_header() const {
    return "PK\3\4" + description(20) + name + little_endian(U16{1}, U16{16}, length, length);
  }
  [[nodiscard]] std::string directory_entry() const {
    return "PK\1\2" + little_endian(zip64_version) + description(28) +
           little_endian(U16{0}, U16{0}, U16{0}, 0U, see_zip64) + name +
           little_endian(U16{1}, U16{24}, length, length, start);
  }
};

class NpzSink final : public FileSink {
 public:
  using FileSink::FileSink;

  [[nodiscard]] Channels channels() const override { return all_numbers; }

 private:
  template <class Value, class Read>
  void add(std::string name, std::string_view type, Size size, Read read) {
    std::ranges::replace(name, '.', '_');
    NpzArray& array = arrays_.emplace_back(NpzArray{name + ".npy", npy_header(type, size)});
    array.bytes_of = [read](const Rows& rows) {
      std::string bytes(rows.counts.size() * sizeof(Value), '\0');
      for (std::size_t pixel = 0; pixel < rows.counts.size(); ++pixel) {
        const Value value = read(rows, pixel);
        std::copy_n(reinterpret_cast<const char*>(&value), sizeof value, &bytes[pixel * sizeof value]);
      }
      return bytes;
    };
    array.length = array.header.size() + size.area() * sizeof(Value);
    array.start = end_;
    end_ += array.local_header().size() + array.length;
    array.crc = crc32_of(array.header);
    append(array, array.header);
  }

  void write_header(const ImageHeader& header) override {
    const Size size = header.size;
    const std::uint64_t limit = header.limit;
    add<std::int64_t>("count", "<i8", size, [](const Rows& rows, std::size_t at) { return rows.counts[at]; });
    add<double>("smooth", "<f8", size, [=](const Rows& rows, std::size_t at) { return rows.smooth_at(at, limit); });
    add<float>("distance", "<f4", size, [](const Rows& rows, std::size_t at) { return rows.details[at].distance; });
    add<std::int64_t>("period", "<i8", size,
                      [=](const Rows& rows, std::size_t at) { return rows.period_at(at, limit); });
    for (int part = 0; header.may_converge && part < 2; ++part) {
      add<float>(part == 0 ? "attractor.x" : "attractor.y", "<f4", size, [=](const Rows& rows, std::size_t at) {
        const std::uint32_t halves = rows.is_inside(at, limit) ? 0 : rows.details[at].attractor;
        return halves == 0 ? NAN : imath_half_to_float(static_cast<U16>(halves >> (16 * part)));
      });
    }
    for (std::size_t k = 0; const std::string_view name : header.statistics.names()) {
      add<float>(std::string(name), "<f4", size,
                 [place = k++, count = header.statistics.size()](const Rows& rows, std::size_t at) {
                   return rows.statistics[at * count + place];
                 });
    }
  }

  void write_rows(const Rows& rows) override {
    std::vector<std::string> parts(arrays_.size());
    parallel_for(arrays_.size(), [&](std::size_t i) {
      parts[i] = arrays_[i].bytes_of(rows);
      arrays_[i].crc = crc32_of(parts[i], arrays_[i].crc);
    });
    for (std::size_t i = 0; i < arrays_.size(); ++i) append(arrays_[i], parts[i]);
  }

  void append(NpzArray& array, std::string_view bytes) {
    file().write_at(array.start + array.local_header().size() + array.written, bytes);
    array.written += bytes.size();
  }

  void write_trailer() override {
    std::string directory;
    for (const NpzArray& array : arrays_) {
      file().write_at(array.start, array.local_header());
      directory += array.directory_entry();
    }
    const std::uint64_t count = arrays_.size();
    const std::uint64_t length = directory.size();
    file().write_at(
        end_, directory + "PK\6\6" +
                  little_endian(std::uint64_t{44}, zip64_version, zip64_version, 0U, 0U, count, count, length, end_) +
                  "PK\6\7" + little_endian(0U, end_ + length, 1U) + "PK\5\6" +
                  little_endian(0U, static_cast<U16>(count), static_cast<U16>(count), see_zip64, see_zip64, U16{0}));
  }

  std::vector<NpzArray> arrays_;
  std::uint64_t end_ = 0;  // The directory starts here.
};

}  // namespace

std::unique_ptr<Sink> make_npz_sink(OutputFile file) { return std::make_unique<NpzSink>(std::move(file)); }

}  // namespace escapade
