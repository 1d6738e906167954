#include "render/method.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "render/rounding.hpp"

namespace escapade {
namespace {

// With ten spare bits, rounding moves a point by a thousandth of a pixel. With under two, pixels merge into blocks.
constexpr double ample_spare_bits = 10;
constexpr double least_spare_bits = 2;

// Direct iteration rounds so many bits finer than a pixel. Orbits are about 1 in size wherever they start.
double spare_bits(const Job& job, const View& view) {
  const double size = std::max({1.0, std::abs(view.center.re.to_double()), std::abs(view.center.im.to_double())});
  return view.log2_spacing() - std::log2(size) + (job.precision() == Precision::Single ? 24 : 53);
}

// Where each step adds the point, rounding is like a shift of that point, and no orbit need be followed.
bool is_surely_within(const Job& job, const View& view, double pixels) {
  return job.traits.adds_point && std::exp2(-spare_bits(job, view)) <= pixels;
}

// Tells whether rounding moves some point of the view by so many pixels.
bool rounding_exceeds(const Job& job, const View& view, double pixels) {
  if (is_surely_within(job, view, pixels)) return false;
  constexpr double large_degree = 1000;
  double degree = job.traits.polynomial ? 1 : large_degree;
  for (const Growth& step : job.traits.growth) degree *= step.degree > 0 ? std::ceil(step.degree) : large_degree;
  const IterationSettings& iteration = job.scene.iteration;
  return rounding_displacement({job.formula, view, iteration.bailout, iteration.max_iter.value_or(most_steps),
                                job.precision(), static_cast<unsigned>(std::min(degree, large_degree)), pixels}) >=
         pixels;
}

std::string obstacle_in(const Job& job, const View& view) {
  const std::string obstacle = obstacle_to_perturbation(job.formula);
  const std::optional<Tree>& start = job.formula.start;
  const bool is_rough = obstacle.empty() && start && !start_holds_within(*start, view.center, view.log2_radius());
  return is_rough ? "its start is no polynomial, and is not smooth enough across this view" : obstacle;
}

}  // namespace

Method method_by_depth(const Job& job, const View& view) {
  const std::optional<Method> asked = job.scene.iteration.method;
  const double spare = spare_bits(job, view);
  if (asked != Method::Perturb && spare >= (asked ? least_spare_bits : ample_spare_bits)) return Method::Direct;

  const std::string obstacle = obstacle_in(job, view);
  if (obstacle.empty() && asked != Method::Direct) return Method::Perturb;
  if (asked == Method::Perturb) {
    throw InputError("--method perturb: this formula cannot be perturbed, because {}; use --method auto", obstacle);
  }
  if (spare >= least_spare_bits) return Method::Direct;
  const std::string too_deep = fmt::format("the view is too deep for direct iteration in {} precision",
                                           job.precision() == Precision::Single ? "single" : "double");
  if (obstacle.empty()) throw InputError("--method direct: {}; use --method auto", too_deep);
  throw InputError("{}, and this formula cannot be perturbed, because {}; lower --zoom by a factor of 1e{:.0f}",
                   too_deep, obstacle, std::ceil((least_spare_bits - spare) * std::log10(2.0)));
}

bool orbits_need_perturbation(const Job& job, const View& view) {
  if (job.scene.iteration.method || !job.traits.polynomial) return false;
  // Single precision is for pictures, and promises no counts.
  const double tolerated = job.precision() == Precision::Double ? std::exp2(-ample_spare_bits) : 1.0 / 16;
  return rounding_exceeds(job, view, tolerated) && obstacle_in(job, view).empty();
}

std::optional<std::string> rounding_warning(const Job& job, const View& view) {
  const bool is_asked_for = job.scene.iteration.method == Method::Direct;
  const bool is_exact = job.precision() == Precision::Double;
  const double visible = is_asked_for || !is_exact ? std::exp2(-least_spare_bits) : 0.01;
  if (is_surely_within(job, view, visible)) return std::nullopt;
  const std::string obstacle = obstacle_in(job, view);
  if (obstacle.empty() && !is_asked_for && job.traits.polynomial) return std::nullopt;
  if (!rounding_exceeds(job, view, visible)) return std::nullopt;
  return fmt::format(
      "rounding moves some points of this view by more than {} of a pixel, so parts of the picture may be wrong; {}",
      visible,
      obstacle.empty() ? fmt::format("use --method {}", job.traits.polynomial ? "auto" : "perturb")
                       : fmt::format("this formula cannot be perturbed, because {}, so {}", obstacle,
                                     is_exact ? "lower --zoom" : "use --precision double"));
}

}  // namespace escapade
