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

// A plane is a channel's meaning. The orbit statistics are numbered on from the last.
enum class ExrPlane {
  Red,
  Green,
  Blue,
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
};

// Returns the channels sorted by name, as in a file. The limit decides whether counts take one word or two.
std::vector<ExrChannel> exr_channels(const ImageHeader& header);

// Returns the bytes of a row without compression, which no chunk exceeds.
std::size_t exr_row_bytes(const ImageHeader& header);

// Returns the chunk for one row of the band, with ZIPS compression.
std::string pack_exr_row(const ImageHeader& header, const Rows& rows, std::uint32_t row);

// Returns false when the chunk is damaged. The spans are one row long.
[[nodiscard]] bool unpack_exr_row(const ImageHeader& header, std::string_view chunk, std::span<std::int64_t> counts,
                                  std::span<RecordDetail> details, std::span<std::uint32_t> escape_angles);

}  // namespace escapade
