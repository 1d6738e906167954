#include "image/exr_row.hpp"

#include <Imath/half.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/text.hpp"
#include "image/deflate.hpp"

namespace escapade {
namespace {

static_assert(std::endian::native == std::endian::little, "samples are stored as they lie in memory");

constexpr std::uint32_t all_ones = std::numeric_limits<std::uint32_t>::max();
// Between these lengths, a vector of floats keeps its direction.
constexpr float shortest_vector = 0x1p-124F;
constexpr float longest_vector = 0x1p124F;

ExrPlane statistic_plane(std::size_t index) {
  return static_cast<ExrPlane>(static_cast<std::size_t>(ExrPlane::Statistic) + index);
}

std::size_t sample_bytes(const ExrChannel& channel) { return channel.type == EXR_PIXEL_HALF ? 2 : 4; }

// A row without compression holds all samples of one channel, then all of the next.
class PlainRow {
 public:
  PlainRow(std::uint8_t* bytes, const ExrRows& file, unsigned sample) {
    for (const ExrChannel& channel : file.channels()) {
      if (channel.sample == sample) starts_.at(static_cast<std::size_t>(channel.plane)) = bytes;
      bytes += file.header().size.width * sample_bytes(channel);
    }
  }

  [[nodiscard]] bool has(ExrPlane plane) const { return start(plane) != nullptr; }

  template <class Sample>
  void set(ExrPlane plane, std::size_t column, Sample sample) const {
    std::memcpy(start(plane) + column * sizeof sample, &sample, sizeof sample);
  }

  template <class Sample>
  [[nodiscard]] Sample get(ExrPlane plane, std::size_t column) const {
    Sample sample{};
    std::memcpy(&sample, start(plane) + column * sizeof sample, sizeof sample);
    return sample;
  }

 private:
  [[nodiscard]] std::uint8_t* start(ExrPlane plane) const { return starts_[static_cast<std::size_t>(plane)]; }

