// Declares the high-precision orbits from which pixels are perturbed.
#pragma once

#include <cstdint>
#include <vector>

#include "base/progress.hpp"
#include "formula/formula.hpp"
#include "formula/perturbation.hpp"
#include "reference/floatexp_array.hpp"
#include "scene/view.hpp"
#include "shared/bla.h"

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
// padded with zeros so that each one's first step leads to the start of a block.
struct Reference {
  unsigned columns = 2;
  FloatExpArray values;                // The entries lie one after another.
  std::uint32_t start = FIRST_ENTRY;   // This entry's Z is the view's center, in phase 0.
  std::vector<std::uint32_t> origins;  // Item phase · K + k is the entry whose Z is critical point k of that phase.
  std::vector<OrbitEnd> ends;          // Each orbit has one end, and they ascend.
  // A near-bailout entry has a Z so near the bailout circle that rounding hides its side, as all along an orbit near
  // -2. These entries ascend, and the margin of each is bailout² − |Z|².
  std::vector<std::uint32_t> near_bailout;
  std::vector<FloatExp> margins;
  std::vector<std::uint8_t> phases;  // This holds each entry's phase, unless the formula has only one.

  mpfr_prec_t bits = 0;  // The orbits were computed at this precision.
  bool is_cut = false;   // An orbit stopped at the limit, so pixels must not go past that.

  [[nodiscard]] std::size_t entries() const { return values.size() / columns; }
};

struct ReferenceRequest {
  Formula formula;
  Perturbation perturbation;
  View view;
  double bailout = 2;
  std::uint64_t limit = 0;
  int mantissa_bits = 53;                                // Values and gaps are rounded to this many bits.
  std::uint64_t memory_budget = std::uint64_t{2} << 30;  // The values may take this many bytes.
  unsigned threads = 0;                                  // At most this many are used; 0 suits the machine.
  std::string cache_key;  // Requests with equal keys give equal references. An empty key is equal to none.
};

// Gives the first guess at the precision, which serves unless pixels pass critical points more than once.
mpfr_prec_t reference_bits(const ReferenceRequest& request);

// Gives a limit up to which the orbits are sure to fit the memory budget.
std::uint64_t affordable_limit(const ReferenceRequest& request);

// Traces the center's orbit and one from each critical point, at this precision. An orbit ends when it escapes, reaches
// the limit, meets a critical point within the view, or repeats.
Reference trace_orbits(const ReferenceRequest& request, mpfr_prec_t bits, const Progress& progress);

// Computes on the calling thread. Throws RunError past the memory budget.
Reference compute_reference(const ReferenceRequest& request, const Progress& progress = {});

}  // namespace escapade
