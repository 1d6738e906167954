#include "order/order.hpp"

#include <algorithm>
#include <random>

namespace escapade {

BandOrder order_over(Size band, Order kind, Size tile, std::uint64_t seed) {
  // Neighboring seeds must give unrelated keys. The standard fixes this generator's output.
  const std::uint64_t key = std::mt19937_64(seed)();
  const Size clipped{std::min(tile.width, band.width), std::min(tile.height, band.height)};
  return {kind,
          band.width,
          band.height,
          clipped.width,
          clipped.height,
          static_cast<std::uint32_t>(key),
          static_cast<std::uint32_t>(key >> 32),
          UINT32_MAX / band.width};
}

}  // namespace escapade
