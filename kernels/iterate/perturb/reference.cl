// The kernels read the reference orbits and their BLA table through these types. core/reference/reference.hpp describes
// entries, ends and near-bailout entries.

#include "shared/bla.h"

#if !defined(COLUMNS) || !defined(MAP_PARTS)
#error "COLUMNS: the values in an entry of the reference. MAP_PARTS: 2 for a conformal step, else 4"
#elif !defined(CRITICAL_POINTS) || !defined(CRITICAL_AT_ZERO) || !defined(DEGREE)
#error "CRITICAL_POINTS, CRITICAL_AT_ZERO, DEGREE: as in core/formula/perturbation.hpp"
#endif

#define ENTRY_REALS REALS_OF_ENTRY(COLUMNS)
// Leaving the fast path for a BLA of a lower level costs more than it saves.
#define LEAST_PLAIN_LEVEL 2
// The two columns from this one hold Z minus a critical point.
#define CRITICAL_COLUMN(point) (CRITICAL_AT_ZERO ? 0 : 2 + 2 * (point))
// From 2^LEAST_PLAIN_EXPONENT on, a delta's highest power is so large that nothing lost to underflow can matter.
#define LEAST_PLAIN_EXPONENT (-(DOUBLE_PRECISION ? 800 : 72) / DEGREE)

// From 2^OVERFLOWING_EXPONENT on, |delta|² may overflow. No Z is so large, so the orbit has escaped.
#define OVERFLOWING_EXPONENT (DOUBLE_PRECISION ? 510 : 62)
// An orbit rebases when z is within this many times |delta| of a critical point. A step loses up to (|Z| / |z|)^DEGREE
// of delta's precision, so a high degree rebases early.
#define REBASING_RATIO (DEGREE > 4 ? DEGREE / (real)4 : 1)
#define REBASING_RATIO_SQUARED (REBASING_RATIO * REBASING_RATIO)

typedef struct {
  global const uint* entries;
  global const floatexp* margins;
  uint count;
} NearBailout;

#define NEAR_BAILOUT_ARGUMENTS global const uint *near_entries, global const floatexp *near_margins, uint near_count
#define NEAR_BAILOUT_FROM_ARGUMENTS \
  { near_entries, near_margins, near_count }

INLINE int near_bailout_index(NearBailout near_bailout, uint entry) {
  uint first = 0;
  for (uint end = near_bailout.count; first < end;) {
    const uint middle = (first + end) / 2;
    if (near_bailout.entries[middle] < entry) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first < near_bailout.count && near_bailout.entries[first] == entry ? first : -1;
}

typedef struct {
  global const floatexp* columns;
  // The fast path reads the columns as reals, each entry followed by its threshold: a smaller |delta|² needs the slow
  // path. The threshold of an end is infinite, and that of a near-bailout entry is FLT_MAX.
  global const real* entries;
  global const Bla* bla_table;
  global const uint* origins;
  global const uint2* ends;  // Each end holds its own entry, and the entry at which an orbit goes on.
  global const floatexp* gaps;
  NearBailout near_bailout;
  uint blocks;   // A block has BLA_STEPS entries.
  int exponent;  // The grid's offsets are in units of 2^exponent.
} Reference;

typedef struct {
  Constants constants;
  long limit;
  Reference reference;
} Params;

#define PARAMS_ARGUMENTS                                                                                              \
  Constants constants, long limit, global const floatexp *columns, global const real *entries,                        \
      global const Bla *bla_table, global const uint *origins, global const uint2 *ends, global const floatexp *gaps, \
      NEAR_BAILOUT_ARGUMENTS, uint blocks, int exponent
#define PARAMS_FROM_ARGUMENTS                                                                         \
  {                                                                                                   \
    constants, limit, {                                                                               \
      columns, entries, bla_table, origins, ends, gaps, NEAR_BAILOUT_FROM_ARGUMENTS, blocks, exponent \
    }                                                                                                 \
  }

// The table is a binary tree stored in order. A BLA covers 2^level blocks, and starts at a multiple of that many.
INLINE uint bla_index(uint block, int level) { return 2 * block + (1U << level) - 1; }

// The result is the BLA of this level that starts at the entry, or null when there is none.
INLINE global const Bla* bla_from(global const Bla* bla_table, uint blocks, uint entry, int level) {
  const uint block = (entry - FIRST_ENTRY) / BLA_STEPS;
  const bool is_aligned = ((entry - FIRST_ENTRY) & ((BLA_STEPS << level) - 1)) == 0;
  return is_aligned && block + (1U << level) <= blocks ? &bla_table[bla_index(block, level)] : 0;
}

INLINE real threshold_at(const Reference* reference, uint entry) {
  return reference->entries[(ulong)entry * ENTRY_REALS + COLUMNS];
}

INLINE void read_columns(global const floatexp* columns, uint entry, floatexp* column) {
  for (int i = 0; i < COLUMNS; ++i) column[i] = columns[(ulong)entry * COLUMNS + i];
}

#if CONFORMAL
#define MATRIX_IN(parts) (real4)(parts[0], -parts[1], parts[1], parts[0])
#else
#define MATRIX_IN(parts) (real4)(parts[0], parts[2], parts[1], parts[3])
#endif
