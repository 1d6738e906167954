// Packs and unpacks a row of records as a chunk of an EXR file, in the channels that Kalles Fraktaler and Fraktaler 3
// use.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "image/exr_context.hpp"
#include "image/sink.hpp"

namespace escapade {

// The bias keeps every stored count above 0, which stands for a pixel that was not computed.
constexpr int exr_count_bias = 1024;

// A row is packed whole, at some 34 bytes a pixel on each core.
constexpr std::uint32_t longest_exr_side = 1'000'000;

constexpr unsigned most_kept_samples = 64;

// A plane is a channel's meaning. The orbit statistics are numbered on from the last.
enum class ExrPlane {
  Red,
  Green,
  Blue,
  Alpha,
  DistanceX,
  DistanceY,
  Low,
  High,
  Clamped,
  Turns,
  Fraction,
  Period,
  AttractorX,
  AttractorY,
  Statistic
};

struct ExrChannel {
  ExrPlane plane;
  std::string name;
  exr_pixel_type_t type;
  unsigned sample = 0;  // A later sample has a layer of its own, such as sample1.N.
};

// The records of one sample are read into these. Only the first has escape angles, and statistics may be left out.
struct RecordSpans {
  std::span<std::int64_t> counts;
  std::span<RecordDetail> details;
  std::span<std::uint32_t> escape_angles;
  std::span<float> statistics;
};

class ExrRows {
 public:
  explicit ExrRows(ImageHeader header = {});

  [[nodiscard]] const ImageHeader& header() const { return header_; }
  // The channels are sorted by name, as in a file. The limit decides whether counts take one word or two.
  [[nodiscard]] const std::vector<ExrChannel>& channels() const { return channels_; }
  // A row takes so many bytes without compression, and no chunk takes more.
  [[nodiscard]] std::size_t row_bytes() const { return row_bytes_; }

  // Returns the chunk for one row of the band, with ZIPS compression. It lasts until this thread packs another.
  [[nodiscard]] std::string_view pack(const Rows& rows, std::uint32_t row) const;
  // Fills one row of the first samples' spans. Returns false when the chunk is damaged.
  [[nodiscard]] bool unpack(std::string_view chunk, std::span<const RecordSpans> samples, std::uint32_t row) const;

 private:
  ImageHeader header_;
  std::vector<ExrChannel> channels_;
  std::size_t row_bytes_ = 0;
};

}  // namespace escapade
