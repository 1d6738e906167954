// Where a picture goes, a band of rows at a time.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "base/size.hpp"

namespace escapade {

// All that coloring knows about a pixel, but for its count: `Escape` in kernels/common/escape.cl.
struct RecordDetail {
  float fraction;  // count + fraction is continuous from pixel to pixel. It need not lie between 0 and 1.
  float distance;  // To the set, in pixels; 0 when not estimated.
  float angle;     // Of the direction towards higher |z|, anticlockwise from the picture's right, in radians.
  // Inside, that of the cycle, or 0 when none was found. Outside, in the records of a sink, the angle of the z that
  // escaped, in 2^-32 turns.
  std::uint32_t period;
};

struct ImageHeader {
  Size size;
  unsigned depth = 8;  // Bits a channel: 8 or 16.
  std::string scene;   // UTF-8 text that formats with room for it carry along; may be empty.
  // For records: the count of an interior pixel, and what to add to count + fraction to get n − log_p(ln |z_n| / ln R).
  std::uint64_t limit = 0;
  double smooth_shift = 0;
};

// Whole rows, valid during the call that is given them. A span that no sink asked for is empty.
struct Rows {
  std::uint32_t height = 0;
  std::span<const std::uint8_t> colors;  // sRGB R, G, B without padding; 16-bit channels are big-endian.
  std::span<const std::int64_t> counts;
  std::span<const RecordDetail> details;
  std::span<const std::array<float, 4>> lights;  // Linear R, G, B and a spare.
};

// Records are counts, details and lights.
enum class Content { Colors, Counts, Records };

// Call begin, write the rows from the top down in bands of any height, then finish and commit.
// A sink destroyed before commit leaves nothing behind, and any older file as it was.
class Sink {
 public:
  virtual ~Sink() = default;

  [[nodiscard]] virtual Content content() const = 0;
  virtual void begin(const ImageHeader& header) = 0;
  virtual void write(const Rows& rows) = 0;
  // Writes all that is left. A full disk shows here at the latest, before any output has replaced an older file.
  virtual void finish() = 0;
  virtual void commit() = 0;
};

// What the sink for this path takes. Opens nothing, and throws as open_sink does for the extension and the size.
Content check_format(const std::string& path, Size size);

// Chooses the format by the extension; "-" is PNG on standard output. Throws InputError for an unknown
// extension, a size that the format cannot hold, or a place that cannot be written.
std::unique_ptr<Sink> open_sink(const std::string& path, Size size);

}  // namespace escapade