  std::array<std::uint8_t*, static_cast<std::size_t>(ExrPlane::Statistic) + statistic_names.size()> starts_{};
};

// Each thread keeps a plain and a filtered row, because touching fresh pages costs more than filling them.
auto& row_buffers(std::size_t bytes) {
  thread_local std::array<std::vector<std::uint8_t>, 2> buffers;
  for (auto& buffer : buffers) buffer.resize(bytes);
  return buffers;
}

// An orbit that has not converged has a NaN in both halves.
constexpr std::uint32_t no_attractor = 0x7e00'7e00;

void store_record(const PlainRow& row, std::size_t column, const ImageHeader& header, std::int64_t count,
                  const RecordDetail& detail) {
  const bool inside = static_cast<std::uint64_t>(count) >= header.limit;
  // The other programs count the step that escapes.
  const std::int64_t stored = inside ? -1 : count + 1 + exr_count_bias;
  row.set(ExrPlane::Low, column, static_cast<std::uint32_t>(stored));
  if (row.has(ExrPlane::High)) row.set(ExrPlane::High, column, static_cast<std::uint32_t>(stored >> 32));
  row.set(ExrPlane::Fraction, column, detail.fraction);
  row.set(ExrPlane::Period, column, inside ? detail.period : 0);
  if (row.has(ExrPlane::AttractorX)) {
    const std::uint32_t attractor = !inside && detail.attractor != 0 ? detail.attractor : no_attractor;
    row.set(ExrPlane::AttractorX, column, static_cast<std::uint16_t>(attractor));
    row.set(ExrPlane::AttractorY, column, static_cast<std::uint16_t>(attractor >> 16));
  }
  const bool has_distance = !inside && detail.distance > 0;
  const float distance = std::clamp(detail.distance, shortest_vector, longest_vector);
  row.set(ExrPlane::DistanceX, column, has_distance ? distance * std::cos(detail.normal) : 0.0F);
  row.set(ExrPlane::DistanceY, column, has_distance ? -distance * std::sin(detail.normal) : 0.0F);  // Down the rows.
}

// Only the first sample has these channels, which serve other programs.
void store_picture(const PlainRow& row, std::size_t column, const ImageHeader& header, const Rows& rows,
                   std::size_t pixel) {
  constexpr float below_one = 1 - 0x1p-24F;
  const bool inside = rows.is_inside(pixel, header.limit);
  const auto shifted = static_cast<float>(rows.details[pixel].fraction + header.smooth_shift);
  row.set(ExrPlane::Clamped, column, !inside && shifted > 0 ? std::min(shifted, below_one) : 0.0F);
  // Cutting to a float's 24 bits keeps the angle below a whole turn.
  row.set(ExrPlane::Turns, column, inside ? 0.0F : static_cast<float>(rows.escape_angles[pixel] >> 8) * 0x1p-24F);
  const auto [red, green, blue, alpha] = rows.linear_rgb[pixel];
  row.set(ExrPlane::Red, column, imath_float_to_half(red));
  row.set(ExrPlane::Green, column, imath_float_to_half(green));
  row.set(ExrPlane::Blue, column, imath_float_to_half(blue));
  if (header.has_alpha) row.set(ExrPlane::Alpha, column, imath_float_to_half(alpha));
}

// The three arrays need not be aligned.
void store_records(const PlainRow& row, const ImageHeader& header, const void* counts, const void* details,
                   const void* statistics) {
  const auto load = []<class Value>(const void* values, std::size_t index, Value value) {
    std::memcpy(&value, static_cast<const std::byte*>(values) + index * sizeof value, sizeof value);
    return value;
  };
  const std::size_t count = header.statistics.size();
  for (std::size_t column = 0; column < header.size.width; ++column) {
    store_record(row, column, header, load(counts, column, std::int64_t()), load(details, column, RecordDetail()));
    for (std::size_t i = 0; i < count; ++i)
      row.set(statistic_plane(i), column, load(statistics, column * count + i, 0.0F));
  }
}

std::uint32_t load_escape_angle(const PlainRow& row, std::size_t column) {
  const auto turns = row.get<float>(ExrPlane::Turns, column);
  return turns > 0 && turns < 1 ? static_cast<std::uint32_t>(turns * 0x1p32F) : 0;
}

// Returns false for a count that no pixel can have.
bool load_record(const PlainRow& row, std::size_t column, std::uint64_t limit, std::int64_t& count,
                 RecordDetail& detail) {
  const auto low = row.get<std::uint32_t>(ExrPlane::Low, column);
  const std::uint64_t high = row.has(ExrPlane::High) ? row.get<std::uint32_t>(ExrPlane::High, column) : 0;
  detail = {.fraction = row.get<float>(ExrPlane::Fraction, column)};
  if (low == all_ones && (high == all_ones || !row.has(ExrPlane::High))) {
    count = static_cast<std::int64_t>(limit);
    detail.period = row.get<std::uint32_t>(ExrPlane::Period, column);
    return true;
  }
  const std::uint64_t steps = (high << 32 | low) - 1 - exr_count_bias;
  count = static_cast<std::int64_t>(steps);
  const auto right = row.get<float>(ExrPlane::DistanceX, column);
  const auto down = row.get<float>(ExrPlane::DistanceY, column);
  detail.distance = static_cast<float>(std::sqrt(double{right} * right + double{down} * down));
  detail.normal = std::atan2(-down, right);
  if (row.has(ExrPlane::AttractorX)) {
    const std::uint32_t attractor = row.get<std::uint16_t>(ExrPlane::AttractorX, column) |
                                    std::uint32_t{row.get<std::uint16_t>(ExrPlane::AttractorY, column)} << 16;
    detail.attractor = attractor == no_attractor ? 0 : attractor;
  }
  return steps < limit;
}

// ZIPS deflates the even bytes and then the odd ones, each as its difference from the one before, plus 128.
void filter_row(std::span<const std::uint8_t> plain, std::span<std::uint8_t> filtered) {
  const std::size_t pairs = plain.size() / 2;
  filtered[0] = plain[0];
  filtered[pairs] = static_cast<std::uint8_t>(plain[1] - plain[plain.size() - 2] + 128);
  for (std::size_t i = 1; i < pairs; ++i) {
    filtered[i] = static_cast<std::uint8_t>(plain[2 * i] - plain[2 * i - 2] + 128);
  }
  for (std::size_t i = 1; i < pairs; ++i) {
    filtered[pairs + i] = static_cast<std::uint8_t>(plain[2 * i + 1] - plain[2 * i - 1] + 128);
  }
}

void unfilter_row(std::span<const std::uint8_t> filtered, std::span<std::uint8_t> plain) {
  const std::size_t pairs = plain.size() / 2;
  std::uint8_t byte = 128;
  for (std::size_t odd = 0; odd < 2; ++odd) {
    for (std::size_t i = 0; i < pairs; ++i) {
      byte += static_cast<std::uint8_t>(filtered[odd * pairs + i] - 128);
      plain[2 * i + odd] = byte;
    }
  }
}

std::vector<ExrChannel> record_channels_of(const ImageHeader& header) {
  const bool two_words = header.limit + exr_count_bias >= all_ones;
  std::vector<ExrChannel> channels{
      {ExrPlane::DistanceX, "DEX", EXR_PIXEL_FLOAT},
      {ExrPlane::DistanceY, "DEY", EXR_PIXEL_FLOAT},
      {ExrPlane::Low, two_words ? "N0" : "N", EXR_PIXEL_UINT},
      {ExrPlane::Fraction, "escapade.fraction", EXR_PIXEL_FLOAT},
      {ExrPlane::Period, "escapade.period", EXR_PIXEL_UINT},
  };
  if (two_words) channels.push_back({ExrPlane::High, "N1", EXR_PIXEL_UINT});
  if (header.may_converge) {
    channels.push_back({ExrPlane::AttractorX, "escapade.attractor.x", EXR_PIXEL_HALF});
    channels.push_back({ExrPlane::AttractorY, "escapade.attractor.y", EXR_PIXEL_HALF});
  }
  for (std::size_t i = 0; const std::string_view name : header.statistics.names())
    channels.push_back({statistic_plane(i++), "escapade." + std::string(name), EXR_PIXEL_FLOAT});
  return channels;
}

}  // namespace

ExrRows::ExrRows(ImageHeader header)
    : header_(std::move(header)),
      channels_{{ExrPlane::Red, "R", EXR_PIXEL_HALF},
                {ExrPlane::Green, "G", EXR_PIXEL_HALF},
                {ExrPlane::Blue, "B", EXR_PIXEL_HALF},
                {ExrPlane::Clamped, "NF", EXR_PIXEL_FLOAT},
                {ExrPlane::Turns, "T", EXR_PIXEL_FLOAT}} {
  if (header_.has_alpha) channels_.push_back({ExrPlane::Alpha, "A", EXR_PIXEL_HALF});
  for (unsigned sample = 0; sample < header_.kept_samples; ++sample) {
    const std::string layer = sample == 0 ? "" : "sample" + std::to_string(sample) + '.';
    for (const ExrChannel& channel : record_channels_of(header_))
      channels_.push_back({channel.plane, layer + channel.name, channel.type, sample});
  }
  std::ranges::sort(channels_, {}, &ExrChannel::name);
  for (const ExrChannel& channel : channels_) row_bytes_ += header_.size.width * sample_bytes(channel);
}

std::string_view ExrRows::pack(const Rows& rows, std::uint32_t row) const {
  const std::size_t width = header_.size.width;
  const std::size_t first = row * width;
  auto& [plain, filtered] = row_buffers(row_bytes_);
  const PlainRow picture(plain.data(), *this, 0);
  for (std::size_t column = 0; column < width; ++column) store_picture(picture, column, header_, rows, first + column);
  store_records(picture, header_, &rows.counts[first], &rows.details[first],
                rows.statistics.data() + first * header_.statistics.size());
  const std::byte* counts = rows.later_samples.data() + rows.later_samples.size() / rows.height * row;
  for (unsigned sample = 1; sample < header_.kept_samples; ++sample) {
    const std::byte* const details = counts + width * sizeof(std::int64_t);
    const std::byte* const statistics = details + width * sizeof(RecordDetail);
    store_records(PlainRow(plain.data(), *this, sample), header_, counts, details, statistics);
    counts = statistics + width * header_.statistics.size() * sizeof(float);
  }
  filter_row(plain, filtered);
  const std::string_view chunk = deflated(filtered, DeflateFormat::Zlib);
  // A row that does not shrink is stored plain, which readers can tell by its length.
  return chunk.size() < plain.size() ? chunk : bytes_of(plain);
}

bool ExrRows::unpack(std::string_view chunk, std::span<const RecordSpans> samples, std::uint32_t row) const {
  auto& [plain, filtered] = row_buffers(row_bytes_);
  if (chunk.size() == plain.size()) {
    std::ranges::copy(chunk, plain.begin());
  } else {
    if (!inflate_exactly(chunk, DeflateFormat::Zlib, filtered)) return false;
    unfilter_row(filtered, plain);
  }
  const std::size_t width = header_.size.width;
  for (unsigned sample = 0; const RecordSpans& records : samples) {
    const PlainRow stored(plain.data(), *this, sample++);
    const std::size_t statistics = records.statistics.empty() ? 0 : header_.statistics.size();
    for (std::size_t column = 0, pixel = row * width; column < width; ++column, ++pixel) {
      if (!load_record(stored, column, header_.limit, records.counts[pixel], records.details[pixel])) return false;
      if (stored.has(ExrPlane::Turns)) records.escape_angles[pixel] = load_escape_angle(stored, column);
      for (std::size_t i = 0; i < statistics; ++i)
        records.statistics[pixel * statistics + i] = stored.get<float>(statistic_plane(i), column);
    }
  }
  return true;
}

}  // namespace escapade
