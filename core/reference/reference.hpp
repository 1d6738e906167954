// Declares the high-precision orbits from which pixels are perturbed.
#pragma once

#include <cstdint>
#include <vector>

#include "base/progress.hpp"
#include "formula/formula.hpp"
#include "formula/perturbation.hpp"
#include "reference/means.hpp"
#include "reference/tail.hpp"
#include "scene/view.hpp"
#include "shared/bla.h"

namespace escapade {

// At `entry`, a pixel goes on at `next` and adds the gap, Z[entry] − Z[next], to its delta. Both have the same phase,
// and `next` is never an end.
struct OrbitEnd {
  std::uint64_t entry = 0;
  std::uint64_t next = 0;
  FloatExp gap_x;
  FloatExp gap_y;
  std::array<FloatExp, 2> previous_gap;  // A formula with zprev adds this to the delta of that.
};

// An entry is a state Z before a step, with the columns that Perturbation describes. The orbits' heads lie one after
// another, padded with zeros so that each one's first step leads to the start of a block. The center's starts at
// FIRST_ENTRY, in phase 0. The tails of long orbits lie one after another from TAIL_START on.
struct Reference {
  unsigned columns = 2;
  FloatExpArray values;              // These are the entries of the heads.
  std::vector<std::uint8_t> phases;  // Each of them has this phase, unless the formula has only one.
  Tail tail;
  std::vector<FloatExp> shadow_constants;
  std::vector<FloatExp> start_columns;  // These are the own columns of the perturbed start.
  std::vector<std::uint32_t> origins;   // Item phase · K + k is the entry whose Z is critical point k of that phase.
  std::vector<OrbitEnd> ends;           // Each head and each tail has one, and they ascend.
  // A near-bailout entry has a Z so near the bailout circle that rounding hides its side, as all along an orbit near
  // -2. These entries ascend, and the margin of each is bailout² − |Z|².
  std::vector<std::uint64_t> near_bailout;
  std::vector<FloatExp> margins;
  // At these entries the center's orbit comes far nearer to 0 than ever before, or ends beside a critical point. They
  // end the periods of the minibrots that a zoom to the center passes.
  std::vector<std::uint64_t> dips;

  mpfr_prec_t bits = 0;              // The orbits started at this precision.
  std::uint64_t steps = 0;           // They have so many steps in all.
  std::uint64_t limit = UINT64_MAX;  // Pixels must not go past this, at which an orbit was cut.
  bool is_cached = false;            // They came from the cache on disk, but for what was too quick to be kept.

  [[nodiscard]] std::size_t entries() const { return values.size() / columns; }
};

struct ReferenceRequest {
  Formula formula;
  Perturbation perturbation;
  View view;
  double bailout = 2;
  std::uint64_t limit = 0;
  bool limit_is_automatic = false;          // An orbit may then go some way past it.
  Precision precision = Precision::Double;  // Values and gaps are rounded to this.
  std::uint64_t head_values = 1U << 23;     // A head has at most so many, and at least four stretches.
  std::uint64_t period = 0;                 // A period that is known serves to tell the time left.
  std::string cache_key;  // Requests with equal keys give equal references. An empty key is equal to none.

  [[nodiscard]] int mantissa_bits() const { return precision == Precision::Double ? 53 : 24; }
};

// Tells whether the step is z² + c with no columns of its own, which has faster steppers.
bool is_plain_square(const ReferenceRequest& request);

// Gives the first guess at the precision, which serves unless pixels pass critical points more than once.
mpfr_prec_t reference_bits(const ReferenceRequest& request);

// Gives the limit of the orbits under --max-iter auto.
std::uint64_t automatic_limit(const ReferenceRequest& request);

// Gives the steps of an orbit that are kept whole, a power of two.
std::uint64_t head_steps_of(const ReferenceRequest& request);

// Traces the center's orbit and one from each critical point, at this precision.
Reference trace_orbits(const ReferenceRequest& request, mpfr_prec_t bits, const ReferenceMeans& means,
                       const Progress& progress);

// Throws RunError past the memory budget.
Reference compute_reference(const ReferenceRequest& request, const ReferenceMeans& means = {},
                            const Progress& progress = {});

}  // namespace escapade
