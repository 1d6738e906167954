// Draws formulas and views at random for the differential test, and aims them where rounding does most harm: at the
// set's boundary, at critical points and at their preimages. It uses the oracle alone.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <random>
#include <vector>

#include "support/oracle.hpp"

namespace escapade::oracle {

// One step of a formula's cycle.
struct Phase {
  std::string text;
  unsigned degree = 2;
  std::function<Complex(const Complex& z, const Complex& c)> step;
  std::function<Complex()> critical_point = [] { return Complex{0, 0}; };
};

struct RandomView {
  std::string formula;
  std::optional<std::array<std::string, 2>> julia;
  Place place;
  Step step;

  [[nodiscard]] std::string flags() const {
    return fmt::format(
        "--formula '{}' --julia {} --center {},{} --zoom {} --size {}x{} --rotate {} --bailout {} --max-iter {}",
        formula, julia ? (*julia)[0] + "," + (*julia)[1] : "off", place.re, place.im, place.zoom, place.size.width,
        place.size.height, place.rotate, place.bailout, place.limit);
  }
};

class RandomViews {
 public:
  // All views of one seed share a formula and a bailout, and so their compiled programs.
  explicit RandomViews(unsigned seed) : random_(seed), is_julia_(seed % 4 != 0) {
    for (unsigned count = pick({1, 1, 1, 2, 3}); phases_.size() < count;)
      phases_.push_back(any_phase(phases_.size() + 1 < count));
    bailout_ = pick({2.0, 2.0, 4.0, 1e3, 1e10});
  }

  RandomView next() {
    mpfr_set_default_prec(search_bits);
    const double decades = between(0, 1) < 0.6 ? between(0, 12) : between(12, 40);
    RandomView view{.formula = formula_text()};
    Complex c{0, 0};
    Complex center{0, 0};
    double zoom_decades = decades;
    if (!is_julia_) {
      center = toward_boundary(decades, [&](const Complex& point) { return count_of(point, point); });
    } else {
      // The critical orbit of this constant stays near the Julia set for long, and magnifies whatever it was handed.
      const Complex critical = phases_.front().critical_point();
      const double digits = between(0, 1) < 0.2 ? between(0, 3) : between(10, 60);
      c = toward_boundary(digits, [&](const Complex& tried) { return count_of(critical, tried); });
      view.julia = {c.re.text(static_cast<int>(digits) + 4), c.im.text(static_cast<int>(digits) + 4)};
      c = {Real((*view.julia)[0]), Real((*view.julia)[1])};
      const unsigned aim = pick({0, 1, 1, 2, 2});
      if (aim > 0) zoom_decades = between(0, digits / phases_.front().degree + 1);
      center = aim == 0   ? toward_boundary(decades, [&](const Complex& point) { return count_of(point, c); })
               : aim == 1 ? critical
                          : preimage_of(critical, c);
    }
    if (between(0, 1) < 0.5) center = center + within(std::pow(10, -zoom_decades));
    const int places = static_cast<int>(zoom_decades) + 8;
    view.place = {center.re.text(places),
                  center.im.text(places),
                  fmt::format("{:.4g}", std::pow(10, zoom_decades)),
                  limit,
                  {pick({33, 48, 161, 320}), pick({19, 28, 91, 180})},
                  pick({0.0, 0.0, 33.0}),
                  bailout_,
                  oracle_bits};
    view.step = [phases = phases_, julia = view.julia, constant = std::optional<Complex>()](
                    const Complex& z, const Complex& point, std::int64_t step) mutable {
      if (julia && !constant) constant = {Real((*julia)[0]), Real((*julia)[1])};
      return phases[step % phases.size()].step(z, constant ? *constant : point);
    };
    return view;
  }

 private:
  static constexpr std::int64_t limit = 1500;
  static constexpr long search_bits = 320;
  // No constant has more than 64 digits, so no orbit can depend on many more than those and the zoom's.
  static constexpr long oracle_bits = 768;

  double between(double least, double most) {
    return least + (most - least) * 0x1p-32 * static_cast<double>(random_());
  }
  Complex within(double radius) { return {between(-radius, radius), between(-radius, radius)}; }
  template <class Value>
  std::conditional_t<std::is_integral_v<Value>, unsigned, Value> pick(std::initializer_list<Value> values) {
    return std::data(values)[random_() % values.size()];
  }

