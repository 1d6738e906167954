// Squares complex fixed-point numbers with SIMD. This file is compiled with FMA contraction, which changes only the
// speed, as no operation here is inexact except the additions that round on purpose.
#include "reference/steppers/digits.hpp"

namespace escapade {
namespace {

// The product of digits i and j has the weight at index j − i + digits_in_block. It counts for the product of j and i
// too, so pairs with j < i weigh 0, and a digit's square weighs a half.
constexpr double pair_weights[2 * digits_in_block] = {0, 0, 0, 0, 0, 0, 0, 0, 0.5, 1, 1, 1, 1, 1, 1, 1};
constexpr double all_but_first[digits_in_block] = {0, 1, 1, 1, 1, 1, 1, 1};

// Every member is inlined, so that it is compiled for the instruction set of its caller.
template <std::size_t lanes>
struct Squaring {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attributes from an alias here.
  typedef double Vector __attribute__((vector_size(8 * lanes), aligned(8), may_alias));
  static constexpr std::size_t vectors = digits_in_block / lanes;

  [[gnu::always_inline]] static const Vector& at(const double* digits) {
    return *reinterpret_cast<const Vector*>(digits);
  }
  [[gnu::always_inline]] static Vector& at(double* digits) { return *reinterpret_cast<Vector*>(digits); }

  // The four sums are separate, so that no addition waits for another.
  struct Sums {
    Vector xx{}, yy{}, xy{}, yx{};

    [[gnu::always_inline]] void add(double x, double y, const Vector& other_x, const Vector& other_y) {
      xx += x * other_x;
      yy += y * other_y;
      xy += x * other_y;
      yx += y * other_x;
    }
  };

  // Computes one block of the columns of z² + c. Each pair of digits is visited once, and the sum is doubled.
  [[gnu::always_inline]] static void sum_columns(const ComplexDigits& z, const ComplexDigits& c, ComplexDigits& columns,
                                                 std::size_t first) {
    const double* x = z.re.data();
    const double* y = z.im.data();
    Sums sums[vectors];
#pragma GCC unroll 2
    for (std::size_t i = 0; i < first / 2; ++i) {
#pragma GCC unroll 4
      for (std::size_t v = 0; v < vectors; ++v) {
        sums[v].add(x[i], y[i], at(x + first + v * lanes - i), at(y + first + v * lanes - i));
      }
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < vectors; ++v) {
      const std::size_t column = first + v * lanes;
#pragma GCC unroll 4
      for (std::size_t past = 0; 2 * past < (v + 1) * lanes; ++past) {
        const std::size_t i = first / 2 + past;
        const Vector& weights = at(pair_weights + digits_in_block + v * lanes - 2 * past);
        sums[v].add(x[i], y[i], weights * at(x + column - i), weights * at(y + column - i));
      }
      at(columns.re.data() + column) = 2 * (sums[v].xx - sums[v].yy) + at(c.re.data() + column);
      at(columns.im.data() + column) = 2 * (sums[v].xy + sums[v].yx) + at(c.im.data() + column);
    }
  }

  // Carries each column's multiple of the base into the next more significant column, for all columns at once. The
  // first column is the integer part, and carries nothing.
  [[gnu::always_inline]] static void carry(const Digits& from, Digits& to) {
    const DigitFormat format = from.format();
    const double unit = power_of_two(-format.digit_bits);
    // Adding and subtracting this constant rounds to a multiple of the base.
    const double rounder = 0x1.8p52 * power_of_two(format.digit_bits);
    const double* in = from.data();
    double* out = to.data();
    const auto pass = [&](std::size_t i, const Vector& handed) __attribute__((always_inline)) {
      at(out + i) = (at(in + i) - handed) + ((at(in + i + 1) + rounder) - rounder) * unit;
    };
    pass(0, ((at(in) + rounder) - rounder) * at(all_but_first));
    for (std::size_t i = lanes; i < format.count; i += lanes) pass(i, (at(in + i) + rounder) - rounder);
  }

  [[gnu::always_inline]] static void run(ComplexDigits& z, const ComplexDigits& c, ComplexDigits& spare) {
    for (std::size_t first = 0; first < z.re.format().count; first += digits_in_block) sum_columns(z, c, spare, first);
    // Two rounds of carries bring every digit down to about half the base. A round may work in place, as it reads only
    // ahead.
    carry(spare.re, spare.re);
    carry(spare.im, spare.im);
    carry(spare.re, z.re);
    carry(spare.im, z.im);
  }
};

#ifdef __x86_64__
[[gnu::target("fma")]] void square_with_fma(ComplexDigits& z, const ComplexDigits& c, ComplexDigits& spare) {
  Squaring<4>::run(z, c, spare);
}
#endif

}  // namespace

void square_and_add(ComplexDigits& z, const ComplexDigits& c, ComplexDigits& spare) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("fma")) return square_with_fma(z, c, spare);
#endif
  Squaring<2>::run(z, c, spare);
}

}  // namespace escapade
