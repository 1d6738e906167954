// Real and complex numbers of any precision, in MPFR. A result has the precision of its first operand.
#pragma once

#include <mpfr.h>

#include <cmath>

#include "numbers/decimal.hpp"

namespace escapade {

// MPFR keeps constants such as pi for each thread, and leaves them behind when the thread ends unless this is called.
inline void free_mpfr_caches_with_thread() {
  struct Caches {
    ~Caches() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
  };
  thread_local const Caches caches;
}

class BigFloat {
 public:
  // The number starts as 0.
  BigFloat() : BigFloat(64) {}
  explicit BigFloat(mpfr_prec_t bits) {
    free_mpfr_caches_with_thread();
    mpfr_init2(value_, bits);
    mpfr_set_zero(value_, 1);
  }
  BigFloat(const Decimal& number, mpfr_prec_t bits);
  BigFloat(const BigFloat& other) : BigFloat(other.bits()) { mpfr_set(value_, other.value_, MPFR_RNDN); }
  BigFloat(BigFloat&& other) noexcept : BigFloat() { mpfr_swap(value_, other.value_); }
  BigFloat& operator=(BigFloat other) noexcept {
    mpfr_swap(value_, other.value_);
    return *this;
  }
  ~BigFloat() { mpfr_clear(value_); }

  mpfr_ptr get() { return value_; }
  [[nodiscard]] mpfr_srcptr get() const { return value_; }
  [[nodiscard]] mpfr_prec_t bits() const { return mpfr_get_prec(value_); }
  [[nodiscard]] double to_double() const { return mpfr_get_d(value_, MPFR_RNDN); }

 private:
  mpfr_t value_;
};

// Gives an MPFR function, such as mpfr_log2, of `a` and any further operands, rounded to nearest.
template <class Function, class... Operands>
BigFloat applied(Function function, BigFloat a, Operands... operands) {
  function(a.get(), a.get(), operands..., MPFR_RNDN);
  return a;
}

// Gives such a function of a double. MPFR rounds correctly, so the result is the same with every C library.
template <class Function>
double exactly(Function function, double argument) {
  BigFloat value(53);
  mpfr_set_d(value.get(), argument, MPFR_RNDN);
  return applied(function, std::move(value)).to_double();
}

inline BigFloat operator-(BigFloat a) { return applied(mpfr_neg, std::move(a)); }
inline BigFloat operator+(BigFloat a, const BigFloat& b) { return applied(mpfr_add, std::move(a), b.get()); }
inline BigFloat operator-(BigFloat a, const BigFloat& b) { return applied(mpfr_sub, std::move(a), b.get()); }
inline BigFloat operator*(BigFloat a, const BigFloat& b) { return applied(mpfr_mul, std::move(a), b.get()); }
inline BigFloat operator/(BigFloat a, const BigFloat& b) { return applied(mpfr_div, std::move(a), b.get()); }
inline BigFloat operator*(BigFloat a, double b) { return applied(mpfr_mul_d, std::move(a), b); }
inline BigFloat operator/(BigFloat a, double b) { return applied(mpfr_div_d, std::move(a), b); }

// Gives value · 2^exponent exactly.
BigFloat big_of(double value, std::int64_t exponent = 0);
// Drops the bits of precision that a number such as 2 does not need, which makes products with it faster.
BigFloat trimmed(BigFloat value);
// Gives a - b, rounded once to `bits`.
BigFloat difference(const BigFloat& a, const BigFloat& b, mpfr_prec_t bits = 64);

// Gives number · 10^shift, rounded to this many significant digits.
Decimal to_decimal(const BigFloat& number, std::int64_t digits, std::int64_t shift = 0);
// Rounds to this many decimal places instead.
Decimal to_places(const BigFloat& number, std::int64_t places);

struct BigComplex {
  BigFloat re;
  BigFloat im;
};

inline BigComplex big_of(const ExactComplex& z, mpfr_prec_t bits) { return {{z.re, bits}, {z.im, bits}}; }
inline BigComplex conjugate_of(const BigComplex& z) { return {z.re, -z.im}; }
inline BigComplex operator-(const BigComplex& z) { return {-z.re, -z.im}; }
inline BigComplex operator+(const BigComplex& a, const BigComplex& b) { return {a.re + b.re, a.im + b.im}; }
inline BigComplex operator-(const BigComplex& a, const BigComplex& b) { return {a.re - b.re, a.im - b.im}; }
BigComplex operator*(BigComplex a, const BigComplex& b);
BigComplex operator/(const BigComplex& a, const BigComplex& b);
BigComplex rounded_to(BigComplex z, mpfr_prec_t bits);
inline double length_of(const BigComplex& z) { return std::hypot(z.re.to_double(), z.im.to_double()); }
// Gives |z|², rounded once to `bits`.
BigFloat squared_length(const BigComplex& z, mpfr_prec_t bits);

}  // namespace escapade
