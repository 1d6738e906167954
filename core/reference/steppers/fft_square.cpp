// This file is compiled with FMA contraction. That changes only errors, which are checked and then rounded away.
#include "reference/steppers/fft_square.hpp"

#include <numbers>
#include <utility>

#include "base/size.hpp"
#include "reference/steppers/simd.hpp"

namespace escapade {
namespace {

// From this length on, threads gain more than it costs to pass the points between their caches.
constexpr std::size_t least_threaded_points = 10240;

// The angle is in turns. Long doubles keep its own rounding out of the result.
std::complex<double> unit_at(long double turns) {
  return std::complex<double>(std::polar(1.0L, 2 * std::numbers::pi_v<long double> * turns));
}

// A factor is the same for all lanes.
struct Factor {
  double re = 0, im = 0;

  static Factor of(std::complex<double> z) { return {z.real(), z.imag()}; }
  [[nodiscard]] Factor times_i() const { return {-im, re}; }
};

template <class Vector>
struct Points {
  using Doubles = typename Vector::Doubles;
  static constexpr std::size_t doubles = 2 * Vector::lanes;
  Doubles re, im;

  SIMD_INLINE static Points at(const double* x, const double* y) { return {Vector::at(x), Vector::at(y)}; }
  SIMD_INLINE static Points load(const double* vectors, std::size_t index) {
    return at(vectors + index * doubles, vectors + index * doubles + Vector::lanes);
  }
  SIMD_INLINE void store(double* vectors, std::size_t index) const {
    Vector::at(vectors + index * doubles) = re;
    Vector::at(vectors + index * doubles + Vector::lanes) = im;
  }
  SIMD_INLINE Points times_i() const { return {-im, re}; }
  SIMD_INLINE Points plus_product(const auto& a, const Points& b) const {
    return {(re + a.re * b.re) - a.im * b.im, (im + a.re * b.im) + a.im * b.re};
  }
};

// A butterfly takes (a, b) to (a + root·b, a − root·b), and its inverse gives twice what it undoes.
template <bool is_inverse, class Points>
SIMD_INLINE inline void butterfly(Points& a, Points& b, const auto& root) {
  if (is_inverse) {
    const Points gap{a.re - b.re, a.im - b.im};
    a = {a.re + b.re, a.im + b.im};
    b = {gap.re * root.re + gap.im * root.im, gap.im * root.re - gap.re * root.im};
  } else {
    const Points sum = a.plus_product(root, b);
    b = {2 * a.re - sum.re, 2 * a.im - sum.im};
    a = sum;
  }
}

// Splits a node that is held in registers down to single vectors, or joins those. The nodes below it are numbered as in
// a heap of their own, and roots[k] is the root of node 2k, or of node 1.
template <bool is_inverse, class Points, std::size_t radix>
SIMD_INLINE inline void butterflies(Points (&p)[radix], const auto* roots) {
#pragma GCC unroll 8
  for (std::size_t turn = 1; turn < radix; ++turn) {
    const std::size_t node = is_inverse ? radix - turn : turn;
    const std::size_t level = node >= 4 ? 4 : node >= 2 ? 2 : 1;
    const std::size_t half = radix / level / 2;
    const auto root = node > 1 && node % 2 == 1 ? roots[node / 2].times_i() : roots[node / 2];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < half; ++i)
      butterfly<is_inverse>(p[2 * half * (node - level) + i], p[2 * half * (node - level) + half + i], root);
  }
}

// Swaps the bit `bit` of a vector's index with that of a lane's, and so on for the higher bits.
template <std::size_t bit, class Points, std::size_t... lane>
SIMD_INLINE inline void transpose(Points (&p)[sizeof...(lane)], std::index_sequence<lane...> lanes) {
  constexpr std::size_t count = sizeof...(lane);
  const auto swap_bits = [](auto& a, auto& b) SIMD_INLINE {
    const auto low = __builtin_shufflevector(a, b, ((lane & bit) != 0 ? count + lane - bit : lane)...);
    b = __builtin_shufflevector(a, b, ((lane & bit) != 0 ? count + lane : lane + bit)...);
    a = low;
  };
#pragma GCC unroll 8
  for (std::size_t k = 0; k < count; ++k) {
    if ((k & bit) != 0) continue;
    swap_bits(p[k].re, p[k + bit].re);
    swap_bits(p[k].im, p[k + bit].im);
  }
  if constexpr (2 * bit < count) transpose<2 * bit>(p, lanes);
}

// A block's transform is made of passes over its vectors.
template <class Vector>
struct BlockTransform {
  using Point = Points<Vector>;
  static constexpr std::size_t lanes = Vector::lanes;

