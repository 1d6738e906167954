// Iterates some formulas in plain MPFR, from steps that are written out here and share no code with the graphs.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "minibrot/reframe.hpp"

namespace escapade {

using ExactStep = std::function<BigComplex(const BigComplex& z, const BigComplex& c)>;

struct ExactFormula {
  FormulaChoice choice;
  std::vector<ExactStep> steps;
  // The pixel's orbit starts here, and a nucleus brings it back.
  std::function<BigComplex(const BigComplex& c)> start = [](const BigComplex& c) { return c; };

  [[nodiscard]] BigComplex after(const BigComplex& c, std::uint64_t count) const {
    BigComplex z = start(c);
    for (std::uint64_t n = 0; n < count; ++n) z = steps[n % steps.size()](z, c);
    return z;
  }

  [[nodiscard]] Scene whole_set() const {
    Scene scene;
    choose_formula(scene, choice);
    scene.framing.size = Size{320, 180};
    return scene;
  }
};

inline BigComplex exact_number(double value, const BigComplex& like) {
  return rounded_to({big_of(value), BigFloat()}, like.re.bits());
}

inline BigComplex exact_square(const BigComplex& z, const BigComplex& c) { return z * z + c; }
inline BigComplex exact_cube(const BigComplex& z, const BigComplex& c) { return z * z * z + c; }
inline BigComplex exact_tricorn(const BigComplex& z, const BigComplex& c) { return conjugate_of(z * z) + c; }
inline BigComplex exact_fold(const BigComplex& z) { return {applied(mpfr_abs, z.re), applied(mpfr_abs, z.im)}; }
inline BigComplex exact_ship(const BigComplex& z, const BigComplex& c) { return exact_square(exact_fold(z), c); }

inline const ExactFormula mandelbrot_formula{{"mandelbrot"}, {exact_square}};
inline const ExactFormula ship_formula{{"ship"}, {exact_ship}};
inline const ExactFormula hybrid_formula{{"mandelbrot; ship"}, {exact_square, exact_ship}};

inline View view_in(const Scene& scene) { return view_of(framing_with_home(scene)); }

inline std::vector<Minibrot> minibrots_in(const Scene& scene, std::size_t count) {
  return list_minibrots(formula_of(scene), view_in(scene), count, 100'000);
}

// Gives the point so many half heights to the right of a scene's center and above it, at twice the view's precision.
inline BigComplex point_in(const Scene& scene, std::complex<double> place) {
  const View view = view_in(scene);
  return rounded_to(view.center, 2 * view.center.re.bits()) +
         big_of(complex_of(view.matrix * (place * (view.size.height / 2.0)), view.exponent));
}

inline double log2_gap(const BigComplex& a, const BigComplex& b) { return log2_length(complex_of(a - b)); }

}  // namespace escapade
