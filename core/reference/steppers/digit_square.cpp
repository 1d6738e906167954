// Sums and carries the columns of a square with SIMD. This file is compiled with FMA contraction, which changes only
// the speed, as no operation here is inexact except the additions that round on purpose.
#include "base/size.hpp"
#include "reference/steppers/digits.hpp"
#include "reference/steppers/simd.hpp"

namespace escapade {
namespace {

// The product of digits i and j has the weight at index j − i + digits_in_block. It counts for the product of j and i
// too, so pairs with j < i weigh 0, and a digit's square weighs a half.
constexpr double pair_weights[2 * digits_in_block] = {0, 0, 0, 0, 0, 0, 0, 0, 0.5, 1, 1, 1, 1, 1, 1, 1};
constexpr double all_but_first[digits_in_block] = {0, 1, 1, 1, 1, 1, 1, 1};

// The four sums are separate, so that no addition waits for another.
template <class Vector>
struct ColumnSums {
  using Doubles = typename Vector::Doubles;
  Doubles xx{}, yy{}, xy{}, yx{};

  struct Others {
    Doubles x, y;
  };
  SIMD_INLINE void add(double x, double y, const Others& others) {
    xx += x * others.x;
    yy += y * others.y;
    xy += x * others.y;
    yx += y * others.x;
  }
};

// Sums so many vectors of columns from `first` on. Each pair of digits is visited once, and the sum is doubled.
template <class Vector, std::size_t vectors>
SIMD_INLINE inline void sum_vectors(ComplexDigits& columns, const ComplexDigits& z, const ComplexDigits& c,
                                    std::size_t first) {
  using Others = typename ColumnSums<Vector>::Others;
  constexpr std::size_t lanes = Vector::lanes;
  const double* x = z.re.data();
  const double* y = z.im.data();
  const auto from = [=](std::ptrdiff_t j) SIMD_INLINE { return Others{Vector::at(x + j), Vector::at(y + j)}; };
  ColumnSums<Vector> sums[vectors];
  // Digits that lie a vector apart need the same vectors of the others, and unaligned loads are what takes the time.
  const std::size_t paired = vectors == 2 ? first / 2 / (2 * lanes) * (2 * lanes) : 0;
  for (std::size_t start = 0; start < paired; start += 2 * lanes) {
#pragma GCC unroll 2
    for (std::size_t i = start, next = i + lanes; i < start + lanes; ++i, ++next) {
      const Others for_both = from(first - i);
      sums[0].add(x[i], y[i], for_both);
      sums[vectors - 1].add(x[i], y[i], from(first + lanes - i));
      sums[0].add(x[next], y[next], from(first - next));
      sums[vectors - 1].add(x[next], y[next], for_both);
    }
  }
#pragma GCC unroll 2
  for (std::size_t i = paired; i < first / 2; ++i) {
#pragma GCC unroll 2
    for (std::size_t v = 0; v < vectors; ++v) sums[v].add(x[i], y[i], from(first + v * lanes - i));
  }
#pragma GCC unroll 2
  for (std::size_t v = 0; v < vectors; ++v) {
    const std::size_t column = first + v * lanes;
#pragma GCC unroll 8
    for (std::size_t past = 0; 2 * past < (v + 1) * lanes; ++past) {
      const std::size_t i = first / 2 + past;
      Others others = from(column - i);
      if (2 * past >= v * lanes) {
        const double* weights = pair_weights + digits_in_block + v * lanes - 2 * past;
        others = {others.x * Vector::at(weights), others.y * Vector::at(weights)};
      }
      sums[v].add(x[i], y[i], others);
    }
    Vector::at(columns.re.data() + column) = 2 * (sums[v].xx - sums[v].yy) + Vector::at(c.re.data() + column);
    Vector::at(columns.im.data() + column) = 2 * (sums[v].xy + sums[v].yx) + Vector::at(c.im.data() + column);
  }
}

// A round may work in place, as it reads only ahead. The first column is the integer part, and carries nothing.
template <class Vector>
SIMD_INLINE inline void carry_once(Digits& to, const Digits& from) {
  const DigitFormat format = from.format();
  const double base = power_of_two(format.digit_bits);
  const double unit = power_of_two(-format.digit_bits);
  // Adding and subtracting this constant rounds to an integer.
  constexpr double rounder = 0x1.8p52;
  const double* in = from.data();
  double* out = to.data();
  const auto pass = [&](std::size_t i, bool is_first) SIMD_INLINE {
    auto handed = (Vector::at(in + i) * unit + rounder) - rounder;
    if (is_first) handed *= Vector::at(all_but_first);
    Vector::at(out + i) = (Vector::at(in + i) - handed * base) + ((Vector::at(in + i + 1) * unit + rounder) - rounder);
  };
  pass(0, true);
  for (std::size_t i = Vector::lanes; i < format.count; i += Vector::lanes) pass(i, false);
}

}  // namespace

void add_multiple(Digits& sum, const Digits& start, const double* digits, double factor) {
  with_best_simd([&]<class Vector>(Vector) SIMD_INLINE {
    double* const out = sum.data();
    const double* const in = start.data();
    for (std::size_t i = 0, count = sum.format().count; i < count; i += Vector::lanes)
      Vector::at(out + i) = Vector::at(in + i) + factor * Vector::at(digits + i);
  });
}

void sum_columns(ComplexDigits& columns, const ComplexDigits& z, const ComplexDigits& c) {
  const std::size_t count = z.format().count;
  const std::size_t end = std::min<std::size_t>(count, round_up(2 * z.length(), digits_in_block));
  std::copy(c.re.data() + end, c.re.data() + count, columns.re.data() + end);
  std::copy(c.im.data() + end, c.im.data() + count, columns.im.data() + end);
  with_best_simd([&]<class Vector>(Vector) SIMD_INLINE {
    std::size_t first = end % (2 * Vector::lanes);
    if (first > 0) sum_vectors<Vector, 1>(columns, z, c, 0);
    for (; first < end; first += 2 * Vector::lanes) sum_vectors<Vector, 2>(columns, z, c, first);
  });
}

void carry_columns(ComplexDigits& z, ComplexDigits& columns) {
  with_best_simd([&]<class Vector>(Vector) SIMD_INLINE {
    for (int rounds_left = z.format().carry_rounds(); rounds_left-- > 0;) {
      ComplexDigits& to = rounds_left == 0 ? z : columns;
      carry_once<Vector>(to.re, columns.re);
      carry_once<Vector>(to.im, columns.im);
    }
  });
}

}  // namespace escapade
