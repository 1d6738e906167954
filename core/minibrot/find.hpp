// Finds the minibrots in a view, and their nuclei to far finer than their sizes.
#pragma once

#include "base/progress.hpp"
#include "minibrot/orbits.hpp"
#include "minibrot/skew.hpp"
#include "scene/view.hpp"

namespace escapade {

// The search keeps the center's orbit, which under z^p + c takes 24 bytes a step.
constexpr std::uint64_t largest_max_period = 100'000'000;
constexpr std::uint64_t usual_max_period = 1'000'000;

// A minibrot is about the whole set, mirrored, multiplied by `size`, stretched, and moved to the nucleus.
struct Minibrot {
  unsigned power = 2;  // The power is the degree of the step at its critical point.
  std::uint64_t period = 0;
  BigComplex nucleus;  // The nucleus is accurate to 2^-80 of the size.
  ComplexExp size;
  Stretch stretch;
  std::optional<bool> mirror;  // A minibrot that is its own mirror image has no value here.
  bool is_conformal = true;
  bool lies_on_fold = false;          // A fold through the nucleus changes the shape.
  double log2_linear_radius = 0;      // Within this distance of the nucleus, z is nearly linear in c after one period.
  double log2_neighbor_distance = 0;  // The nearest nucleus of a lower period lies about so far away.
  double reach = 0;                   // The orbit of the nucleus goes so far from 0.
};

inline Processors one_processor(mpfr_prec_t /*bits*/) { return {}; }

// Gives the minibrot of the lowest period, and of several the nearest to the center. Bulbs do not count. Throws
// InputError for a formula that has no minibrots or cannot be perturbed, or a view with none up to `max_period`, and
// RunError if Newton's method does not converge.
Minibrot find_minibrot(const Formula& formula, const View& view, std::uint64_t max_period,
                       const Progress& progress = {}, const ProcessorsFor& processors_for = one_processor);

// Gives that minibrot, and then the lowest of each of the view's tiles, up to `count` in all. Copies of one under a
// symmetry are left out. A shorter list is the start of a longer one.
std::vector<Minibrot> list_minibrots(const Formula& formula, const View& view, std::size_t count,
                                     std::uint64_t max_period, const Progress& progress = {},
                                     const ProcessorsFor& processors_for = one_processor);

}  // namespace escapade
