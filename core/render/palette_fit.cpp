#include "render/palette_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace escapade {
namespace {

// Colors change at a steady rate between two quantiles, and with so many to a turn no corner shows.
constexpr double quantiles_a_turn = 32;
constexpr std::size_t most_flowing_quantiles = 2048;

// Many deep views have no long tail of counts, and need more turns to show more than the first hue.
float turns_a_doubling(const std::vector<float>& rises, float spread) {
  constexpr float usual = 0.195F;
  const float median = rises[rises.size() / 2];
  const float high = rises[(rises.size() - 1) * 63 / 64];
  const float wanted = 0.72F * median / (median + 8);
  return std::max(usual, wanted / std::max(1.0F, std::log2(1 + high / spread)));
}

// Lists counts that lie `step` turns apart, up to `end` or until they are too many. The fits ascend by their least.
std::vector<double> counts_at_steps(std::span<const PaletteFit> fits, double step, double end) {
  std::vector<double> counts{fits.front().least};
  double count = counts.back();
  for (double left = step; (counts.back() < end || counts.size() < 2) && counts.size() <= most_flowing_quantiles;) {
    const auto later = std::ranges::upper_bound(fits, count, {}, &PaletteFit::least);
    double turns_a_count = 0;
    for (const PaletteFit& fit : std::span(fits.begin(), later))
      turns_a_count = std::max(turns_a_count, fit.turns / std::numbers::ln2 / (fit.spread + count - fit.least));
    if (later != fits.end() && (later->least - count) * turns_a_count < left) {
      left -= (later->least - std::exchange(count, later->least)) * turns_a_count;
    } else {
      count += std::exchange(left, step) / turns_a_count;
      counts.push_back(std::round(count * 4096) / 4096);
    }
  }
  return counts;
}

}  // namespace

PaletteFit fit_palette(std::span<const double> quantiles) {
  PaletteFit fit{quantiles.front()};
  for (const double count : quantiles) fit.rises.push_back(static_cast<float>(count - fit.least));
  fit.spread = std::max(fit.rises[fit.rises.size() / 2], 4.0F);
  fit.turns = turns_a_doubling(fit.rises, fit.spread);
  return fit;
}

Survey flowing_survey(std::span<const Survey> views) {
  Survey flowing;
  std::vector<PaletteFit> fits;
  for (const Survey& view : views) {
    flowing.max_iter = std::max(flowing.max_iter, view.max_iter);
    if (view.quantiles.size() > 1 && view.turns == 0) fits.push_back(fit_palette(view.quantiles));
  }
  if (fits.empty()) return flowing;
  std::ranges::sort(fits, {}, &PaletteFit::least);
  for (double step = 1 / quantiles_a_turn;; step *= 2) {
    flowing.quantiles = counts_at_steps(fits, step, static_cast<double>(flowing.max_iter));
    flowing.turns = step * static_cast<double>(flowing.quantiles.size() - 1);
    if (flowing.quantiles.size() <= most_flowing_quantiles) return flowing;
  }
}

}  // namespace escapade
