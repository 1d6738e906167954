// Traces an orbit to its end, and keeps it in the cache on the way.
//
// The entries do not depend on the limit or on the view's radius, which only say where they end. So the cache holds the
// tracer's whole state, and a later run cuts that short or goes on from it.
#include "reference/orbit.hpp"
#include "reference/orbit_stepper.hpp"

namespace escapade {
namespace {

// An orbit that ended sooner would be too short for any BLA step.
constexpr std::uint64_t least_steps_to_nucleus = 32;
// A dip is so many bits nearer to 0 than any entry before it.
constexpr int least_dip_bits = 8;
// An automatic limit is so many times as high for an orbit that has magnified the view by 2^extending_growth. One that
// has not is most likely held up beside a parabolic point, where no number of steps is enough.
constexpr std::uint64_t limit_extension = 16;
constexpr std::int64_t extending_growth = 48;

// Saving takes no more than this share of the time.
constexpr double saving_share = 1.0 / 30;

// Tells whether |pair[0] + i · pair[1]| > 2^log2_bound. The exponents nearly always decide.
bool is_longer(const FloatExp* pair, double log2_bound) {
  const std::int32_t exponent = std::max(pair[0].exponent, pair[1].exponent);
  if (exponent + 1.5 <= log2_bound) return false;
  return log2_length(pair[0], pair[1]) > log2_bound;
}

// A checkpoint of Brent's method: an earlier state, to which an orbit may return.
struct Checkpoint {
  std::uint64_t step = 0;
  std::size_t phase = 0;
  std::complex<double> rounded;
  std::uint64_t matches = 0;  // So many later states matched in doubles, and were compared exactly.
  BigComplex z, previous;
};

// Checkpoints are set from the first step on. Each follows the one before by a share of its step, 2^-log2_density.
struct CheckpointPlan {
  std::uint64_t first_step;
  int log2_density;
  std::size_t kept;
};

// An orbit that returns should be long enough for long BLAs.
constexpr CheckpointPlan usual_checkpoints{1 << 16, 0, 1};
// With zprev there is no critical point to meet. A minibrot in the view shows as a return instead, which must be found
// within the few periods for which the orbit stays beside it.
constexpr CheckpointPlan dense_checkpoints{32, 3, 16};

class Tracer {
 public:
  Tracer(const Tracing& tracing, const OrbitStart& start, std::string key)
      : means_(tracing.means),
        request_(tracing.request),
        dynamics_(tracing.dynamics),
        start_(start),
        key_(std::move(key)),
        stepper_(request_, dynamics_, means_.processors),
        compressor_(request_.perturbation, dynamics_, traits_of(request_.formula), request_.precision) {}

  // Tells whether the cache had a state that this view's orbit passes through, or begins with. Without an entry there
  // is no answer.
  std::optional<bool> restore() {
    std::optional<std::string> saved = means_.cache.load(key_);
    if (!saved) return std::nullopt;
    Archive restoring(std::move(*saved));
    try {
      archive(restoring);
    } catch (const RunError&) {
      return false;
    }
    return restoring.is_restored() && log2_radius_ < state_.least_ending_radius;
  }

  void begin() {
    stepper_.move_to(start_.z, start_.phase);
    state_.derivative = start_.derivative;
    // No wider view than this has the same class of precision.
    state_.least_ending_radius = log2_radius_ + 16 + static_cast<double>(dynamics_.bits) / 8;
    state_.next_checkpoint = plan_.first_step;
    orbit_.head.extend(FIRST_ENTRY * columns_);
    record();
  }

  [[gnu::flatten]] Orbit finish(const Progress& progress) && {
    const std::uint64_t restored_steps = orbit_.steps;
    if (orbit_.steps > last_step()) {
      cut_short();
    } else {
      while (!find_end()) {
        advance();
        if ((orbit_.steps & (steps_between_reports_ - 1)) == 0) report(progress);
      }
      orbit_.took_long = orbit_.steps > restored_steps && computing_.elapsed() > means_.least_time_worth_keeping;
      if (orbit_.took_long) save();
    }
    orbit_.is_cached = restored_steps > 0;
    return std::move(orbit_);
  }

