// The file formats that pictures are written in.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/output_file.hpp"
#include "image/sink.hpp"

namespace escapade {

// These two list the extensions of pictures and of a sequence's frames, in lower case and with the dot.
std::vector<std::string_view> sink_extensions();
std::vector<std::string_view> frame_extensions();

std::unique_ptr<Sink> make_png_sink(OutputFile file);
std::unique_ptr<Sink> make_jpeg_sink(OutputFile file);
std::unique_ptr<Sink> make_npy_sink(OutputFile file);
std::unique_ptr<Sink> make_exr_sink(OutputFile file);

}  // namespace escapade
