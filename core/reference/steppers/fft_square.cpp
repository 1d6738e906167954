// This file is compiled with FMA contraction. That changes only errors, which are checked and then rounded away.
#include "reference/steppers/fft_square.hpp"

#include <numbers>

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

using Doubles = Simd<4>::Doubles;

struct Points {
  Doubles re, im;

  SIMD_INLINE static Points all(double x, double y) { return {Doubles{x, x, x, x}, Doubles{y, y, y, y}}; }
  SIMD_INLINE static Points at(const double* x, const double* y) { return {Simd<4>::at(x), Simd<4>::at(y)}; }
  SIMD_INLINE static Points of(const auto& quad) { return at(quad.re, quad.im); }
  SIMD_INLINE static Points one_of(const auto* quads, std::size_t index) {
    return all(quads[index / 4].re[index % 4], quads[index / 4].im[index % 4]);
  }
  SIMD_INLINE void store(auto& quad) const {
    Simd<4>::at(quad.re) = re;
    Simd<4>::at(quad.im) = im;
  }
  SIMD_INLINE Points times_i() const { return {-im, re}; }
  SIMD_INLINE Points plus_product(const Points& a, const Points& b) const {
    return {(re + a.re * b.re) - a.im * b.im, (im + a.re * b.im) + a.im * b.re};
  }
};

