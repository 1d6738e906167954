// A set of orbit statistics says which of them records have.
#pragma once

#include <array>
#include <bit>
#include <string_view>
#include <vector>

#include "shared/statistics.h"

namespace escapade {

// Files name the statistics so, in the order of their enum.
constexpr auto statistic_names = std::to_array<std::string_view>(
    {"stripe", "triangle", "curvature", "kf_triangle", "point_trap", "line_trap", "cross_trap", "circle_trap", "z.x",
     "z.y", "multiplier.x", "multiplier.y", "interior_distance"});

struct StatisticSet {
  std::uint32_t bits = 0;

  void add(Statistic statistic) { bits |= bit_of(statistic); }
  [[nodiscard]] bool includes(StatisticSet other) const { return (other.bits & ~bits) == 0; }
  [[nodiscard]] unsigned size() const { return std::popcount(bits); }
  // So many of them are accumulated along an orbit.
  [[nodiscard]] unsigned accumulators() const { return std::popcount(bits & (bit_of(Statistic::FinalX) - 1)); }
  [[nodiscard]] bool has(Statistic statistic) const { return (bits & bit_of(statistic)) != 0; }
  [[nodiscard]] bool describes_cycles() const { return bits >= bit_of(Statistic::MultiplierX); }
  [[nodiscard]] std::vector<std::string_view> names() const {
    std::vector<std::string_view> all;
    for (std::size_t k = 0; k < statistic_names.size(); ++k) {
      if (has(static_cast<Statistic>(k))) all.push_back(statistic_names.at(k));
    }
    return all;
  }

  friend bool operator==(const StatisticSet&, const StatisticSet&) = default;

 private:
  static std::uint32_t bit_of(Statistic statistic) { return 1U << static_cast<unsigned>(statistic); }
};

}  // namespace escapade
