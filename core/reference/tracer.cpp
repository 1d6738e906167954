// Traces the orbits of a reference at one precision.
#include <limits>
#include <optional>

#include "reference/dynamics.hpp"
#include "reference/reference.hpp"

namespace escapade {
namespace {

// An orbit that ended sooner would be too short for any BLA step.
constexpr std::uint64_t least_steps_to_nucleus = 32;
constexpr std::uint64_t first_checkpoint_step = 1 << 16;
constexpr std::uint64_t steps_between_reports = 1024;

bool same_point(const BigComplex& a, const BigComplex& b) {
  return mpfr_equal_p(a.re.get(), b.re.get()) && mpfr_equal_p(a.im.get(), b.im.get());
}

// Tells whether |pair[0] + i · pair[1]| > 2^log2_bound. The exponents nearly always decide.
bool is_longer(const FloatExp* pair, double log2_bound) {
  const std::int32_t exponent = std::max(pair[0].exponent, pair[1].exponent);
  if (exponent + 1.5 <= log2_bound) return false;
  return log2_length(pair[0], pair[1]) > log2_bound;
}

// A checkpoint of Brent's method: an earlier state, to which an orbit may return.
struct Checkpoint {
  std::uint64_t step = 0;
  std::uint32_t entry = 0;
  std::size_t phase = 0;
  BigComplex z;
};

class Tracer {
 public:
  Tracer(const ReferenceRequest& request, mpfr_prec_t bits, const Progress& progress)
      : request_(request),
        progress_(progress),
        dynamics_(dynamics_of(request, bits)),
        stepper_(stepper_for(request, dynamics_)),
        phases_(dynamics_.critical_points.size()),
        points_(dynamics_.critical_points[0].size()),
        log2_radius_(request.view.log2_radius()),
        log2_escape_(std::log2(escape_radius(dynamics_, request.bailout))) {
    reference_.bits = bits;
    reference_.columns = request.perturbation.columns();
    most_values_ = std::min(request.memory_budget / sizeof(FloatExp),
                            std::uint64_t{std::numeric_limits<std::int32_t>::max()} * reference_.columns);
  }

  Reference trace_all() && {
    const std::optional<std::size_t> shared = lead_into_center();
    trace(request_.view.center, 0, identity_matrix);
    std::vector<std::uint32_t>& origins = reference_.origins;
    for (std::size_t phase = 0; phase < phases_; ++phase) {
      const std::vector<BigComplex>& points = dynamics_.critical_points[phase];
      for (std::size_t k = 0; k < points_; ++k) {
        if (k > 0 && same_point(points[k], points[k - 1])) {
          origins.push_back(origins.back());
        } else if (origins.size() == shared) {
          origins.push_back(reference_.start - 1);
        } else {
          pad();
          origins.push_back(reference_.entries());
          trace(points[k], phase, MatrixExp{});
        }
      }
    }
    for (const auto& [end, origin] : links_) reference_.ends[end].next = origins[origin];
    return std::move(reference_);
  }

 private:
  FloatExp* add_entry(std::size_t phase) {
    if (reference_.values.size() + reference_.columns > most_values_) {
      throw RunError("the reference orbit fills its memory budget with {} steps in {} bytes; lower --max-iter",
                     reference_.entries(), reference_.values.size() * sizeof(FloatExp));
    }
    if (phases_ > 1) reference_.phases.push_back(phase);
    return reference_.values.extend(reference_.columns);
  }

  void drop_entry() {
    if (phases_ > 1) reference_.phases.pop_back();
    reference_.values.drop_last(reference_.columns);
  }

  void pad() {
    while (reference_.entries() % BLOCK_STEPS != FIRST_ENTRY - 1) add_entry(0);
  }

  // Fills the entries before the start. Gives the place among the origins of a critical point that steps onto the
  // center.
  std::optional<std::size_t> lead_into_center() {
    pad();
    stepper_->move_to(request_.view.center, 0);
    const BigComplex center = stepper_->position();
    const std::size_t last = phases_ - 1;
    for (std::size_t k = 0; k < points_; ++k) {
      MatrixExp derivative;
      stepper_->move_to(dynamics_.critical_points[last][k], last);
      stepper_->write_entry(add_entry(last));
      stepper_->step(derivative);
      if (same_point(stepper_->position(), center)) return last * points_ + k;
      drop_entry();
    }
    add_entry(0);
    return std::nullopt;
  }

  void trace(const BigComplex& from, std::size_t phase, MatrixExp derivative) {
    Checkpoint checkpoint;
    // In a Julia set the view's derivative vanishes at a critical point. From there on `derivative` is the orbit's own.
    bool follows_view = true;
    stepper_->move_to(from, phase);
    stepper_->write_entry(add_entry(phase));
    note_near_bailout();
    for (std::uint64_t steps = 1;; ++steps) {
      progress_.throw_if_stopped();
      if (steps % steps_between_reports == 0) report(steps);
      stepper_->step(derivative);
      if (!dynamics_.c_moves && derivative.exponent == zero_exponent)
        std::tie(derivative, follows_view) = std::pair(identity_matrix, false);
      const std::size_t earlier_phase = std::exchange(phase, phase + 1 == phases_ ? 0 : phase + 1);
      FloatExp* entry = add_entry(phase);
      stepper_->write_entry(entry);
      note_near_bailout();

      const bool escaped = is_longer(entry, log2_escape_);
      if (escaped && steps > 1 && is_longer(entry, std::log2(largest_z))) {
        drop_entry();
        return end_at_critical_point(earlier_phase);
      }
      reference_.is_cut |= !escaped && steps > request_.limit;
      // Once an orbit has magnified its own rounding error to more than 1, no pixel is still near it.
      const bool may_end = follows_view ? holds_nucleus(entry, derivative) : derivative.exponent > dynamics_.bits;
      if (escaped || steps > request_.limit || (steps >= least_steps_to_nucleus && may_end)) {
        return end_at_critical_point(phase);
      }
      if (end_if_repeating(steps, phase, checkpoint, follows_view ? derivative : MatrixExp())) return;
    }
  }

