// This header lays out a reference orbit and its table of bilinear approximations (BLA).
#pragma once

#include "shared/floatexp.h"

SHARED_BEGIN

// The orbit of the view's center starts at this entry.
#define FIRST_ENTRY 8
// The shortest BLA covers this many steps, and each level of the table doubles that.
#define BLA_STEPS 8
// The fast path reads an entry as its columns and then its threshold, padded to whole pairs.
#define REALS_OF_ENTRY(columns) (((columns) + 2) / 2 * 2)

// Over its steps a BLA takes delta to a·delta + b·dc, as long as delta starts within the validity radius. A conformal
// map is a complex number with two parts, and any other is a matrix with four.
SHARED_TEMPLATE_2(class real, int MAP_PARTS)
SHARED_STRUCT(Bla) {
  real a[MAP_PARTS], b[MAP_PARTS];
  OF_REAL(floatexp) radius;
  int a_exponent, b_exponent;
  int size;  // This is the radius as size_from() gives it, which is quicker to compare.
  int padding;
};

SHARED_END
