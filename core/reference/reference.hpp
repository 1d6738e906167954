// The high-precision orbits from which pixels are perturbed, and the thread that computes them.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <future>
#include <mutex>
#include <vector>

#include "base/error.hpp"
#include "base/time.hpp"
#include "formula/formula.hpp"
#include "formula/perturbation.hpp"
#include "reference/floatexp_array.hpp"
#include "scene/view.hpp"

namespace escapade {

// At `entry`, a pixel goes on at `next` and adds the gap, Z[entry] − Z[next], to its delta. Both have the same phase,
// and `next` is never an end.
struct OrbitEnd {
  std::uint32_t entry = 0;
  std::uint32_t next = 0;
  FloatExp gap_x;
  FloatExp gap_y;
};

// An entry is a state Z before a step, with the columns that Perturbation describes. Orbits lie one after another,
// padded with zeros so that each one's first step leads to a multiple of 8.
struct Reference {
  unsigned columns = 2;
  FloatExpArray values;                // Entry by entry.
  std::uint32_t start = 8;             // The entry whose Z is the view's center, in phase 0.
  std::vector<std::uint32_t> origins;  // [phase · K + k]: the entry whose Z is that critical point, in that phase.
  std::vector<OrbitEnd> ends;          // The last entry of each orbit, ascending.
  // The entries, ascending, whose Z is so near the bailout circle that rounding hides the side, as all along an orbit
  // near -2. Each has its bailout² − |Z|².
  std::vector<std::uint32_t> near_bailout;
  std::vector<FloatExp> margins;
  std::vector<std::uint8_t> phases;  // Of each entry. Empty for a formula of one step.

  mpfr_prec_t bits = 0;  // The precision at which the orbits were computed.
  bool is_cut = false;   // An orbit stopped at the limit, so pixels must not go past that.

  [[nodiscard]] std::size_t entries() const { return values.size() / columns; }
};

struct ReferenceRequest {
  Formula formula;
  Perturbation perturbation;
  View view;
  double bailout = 2;
  std::uint64_t limit = 0;
  int mantissa_bits = 53;                                // Values and gaps are rounded to this many.
  std::uint64_t memory_budget = std::uint64_t{2} << 30;  // Bytes of values.
  unsigned threads = 0;                                  // The most to use, or 0 to suit the machine.
};

// What a computation shares with the thread that waits for it.
struct ReferenceProgress {
  std::atomic<double> share_done = 0;
  std::atomic<bool> cancelled = false;

  void throw_if_cancelled() const {
    if (cancelled.load(std::memory_order_relaxed)) throw RunError("the reference orbit was cancelled");
  }
};

// A limit up to which the orbits are sure to fit the memory budget.
std::uint64_t affordable_limit(const ReferenceRequest& request);

// Computes on the calling thread. Throws RunError past the memory budget, and when it is cancelled.
Reference compute_reference(const ReferenceRequest& request, ReferenceProgress& progress);

// Computes on a thread of its own, so that it overlaps opening the device and compiling.
class ReferenceTask {
 public:
  explicit ReferenceTask(ReferenceRequest request) : request_(std::move(request)) {}
  ReferenceTask(const ReferenceTask&) = delete;
  ReferenceTask& operator=(const ReferenceTask&) = delete;
  // Cancels at once.
  ~ReferenceTask();

  // Only the first call does anything.
  void start();
  // Starts if need be, calls `share_done` about 20 times a second, and throws what the computation threw.
  const Reference& wait(const std::function<void(double)>& share_done);
  [[nodiscard]] const ReferenceRequest& request() const { return request_; }
  // Spent computing. It is 0 until the reference is ready.
  [[nodiscard]] Milliseconds time() const { return time_; }

 private:
  ReferenceRequest request_;
  ReferenceProgress progress_;
  std::atomic<Milliseconds> time_{Milliseconds(0)};
  std::once_flag started_;
  std::shared_future<Reference> result_;
};

}  // namespace escapade
