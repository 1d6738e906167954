// Finds the distinct roots of a polynomial, in a complex arithmetic that tells 0 from rounding noise.
#pragma once

#include <optional>
#include <vector>

#include "numbers/big_float.hpp"

namespace escapade {

// Results have the precision of the first operand. A sum that cancels two thirds of its bits is exactly 0.
struct SnappingArithmetic {
  using Value = BigComplex;

  static bool vanishes(const Value& a);
  static Value sum(const Value& a, const Value& b);
  static Value product(const Value& a, const Value& b) { return a * b; }
  static Value negative(const Value& a) { return -a; }
  static Value conjugate(const Value& a) { return conjugate_of(a); }
  static Value inverse(const Value& a) { return big_of({Decimal("1"), Decimal()}, a.re.bits()) / a; }
};

// Gives the precision of coefficients from which roots come out to `bits`, even when two of them all but meet.
constexpr mpfr_prec_t coefficient_bits(mpfr_prec_t bits) { return 3 * bits + 256; }

// Gives the distinct roots, or nothing if there are more than `most`. The coefficients come lowest
// first, all with coefficient_bits(bits). A root at 0 is exact, and comes first.
std::optional<std::vector<BigComplex>> distinct_roots(const std::vector<BigComplex>& coefficients, mpfr_prec_t bits,
                                                      std::size_t most);

// Tells whether a polynomial vanishes at a point, which is correct to its own precision.
bool is_root(const std::vector<BigComplex>& coefficients, const BigComplex& point);

}  // namespace escapade
