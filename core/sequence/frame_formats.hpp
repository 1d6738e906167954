// How each format of frame file says which frame it is, and shows that it is undamaged.
#pragma once

#include <string>
#include <string_view>

#include "sequence/frame_output.hpp"

namespace escapade {

enum class FrameState : std::uint8_t { Missing, Good, Damaged, Foreign };

// Verifying reads the whole file. Without it, only a file's two ends are looked at, and none is found damaged.
enum class Scrutiny { Ends, Verify };

// `stamp` is one line that names the frame and its sequence. A file that is empty or cut short is missing.
FrameState inspect_frame(const std::string& path, std::string_view stamp, Size size, Scrutiny scrutiny);

// The file appears whole or not at all. Its folder must be there.
void write_frame(const std::string& path, std::string_view stamp, const Frame& frame);

}  // namespace escapade
