// The kernels read the reference orbits and their BLA table through these types. core/reference/reference.hpp describes
// entries, ends and near-bailout entries.

#include "iterate/statistics/summary.cl"
#include "shared/bla.h"
#include "shared/pass.h"
#include "shared/tail.h"

#if !defined(COLUMNS) || !defined(START_COLUMNS)
#error "COLUMNS, START_COLUMNS: the values in an entry of the reference, and those that the perturbed start reads"
#elif !defined(MAP_PARTS)
#error "MAP_PARTS: 2 for a conformal step, else 4"
#elif !defined(CRITICAL_POINTS) || !defined(CRITICAL_AT_ZERO) || !defined(DEGREE)
#error "CRITICAL_POINTS, CRITICAL_AT_ZERO, DEGREE: as in core/formula/perturbation.hpp"
#elif !defined(HAS_SERIES) || !defined(HAS_TRANSFORM)
#error "HAS_SERIES: 1 for z^2 + c. HAS_TRANSFORM: 1 when c is also the point, and no statistic is accumulated"
#elif !defined(HAS_QUIET_BLOCKS)
#error "HAS_QUIET_BLOCKS: 1 when bound_remainder() bounds all that a step can do"
#elif !defined(HAS_TAIL)
#error "HAS_TAIL: 1 when some orbit is so long that its tail is kept as waypoints"
#endif

#if HAS_TAIL
typedef ulong Entry;
#else
typedef uint Entry;
typedef struct {
  uint entry;
} Replay;
#endif
#define IS_IN_TAIL(entry) (HAS_TAIL && (ulong)(entry) >= TAIL_START)

#define ENTRY_REALS REALS_OF_ENTRY(COLUMNS)
// The two columns from this one hold Z minus a critical point.
#define CRITICAL_COLUMN(point) (CRITICAL_AT_ZERO ? 0 : 2 + 2 * (point))
// A step in reals needs z to be 2^LEAST_PLAIN_EXPONENT from the critical points. The highest power of that distance is
// so large that nothing lost to underflow can matter.
#define LEAST_PLAIN_EXPONENT (-(DOUBLE_PRECISION ? 800 : 72) / DEGREE)
#define LEAST_PLAIN_NORM power_of_two(2 * LEAST_PLAIN_EXPONENT)
// Steps and BLAs are then nearly linear in a short delta, so reals serve it down to 2^LEAST_LINEAR_EXPONENT.
#define LEAST_LINEAR_EXPONENT (DOUBLE_PRECISION ? -900 : -90)
// From this size on a delta takes steps in reals whatever its block says, so tested steps need not read the blocks.
#define LONG_DELTA_EXPONENT (HAS_SERIES ? -12 : -20)

// From 2^OVERFLOWING_EXPONENT on, |delta|² may overflow. No Z is so large, so the orbit has escaped.
#define OVERFLOWING_EXPONENT (DOUBLE_PRECISION ? 510 : 62)
// An orbit rebases when z is within this many times |delta| of a critical point. A step loses up to (|Z| / |z|)^DEGREE
// of delta's precision, so a high degree rebases early.
#define REBASING_RATIO (DEGREE > 4 ? DEGREE / (real)4 : 1)
#define REBASING_NORM(norm) (DEGREE > 4 ? (norm) * (REBASING_RATIO * REBASING_RATIO) : (norm))

// A step with zprev has no critical points, so its orbits never rebase. These two columns hold the reference's zprev.
#define REBASES (!USES_PREVIOUS)
#define PREVIOUS_COLUMN 2

#define ORIGIN_ENTRY (FIRST_ENTRY - 1)
// The transform's w and c' are no longer than 2^LARGEST_TRANSFORMED, so that a step cannot overflow a float.
#define LARGEST_TRANSFORMED 24

typedef struct {
  global const ulong* entries;
  global const floatexp* margins;
  uint count;
} NearBailout;

#define NEAR_BAILOUT_ARGUMENTS global const ulong *near_entries, global const floatexp *near_margins, uint near_count
#define NEAR_BAILOUT_FROM_ARGUMENTS \
  { near_entries, near_margins, near_count }

