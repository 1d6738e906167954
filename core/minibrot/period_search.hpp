// Finds the nucleus of the minibrot of the lowest period in a cell, in double precision.
#pragma once

#include "minibrot/cell.hpp"
#include "minibrot/component.hpp"

namespace escapade {

// A view has a family for each critical point that its pixels follow, and each of those has orbits near its center.
class ViewOrbits {
 public:
  // Throws as followed_critical_points does.
  ViewOrbits(const Formula& formula, const View& view, const ProcessorsFor& processors_for);

  [[nodiscard]] std::size_t size() const { return orbits_.size(); }
  NearbyOrbits& operator[](std::size_t family) { return orbits_[family]; }
  [[nodiscard]] std::uint64_t work() const;
  // Far from the center, the marked point of a family may turn into a critical point that the pixels do not follow.
  bool is_shown(std::size_t family, const RoughRoot& root);

 private:
  BigComplex center_;
  std::vector<Family> families_;
  std::deque<NearbyOrbits> orbits_;
};

struct RoughNucleus {
  std::size_t family = 0;
  RoughRoot root;
  ComponentKind kind = ComponentKind::Minibrot;
};

struct SearchBounds {
  std::uint64_t max_period = 0;
  std::uint64_t most_work = 0;
  std::uint64_t work_per_period = 0;  // Each period that is reached allows so much more.
  std::function<bool(const RoughRoot&)> passes_over = [](const RoughRoot&) { return false; };
};

// Of several minibrots with the lowest period this gives the nearest to the cell's middle. The reported progress is the
// share of the periods that are ruled out. Throws InputError if there is none within the bounds.
RoughNucleus lowest_nucleus(ViewOrbits& orbits, const Cell& cell, const SearchBounds& bounds, const Progress& progress);

}  // namespace escapade
