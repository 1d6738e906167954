// Names the orders, schedules and access modes that assign pixels to lanes. None of them changes a count.
#pragma once

#include <array>
#include <cstdint>

#include "base/names.hpp"
#include "base/size.hpp"
#include "shared/order.h"

namespace escapade {

// A given order comes from a file, and has no name here.
constexpr std::array<Named<Order>, 7> order_names{{{"auto", Order::Auto},
                                                   {"linear", Order::Linear},
                                                   {"shuffled", Order::Shuffled},
                                                   {"tiled", Order::Tiled},
                                                   {"morton", Order::Morton},
                                                   {"hilbert", Order::Hilbert},
                                                   {"sorted", Order::Sorted}}};

// Static keeps a pixel in one lane until its orbit ends. Compact packs the unfinished orbits together between passes.
enum class Schedule { Static, Compact, Auto };
constexpr std::array<Named<Schedule>, 3> schedule_names{
    {{"auto", Schedule::Auto}, {"static", Schedule::Static}, {"compact", Schedule::Compact}}};

constexpr std::array<Named<Access>, 4> access_names{{{"auto", Access::Auto},
                                                     {"packed", Access::Packed},
                                                     {"indirect", Access::Indirect},
                                                     {"computed", Access::Computed}}};

BandOrder order_over(Size band, Order kind, Size tile, std::uint64_t seed);

// Reads a given order from a NumPy file of any integer type, byte order and shape. Entry i is the pixel of slot i,
// numbered in reading order. Throws InputError unless each of 0 to n − 1 is there once.
std::vector<std::uint32_t> read_permutation(const std::string& path);

}  // namespace escapade
