// Stores long fixed-point numbers as signed digits in doubles, which SIMD multiplies faster than GMP multiplies limbs.
//
// A step of z² + c on them is defined by exact arithmetic: it sums the columns of z² as far as the last digit, adds c,
// and takes the format's rounds of carries. So the digits are the same whoever sums the columns, and in whatever way.
#pragma once

#include <cstddef>
#include <vector>

#include "numbers/floatexp.hpp"
#include "reference/archive.hpp"
#include "shared/digits.h"

namespace escapade {

constexpr std::size_t digits_in_block = 8;
// Up to so many columns, long multiplication is faster than the FFT.
constexpr std::size_t most_summed_columns = 208;

// A number is the sum of digit[i] · 2^(−i · digit_bits). Digits after the first hardly exceed half the base, so the sum
// of a column of their products fits a double.
struct DigitFormat {
  int digit_bits = 0;
  std::size_t count = 0;  // The count is a multiple of digits_in_block.

  [[nodiscard]] bool is_transformed() const { return count > most_summed_columns; }
  // In a round, each column hands its multiple of the base to the one before, all at once.
  [[nodiscard]] int carry_rounds() const { return is_transformed() ? CARRY_ROUNDS : 2; }
};

// Returns the shortest format in which the error of a step is below 2^−bits.
DigitFormat format_for(mpfr_prec_t bits);

class Digits {
 public:
  explicit Digits(DigitFormat format) : format_(format), blocks_(format.count / digits_in_block + 2) {}
  Digits(DigitFormat format, const BigFloat& value);

  [[nodiscard]] DigitFormat format() const { return format_; }
  // A block of zeros pads the digits on either side, so that vector loads may reach past them.
  double* data() { return blocks_[1].digits; }
  [[nodiscard]] const double* data() const { return blocks_[1].digits; }

  [[nodiscard]] std::size_t leading_zeros() const;
  [[nodiscard]] BigFloat exact() const;
  [[nodiscard]] FloatExp rounded() const;
  void archive(Archive& archive) { archive(blocks_); }

 private:
  struct alignas(64) Block {
    double digits[digits_in_block] = {};
  };

  DigitFormat format_;
  std::vector<Block> blocks_;
};

struct ComplexDigits {
  Digits re;
  Digits im;

  explicit ComplexDigits(DigitFormat format) : re(format), im(format) {}
  ComplexDigits(DigitFormat format, const BigComplex& z) : re(format, z.re), im(format, z.im) {}

  [[nodiscard]] DigitFormat format() const { return re.format(); }
  [[nodiscard]] BigComplex exact() const { return {re.exact(), im.exact()}; }
  [[nodiscard]] LeadingDigits leading() const;
  // Counts the digits up to the last at which either part is not 0.
  [[nodiscard]] std::size_t length() const;
  // Several lists of digits have the same value, and their squares are cut off differently, so the list is what counts.
  void archive(Archive& archive) {
    re.archive(archive);
    im.archive(archive);
  }
};

// Rounds a number from LEADING_DIGITS of its digits, the first of which has this index.
FloatExp rounded_digits(const double* digit, std::size_t first, int digit_bits);

// Sets each digit of `sum` to that of `start` plus a multiple of another, with no carries.
void add_multiple(Digits& sum, const Digits& start, const double* digits, double factor);
// Sums the columns of z² + c by long multiplication.
void sum_columns(ComplexDigits& columns, const ComplexDigits& z, const ComplexDigits& c);
// Takes the rounds of carries, which overwrite the columns.
void carry_columns(ComplexDigits& z, ComplexDigits& columns);

}  // namespace escapade