  double* vectors;
  std::size_t count, node;
  const std::complex<double>* roots;
  const double* lane_roots;

  // Passes `radix` vectors that lie `stride` apart through `change`.
  template <std::size_t radix>
  SIMD_INLINE void update(std::size_t first, std::size_t stride, const auto& change) const {
    Point p[radix];
#pragma GCC unroll 8
    for (std::size_t k = 0; k < radix; ++k) p[k] = Point::load(vectors, first + k * stride);
    change(p);
#pragma GCC unroll 8
    for (std::size_t k = 0; k < radix; ++k) p[k].store(vectors, first + k * stride);
  }

  // The pass starts at the level at which the block has so many nodes.
  template <std::size_t radix, bool is_inverse>
  SIMD_INLINE void pass(std::size_t nodes) const {
    const std::size_t stride = count >> std::countr_zero(radix * nodes);
    for (std::size_t k = 0; k < nodes; ++k) {
      const Factor own[2] = {Factor::of(roots[node * nodes + k]), Factor::of(roots[2 * (node * nodes + k)])};
      for (std::size_t i = 0; i < stride; ++i)
        update<radix>(radix * stride * k + i, stride, [&](auto& p) SIMD_INLINE { butterflies<is_inverse>(p, own); });
    }
  }

  // Each vector is now a node. Those of a group are transposed, so that each has a lane.
  template <bool is_inverse>
  SIMD_INLINE void lane_pass() const {
    for (std::size_t group = 0; group < count / lanes; ++group) {
      Point own[lanes / 2];
#pragma GCC unroll 4
      for (std::size_t k = 0; k < lanes / 2; ++k) own[k] = Point::load(lane_roots, group * (lanes / 2) + k);
      update<lanes>(lanes * group, 1, [&](auto& p) SIMD_INLINE {
        if (!is_inverse) transpose<1>(p, std::make_index_sequence<lanes>());
#pragma GCC unroll 8
        for (Point& z : p) z = is_inverse ? Point{z.re * z.re - z.im * z.im, (z.re + z.re) * z.im} : z;
        butterflies<is_inverse>(p, own);
        if (is_inverse) transpose<1>(p, std::make_index_sequence<lanes>());
      });
    }
  }

  // Squares the block's polynomial, and multiplies it by the number of points.
  SIMD_INLINE void square() const {
    const std::size_t fewest = 1 + std::countr_zero(count) % 2;
    if (fewest == 2) pass<2, false>(1);
    for (std::size_t nodes = fewest; nodes < count; nodes *= 4) pass<4, false>(nodes);
    lane_pass<false>();
    lane_pass<true>();
    for (std::size_t nodes = count / 4; nodes >= fewest; nodes /= 4) pass<4, true>(nodes);
    if (fewest == 2) pass<2, true>(1);
  }
};

// Rounds an FFT's results to integers, and keeps the squares of the worst error and of the largest column.
template <class Vector>
struct ColumnRounder {
  using Doubles = typename Vector::Doubles;
  double scale;
  Doubles worst_error{};
  Doubles largest{};

  SIMD_INLINE void write(double* column, const Doubles& sum, const double* added) {
    const Doubles whole = (sum * scale + 0x1.8p52) - 0x1.8p52;
    const Doubles error = sum * scale - whole;
    const Doubles squared_error = error * error;
    const Doubles square = whole * whole;
    worst_error = worst_error > squared_error ? worst_error : squared_error;
    largest = largest > square ? largest : square;
    Vector::at(column) = whole + Vector::at(added);
  }

