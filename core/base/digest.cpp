#include "base/digest.hpp"

#include <fmt/format.h>
#include <isa-l/crc64.h>

namespace escapade {

std::string digest_of(std::string_view text) {
  return fmt::format("{:016x}", crc64_ecma_refl(0, reinterpret_cast<const unsigned char*>(text.data()), text.size()));
}

}  // namespace escapade
