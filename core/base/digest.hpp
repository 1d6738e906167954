// Computes checksums with ISA-L.
#pragma once

#include <fmt/format.h>
#include <isa-l/crc.h>
#include <isa-l/crc64.h>

#include <string>
#include <string_view>

namespace escapade {

// ISA-L 2.30 returns with the upper halves of the vector registers in use. Intel's cores then run the thread's scalar
// maths several times slower, so every result of ISA-L passes through this function, which clears them.
template <class Result>
Result from_isal(Result result) {
#if defined(__x86_64__) && !defined(__AVX__)
  if (__builtin_cpu_supports("avx")) __asm__ volatile("vzeroupper" : "+r"(result));
#endif
  return result;
}

// `before` is the checksum of the bytes that these follow.
inline std::uint32_t crc32_of(std::string_view bytes, std::uint32_t before = 0) {
  return from_isal(crc32_gzip_refl(before, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()));
}

// Returns the text's CRC-64, as xz computes it, in 16 hexadecimal digits. Stored files depend on it.
inline std::string digest_of(std::string_view text) {
  return fmt::format("{:016x}",
                     from_isal(crc64_ecma_refl(0, reinterpret_cast<const unsigned char*>(text.data()), text.size())));
}

}  // namespace escapade