// The result is the index of the first near-bailout entry that is not before this one.
INLINE uint near_bailout_from(NearBailout near_bailout, Entry entry) {
  uint first = 0;
  for (uint end = near_bailout.count; first < end;) {
    const uint middle = (first + end) / 2;
    if (near_bailout.entries[middle] < entry) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}

INLINE int near_bailout_index(NearBailout near_bailout, Entry entry) {
  const uint first = near_bailout_from(near_bailout, entry);
  return first < near_bailout.count && near_bailout.entries[first] == entry ? first : -1;
}

// Each end holds its own entry, and the entry at which an orbit goes on.
INLINE bool is_among_ends(global const ulong2* ends, uint end_count, Entry entry) {
  bool found = false;
  for (uint end = 0; end < end_count; ++end) found = found || ends[end].x == entry;
  return found;
}

// A table is a binary tree stored in order. A BLA covers 2^level leaves, and starts at a multiple of that many.
typedef struct {
  global const Bla* blas;
  global const Series* series;
  Entry first_entry;
  uint leaves;
  int leaf_bits;     // A leaf covers 2^leaf_bits entries.
  int series_level;  // The BLAs from this level on have a series.
} Tree;

typedef struct {
  global const floatexp* columns;
  global const real* entries;  // The fast path reads the columns as reals.
  global const Block* blocks;
  global const Bla* bla_table;
  global const Series* series_table;
  global const Transform* transform;
  global const uint* origins;
  global const ulong2* ends;
  uint end_count;
  global const floatexp* gaps;  // Each end has the parts of its gap in z, and then in zprev.
  global const floatexp* start_columns;
  NearBailout near_bailout;
  uint has_special_origin;  // Some origin is an end or a near-bailout entry, so only the slow path may rebase.
  uint leaves;              // A leaf of the table covers BLA_STEPS entries.
  int exponent;             // The grid's offsets are in units of 2^exponent.
#if HAS_TAIL
  Tail tail;
  Tree tail_tree;
#endif
} Reference;

typedef struct {
  Constants constants;
  long limit;
  Reference reference;
} Params;

#if HAS_TAIL
#define AND_TAIL_ARGUMENTS , TAIL_ARGUMENTS
#define AND_TAIL_FROM_ARGUMENTS , TAIL_FROM_ARGUMENTS, TAIL_TREE_FROM_ARGUMENTS
#else
#define AND_TAIL_ARGUMENTS
#define AND_TAIL_FROM_ARGUMENTS
#endif

#define REFERENCE_ARGUMENTS                                                                                            \
  global const floatexp *columns, global const real *entries, global const Block *blocks, global const Bla *bla_table, \
      global const Series *series_table, global const Transform *transform, global const uint *origins,                \
      global const ulong2 *ends, uint end_count, global const floatexp *gaps, global const floatexp *start_columns,    \
      NEAR_BAILOUT_ARGUMENTS, uint has_special_origin, uint leaves, int exponent AND_TAIL_ARGUMENTS
#define REFERENCE_FROM_ARGUMENTS                                                                                 \
  {                                                                                                              \
    columns, entries, blocks, bla_table, series_table, transform, origins, ends, end_count, gaps, start_columns, \
        NEAR_BAILOUT_FROM_ARGUMENTS, has_special_origin, leaves, exponent AND_TAIL_FROM_ARGUMENTS                \
  }
#define PARAMS_ARGUMENTS Constants constants, long limit, REFERENCE_ARGUMENTS
#define PARAMS_FROM_ARGUMENTS \
  { constants, limit, REFERENCE_FROM_ARGUMENTS }

INLINE uint bla_index(uint leaf, int level) { return 2 * leaf + (1U << level) - 1; }
INLINE uint series_index(uint leaf, int level, int series_level) {
  return bla_index(leaf >> series_level, level - series_level);
}

INLINE Tree tree_of_heads(global const Bla* bla_table, global const Series* series_table, uint leaves) {
  return (Tree){bla_table, series_table, FIRST_ENTRY, leaves, BLA_BITS, LEAST_PLAIN_LEVEL};
}

INLINE Tree tree_at(const Reference* reference, Entry entry) {
#if HAS_TAIL
  if (IS_IN_TAIL(entry)) return reference->tail_tree;
#endif
  return tree_of_heads(reference->bla_table, reference->series_table, reference->leaves);
}

INLINE uint leaf_of(Tree tree, Entry entry) { return (entry - tree.first_entry) >> tree.leaf_bits; }
INLINE Entry steps_of_level(Tree tree, int level) { return (Entry)1 << (tree.leaf_bits + level); }
INLINE global const Bla* bla_at(Tree tree, Entry entry, int level) {
  return &tree.blas[bla_index(leaf_of(tree, entry), level)];
}
INLINE global const Series* series_at(Tree tree, Entry entry, int level) {
  return &tree.series[series_index(leaf_of(tree, entry), level, tree.series_level)];
}

// The result is the size below which a BLA of this level holds from the entry, or INT_MIN when none starts there.
INLINE int bla_size_at(Tree tree, Entry entry, int level) {
  const bool is_aligned = ((entry - tree.first_entry) & (steps_of_level(tree, level) - 1)) == 0;
  return is_aligned && leaf_of(tree, entry) + (1U << level) <= tree.leaves ? bla_at(tree, entry, level)->size : INT_MIN;
}

// The result is the highest level at which a BLA holds from the entry, and there must be one. `longer_size` gets the
// size below which a longer BLA would hold. `most_leaves` is a power of two, or 0 for any length.
INLINE int longest_bla_level(Tree tree, Entry entry, int size, uint most_leaves, int* longer_size) {
  const uint leaf = leaf_of(tree, entry);
  const uint aligned = leaf | most_leaves | 1U << (31 - clz(tree.leaves - leaf));
  *longer_size = INT_MIN;
  for (int level = 31 - clz(aligned & -aligned);; --level) {
    const int own_size = tree.blas[bla_index(leaf, level)].size;
    if (size < own_size) return level;
    *longer_size = HAS_SERIES ? max(*longer_size, own_size) : own_size;
  }
}

// These macros take one entry, or one for each lane.
#define PLACE_IN_BLOCK(entry) (((entry)-FIRST_ENTRY) & (BLOCK_STEPS - 1))
#define SPECIAL_ENTRIES(special) (((special) | (special) >> BLOCK_STEPS) & ((1 << BLOCK_STEPS) - 1))

INLINE uint marks_of(const Reference* reference, uint entry) {
  return reference->blocks[BLOCK_OF(entry)].special >> PLACE_IN_BLOCK(entry);
}
INLINE bool is_end(const Reference* reference, Entry entry) {
  return IS_IN_TAIL(entry) ? is_among_ends(reference->ends, reference->end_count, entry)
                           : marks_of(reference, entry) & 1;
}
INLINE bool is_near_bailout(const Reference* reference, Entry entry) {
  return IS_IN_TAIL(entry) ? near_bailout_index(reference->near_bailout, entry) >= 0
                           : marks_of(reference, entry) >> BLOCK_STEPS & 1;
}

INLINE void read_columns(global const floatexp* columns, uint entry, floatexp* column) {
  for (int i = 0; i < COLUMNS; ++i) column[i] = columns[(ulong)entry * COLUMNS + i];
}

// This reads an entry of a head or of a tail.
INLINE void read_entry(const Reference* reference, Replay* replay, Entry entry, floatexp* column) {
#if HAS_TAIL
  if (IS_IN_TAIL(entry)) {
    read_replayed(&reference->tail, replay, entry, column);
    return;
  }
#endif
  read_columns(reference->columns, entry, column);
}

#if CONFORMAL
#define MATRIX_IN(parts) (real4)(parts[0], -parts[1], parts[1], parts[0])
#else
#define MATRIX_IN(parts) (real4)(parts[0], parts[2], parts[1], parts[3])
#endif
