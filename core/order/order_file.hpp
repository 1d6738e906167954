// Reads a user's own permutation from a NumPy file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace escapade {

// Entry i is the pixel of slot i, numbered in reading order. Any integer type, byte order and shape will do.
// Throws InputError unless each of 0 to n − 1 is there once.
std::vector<std::uint32_t> read_permutation(const std::string& path);

}  // namespace escapade
