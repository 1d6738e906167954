// The flags of the `zoom` command, and what they ask for.
#pragma once

#include "cli/command.hpp"
#include "sequence/resume.hpp"

namespace escapade {

std::vector<Flag> zoom_flags();

// Throws InputError for a bad value, and for flags that do not go together. Makes no file.
ZoomRequest zoom_request(const Arguments& arguments);

// Selects from a sequence of so many frames, and marks none as missing. Throws InputError.
FrameSelection selection_from(const Arguments& arguments, std::uint32_t frames);

}  // namespace escapade
