// Where a picture goes, a band of rows at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "base/size.hpp"

namespace escapade {

struct ImageHeader {
  Size size;
  unsigned depth = 8;  // Bits a channel: 8 or 16.
  std::string scene;   // UTF-8 text that formats with room for it carry along; may be empty.
  std::string
      remark;  // A line of ASCII, without its end, that goes near the start of the file as a comment; may be empty.
};

// Whole rows, valid during the call that is given them. A span that no sink asked for is empty.
struct Rows {
  std::uint32_t height = 0;
  std::span<const std::uint8_t> colors;  // sRGB R, G, B without padding; 16-bit channels are big-endian.
  std::span<const std::int64_t> counts;
};

enum class Content { Colors, Counts };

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
