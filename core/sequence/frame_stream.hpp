// Frames as one PNG after another on standard output.
#pragma once

#include "sequence/frame_output.hpp"

namespace escapade {

// Throws InputError when that is a terminal.
std::unique_ptr<FrameOutput> open_frame_stream(Size size);

}  // namespace escapade
