// This header lays out a reference orbit and its table of bilinear approximations (BLA).
#pragma once

#include "shared/floatexp.h"
#include "shared/statistics.h"

SHARED_BEGIN

// The orbit of the view's center starts at this entry.
#define FIRST_ENTRY 8
// The shortest BLA covers this many steps, and each level of the table doubles that.
#define BLA_BITS 3
#define BLA_STEPS (1 << BLA_BITS)
// A BLA of a lower level saves too little over a quiet block. Only the slow path applies it, and it has no series.
#define LEAST_PLAIN_LEVEL 2
// The fast path reads an entry's columns padded to whole pairs.
#define REALS_OF_ENTRY(columns) (((columns) + 1) / 2 * 2)
// The entries are grouped in blocks of this many. Block 1 starts at FIRST_ENTRY.
#define BLOCK_STEPS 16
#define BLOCK_OF(entry) (((entry) + BLOCK_STEPS - FIRST_ENTRY) / BLOCK_STEPS)

// A block says which moves the fast path can make from its first entry. Sizes are those of delta, by size_from().
SHARED_STRUCT(Block) {
  int bla_size;    // Below this size, a BLA that is worth taking holds.
  int quiet_size;  // Below this size, no step of the block can escape or rebase.
  int least_size;  // From this size on, no step from any of its entries underflows.
  uint special;    // Bit k marks the block's entry k as an end, and bit BLOCK_STEPS + k as a near-bailout entry.
};

// Over its steps a BLA takes delta to a·delta + b·dc, as long as delta starts within the validity radius. A conformal
// map is a complex number with two parts, and any other is a matrix with four.
SHARED_TEMPLATE_2(class real, int MAP_PARTS)
SHARED_STRUCT(Bla) {
  real a[MAP_PARTS], b[MAP_PARTS];
  OF_REAL(floatexp) radius;
  int a_exponent, b_exponent;
  int size;         // The BLA holds below this size, by size_from(). A series makes that more than the radius.
  int linear_size;  // From this size on, the series must be added.
#if defined(ACCUMULATORS) && ACCUMULATORS > 0
  real summary[SUMMARY_REALS(ACCUMULATORS)];
#endif
};

// The kernels' series.cl describes these two. The polynomials F, G and H have 5, 3 and 3 complex terms.
#define SERIES_F_TERMS 5
#define SERIES_G_TERMS 3
SHARED_TEMPLATE(class real)
SHARED_STRUCT(SeriesBounds) {
  OF_REAL(floatexp) curvature, drift, coupling;
  OF_REAL(floatexp) to_bailout;  // Within this radius, the linear part takes no step past the bailout.
};
SHARED_TEMPLATE(class real)
SHARED_STRUCT(Series) {
  real terms[2 * (SERIES_F_TERMS + 2 * SERIES_G_TERMS)];
  OF_REAL(SeriesBounds) bounds;
  int exponent;
  int has_bounds, has_terms;
  int is_coupled;  // G and H are 0 unless this is set.
};

// The approximation transform takes the reference's whole period as one step w → w² + c' of w = a·z, where
// c' = center + slope·dc. A quadratic one adds vv·w⁴ + vc·w²·dc + cc·dc². Each complex number is given by its two
// parts.
SHARED_TEMPLATE(class real)
SHARED_STRUCT(Transform) {
  OF_REAL(floatexp) a[2], center[2], slope[2], vv[2], vc[2], cc[2];
  long period;
  real bound;  // The step holds while |w|² is below this, which is 0 when the transform cannot be used.
  int is_quadratic;
};

SHARED_END
