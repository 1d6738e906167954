// Deflates and inflates with ISA-L. The deflated bytes depend on the input alone.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace escapade {

// Bare blocks end on a byte boundary and none is final, so several runs of them can be joined into one stream.
enum class DeflateFormat { BareBlocks, Zlib, Gzip };

// The bound leaves room for noise at nine bits a byte, and for the headers of the blocks.
constexpr std::size_t most_deflated_bytes(std::size_t bytes) { return bytes + bytes / 8 + 2048; }

// The result is valid until this thread's next call.
std::string_view deflated(std::span<const std::uint8_t> bytes, DeflateFormat format);

// Returns false unless the zlib or gzip stream is sound and fills `bytes` exactly.
[[nodiscard]] bool inflate_exactly(std::string_view stream, DeflateFormat format, std::span<std::uint8_t> bytes);

}  // namespace escapade