  Phase any_phase(bool may_lack_c) {
    const unsigned p = pick({2, 2, 2, 3, 4, 5, 8, 16, 33, 64});
    const auto plus_c = [p](std::string_view base, Complex (*fold)(const Complex&)) {
      return Phase{fmt::format("{}^{} + c", base, p), p,
                   [=](const Complex& z, const Complex& c) { return raised(fold(z), p) + c; }};
    };
    switch (random_() % 10) {
      case 0:
        return plus_c("(abs(re(z)) + i*abs(im(z)))", [](const Complex& z) { return Complex{abs(z.re), abs(z.im)}; });
      case 1: return plus_c("conj(z)", [](const Complex& z) { return Complex{z.re, 0 - z.im}; });
      case 2:
        return {"z^3 - z + c", 2, [](const Complex& z, const Complex& c) { return z * z * z - z + c; },
                [] {
                  return Complex{1 / sqrt(Real(3)), 0};
                }};
      case 3:
        return {"c*z*(1 - z)", 2,
                [](const Complex& z, const Complex& c) {
                  return c * z * (Complex{1, 0} - z);
                },
                [] {
                  return Complex{0.5, 0};
                }};
      case 4:
        return {fmt::format("(z - 0.25)^{} + c^2", p), p,
                [p](const Complex& z, const Complex& c) {
                  return raised(z - Complex{0.25, 0}, p) + c * c;
                },
                [] {
                  return Complex{0.25, 0};
                }};
      default:
        if (may_lack_c)
          return {fmt::format("z^{}", p), p, [p](const Complex& z, const Complex&) { return raised(z, p); }};
        return plus_c("z", [](const Complex& z) { return z; });
    }
  }

  [[nodiscard]] std::string formula_text() const {
    std::string text;
    for (const Phase& phase : phases_) text += (text.empty() ? "" : "; ") + phase.text;
    return text;
  }

  [[nodiscard]] std::int64_t count_of(Complex z, const Complex& c) const {
    std::int64_t count = 0;
    for (; count < limit / 2 && norm(z) <= 16; ++count) z = phases_[count % phases_.size()].step(z, c);
    return count;
  }

  // Zooms in by so many decades, each time towards a point that escapes late.
  Complex toward_boundary(double decades, const std::function<std::int64_t(const Complex&)>& count) {
    Complex best{0, 0};
    std::int64_t latest = -1;
    for (int level = 0; level <= 2 * decades; ++level) {
      const Complex around = best;
      const double radius = 2 * std::pow(10, -level / 2.0);
      // Always taking the latest would run into a cusp, where counts grow without any detail.
      const std::int64_t most = 30 + 6 * static_cast<std::int64_t>(level * phases_.size());
      for (int trial = 0; trial < 16; ++trial) {
        const Complex tried = around + within(radius);
        const std::int64_t steps = count(tried);
        if (steps > latest && steps < std::min(most, limit / 2)) std::tie(best, latest) = std::tuple(tried, steps);
      }
    }
    return best;
  }

  // Finds a point that a few rounds take to the target, by Newton's method with differences for derivatives.
  Complex preimage_of(Complex target, const Complex& c) {
    for (std::size_t step = pick({1, 2, 5}) * phases_.size(); step-- > 0;) {
      const auto miss = [&](const Complex& z) { return phases_[step % phases_.size()].step(z, c) - target; };
      const Real nudge = 0x1p-120;
      Complex z = within(1.2);
      for (int round = 0; round < 150; ++round) {
        if (!(norm(z) <= 16)) z = within(1.2);
        const Complex here = miss(z);
        const Complex by_x = miss(z + Complex{nudge, 0}) - here;
        const Complex by_y = miss(z + Complex{0, nudge}) - here;
        const Real factor = nudge / (by_x.re * by_y.im - by_x.im * by_y.re);
        z = z -
            Complex{(here.re * by_y.im - here.im * by_y.re) * factor, (by_x.re * here.im - by_x.im * here.re) * factor};
      }
      // A fold leaves some points without a preimage.
      if (norm(miss(z)) <= 1e-120) target = z;
    }
    return target;
  }

  std::mt19937 random_;
  bool is_julia_;
  std::vector<Phase> phases_;
  double bailout_ = 2;
};

}  // namespace escapade::oracle
