// Arithmetic on long complex numbers. A result has the precision of its first operand.
#pragma once

#include "numbers/floatexp_complex.hpp"

namespace escapade {

BigComplex rounded_to(const BigComplex& z, mpfr_prec_t bits);
BigComplex big_of(ComplexExp z);

BigComplex operator+(BigComplex a, const BigComplex& b);
BigComplex operator-(BigComplex a, const BigComplex& b);
BigComplex operator*(BigComplex a, const BigComplex& b);
BigComplex operator/(BigComplex a, const BigComplex& b);

// Rounded to this many decimal places.
ExactComplex decimal_of(const BigComplex& z, std::int64_t places);

}  // namespace escapade
