#include "render/stages/smoothing.hpp"

#include <algorithm>
#include <cmath>

namespace escapade {

// Far out, a step takes h = log2 |z|² to degree · h + 2 log2 lead. With the right shift s for each phase, that is
// h + s → degree · (h + s), so log2 (h + s) rises by the mean of log2 degree each step, but for a ripple by phase.
Smoothing smoothing_for(const std::vector<Growth>& steps) {
  double doublings = 0;
  for (const Growth& step : steps)
    doublings += std::log2(std::max(step.degree, 1e-9)) / static_cast<double>(steps.size());
  const bool regular = std::ranges::min(steps, {}, &Growth::degree).degree >= 1 && doublings > 0.1;
  const bool lead_varies = regular && std::ranges::any_of(steps, &Growth::lead_varies);

  double shift = 0;
  double product = 1;
  for (const Growth& step : steps) {
    product *= step.degree;
    shift += regular ? 2 * step.log2_lead / product : 0;
  }
  if (regular) shift /= 1 - 1 / product;

  static_assert(MOST_PHASES == most_phases);
  Smoothing smoothing{regular, lead_varies, regular ? static_cast<float>(1 / doublings) : 0, {}};
  double ripple = 0;
  for (PhaseGrowth* phase = smoothing.phases; const Growth& step : steps) {
    *phase++ = {static_cast<float>(shift), static_cast<float>(ripple), static_cast<float>(step.degree)};
    if (!regular) continue;
    shift = step.degree * shift - 2 * step.log2_lead;
    ripple += std::log2(step.degree) - doublings;
  }
  return smoothing;
}

double far_squared_of(const std::vector<Growth>& steps) {
  const Smoothing smoothing = smoothing_for(steps);
  const double degree = std::max(std::ranges::max(steps, {}, &Growth::degree).degree, 2.0);
  // A distance leaves out how the lead varies, which matters the less the farther out z is.
  const double height = std::max(3.0, (smoothing.lead_varies != 0 ? 200 : 48) / degree);
  return std::exp2(std::ceil(height + std::clamp(-smoothing.phases[0].shift, 0.0F, 8.0F)));
}

bool may_overflow(const std::vector<Growth>& steps, double bailout, Precision precision) {
  const double height = std::log2(std::max(bailout * bailout, far_squared_of(steps)));
  return smoothing_for(steps).is_regular == 0 || std::ranges::any_of(steps, [&](const Growth& step) {
           // The margin allows for the lower terms, and for a lead that is not known.
           const double margin = step.lead_varies ? 64 : 16 + 2 * std::max(step.log2_lead, 0.0);
           return step.degree * height + margin > (precision == Precision::Double ? 1023 : 127);
         });
}

double smooth_shift(const std::vector<Growth>& steps, double bailout) {
  return bailout > 1 ? std::log2(std::log2(bailout)) * smoothing_for(steps).steps_a_doubling : 0;
}

}  // namespace escapade
