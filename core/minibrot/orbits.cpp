#include "minibrot/orbits.hpp"

#include "reference/dynamics.hpp"

namespace escapade {
namespace {

// Within 2^this of a point, the terms of higher degree are negligible.
constexpr std::int64_t small_exponent = -24;

ComplexExp from_point(const Perturbation& perturbation, const FloatExp* entry, std::size_t point) {
  const FloatExp* const parts = offset_from(perturbation, entry, point);
  return complex_of(parts[0], parts[1]);
}

// Gives the critical point that is nearest to an entry's Z plus a delta, and the way from it to there.
std::pair<unsigned, ComplexExp> nearest_point(const Family& family, std::size_t phase, const FloatExp* entry,
                                              ComplexExp delta) {
  const Perturbation& perturbation = family.perturbation();
  std::pair nearest(family.first_point(phase), from_point(perturbation, entry, family.first_point(phase)) + delta);
  for (unsigned point = nearest.first + 1; point < perturbation.critical_points; ++point) {
    const ComplexExp way = from_point(perturbation, entry, point) + delta;
    if (way.exponent < nearest.second.exponent) nearest = {point, way};
  }
  return nearest;
}

ComplexExp leading_term_at(Family& family, const FloatExp* entry, ComplexExp shift, ComplexExp offset,
                           std::complex<double> direction, std::int64_t exponent) {
  if (family.is_multibrot()) return raised(complex_of(direction), family.power());
  ComplexExp moved = shift + complex_of(direction, exponent);
  family.step(0, entry, moved, offset);
  family.step(0, entry, shift, offset);
  return (moved - shift) * complex_of(1, 0, -exponent * family.power());
}

}  // namespace

CriticalOrbit::CriticalOrbit(Family& family, Dynamics dynamics, const ProcessorsFor& processors_for, std::size_t phase,
                             std::size_t point)
    : family_(family),
      dynamics_(std::move(dynamics)),
      processors_(family.is_multibrot() && family.power() == 2 ? processors_for(dynamics_.bits) : Processors()),
      pool_(processors_.threads),
      z_(dynamics_.critical_points[phase][point]),
      phase_(phase),
      escaped_exponent_(exponent_of(family.escape_radius()) + 1),
      entry_(family.perturbation().columns()) {
  if (!family.is_multibrot()) {
    stepper_ = graph_stepper(family.perturbation(), dynamics_, dynamics_.bits, family.is_conformal());
  } else if (family.power() == 2 && fits_fixed_point(dynamics_.c)) {
    stepper_ = quadratic_stepper(dynamics_.c, dynamics_.bits, processors_, pool_);
  }
  if (!stepper_) return;
  stepper_->move_to(z_, phase);
  read_entry();
}

[[gnu::noinline]] void CriticalOrbit::step() {
  if (has_escaped()) return;
  if (!stepper_) {
    z_ = raised(z_, family_.power()) + dynamics_.c;
    rounded_ = complex_of(z_);
    return;
  }
  stepper_->step();
  if (++phase_ == family_.phases()) phase_ = 0;
  read_entry();
}

void CriticalOrbit::read_entry() {
  stepper_->write_entry(entry_.data());
  rounded_ = from_point(family_.perturbation(), entry_.data(), 0);
}

BigComplex CriticalOrbit::position() {
  return rounded_to(stepper_ ? stepper_->position() : z_, dynamics_.bits) - dynamics_.critical_points[0][0];
}

ComplexExp CriticalOrbit::clearance() const {
  return family_.is_multibrot() ? rounded_ : nearest_point(family_, phase_, entry_.data(), {}).second;
}

StepJacobian CriticalOrbit::jacobian() {
  if (family_.is_multibrot()) return {matrix_of(derivative_at(rounded_, family_.power()))};
  ComplexExp delta;
  return family_.step(phase_, entry_.data(), delta, {});
}

ComplexExp CriticalOrbit::leading_term(std::complex<double> direction) {
  return leading_term_at(family_, entry_.data(), {}, {}, direction, small_exponent);
}

NearbyOrbits::NearbyOrbits(Family& family, const BigComplex& center, ComplexExp aside, mpfr_prec_t bits,
                           const ProcessorsFor& processors_for)
    : family_(family),
      dynamics_(family.dynamics_at(rounded_to(center, bits) + big_of(aside), family.point().near())),
      center_(complex_of(center)),
      aside_(aside),
      point_(rounded_point(dynamics_.critical_points[0][0])),
      point_derivative_(family.point().derivative_at(rounded_point(dynamics_.c), point_)),
      references_(family.phases() * family.perturbation().critical_points) {
  references_[0].orbit = std::make_unique<CriticalOrbit>(family, dynamics_, processors_for);
}

NearbyOrbit NearbyOrbits::start(ComplexExp offset) {
  NearbyOrbit orbit{.offset = offset, .shift = point_derivative_ * (offset - aside_)};
  if (family_.point().moves() && (offset - aside_).exponent > small_exponent) {
    orbit.shift = complex_of(family_.point().roughly_at(in_units(center_ + offset, 0), point_of(orbit)) - point_);
    // To follow the point, and most often its derivative too, takes about as long as several steps.
    work_ += 8 * family_.cost(0);
  }
  orbit.delta = orbit.shift;
  return orbit;
}

MatrixExp NearbyOrbits::point_derivative(const NearbyOrbit& orbit) {
  if ((orbit.offset - aside_).exponent <= small_exponent) return point_derivative_;
  return family_.point().derivative_at(in_units(center_ + orbit.offset, 0), point_of(orbit));
}

// The term is taken from a difference, which rounding swamps unless the move of z is large enough.
ComplexExp NearbyOrbits::leading_term(const NearbyOrbit& orbit) {
  const FloatExp* const entry = family_.is_multibrot() ? nullptr : entries_from({}).data();
  return leading_term_at(family_, entry, orbit.shift, orbit.offset - aside_, 1,
                         -std::max<std::int64_t>(1, 24 / family_.power()));
}

std::span<const FloatExp> NearbyOrbits::entries_from(const NearbyOrbit& orbit) {
  const unsigned points = family_.perturbation().critical_points;
  auto& [critical, entries] = references_[orbit.reference];
  if (!critical) {
    critical = std::make_unique<CriticalOrbit>(family_, dynamics_, nullptr, orbit.reference / points,
                                               orbit.reference % points);
  }
  const std::size_t columns = critical->entry().size();
  while (entries.size() < (orbit.entry + 2) * columns && (entries.size() <= columns || !critical->has_escaped())) {
    if (!entries.empty()) critical->step();
    entries.insert(entries.end(), critical->entry().begin(), critical->entry().end());
  }
  return std::span(entries).subspan(orbit.entry * columns);
}

[[gnu::noinline]] StepJacobian NearbyOrbits::step_by_graph(NearbyOrbit& orbit) {
  work_ += family_.cost(orbit.phase);
  const Perturbation& perturbation = family_.perturbation();
  const std::size_t columns = references_[0].orbit->entry().size();
  std::span<const FloatExp> entries = entries_from(orbit);
  const auto [point, way] = nearest_point(family_, orbit.phase, entries.data(), orbit.delta);
  // The terms of a high power cancel unless the delta is far smaller than z, so then the orbit is rebased sooner.
  const int sooner = std::bit_width(perturbation.degree) - 1;
  if (entries.size() == columns || way.exponent < orbit.delta.exponent + sooner) {
    orbit.delta = way;
    orbit.reference = orbit.phase * perturbation.critical_points + point;
    orbit.entry = 0;
    entries = entries_from(orbit);
  }
  const StepJacobian jacobian = family_.step(orbit.phase, entries.data(), orbit.delta, orbit.offset - aside_);
  ++orbit.entry;
  if (++orbit.phase == family_.phases()) orbit.phase = 0;
  orbit.z = from_point(perturbation, &entries[columns], 0) + orbit.delta - orbit.shift;
  return jacobian;
}

}  // namespace escapade