 private:
  struct State {
    MatrixExp derivative;
    // In a Julia set the view's derivative vanishes at a critical point. From there on it is the orbit's own.
    bool follows_view = true;
    bool has_overflowed = false;          // The stepper is past the last entry, at a Z that is too long for one.
    double least_ending_radius = 0;       // A view with less than this log2_radius has no end before the last entry.
    std::uint64_t grown_at = UINT64_MAX;  // The derivative passed 2^extending_growth at this step.
    std::uint64_t next_checkpoint = 0;
    std::int32_t lowest_exponent = 0;
  };

  void archive(Archive& archive) {
    archive(state_, entry_before_, orbit_.steps, orbit_.head, orbit_.near_bailout, orbit_.margins, orbit_.dips);
    for (Checkpoint& each : checkpoints_)
      archive(each.step, each.phase, each.rounded, each.matches, each.z, each.previous);
    orbit_.tail.archive(archive);
    compressor_.archive(archive);
    stepper_.archive(archive);
  }

  [[gnu::noinline]] void save() {
    if (means_.cache.keeps_nothing()) return;
    const Milliseconds started = computing_.elapsed();
    try {
      Archive saving;
      saving.reserve(bytes() + bytes() / 8);
      archive(saving);
      // Another process may have got farther.
      if (means_.cache.bytes_under(key_) <= key_.size() + saving.bytes().size() * 17 / 16 + 4096)
        means_.cache.store(key_, saving.bytes());
    } catch (const std::bad_alloc&) {
      // The orbit goes on without being saved.
    }
    const Milliseconds now = computing_.elapsed();
    next_save_ = now + std::max<Milliseconds>(means_.least_time_between_saves, (now - started) / saving_share);
  }

  [[nodiscard]] std::uint64_t bytes() const {
    return (orbit_.head.size() + 2 * orbit_.margins.size()) * sizeof(FloatExp) + orbit_.tail.bytes();
  }

  [[gnu::noinline]] void report(const Progress& progress) {
    progress.report({.stage = "reference", .done = orbit_.steps, .work = Work::ReferenceSteps});
    if (bytes() > means_.memory_budget) {
      throw RunError(
          "the reference orbit takes {} bytes for {} steps, which is all that this machine can spare; lower "
          "--max-iter",
          bytes(), orbit_.steps);
    }
    if (computing_.elapsed() > next_save_) save();
  }

  [[nodiscard]] std::uint64_t limit() const {
    return request_.limit_is_automatic && state_.grown_at <= request_.limit ? limit_extension * request_.limit
                                                                            : request_.limit;
  }

  // The limit cuts a tail at the start of a stretch, whose entry is known exactly whatever limit it was traced for.
  [[nodiscard]] std::uint64_t last_step() const {
    return limit() < head_steps_ ? limit() + 1 : round_up(limit() + 1, STRETCH_STEPS);
  }

  [[nodiscard]] std::size_t phase_at(std::uint64_t step) const {
    return (start_.phase + step) % dynamics_.critical_points.size();
  }

  void advance() {
    for (; !compared_.empty(); compared_.pop_back()) ++compared_.back()->matches;
    if (orbit_.steps == state_.next_checkpoint) set_checkpoint();
    state_.least_ending_radius = std::min(state_.least_ending_radius, ending_radius_);
    if (may_overflow_) std::copy_n(stepper_.entry(), columns_, entry_before_.begin());
    stepper_.step(state_.derivative);
    if (!dynamics_.c_moves && state_.derivative.exponent == zero_exponent)
      std::tie(state_.derivative, state_.follows_view) = std::pair(identity_matrix, false);
    state_.has_overflowed =
        may_overflow_ && (orbit_.steps > 0 || may_end_at_start_) && is_longer(stepper_.entry(), log2_largest_);
    if (state_.has_overflowed) return;
    ++orbit_.steps;
    record();
  }

