// An MPFR number that owns its memory.
#pragma once

#include <mpfr.h>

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
  // Zero.
  explicit BigFloat(mpfr_prec_t bits = 64) {
    mpfr_init2(value_, bits);
    mpfr_set_zero(value_, 1);
  }
  BigFloat(const Decimal& number, mpfr_prec_t bits) : BigFloat(bits) {
    // Without a point, the text means the same to MPFR in every locale.
    const std::string text =
        (number.sign() < 0 ? "-0" : "0") + number.digits() + "e" + std::to_string(number.exponent());
    mpfr_set_str(value_, text.c_str(), 10, MPFR_RNDN);
  }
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

struct BigComplex {
  BigFloat re;
  BigFloat im;
};

}  // namespace escapade
