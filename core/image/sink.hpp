// Declares the sinks, which take a picture a band of rows at a time, and their file formats.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/output_file.hpp"
#include "base/size.hpp"
#include "image/channels.hpp"
#include "image/statistic_set.hpp"

namespace escapade {

struct ImageHeader {
  Size size;
  unsigned depth = 8;       // A color channel has so many bits: 8 or 16.
  std::string scene;        // Formats that have room for it carry this UTF-8 text, which may be empty.
  std::uint64_t limit = 0;  // An interior pixel has this count.
  double smooth_shift = 0;  // Adding this to count + fraction gives n − log_p(ln |z_n| / ln R).
  StatisticSet statistics;
  bool may_converge = false;  // The records say where their orbits converged.
  bool has_alpha = false;
  unsigned kept_samples = 1;  // The records of so many samples are kept.

  [[nodiscard]] std::size_t color_bytes() const { return std::size_t{has_alpha ? 4U : 3U} * depth / 8; }
};

// Call begin, write the rows from the top down in bands of any height, then finish and commit.
// A sink destroyed before commit leaves nothing behind, and any older file as it was.
class Sink {
 public:
  virtual ~Sink() = default;

  [[nodiscard]] virtual Channels channels() const = 0;
  virtual void begin(const ImageHeader& header) = 0;
  virtual void write(const Rows& rows) = 0;
  // Writes all that is left. A full disk shows here at the latest, before any output has replaced an older file.
  virtual void finish() = 0;
  virtual void commit() = 0;
};

// Returns the channels of the sink for this path. It opens nothing, but checks the extension and the size.
Channels check_format(const std::string& path, Size size);

// Throws InputError if the format of this path holds colors, and cannot make them transparent.
void check_transparency(const std::string& path);

// Chooses the format by the extension; "-" is PNG on standard output. Throws InputError for an unknown
// extension, a size that the format cannot hold, or a place that cannot be written.
std::unique_ptr<Sink> open_sink(const std::string& path, Size size);

// Lists the extensions of pictures, in lower case and with the dot.
std::vector<std::string_view> sink_extensions();

// Makes a sink in the format of the path, which writes to another file.
std::unique_ptr<Sink> make_sink(const std::string& path, OutputFile file);
std::unique_ptr<Sink> make_png_sink(OutputFile file);
std::unique_ptr<Sink> make_jpeg_sink(OutputFile file);
std::unique_ptr<Sink> make_npy_sink(OutputFile file);
std::unique_ptr<Sink> make_npz_sink(OutputFile file);
std::unique_ptr<Sink> make_exr_sink(OutputFile file);

}  // namespace escapade
