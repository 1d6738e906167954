// Makes a varied list of places from the tiles of a view.
#pragma once

#include "minibrot/period_search.hpp"

namespace escapade {

// A sighting is a place as a search in double precision gives it.
template <class Rough>
struct Sighting {
  Rough rough;
  bool is_preferred = true;
};

// `look` gives what a tile holds, if anything, and `refine` makes a place of that. The first tile is the view itself. A
// place that is not preferred waits until the next finer tiling has been searched too. The order does not depend on
// `count`, so a shorter list is the start of a longer one.
template <class Rough, class Place>
std::vector<Place> list_places(const ViewOrbits& orbits, const View& view, std::size_t count,
                               const std::function<std::optional<Sighting<Rough>>(const Cell&)>& look,
                               const std::function<Place(const Rough&)>& refine) {
  std::vector<Place> places;
  const auto take = [&](const Rough& rough) {
    try {
      if (places.size() < count) places.push_back(refine(rough));
    } catch (const Stopped&) {
      throw;
    } catch (const RunError&) {
      // Newton's method has failed, and other places will do as well.
      if (places.empty()) throw;
    }
  };
  std::vector<Rough> waiting;
  for (const unsigned cuts : {0, 4, 6, 8, 16, 24}) {
    const std::vector<Rough> due = std::exchange(waiting, {});
    std::uint64_t wasted = 0;
    std::uint64_t most_wasted = 0;
    for (const Cell& tile : tiles_of(view, cuts)) {
      if (places.size() >= count) return places;
      // Where tile after tile takes long and yields nothing, smaller ones may fare better.
      if (wasted > 6'000'000 + 2 * most_wasted) break;
      const std::uint64_t first_work = orbits.work();
      const std::optional<Sighting<Rough>> seen = look(tile);
      if (!seen) {
        wasted += orbits.work() - first_work;
        most_wasted = std::max(most_wasted, orbits.work() - first_work);
      } else if (seen->is_preferred || cuts == 0) {
        take(seen->rough);
      } else {
        waiting.push_back(seen->rough);
      }
    }
    std::ranges::for_each(due, take);
  }
  std::ranges::for_each(waiting, take);
  return places;
}

}  // namespace escapade
