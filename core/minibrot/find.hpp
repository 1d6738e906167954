// Finds the minibrot of the lowest period in a view, and its nucleus to far finer than its size.
#pragma once

#include "base/progress.hpp"
#include "reference/steppers/stepper.hpp"
#include "scene/view.hpp"

namespace escapade {

// The search keeps the center's orbit, which takes 24 bytes a step.
constexpr std::uint64_t largest_max_period = 100'000'000;

struct Minibrot {
  unsigned power = 2;
  std::uint64_t period = 0;
  BigComplex nucleus;  // The nucleus is accurate to 2^-80 of the size.
  ComplexExp size;     // The minibrot is about nucleus + size · (the whole set).
};

// Gives the p of a step that equals z^p + c, however it is written.
std::optional<unsigned> multibrot_power(const Tree& step);

// Gives the processors for the steps of z² + c at a precision.
using ProcessorsFor = std::function<Processors(mpfr_prec_t)>;

// Bulbs do not count, and of several minibrots with the lowest period this gives the nearest to the center. Throws
// InputError for a formula other than z^p + c or a view with none up to `max_period`, and RunError if Newton's method
// does not converge.
Minibrot find_minibrot(
    const Formula& formula, const View& view, std::uint64_t max_period, const Progress& progress = {},
    const ProcessorsFor& processors_for = [](mpfr_prec_t) { return Processors(); });

}  // namespace escapade
