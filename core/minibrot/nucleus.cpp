#include "minibrot/nucleus.hpp"

#include "base/error.hpp"
#include "minibrot/component_shape.hpp"
#include "minibrot/multibrot.hpp"

namespace escapade {
namespace {

struct NewtonPass {
  BigComplex c;
  BigComplex z;  // After one period.
  ComponentShape shape;
};

NewtonPass newton_pass(const BigComplex& c, unsigned power, std::uint64_t period,
                       const std::function<void(double)>& share_done) {
  CriticalOrbit orbit(c, power, c.re.bits());
  ComponentShape shape(power);
  for (std::uint64_t steps = 1; steps < period; ++steps) {
    shape.add(orbit.next());
    if (steps % 1024 == 0) share_done(static_cast<double>(steps) / static_cast<double>(period));
  }
  orbit.next();
  return {c, rounded_to(orbit.position(), c.re.bits()), shape};
}

// A derivative in doubles gains some 45 bits a pass. The secant through the last two passes is as precise as they are
// close, so with it the gain grows by half each time, and still no derivative is carried in long numbers.
BigComplex newton_slope(const NewtonPass& pass, const std::optional<NewtonPass>& before) {
  const ComplexExp rough = pass.shape.slope();
  if (before) {
    BigComplex secant = (pass.z - before->z) / (pass.c - before->c);
    if (log2_length(complex_of(secant) - rough) < log2_length(rough) - 20) return secant;
  }
  return big_of(rough);
}

}  // namespace

Minibrot locate_minibrot(const View& view, unsigned power, const Sighting& sighting,
                         const std::function<void(int, double)>& share_done) {
  constexpr int most_passes = 64;
  constexpr double finer_than_size = 80;
  constexpr double guard_bits = 64;
  const double depth = std::max(0.0, -view.log2_radius());
  BigComplex c = rounded_to(view.center, static_cast<mpfr_prec_t>(depth) + 256) + big_of(sighting.offset);
  std::optional<NewtonPass> before;
  for (int count = 1; count <= most_passes; ++count) {
    NewtonPass pass = newton_pass(c, power, sighting.period, [&](double share) { share_done(count, share); });
    const BigComplex miss = pass.z / newton_slope(pass, before);
    c = std::move(c) - miss;

    const ComplexExp size = pass.shape.size();
    const double wanted = std::max(depth, -log2_length(size)) + finer_than_size;
    const double reached = -log2_length(complex_of(miss));
    if (reached >= wanted && static_cast<double>(c.re.bits()) >= wanted + guard_bits / 2) {
      return {power, sighting.period, std::move(c), size};
    }
    // The next pass may have twice the bits that this one has gained on the view, and its secant needs twice those.
    const double bits = std::min(wanted, depth + 4 * std::max(reached - depth, 0.0)) + guard_bits;
    c = rounded_to(c, std::max(c.re.bits(), static_cast<mpfr_prec_t>(bits)));
    before = std::move(pass);
  }
  throw RunError("Newton's method does not settle on the nucleus of period {}; zoom in, and try again",
                 sighting.period);
}

}  // namespace escapade
