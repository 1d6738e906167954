// Computes a checksum that serves as a short name for a long text.
#pragma once

#include <fmt/format.h>
#include <isa-l/crc64.h>

#include <string>
#include <string_view>

namespace escapade {

// Returns the text's CRC-64, as xz computes it, in 16 hexadecimal digits. Stored files depend on it.
inline std::string digest_of(std::string_view text) {
  return fmt::format("{:016x}", crc64_ecma_refl(0, reinterpret_cast<const unsigned char*>(text.data()), text.size()));
}

}  // namespace escapade