  [[gnu::noinline]] void set_checkpoint() {
    *std::ranges::min_element(checkpoints_, {}, &Checkpoint::step) = {
        orbit_.steps, stepper_.phase(), stepper_.rounded(), 0, stepper_.position(), stepper_.previous()};
    state_.next_checkpoint += orbit_.steps >> plan_.log2_density;
  }

  void record() {
    const FloatExp* const entry = stepper_.entry();
    const double x = stepper_.rounded().real() * inverse_bailout_;
    const double y = stepper_.rounded().imag() * inverse_bailout_;
    const double from_bailout = std::abs(x * x + y * y - 1);
    if (from_bailout < near_bailout_) note_near_bailout();
    if (orbit_.steps <= head_steps_) orbit_.head.append({entry, columns_});
    // A shadow's error would move the bailout for the pixels that are no farther from Z than that is.
    if (orbit_.steps >= head_steps_)
      compressor_.add(orbit_.tail, entry, stepper_.rounded(), stepper_.phase(), from_bailout < 0x1p-12);

    const std::int32_t exponent = std::max(entry[0].exponent, entry[1].exponent);
    if (exponent < state_.lowest_exponent && orbit_.steps > 0) {
      if (exponent <= state_.lowest_exponent - least_dip_bits) orbit_.dips.push_back(orbit_.steps);
      state_.lowest_exponent = exponent;
    }
    if (state_.derivative.exponent >= extending_growth) state_.grown_at = std::min(state_.grown_at, orbit_.steps);
  }

  [[gnu::noinline]] void note_near_bailout() {
    BigComplex z = stepper_.position();
    const BigFloat norm =
        squared_length({trimmed(std::move(z.re)), trimmed(std::move(z.im))}, 2 * dynamics_.bits + 128);
    const BigFloat bound = squared_length({big_of(request_.bailout), BigFloat()}, norm.bits());
    orbit_.near_bailout.push_back(orbit_.steps);
    orbit_.margins.push_back(floatexp_of(difference(bound, norm)));
  }

  // Tells whether the orbit ends at its last entry, and if so notes where pixels go on.
  bool find_end() {
    ending_radius_ = state_.least_ending_radius;
    if (orbit_.steps == 0 && !state_.has_overflowed) return false;
    const bool has_escaped = state_.has_overflowed || is_longer(stepper_.entry(), log2_escape_);
    if (!has_escaped && orbit_.steps > request_.limit && orbit_.steps >= last_step()) orbit_.limit = limit();
    // Once an orbit has magnified its own rounding error to more than 1, no pixel is still near it.
    const auto may_end = [&] {
      if (converges_ && has_converged()) return true;
      return state_.follows_view && !has_previous_ ? holds_nucleus() : state_.derivative.exponent > dynamics_.bits;
    };
    if (!has_escaped && !orbit_.limit && (orbit_.steps < least_steps_to_nucleus || !may_end())) return has_returned();
    end_at_critical_point(state_.has_overflowed ? entry_before_.data() : stepper_.entry());
    return true;
  }

  // A pixel that is still near the orbit converges here too, and with room to spare.
  [[nodiscard, gnu::noinline]] bool has_converged() const {
    return !is_longer(stepper_.entry() + request_.perturbation.move_column(), std::log2(request_.formula.converge / 4));
  }

  // Tells whether the view is as wide as an end here asks for.
  bool ends_from(double log2_radius) {
    ending_radius_ = std::min(ending_radius_, log2_radius);
    return log2_radius <= log2_radius_;
  }

