// This header says what the host and the device agree on about long numbers. core/reference/steppers/digits.hpp
// describes those.
#pragma once

#include "shared/shared.h"

SHARED_BEGIN

// Numbers that are squared by FFT take so many rounds of carries, which bring even the largest column down.
#define CARRY_ROUNDS 3
// An FFT's columns are trusted only if each is nearer than this to an integer, and small enough to have a fraction.
#define MOST_FFT_ERROR 0.25
#define LARGEST_FFT_COLUMN 0x1p49

// A work-group transforms so many neighboring columns of the digits' matrix. The last CARRY_ROUNDS only give carries.
#define TILE_BITS 3
#define OWN_COLUMNS ((1 << TILE_BITS) - CARRY_ROUNDS)

#define LEADING_DIGITS 5
// These are a complex number's digits from the first at which either part is not 0.
SHARED_STRUCT(LeadingDigits) {
  double re[LEADING_DIGITS], im[LEADING_DIGITS];
  uint first;
  uint is_doubtful;  // The FFT that made the number may have rounded wrongly.
};

SHARED_END