  [[nodiscard]] SIMD_INLINE bool is_trusted() const {
    bool all = true;
    for (std::size_t lane = 0; lane < Vector::lanes; ++lane)
      all &= worst_error[lane] < MOST_FFT_ERROR * MOST_FFT_ERROR &&
             largest[lane] < LARGEST_FFT_COLUMN * LARGEST_FFT_COLUMN;
    return all;
  }
};

// Gives the digits that `part` makes of each of these.
ComplexDigits parts_of(const ComplexDigits& z, const std::function<double(double)>& part) {
  ComplexDigits parts(z.format());
  std::transform(z.re.data(), z.re.data() + z.format().count, parts.re.data(), part);
  std::transform(z.im.data(), z.im.data() + z.format().count, parts.im.data(), part);
  return parts;
}

}  // namespace

std::vector<std::complex<double>> splitting_roots(std::size_t blocks, std::size_t length) {
  std::vector<long double> turns(length);
  std::vector<std::complex<double>> roots(length);
  for (std::size_t node = blocks; node < length; ++node) {
    const bool is_block = node < 2 * blocks;
    turns[node] = (is_block ? static_cast<long double>(node - blocks) / blocks : turns[node / 2] + node % 2 * 0.5L) / 2;
    roots[node] = is_block || node % 2 == 0 ? unit_at(turns[node]) : roots[node - 1] * std::complex(0.0, 1.0);
  }
  return roots;
}

FftSquare::FftSquare(DigitFormat format, SpinPool& pool)
    : format_(format),
      pool_(pool),
      points_(std::bit_ceil(divide_up(2 * format.count, most_blocks))),
      blocks_(divide_up(2 * format.count, points_)),
      roots_(splitting_roots(blocks_, blocks_ * points_)),
      lane_roots_({.count = blocks_ * points_}),
      spectrum_({.count = 2 * blocks_ * points_}) {
  for (std::size_t block = 0; block < blocks_; ++block)
    unity_.at(block) = unit_at(static_cast<long double>(block) / blocks_);
  std::size_t lanes = 0;
  with_best_simd([&](auto vector) SIMD_INLINE { lanes = vector.lanes; });
  const std::size_t vectors = roots_.size() / lanes;
  for (std::size_t index = 0; index < vectors; ++index) {
    for (std::size_t k = 0; k < lanes / 2; ++k) {
      const std::size_t below = std::max<std::size_t>(2 * k, 1);
      const std::size_t level = std::bit_floor(below);
      const std::complex<double> root = roots_[(vectors + index) * level + below - level];
      double* const parts = lane_roots_.data() + (index / lanes * (lanes / 2) + k) * 2 * lanes + index % lanes;
      parts[0] = root.real();
      parts[lanes] = root.imag();
    }
  }
  roots_.resize(vectors);
  roots_.shrink_to_fit();
}

void FftSquare::square_block(std::size_t block, const ComplexDigits& z) {
  with_best_simd([&]<class Vector>(Vector) SIMD_INLINE {
    using Point = Points<Vector>;
    constexpr std::size_t lanes = Vector::lanes;
    const std::size_t points = points_;
    double* const vectors = spectrum_.data() + 2 * block * points;
    const double* x = z.re.data();
    const double* y = z.im.data();
    // The digits fill more than one row of so many points, and x^points is w in this block.
    for (std::size_t row = 1, first = points; first < format_.count; ++row, first += points) {
      const Factor factor = Factor::of(unity_[block * row % blocks_]);
      const std::size_t end = std::min(points, format_.count - first);
      for (std::size_t i = 0; i < end; i += lanes) {
        const Point before = row == 1 ? Point::at(x + i, y + i) : Point::load(vectors, i / lanes);
        before.plus_product(factor, Point::at(x + first + i, y + first + i)).store(vectors, i / lanes);
      }
      for (std::size_t i = end; row == 1 && i < points; i += lanes) Point::at(x + i, y + i).store(vectors, i / lanes);
    }
    BlockTransform<Vector>{vectors, points / lanes, blocks_ + block, roots_.data(), lane_roots_.data() + block * points}
        .square();
  });
}

