// A short name for a long text.
#pragma once

#include <string>
#include <string_view>

namespace escapade {

// 16 hexadecimal digits: the text's CRC-64, as xz has it. Stored files depend on it.
std::string digest_of(std::string_view text);

}  // namespace escapade
