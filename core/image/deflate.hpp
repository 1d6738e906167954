// Fast deflate whose output depends on its input alone.
#pragma once

#include <cstdint>
#include <span>

namespace escapade {

// Deflate blocks that end on a byte boundary, none of them final. They last until this thread's next call.
std::span<const std::uint8_t> deflate_blocks(std::span<std::uint8_t> bytes);

}  // namespace escapade
