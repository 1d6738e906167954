#include "render/stages/smoothing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace escapade {

// Far out, a step takes h = log2 |z|² to degree · h + 2 log2 lead. With the right shift s for each phase, that is
// h + s → degree · (h + s), so log2 (h + s) rises by the mean of log2 degree each step, but for a ripple by phase.
Smoothing smoothing_for(const std::vector<Growth>& steps) {
  const auto [least, most] = std::ranges::minmax(steps, {}, &Growth::degree);
  double doublings = 0;
  for (const Growth& step : steps)
    doublings += std::log2(std::max(step.degree, 1e-9)) / static_cast<double>(steps.size());
  const bool regular = least.degree >= 1 && doublings > 0.1;
  const bool lead_varies = regular && std::ranges::any_of(steps, &Growth::lead_varies);

  double shift = 0;
  double product = 1;
  for (const Growth& step : steps) {
    product *= step.degree;
    shift += regular ? 2 * step.log2_lead / product : 0;
  }
  if (regular) shift /= 1 - 1 / product;

  std::string rows;
  double ripple = 0;
  const double first_shift = shift;
  for (const Growth& step : steps) {
    rows += fmt::format("{{{:.7e}f, {:.7e}f, {:.7e}f}}, ", shift, ripple, step.degree);
    if (!regular) continue;
    shift = step.degree * shift - 2 * step.log2_lead;
    ripple += std::log2(step.degree) - doublings;
  }
  // A distance leaves out how the lead varies, which matters the less the farther out z is.
  const double far_height =
      std::max(3.0, (lead_varies ? 200 : 48) / std::max(most.degree, 2.0)) + std::clamp(-first_shift, 0.0, 8.0);
  return {fmt::format("#define GROWS_REGULARLY {:d}\n#define LEAD_VARIES {:d}\n#define STEPS_A_DOUBLING {:.7e}f\n"
                      "#define GROWTH_BY_PHASE {}\n",
                      regular, lead_varies, regular ? 1 / doublings : 1, rows),
          std::exp2(std::ceil(far_height)), regular ? 1 / doublings : 0};
}

bool may_overflow(const std::vector<Growth>& steps, double bailout, Precision precision) {
  const Smoothing smoothing = smoothing_for(steps);
  const double height = std::log2(std::max(bailout * bailout, smoothing.far_squared));
  return smoothing.steps_a_doubling == 0 || std::ranges::any_of(steps, [&](const Growth& step) {
           // The margin allows for the lower terms, and for a lead that is not known.
           const double margin = step.lead_varies ? 64 : 16 + 2 * std::max(step.log2_lead, 0.0);
           return step.degree * height + margin > (precision == Precision::Double ? 1023 : 127);
         });
}

double smooth_shift(const std::vector<Growth>& steps, double bailout) {
  return bailout > 1 ? std::log2(std::log2(bailout)) * smoothing_for(steps).steps_a_doubling : 0;
}

}  // namespace escapade
