// Chooses the precision of a reference, and raises it until the traced orbits show that it is enough.
#include "reference/reference.hpp"

#include "reference/orbit.hpp"
#include "reference/orbit_stepper.hpp"

namespace escapade {
namespace {

constexpr mpfr_prec_t bits_below_pixel = 64;
// With fewer than these bits to spare, the reference is computed again.
constexpr mpfr_prec_t least_bits_below_pixel = 32;

// A pixel that lies on a critical point is stable within a thousandth of a pixel, so its orbit is followed from there.
BigComplex beside(const BigComplex& point, std::int64_t log2_spacing) {
  return point + big_of(complex_of(0.8, 0.6, log2_spacing - 10));
}

// A pixel's orbit contracts at each critical point that it passes, and expands afterwards. An error that is made where
// the spread between neighboring pixels is least grows along with that spread. So the precision must cover the
// spread's greatest rise. All spreads here are base-2 logarithms.
class RiseMeter {
 public:
  RiseMeter(const ReferenceRequest& request, const Reference& reference, const Processors& processors,
            const Progress& progress)
      : request_(request),
        progress_(progress),
        dynamics_(dynamics_of(request, reference.bits)),
        stepper_(request, dynamics_, processors),
        limit_(request.limit_is_automatic ? reference.limit : request.limit),
        most_steps_without_rise_(reference.steps + FIRST_ENTRY),
        spacing_(std::llround(request.view.log2_spacing())) {}

  mpfr_prec_t bits_needed() {
    follow(center_start(request_, dynamics_).z, 0, spacing_);
    // Other pixels meet critical points at steps where the center's does not.
    const std::int64_t spread = std::min<std::int64_t>(spread_at_critical_points_, -1);
    for (std::size_t phase = 0; phase < dynamics_.critical_points.size(); ++phase) {
      for (const BigComplex& point : dynamics_.critical_points[phase]) follow(beside(point, spread), phase, spread);
    }
    return needed_;
  }

 private:
  void follow(const BigComplex& from, std::size_t phase, std::int64_t spread) {
    const double log2_bailout = std::log2(request_.bailout);
    MatrixExp derivative = derivative_for(spread);
    std::int64_t least = spread;
    std::int64_t greatest_rise = 0;
    std::int64_t at_critical_points = 0;
    stepper_.move_to(from, phase);
    // An orbit that has gone round the whole reference without a greater rise has been attracted by a cycle.
    for (std::uint64_t steps = 0, risen_at = 0; steps < limit_ && steps - risen_at < most_steps_without_rise_;
         ++steps) {
      progress_.throw_if_stopped();
      if (log2_length(stepper_.entry()[0], stepper_.entry()[1]) > log2_bailout || spread > 0) break;
      at_critical_points = std::min(at_critical_points, spread_at_critical_points(spread));
      const std::int64_t before = spread;
      stepper_.step(derivative);
      // A spread below the precision cannot be measured.
      if (derivative.exponent + spacing_ < -dynamics_.bits) derivative = derivative_for(-dynamics_.bits);
      spread = derivative.exponent + spacing_;
      least = std::min(least, spread);
      // An orbit that falls into a critical fixed point comes nearer to it than any precision, and never expands again.
      if (spread > before) spread_at_critical_points_ = std::min(spread_at_critical_points_, at_critical_points);
      if (spread - least > greatest_rise) std::tie(greatest_rise, risen_at) = std::pair(spread - least, steps);
    }
    if (greatest_rise + least_bits_below_pixel <= dynamics_.bits) return;
    needed_ = std::max(needed_, least > -dynamics_.bits ? greatest_rise + bits_below_pixel : 2 * dynamics_.bits);
  }

  [[nodiscard]] MatrixExp derivative_for(std::int64_t spread) const { return {Mat2(), spread - spacing_}; }

  // A pixel of the view can meet a critical point only once the view's whole image reaches it.
  [[nodiscard]] std::int64_t spread_at_critical_points(std::int64_t spread) const {
    std::int64_t least = 0;
    for (std::size_t point = 0; point < request_.perturbation.critical_points; ++point) {
      const FloatExp* offset = offset_from(request_.perturbation, stepper_.entry(), point);
      const std::int64_t distance = std::max(offset[0].exponent, offset[1].exponent);
      least = std::min(least, std::max<std::int64_t>(spread, distance - log2_pixels_to_corner_));
    }
    return least;
  }

