// The choices that say how pixels are handed to lanes. None of them changes a count.
#pragma once

#include <array>
#include <cstdint>

#include "base/names.hpp"
#include "base/size.hpp"

namespace escapade {

// Which pixel each slot gets; a given order comes from a file. The values are those of kernels/grid/order.cl.
enum class Order : std::uint32_t { Linear, Shuffled, Tiled, Morton, Hilbert, Sorted, Given, Auto };
constexpr std::array<Named<Order>, 7> order_names{{{"auto", Order::Auto},
                                                   {"linear", Order::Linear},
                                                   {"shuffled", Order::Shuffled},
                                                   {"tiled", Order::Tiled},
                                                   {"morton", Order::Morton},
                                                   {"hilbert", Order::Hilbert},
                                                   {"sorted", Order::Sorted}}};

// Static gives a lane one pixel until that ends. Compact iterates in passes, and packs the survivors between them.
enum class Schedule { Static, Compact, Auto };
constexpr std::array<Named<Schedule>, 3> schedule_names{
    {{"auto", Schedule::Auto}, {"static", Schedule::Static}, {"compact", Schedule::Compact}}};

// Where a lane gets its point. The values are those of kernels/grid/access.cl.
enum class Access : std::uint32_t { Packed, Indirect, Computed, Auto };
constexpr std::array<Named<Access>, 4> access_names{{{"auto", Access::Auto},
                                                     {"packed", Access::Packed},
                                                     {"indirect", Access::Indirect},
                                                     {"computed", Access::Computed}}};

// An order laid over one band: `Order` in kernels/grid/order.cl.
struct BandOrder {
  Order kind;
  Size band;
  Size tile;
  std::uint32_t key_low;
  std::uint32_t key_high;
  std::uint32_t width_reciprocal;
};

BandOrder order_over(Size band, Order kind, Size tile, std::uint64_t seed);

}  // namespace escapade
