// Computes a checksum that serves as a short name for a long text.
#pragma once

#include <string>
#include <string_view>

namespace escapade {

// Returns the text's CRC-64, as xz computes it, in 16 hexadecimal digits. Stored files depend on it.
std::string digest_of(std::string_view text);

}  // namespace escapade
