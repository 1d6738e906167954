#include "render/problem.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

namespace escapade {
namespace {

// Orbits are about 1 in size wherever they start, and pixels closer than a few of their roundings would merge.
void check_depth(const View& view) {
  const double size = std::max({1.0, std::abs(view.center.re.to_double()), std::abs(view.center.im.to_double())});
  const double missing_bits = std::log2(size) - 50 - view.log2_spacing();
  if (missing_bits <= 0) return;
  throw InputError(
      "the view is too deep for double precision, which cannot tell its pixels apart; "
      "lower --zoom, or widen --extent, by a factor of {:.2g}",
      std::exp2(missing_bits) * 1.1);
}

}  // namespace

Problem problem_of(const Scene& scene) {
  Problem problem{scene, view_of(scene.framing)};
  check_depth(problem.view);
  return problem;
}

}  // namespace escapade