// A butterfly takes (a, b) to (a + root·b, a − root·b), and its inverse gives twice what it undoes.
template <bool is_inverse>
SIMD_INLINE inline void butterfly(Points& a, Points& b, const Points& root) {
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

// Splits a node and both its children, or joins them.
template <bool is_inverse>
SIMD_INLINE inline void radix_4(Points (&p)[4], const Points& root, const Points& first_child_root) {
#pragma GCC unroll 2
  for (const bool is_parent : {!is_inverse, is_inverse}) {
    butterfly<is_inverse>(p[0], p[is_parent ? 2 : 1], is_parent ? root : first_child_root);
    butterfly<is_inverse>(p[is_parent ? 1 : 2], p[3], is_parent ? root : first_child_root.times_i());
  }
}

SIMD_INLINE inline void transpose(Doubles& a, Doubles& b, Doubles& c, Doubles& d) {
  const Doubles ab_even = __builtin_shufflevector(a, b, 0, 4, 2, 6), ab_odd = __builtin_shufflevector(a, b, 1, 5, 3, 7);
  const Doubles cd_even = __builtin_shufflevector(c, d, 0, 4, 2, 6), cd_odd = __builtin_shufflevector(c, d, 1, 5, 3, 7);
  a = __builtin_shufflevector(ab_even, cd_even, 0, 1, 4, 5);
  b = __builtin_shufflevector(ab_odd, cd_odd, 0, 1, 4, 5);
  c = __builtin_shufflevector(ab_even, cd_even, 2, 3, 6, 7);
  d = __builtin_shufflevector(ab_odd, cd_odd, 2, 3, 6, 7);
}

// Passes the four quads that lie `stride` apart through `change`.
SIMD_INLINE inline void update_quads(auto* quads, std::size_t stride, const auto& change) {
  Points p[4] = {Points::of(quads[0]), Points::of(quads[stride]), Points::of(quads[2 * stride]),
                 Points::of(quads[3 * stride])};
  change(p);
#pragma GCC unroll 4
  for (std::size_t k = 0; k < 4; ++k) p[k].store(quads[k * stride]);
}

// A block's transform is made of passes over its quads.
template <class Quad>
struct BlockTransform {
  Quad* quads;
  std::size_t count, node;
  const Quad *roots, *first_child_roots;

  template <bool is_inverse>
  SIMD_INLINE void radix_2_pass() const {
    const Points root = Points::one_of(roots, node);
    for (std::size_t i = 0; i < count / 2; ++i) {
      Points a = Points::of(quads[i]), b = Points::of(quads[i + count / 2]);
      butterfly<is_inverse>(a, b, root);
      a.store(quads[i]);
      b.store(quads[i + count / 2]);
    }
  }

  // The pass takes the level at which the block has so many nodes, and the level below.
  template <bool is_inverse>
  SIMD_INLINE void radix_4_pass(std::size_t nodes) const {
    const std::size_t stride = count >> std::countr_zero(4 * nodes);
    for (std::size_t k = 0; k < nodes; ++k) {
      const Points root = Points::one_of(roots, node * nodes + k);
      const Points child_root = Points::one_of(first_child_roots, node * nodes + k);
      for (std::size_t i = 0; i < stride; ++i)
        update_quads(quads + 4 * stride * k + i, stride,
                     [&](Points(&p)[4]) SIMD_INLINE { radix_4<is_inverse>(p, root, child_root); });
    }
  }

  // Each quad is now a node, and four of them are transposed so that each has a lane.
  SIMD_INLINE void square_quads() const {
    const auto turn = [](Points(&p)[4]) SIMD_INLINE {
      transpose(p[0].re, p[1].re, p[2].re, p[3].re);
      transpose(p[0].im, p[1].im, p[2].im, p[3].im);
    };
    for (std::size_t i = 0; i < count / 4; ++i) {
      update_quads(quads + 4 * i, 1, [&](Points(&p)[4]) SIMD_INLINE {
        turn(p);
        radix_4<false>(p, Points::of(roots[node * (count / 4) + i]), Points::of(first_child_roots[node * (count / 4) + i]));
      });
    }
    // Two short loops overlap their iterations better than one long one.
    for (std::size_t i = 0; i < count / 4; ++i) {
      update_quads(quads + 4 * i, 1, [&](Points(&p)[4]) SIMD_INLINE {
#pragma GCC unroll 4
        for (Points& z : p) z = {z.re * z.re - z.im * z.im, (z.re + z.re) * z.im};
        radix_4<true>(p, Points::of(roots[node * (count / 4) + i]), Points::of(first_child_roots[node * (count / 4) + i]));
        turn(p);
      });
    }
  }

  // Squares the block's polynomial, and multiplies it by the number of points.
  SIMD_INLINE void square() const {
    const std::size_t fewest = 1 + std::countr_zero(count) % 2;
    if (fewest == 2) radix_2_pass<false>();
    for (std::size_t nodes = fewest; nodes < count; nodes *= 4) radix_4_pass<false>(nodes);
    square_quads();
    for (std::size_t nodes = count / 4; nodes >= fewest; nodes /= 4) radix_4_pass<true>(nodes);
    if (fewest == 2) radix_2_pass<true>();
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
      roots_(blocks_ * points_ / 8),
      first_child_roots_(roots_.size()),
      spectrum_(blocks_ * points_ / 4) {
  for (std::size_t block = 0; block < blocks_; ++block)
    unity_.at(block) = unit_at(static_cast<long double>(block) / blocks_);
  const std::vector<std::complex<double>> roots = splitting_roots(blocks_, blocks_ * points_);
  const auto set = [](std::vector<Quad>& quads, std::size_t node, std::complex<double> root) {
    quads[node / 4].re[node % 4] = root.real();
    quads[node / 4].im[node % 4] = root.imag();
  };
  for (std::size_t node = 0; 2 * node < roots.size(); ++node) {
    set(roots_, node, roots[node]);
    set(first_child_roots_, node, roots[2 * node]);
  }
}

void FftSquare::square_block(std::size_t block, const ComplexDigits& z) {
  with_best_simd<4>([&](auto) SIMD_INLINE {
    const std::size_t points = points_;
    Quad* const quads = &spectrum_[block * points / 4];
    const double *x = z.re.data(), *y = z.im.data();
    // The digits fill at least one row of so many points, and x^points is w in this block.
    for (std::size_t i = 0; i < points; i += 4) Points::at(x + i, y + i).store(quads[i / 4]);
    for (std::size_t row = 1, first = points; first < format_.count; ++row, first += points) {
      const std::complex<double> power = unity_.at(block * row % blocks_);
      const Points factor = Points::all(power.real(), power.imag());
      for (std::size_t i = 0, end = std::min(points, format_.count - first); i < end; i += 4)
        Points::of(quads[i / 4]).plus_product(factor, Points::at(x + first + i, y + first + i)).store(quads[i / 4]);
    }
    BlockTransform<Quad>{quads, points / 4, blocks_ + block, roots_.data(), first_child_roots_.data()}.square();
  });
}

// Gathers the columns that lie from `first` to `end` in their rows, and tells whether all can be trusted.
bool FftSquare::gather_columns(std::size_t first, std::size_t end, ComplexDigits& columns,
                               const ComplexDigits& c) const {
  bool is_trusted = true;
  with_best_simd<4>([&](auto) SIMD_INLINE {
    const std::size_t points = points_, blocks = blocks_;
    const Quad* const spectrum = spectrum_.data();
    const double scale = 1 / static_cast<double>(blocks * points);
    auto trusted = Doubles{} == Doubles{};
    const auto round = [&](double* column, const Doubles& sum, const double* added) SIMD_INLINE {
      const Doubles whole = (sum * scale + 0x1.8p52) - 0x1.8p52, error = sum * scale - whole;
      trusted &= (error * error < MOST_FFT_ERROR * MOST_FFT_ERROR) & (whole * whole < LARGEST_FFT_COLUMN * LARGEST_FFT_COLUMN);
      Simd<4>::at(column) = whole + Simd<4>::at(added);
    };
    for (std::size_t row = 0, start = 0; start < format_.count; ++row, start += points) {
      Points factors[most_blocks];
      for (std::size_t block = 1, power = row; block < blocks; ++block, power += row - (power + row < blocks ? 0 : blocks))
        factors[block] = Points::all(unity_[power].real(), -unity_[power].imag());
      double *x = columns.re.data() + start, *y = columns.im.data() + start;
      const double *cx = c.re.data() + start, *cy = c.im.data() + start;
      for (std::size_t i = first, last = std::min(end, format_.count - start); i < last; i += 4) {
        Points sum = Points::of(spectrum[i / 4]);
#pragma GCC unroll 6
        for (std::size_t block = 1; block < most_blocks; ++block) {
          if (block < blocks) sum = sum.plus_product(factors[block], Points::of(spectrum[(block * points + i) / 4]));
        }
        round(x + i, sum.re, cx + i);
        round(y + i, sum.im, cy + i);
      }
    }
    is_trusted = (trusted[0] & trusted[1] & trusted[2] & trusted[3]) != 0;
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
  ComplexDigits highs(format_), lows(format_);
  try_columns(highs, parts_of(z, high), zero);
  try_columns(lows, parts_of(z, low), zero);
  try_columns(columns, parts_of(z, [&](double digit) { return high(digit) + low(digit); }), zero);
  for (Digits ComplexDigits::*part : {&ComplexDigits::re, &ComplexDigits::im}) {
    for (std::size_t i = 0; i < format_.count; ++i) {
      const double first = (highs.*part).data()[i], last = (lows.*part).data()[i];
      double& column = (columns.*part).data()[i];
      column = (first * split + (column - first - last)) * split + last + (c.*part).data()[i];
    }
  }
}

}  // namespace escapade
