// Converts between MPFR's numbers and fixed-point ones, which are the sum of digit[i] · 2^(exponent − i · digit_bits).
#pragma once

#include <span>
#include <vector>

#include "numbers/big_float.hpp"

namespace escapade {

// Rounds to `count` digits. Those after the first are from −base/2 to below base/2, and the first must fit its type.
std::vector<std::int64_t> balanced_digits(const BigFloat& value, std::size_t count, int digit_bits, int exponent);

// Gives the exact value of any digits.
BigFloat value_of_digits(std::span<const std::int64_t> digits, int digit_bits, int exponent);

}  // namespace escapade
