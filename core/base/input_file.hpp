// Reads a user's file whole.
#pragma once

#include <cstdint>
#include <string>

namespace escapade {

// "-" is standard input. Throws InputError, which does not repeat the path, for a file that cannot be read or is
// larger than `most_bytes`.
std::string read_input(const std::string& path, std::uint64_t most_bytes);

}  // namespace escapade
