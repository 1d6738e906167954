// Traces the orbits of a reference at one precision, and lays them one after another.
#include <mutex>
#include <numeric>

#include "base/parallel.hpp"
#include "formula/evaluate.hpp"
#include "reference/orbit.hpp"
#include "reference/orbit_stepper.hpp"

namespace escapade {
namespace {

bool same_point(const BigComplex& a, const BigComplex& b) {
  return mpfr_equal_p(a.re.get(), b.re.get()) && mpfr_equal_p(a.im.get(), b.im.get());
}

// A critical point that steps onto the center needs no orbit of its own, but only its entry before the center's.
struct LeadIn {
  std::optional<std::size_t> origin;
  std::vector<FloatExp> entry;
};

LeadIn lead_into_center(const ReferenceRequest& request, const Dynamics& dynamics, const BigComplex& start) {
  OrbitStepper stepper(request, dynamics, {});
  stepper.move_to(start, 0);
  const BigComplex center = stepper.position();
  const std::size_t last = dynamics.critical_points.size() - 1;
  const std::size_t points = request.perturbation.critical_points;
  for (std::size_t k = 0; k < points; ++k) {
    MatrixExp derivative;
    stepper.move_to(dynamics.critical_points[last][k], last);
    const std::vector entry(stepper.entry(), stepper.entry() + request.perturbation.columns());
    stepper.step(derivative);
    if (same_point(stepper.position(), center)) return {last * points + k, entry};
  }
  return {};
}

// Where the period is known, each orbit is likely to take about that many steps. The first to fail stops the others.
std::vector<Orbit> trace_side_by_side(const Tracing& tracing, std::span<const OrbitStart> starts,
                                      const Progress& progress) {
  const ReferenceRequest& request = tracing.request;
  const std::uint64_t expected = std::min(request.period, request.limit) * starts.size();
  std::vector<Orbit> orbits(starts.size());
  std::vector<std::uint64_t> steps(starts.size());
  std::mutex mutex;
  std::exception_ptr failure;
  const auto trace = [&](std::size_t k) {
    orbits[k] = trace_orbit(tracing, starts[k], progress.observed_by([&](const Status& status) {
      const std::lock_guard lock(mutex);
      if (failure) throw Stopped();
      steps[k] = status.done;
      const std::uint64_t done = std::accumulate(steps.begin(), steps.end(), std::uint64_t{0});
      const std::uint64_t total = done <= expected ? expected : 0;
      const double most = total > 0 ? static_cast<double>(total) : static_cast<double>(request.limit * starts.size());
      progress.report({status.stage, std::min(1.0, static_cast<double>(done) / most), done, total, {}, status.work});
    }));
  };
  parallel_for(starts.size(), [&](std::size_t k) {
    try {
      trace(k);
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (!failure) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
  return orbits;
}

class Assembly {
 public:
  Assembly(const ReferenceRequest& request, const Dynamics& dynamics)
      : phases_(dynamics.critical_points.size()), head_steps_(head_steps_of(request)) {
    reference_.bits = dynamics.bits;
    reference_.columns = request.perturbation.columns();
    reference_.shadow_constants = shadow_constants(request.perturbation, dynamics);
  }

  // Gives the orbit's first entry.
  std::uint32_t add(Orbit orbit, const OrbitStart& start) {
    const std::uint32_t first = add_head(std::move(orbit.head), start.phase);
    const bool has_tail = orbit.steps > head_steps_;
    const std::uint64_t first_of_tail = TAIL_START + reference_.tail.entries;
    const auto entry_at = [&](std::uint64_t step) {
      return has_tail && step >= head_steps_ ? first_of_tail + step - head_steps_ : first + step;
    };
    if (has_tail) {
      reference_.tail.append(std::move(orbit.tail), reference_.columns);
      reference_.ends.push_back({first + head_steps_, first_of_tail});
    }
    if (!orbit.returns_to) links_.emplace_back(reference_.ends.size(), orbit.origin);
    reference_.ends.push_back(
        {entry_at(orbit.steps), entry_at(orbit.returns_to.value_or(0)), orbit.gap_x, orbit.gap_y, orbit.previous_gap});
    for (std::size_t k = 0; k < orbit.margins.size(); ++k) {
      margins_[entry_at(orbit.near_bailout[k])] = orbit.margins[k];
      if (orbit.near_bailout[k] == head_steps_) margins_[first + head_steps_] = orbit.margins[k];
    }
    if (start.is_center) {
      reference_.start_columns = start.columns;
      if (!orbit.returns_to && (orbit.dips.empty() || orbit.dips.back() != orbit.steps))
        orbit.dips.push_back(orbit.steps);
      std::ranges::transform(orbit.dips, std::back_inserter(reference_.dips), entry_at);
    }
    reference_.steps += orbit.steps;
    reference_.limit = std::min(reference_.limit, orbit.limit.value_or(UINT64_MAX));
    reference_.is_cached |= orbit.is_cached;
    took_long_ |= orbit.took_long;
    return first;
  }

  Reference finish(std::vector<std::uint32_t> origins, const LeadIn& lead_in) && {
    std::ranges::copy(lead_in.entry, reference_.values.begin() + (FIRST_ENTRY - 1) * reference_.columns);
    if (lead_in.origin && phases_ > 1) reference_.phases[FIRST_ENTRY - 1] = phases_ - 1;
    for (const auto& [end, origin] : links_) reference_.ends[end].next = origins[origin];
    std::ranges::sort(reference_.ends, {}, &OrbitEnd::entry);
    for (const auto& [entry, margin] : margins_) {
      reference_.near_bailout.push_back(entry);
      reference_.margins.push_back(margin);
    }
    reference_.is_cached &= !took_long_;
    reference_.origins = std::move(origins);
    return std::move(reference_);
  }

 private:
  std::uint32_t add_head(FloatExpArray head, std::size_t phase) {
    const unsigned columns = reference_.columns;
    std::size_t first = FIRST_ENTRY;
    if (reference_.entries() == 0) {
      reference_.values = std::move(head);
    } else {
      while (reference_.entries() % BLOCK_STEPS != FIRST_ENTRY - 1) reference_.values.extend(columns);
      first = reference_.entries();
      reference_.values.append(std::span(head).subspan(FIRST_ENTRY * columns));
    }
    if (phases_ > 1) reference_.phases.resize(reference_.entries());
    for (std::size_t entry = first; entry < reference_.phases.size(); ++entry)
      reference_.phases[entry] = (phase + entry - first) % phases_;
    return first;
  }

  std::size_t phases_;
  std::uint64_t head_steps_;
  Reference reference_;
  bool took_long_ = false;
  std::map<std::uint64_t, FloatExp> margins_;
  // A link pairs an end with the index of the origin that is its `next`, whose orbit may not be added yet.
  std::vector<std::pair<std::size_t, std::size_t>> links_;
};

}  // namespace

OrbitStart center_start(const ReferenceRequest& request, const Dynamics& dynamics) {
  const std::optional<PerturbedStep>& start = request.perturbation.start;
  if (!start) return {request.view.center, 0, true, identity_matrix};
  Graph graph = start->step.graph;
  const auto by = [&](NodeId x, NodeId y) {
    return tangents(graph, start->step.outputs(), std::array{Graph::zero, Graph::zero, x, y});
  };
  const std::vector<NodeId> by_x = by(Graph::one, Graph::zero);
  const std::vector<NodeId> by_y = by(Graph::zero, Graph::one);
  const std::vector<BigFloat> values =
      evaluate(graph, std::array{BigFloat(), BigFloat(), dynamics.c.re, dynamics.c.im}, dynamics.bits + 64);
  const auto rounded = [&](NodeId id) { return floatexp_of(values[id]); };
  OrbitStart result{rounded_to({values[start->step.next.re], values[start->step.next.im]}, dynamics.bits), 0, true};
  if (!(length_of(result.z) < largest_z))
    throw InputError("--start: it has no usable value at the center; move the view");
  result.derivative = matrix_of(rounded(by_x[0]), rounded(by_y[0]), rounded(by_x[1]), rounded(by_y[1]));
  std::ranges::transform(start->columns, std::back_inserter(result.columns), rounded);
  return result;
}

Reference trace_orbits(const ReferenceRequest& request, mpfr_prec_t bits, const ReferenceMeans& means,
                       const Progress& progress) {
  const Dynamics dynamics = dynamics_of(request, bits);
  std::vector<OrbitStart> starts{center_start(request, dynamics)};
  const LeadIn lead_in = lead_into_center(request, dynamics, starts[0].z);
  std::vector<std::size_t> orbit_of_origin;
  for (std::size_t phase = 0; phase < dynamics.critical_points.size(); ++phase) {
    const std::vector<BigComplex>& points = dynamics.critical_points[phase];
    for (std::size_t k = 0; k < points.size(); ++k) {
      if (k > 0 && same_point(points[k], points[k - 1])) {
        orbit_of_origin.push_back(orbit_of_origin.back());
      } else if (orbit_of_origin.size() == lead_in.origin) {
        orbit_of_origin.push_back(0);
      } else {
        orbit_of_origin.push_back(starts.size());
        starts.push_back({points[k], phase});
      }
    }
  }

  Tracing tracing{request, dynamics, means};
  tracing.means.memory_budget /= starts.size();
  tracing.means.processors.threads = std::max<unsigned>(1, means.processors.threads / starts.size());
  std::vector<Orbit> orbits = trace_side_by_side(tracing, starts, progress);
  Assembly assembly(request, dynamics);
  std::vector<std::uint32_t> firsts(orbits.size());
  std::vector<std::uint32_t> origins(orbit_of_origin.size());
  for (std::size_t k = 0; k < orbits.size(); ++k) firsts[k] = assembly.add(std::move(orbits[k]), starts[k]);
  std::ranges::transform(orbit_of_origin, origins.begin(),
                         [&](std::size_t orbit) { return orbit == 0 ? FIRST_ENTRY - 1 : firsts[orbit]; });
  return std::move(assembly).finish(std::move(origins), lead_in);
}

}  // namespace escapade