  // Tells whether the orbit of some point in the view meets a critical point here.
  bool holds_nucleus() {
    const double bound =
        std::max<double>(static_cast<double>(state_.derivative.exponent) + 2 + ending_radius_, zero_exponent);
    for (std::size_t k = 0; k < request_.perturbation.critical_points; ++k) {
      const FloatExp* offset = offset_from(request_.perturbation, stepper_.entry(), k);
      if (std::max(offset[0].exponent, offset[1].exponent) > bound) continue;
      const double distance = log2_length(offset[0], offset[1]);
      if (ends_from(std::isinf(distance) ? distance : distance - log2_least_singular_value(state_.derivative)))
        return true;
    }
    return false;
  }

  bool has_returned() {
    return std::ranges::any_of(checkpoints_, [this](Checkpoint& each) { return has_returned_to(each); });
  }

  bool has_returned_to(Checkpoint& checkpoint) {
    if (checkpoint.step == 0 ||
        orbit_.steps - checkpoint.step < std::max(least_steps_to_nucleus, checkpoint.step / 2 >> plan_.log2_density) ||
        stepper_.phase() != checkpoint.phase)
      return false;
    const MatrixExp derivative = state_.follows_view ? state_.derivative : MatrixExp();
    const double bound = power_of_two(static_cast<std::int64_t>(ending_radius_) + 1 +
                                      std::max<std::int64_t>(0, derivative.exponent + 2));
    const auto length = [](std::complex<double> z) { return std::abs(z.real()) + std::abs(z.imag()); };
    const double gap = length(stepper_.rounded() - checkpoint.rounded);
    const double rounding = 0x1p-50 * length(checkpoint.rounded);
    return (gap <= rounding ? may_compare_match(checkpoint) : gap <= 2 * bound + rounding) &&
           has_returned_exactly(checkpoint, derivative);
  }

  // An orbit beside a cycle looks the same in doubles for many thousands of steps. Comparing all its digits takes as
  // long as several steps, and on a device as hundreds, so that is done only once in so many on average.
  bool may_compare_match(Checkpoint& checkpoint) {
    const std::uint64_t steps_between = std::max<std::uint64_t>(64, dynamics_.bits / 16);
    if (checkpoint.matches * steps_between > orbit_.steps - checkpoint.step) return false;
    compared_.push_back(&checkpoint);
    return true;
  }

  [[gnu::noinline]] bool has_returned_exactly(const Checkpoint& checkpoint, const MatrixExp& derivative) {
    const BigComplex z = stepper_.position();
    orbit_.gap_x = floatexp_of(difference(z.re, checkpoint.z.re));
    orbit_.gap_y = floatexp_of(difference(z.im, checkpoint.z.im));
    const BigComplex previous = stepper_.previous();
    const auto& [x, y] = orbit_.previous_gap = {floatexp_of(difference(previous.re, checkpoint.previous.re)),
                                                floatexp_of(difference(previous.im, checkpoint.previous.im))};
    const double log2_gap = std::max(log2_length(orbit_.gap_x, orbit_.gap_y), log2_length(x, y));
    if (!ends_from(log2_gap - std::max(0.0, log2_least_singular_value(derivative)))) return false;
    orbit_.returns_to = checkpoint.step;
    return true;
  }

  [[gnu::noinline]] void end_at_critical_point(const FloatExp* entry) {
    const std::size_t points = request_.perturbation.critical_points;
    const auto offset = [&](std::size_t k) { return offset_from(request_.perturbation, entry, k); };
    const auto distance = [&](std::size_t k) { return log2_length(offset(k)[0], offset(k)[1]); };
    std::size_t nearest = 0;
    for (std::size_t k = 1; k < points; ++k) {
      if (distance(k) < distance(nearest)) nearest = k;
    }
    orbit_.origin = phase_at(orbit_.steps) * points + nearest;
    orbit_.gap_x = offset(nearest)[0];
    orbit_.gap_y = offset(nearest)[1];
    orbit_.previous_gap = {};
    if (has_previous_) std::copy_n(entry + request_.perturbation.first_own_column(), 2, orbit_.previous_gap.begin());
  }