  // Looks for a return by Brent's method, and renews the checkpoint when that is due.
  bool end_if_repeating(std::uint64_t steps, std::size_t phase, Checkpoint& checkpoint, const MatrixExp& derivative) {
    if (steps < first_checkpoint_step) return false;
    const bool may_return = checkpoint.step > 0 && phase == checkpoint.phase && 2 * steps >= 3 * checkpoint.step;
    if (may_return && end_if_returned(last_values(), checkpoint, derivative)) return true;
    if (std::has_single_bit(steps)) checkpoint = {steps, last_entry(), phase, stepper_->position()};
    return false;
  }

  void note_near_bailout() {
    const FloatExp* entry = last_values();
    const double x = to_double(entry[0]) / request_.bailout;
    const double y = to_double(entry[1]) / request_.bailout;
    if (!(std::abs(x * x + y * y - 1) < power_of_two(-request_.mantissa_bits * 5 / 8))) return;
    const BigFloat norm = squared_length(stepper_->position(), 2 * dynamics_.bits + 128);
    const BigFloat bound = squared_length({big_of(request_.bailout), BigFloat()}, norm.bits());
    reference_.near_bailout.push_back(last_entry());
    reference_.margins.push_back(floatexp_of(difference(bound, norm)));
  }

  // Each orbit may take the whole limit, and there is at most one for the center and one for each critical point.
  void report(std::uint64_t steps) {
    const double own = static_cast<double>(steps) / (static_cast<double>(request_.limit) + 1);
    const bool only_one = phases_ * points_ == 1 && dynamics_.c_moves;
    const double orbits = only_one ? 1 : static_cast<double>(phases_ * points_ + 1);
    progress_.report("reference", std::min(1.0, (static_cast<double>(reference_.ends.size()) + own) / orbits));
  }

  [[nodiscard]] std::uint32_t last_entry() const { return reference_.entries() - 1; }
  [[nodiscard]] const FloatExp* last_values() const { return reference_.values.end() - reference_.columns; }

  // Tells whether the orbit of some point in the view meets a critical point here.
  [[nodiscard]] bool holds_nucleus(const FloatExp* entry, const MatrixExp& derivative) const {
    const double bound = std::max<double>(static_cast<double>(derivative.exponent) + 2 + log2_radius_, zero_exponent);
    for (std::size_t k = 0; k < points_; ++k) {
      const FloatExp* offset = offset_from(request_.perturbation, entry, k);
      if (std::max(offset[0].exponent, offset[1].exponent) > bound) continue;
      if (log2_length(offset[0], offset[1]) <= log2_least_singular_value(derivative) + log2_radius_) return true;
    }
    return false;
  }

  void end_at_critical_point(std::size_t phase) {
    const auto offset = [&](std::size_t k) { return offset_from(request_.perturbation, last_values(), k); };
    const auto distance = [&](std::size_t k) { return log2_length(offset(k)[0], offset(k)[1]); };
    std::size_t nearest = 0;
    for (std::size_t k = 1; k < points_; ++k) {
      if (distance(k) < distance(nearest)) nearest = k;
    }
    links_.emplace_back(reference_.ends.size(), phase * points_ + nearest);
    reference_.ends.push_back({last_entry(), 0, offset(nearest)[0], offset(nearest)[1]});
  }

  bool end_if_returned(const FloatExp* entry, const Checkpoint& checkpoint, const MatrixExp& derivative) {
    const FloatExp* earlier = &reference_.values[std::size_t{checkpoint.entry} * reference_.columns];
    const double bound =
        power_of_two(static_cast<std::int64_t>(log2_radius_) + 1 + std::max<std::int64_t>(0, derivative.exponent + 2));
    for (const int part : {0, 1}) {
      const double value = to_double(entry[part]);
      if (std::abs(value - to_double(earlier[part])) > bound + 0x1p-51 * std::abs(value)) return false;
    }
    const BigComplex z = stepper_->position();
    const OrbitEnd end{last_entry(), checkpoint.entry, floatexp_of(difference(z.re, checkpoint.z.re)),
                       floatexp_of(difference(z.im, checkpoint.z.im))};
    if (log2_length(end.gap_x, end.gap_y) >= log2_radius_ + std::max(0.0, log2_least_singular_value(derivative)))
      return false;
    reference_.ends.push_back(end);
    return true;
  }

  const ReferenceRequest& request_;
  const Progress& progress_;
  Dynamics dynamics_;
  std::unique_ptr<Stepper> stepper_;
  std::size_t phases_;
  std::size_t points_;  // Each phase has this many critical points.
  double log2_radius_;
  double log2_escape_;
  std::uint64_t most_values_ = 0;
  Reference reference_;
  // A link pairs an end with the index of the origin that is its `next`, whose orbit may not be traced yet.
  std::vector<std::pair<std::size_t, std::size_t>> links_;
};

}  // namespace

Reference trace_orbits(const ReferenceRequest& request, mpfr_prec_t bits, const Progress& progress) {
  return Tracer(request, bits, progress).trace_all();
}

}  // namespace escapade