  const ReferenceRequest& request_;
  const Progress& progress_;
  Dynamics dynamics_;
  OrbitStepper stepper_;
  std::uint64_t limit_, most_steps_without_rise_;
  std::int64_t spacing_;
  std::int64_t log2_pixels_to_corner_ = std::llround(request_.view.log2_radius()) - spacing_;
  std::int64_t spread_at_critical_points_ = 0;
  mpfr_prec_t needed_ = dynamics_.bits;
};

// Follows some pixels at the reference's precision, to see by how much their orbits magnify an error. Returns that
// precision if it is enough, and otherwise a higher one to try.
mpfr_prec_t bits_needed(const ReferenceRequest& request, const Reference& reference, const ReferenceMeans& means,
                        const Progress& progress) {
  if (traits_of(request.formula).adds_point) return reference.bits;
  const std::string key = fmt::format("{} precision {} {}", ESCAPADE_VERSION, reference.bits, request.cache_key);
  const bool may_keep = !request.cache_key.empty();
  if (const std::optional<std::string> kept = may_keep ? means.cache.load(key) : std::nullopt) return std::stol(*kept);
  const Stopwatch following;
  ReferenceRequest moved = request;
  moved.view.center = beside(request.view.center, std::llround(request.view.log2_spacing()));
  const mpfr_prec_t bits = precision_class(RiseMeter(moved, reference, means.processors, progress).bits_needed());
  if (may_keep && following.elapsed() > means.least_time_worth_keeping) means.cache.store(key, std::to_string(bits));
  return bits;
}

void shorten(FloatExp& value) { value = floatexp_of(static_cast<float>(value.mantissa), value.exponent); }

}  // namespace

bool is_plain_square(const ReferenceRequest& request) {
  return traits_of(request.formula).is_quadratic && request.perturbation.columns() == 2;
}

mpfr_prec_t reference_bits(const ReferenceRequest& request) {
  // All pictures of up to 2^12 pixels from the center to a corner get the same precision, and so the same orbits.
  const double log2_spacing = std::min(request.view.log2_spacing(), request.view.log2_radius() - 12);
  const auto depth = static_cast<mpfr_prec_t>(std::ceil(std::max(0.0, -log2_spacing)));
  // Passing a critical point raises the distance between pixels to a power. Only their different c restores it.
  return precision_class(depth * (request.formula.julia ? request.perturbation.degree : 1) + bits_below_pixel);
}

std::uint64_t automatic_limit(const ReferenceRequest& request) {
  // The orbits have so many values in all. Stored surveys were taken under this very limit.
  constexpr std::uint64_t most_values = 1U << 27;
  constexpr std::uint64_t most_padding = 16;
  const Perturbation& perturbation = request.perturbation;
  const std::uint64_t orbits = 1 + perturbation.steps.size() * perturbation.critical_points;
  return most_values / perturbation.columns() / orbits - most_padding;
}

std::uint64_t head_steps_of(const ReferenceRequest& request) {
  return std::max<std::uint64_t>(std::bit_floor(request.head_values / request.perturbation.columns()),
                                 4 * STRETCH_STEPS);
}

Reference compute_reference(const ReferenceRequest& request, const ReferenceMeans& means, const Progress& progress) {
  Reference reference;
  for (mpfr_prec_t bits = reference_bits(request); bits > reference.bits;
       bits = bits_needed(request, reference, means, progress)) {
    reference = {};  // The memory budget holds for one reference at a time.
    reference = trace_orbits(request, bits, means, progress);
  }
  if (request.precision == Precision::Single) {
    std::ranges::for_each(reference.values, shorten);
    std::ranges::for_each(reference.tail.waypoints, shorten);
    std::ranges::for_each(reference.shadow_constants, shorten);
    std::ranges::for_each(reference.start_columns, shorten);
    std::ranges::for_each(reference.margins, shorten);
    for (OrbitEnd& end : reference.ends) {
      shorten(end.gap_x);
      shorten(end.gap_y);
      std::ranges::for_each(end.previous_gap, shorten);
    }
  }
  return reference;
}

}  // namespace escapade