  // Ends an orbit that was traced for a higher limit.
  [[gnu::noinline]] void cut_short() {
    orbit_.steps = last_step();
    orbit_.limit = limit();
    const auto is_past = [&](std::uint64_t step) { return step > orbit_.steps; };
    std::erase_if(orbit_.near_bailout, is_past);
    std::erase_if(orbit_.dips, is_past);
    orbit_.margins.resize(orbit_.near_bailout.size());
    if (orbit_.steps <= head_steps_) {
      orbit_.head.resize((FIRST_ENTRY + orbit_.steps + 1) * columns_);
      return end_at_critical_point(orbit_.head.end() - columns_);
    }
    orbit_.tail.end_at((orbit_.steps - head_steps_) / STRETCH_STEPS, columns_);
    end_at_critical_point(orbit_.tail.waypoints.end() - columns_);
  }

  const ReferenceMeans& means_;
  const ReferenceRequest& request_;
  const Dynamics& dynamics_;
  const OrbitStart& start_;
  std::string key_;
  unsigned columns_ = request_.perturbation.columns();
  std::uint64_t head_steps_ = head_steps_of(request_);
  double log2_radius_ = request_.view.log2_radius();
  double log2_escape_ = std::log2(escape_radius(dynamics_, request_.bailout));
  // A step from beside a pole would round a pixel that does not escape as coarsely as the Z that it leads to.
  double log2_largest_ = request_.perturbation.is_polynomial ? std::log2(largest_z) : log2_escape_;
  bool may_end_at_start_ = start_.is_center && !request_.perturbation.is_polynomial;
  // A square cannot take a Z from within the escape radius to past largest_z, unless c or that radius is huge.
  bool may_overflow_ = !is_plain_square(request_) || log2_escape_ > 20 || log2_length(complex_of(dynamics_.c)) > 20;
  bool has_previous_ = request_.perturbation.has_previous;
  bool converges_ = request_.perturbation.converges;
  CheckpointPlan plan_ = has_previous_ ? dense_checkpoints : usual_checkpoints;
  double inverse_bailout_ = 1 / request_.bailout;
  double near_bailout_ = power_of_two(-request_.mantissa_bits() * 5 / 8);
  std::uint64_t steps_between_reports_ = std::bit_ceil<std::uint64_t>((1 << 20) / dynamics_.bits + 1);

  OrbitStepper stepper_;
  Compressor compressor_;
  Orbit orbit_;
  State state_;
  std::vector<FloatExp> entry_before_ = std::vector<FloatExp>(columns_);
  std::vector<Checkpoint> checkpoints_ = std::vector<Checkpoint>(plan_.kept);
  // These two hold what testing the last entry adds to the state. That waits for the next step, because a restored
  // orbit tests its last entry again.
  double ending_radius_ = 0;
  std::vector<Checkpoint*> compared_;
  Stopwatch computing_;
  Milliseconds next_save_ = means_.least_time_between_saves;
};

}  // namespace

Orbit trace_orbit(const Tracing& tracing, const OrbitStart& start, const Progress& progress) {
  std::string key = tracing.means.cache.keeps_nothing() ? "" : orbit_key(tracing, start);
  std::optional<Tracer> tracer(std::in_place, tracing, start, key);
  std::optional<bool> serves = tracer->restore();
  if (serves == false) {
    // The entry is a narrower view's, and may have taken hours. This view gets one of its own.
    key += fmt::format(" {}", tracing.request.view.log2_radius());
    serves = tracer.emplace(tracing, start, key).restore();
  }
  if (serves == false) tracer.emplace(tracing, start, key);
  if (serves != true) tracer->begin();
  return std::move(*tracer).finish(progress);
}

}  // namespace escapade
