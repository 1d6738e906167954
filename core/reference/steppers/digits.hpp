// Stores long fixed-point numbers as signed digits in doubles, which SIMD multiplies faster than GMP multiplies limbs.
#pragma once

#include <cstddef>
#include <vector>

#include "numbers/floatexp.hpp"

namespace escapade {

constexpr std::size_t digits_in_block = 8;

// A number is the sum of digit[i] · 2^(−i · digit_bits). Digits after the first hardly exceed half the base, so the sum
// of a column of their products fits a double. All arithmetic is then exact, and every processor gives the same digits.
struct DigitFormat {
  int digit_bits = 0;
  std::size_t count = 0;  // The count is a multiple of digits_in_block.
};

// Returns the shortest format in which the error of a step is below 2^−bits.
DigitFormat format_for(mpfr_prec_t bits);

class Digits {
 public:
  explicit Digits(DigitFormat format) : format_(format), blocks_(format.count / digits_in_block + 2) {}
  // The value's integer part must fit a double.
  Digits(DigitFormat format, const BigFloat& value);

  [[nodiscard]] DigitFormat format() const { return format_; }
  // A block of zeros pads the digits on either side, so that vector loads may reach past them.
  double* data() { return blocks_[1].digits; }
  [[nodiscard]] const double* data() const { return blocks_[1].digits; }

  [[nodiscard]] BigFloat exact() const;
  [[nodiscard]] FloatExp rounded() const {
    const double* first = data();
    const double* digit = std::find_if(first, first + format_.count, [](double value) { return value != 0; });
    const double unit = power_of_two(-format_.digit_bits);
    const double leading = (digit[0] + digit[1] * unit) + (digit[2] + digit[3] * unit) * (unit * unit);
    return floatexp_of(leading, (first - digit) * format_.digit_bits);
  }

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
};

// A step is exact up to this |z|, in any format.
constexpr double largest_to_square = 1 << 16;

// Computes z = z² + c, and drops the columns past the last digit. `spare` is overwritten.
void square_and_add(ComplexDigits& z, const ComplexDigits& c, ComplexDigits& spare);

}  // namespace escapade
