#include "minibrot/surroundings.hpp"

#include <numbers>

namespace escapade {
namespace {

constexpr int probes_round = 8;

// Gives the exponent of the shape's image at the end of a probe's orbit, if that ends.
std::optional<std::int64_t> growth_at_end(NearbyOrbits& orbits, const Neighborhood& place, int probe,
                                          const Progress& progress) {
  // An offset in doubles cannot place a probe any nearer.
  const MatrixExp shape{place.shape.mantissa, std::max(place.shape.exponent, place.offset.exponent - 44)};
  const std::complex<double> direction = std::polar(1.0, 0.4 + 2 * std::numbers::pi * probe / probes_round);
  NearbyOrbit orbit = orbits.start(place.offset + shape * complex_of(direction));
  MatrixExp image;
  for (std::uint64_t step = 0; step < place.steps; ++step) {
    if (step % 4096 == 0) progress.throw_if_stopped();
    const ComplexExp before = orbit.z;
    const StepJacobian jacobian = orbits.step(orbit);
    image = multiply_add(jacobian.by_z, image, jacobian.by_c * shape);
    if (orbits.has_ended(orbit, before)) return image.exponent;
  }
  return std::nullopt;
}

}  // namespace

Surroundings surroundings_of(NearbyOrbits& orbits, const Neighborhood& place, const Progress& progress) {
  Surroundings surroundings;
  for (int probe = 0; probe < probes_round && surroundings.endless <= 0.5; ++probe) {
    const std::optional<std::int64_t> growth = growth_at_end(orbits, place, probe, progress);
    surroundings.endless += growth ? 0 : 1.0 / probes_round;
    surroundings.dust += growth && orbits.family().is_dust(*growth) ? 1.0 / probes_round : 0;
  }
  return surroundings;
}

bool converges_within(NearbyOrbits& orbits, ComplexExp offset, std::uint64_t steps, const Progress& progress) {
  return orbits.family().tolerance() > 0 && growth_at_end(orbits, {offset, {}, steps}, 0, progress).has_value();
}

}  // namespace escapade