// Gathers the columns that lie from `first` to `end` in their rows, and tells whether all can be trusted.
bool FftSquare::gather_columns(std::size_t first, std::size_t end, ComplexDigits& columns,
                               const ComplexDigits& c) const {
  bool is_trusted = true;
  with_best_simd([&]<class Vector>(Vector) SIMD_INLINE {
    using Point = Points<Vector>;
    const std::size_t points = points_;
    const std::size_t blocks = blocks_;
    const double* const spectrum = spectrum_.data();
    ColumnRounder<Vector> rounder{1 / static_cast<double>(blocks * points)};
    for (std::size_t row = 0, start = 0; start < format_.count; ++row, start += points) {
      Factor factors[most_blocks];
      for (std::size_t block = 1; block < blocks; ++block)
        factors[block] = Factor::of(std::conj(unity_[block * row % blocks]));
      double* x = columns.re.data() + start;
      double* y = columns.im.data() + start;
      const double* cx = c.re.data() + start;
      const double* cy = c.im.data() + start;
      for (std::size_t i = first, last = std::min(end, format_.count - start); i < last; i += Vector::lanes) {
        Point sum = Point::load(spectrum + 2 * i, 0);
#pragma GCC unroll 6
        for (std::size_t block = 1; block < most_blocks; ++block) {
          if (block < blocks)
            sum = sum.plus_product(factors[block], Point::load(spectrum + 2 * (block * points + i), 0));
        }
        rounder.write(x + i, sum.re, cx + i);
        rounder.write(y + i, sum.im, cy + i);
      }
    }
    is_trusted = rounder.is_trusted();
  });
  return is_trusted;
}

bool FftSquare::try_columns(ComplexDigits& columns, const ComplexDigits& z, const ComplexDigits& c) {
  if (blocks_ * points_ < least_threaded_points) {
    for (std::size_t block = 0; block < blocks_; ++block) square_block(block, z);
    return gather_columns(0, points_, columns, c);
  }
  constexpr std::size_t slices = 4;
  std::atomic<bool> is_trusted = true;
  pool_.run(blocks_, [&](std::size_t block) { square_block(block, z); });
  pool_.run(slices, [&](std::size_t slice) {
    if (!gather_columns(points_ / slices * slice, points_ / slices * (slice + 1), columns, c)) is_trusted = false;
  });
  return is_trusted;
}

// Digits that repeat, as those of 1/5 do, add up to columns that are too large for the FFT. With z = high·split + low,
// Karatsuba's three squares have columns that are smaller by about the base, which is always enough.
void FftSquare::sum_columns(ComplexDigits& columns, const ComplexDigits& z, const ComplexDigits& c) {
  if (try_columns(columns, z, c)) return;
  ++split_squares_;
  const double split = power_of_two(format_.digit_bits / 2);
  const auto high = [&](double digit) { return std::rint(digit / split); };
  const auto low = [&](double digit) { return digit - high(digit) * split; };
  const ComplexDigits zero(format_);
  ComplexDigits highs(format_);
  ComplexDigits lows(format_);
  try_columns(highs, parts_of(z, high), zero);
  try_columns(lows, parts_of(z, low), zero);
  try_columns(columns, parts_of(z, [&](double digit) { return high(digit) + low(digit); }), zero);
  for (Digits ComplexDigits::*part : {&ComplexDigits::re, &ComplexDigits::im}) {
    for (std::size_t i = 0; i < format_.count; ++i) {
      const double first = (highs.*part).data()[i];
      const double last = (lows.*part).data()[i];
      double& column = (columns.*part).data()[i];
      column = (first * split + (column - first - last)) * split + last + (c.*part).data()[i];
    }
  }
}

}  // namespace escapade
