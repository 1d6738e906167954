// Sums the columns of a square of long numbers by FFT, as one convolution of the complex digits.
//
// The digits are the coefficients of a polynomial, which is squared modulo x^length − 1. That modulus is the product of
// a few `blocks` of the form x^n − w, and each of those splits into x^(n/2) − √w and x^(n/2) + √w, down to single
// points. The factors are the nodes of a heap: block j is node blocks + j, and node k has the children 2k and 2k + 1.
// Nothing needs reordering, and a node's butterflies all use its one root.
#pragma once

#include <array>
#include <complex>
#include <vector>

#include "reference/steppers/digits.hpp"
#include "reference/steppers/spin_pool.hpp"

namespace escapade {

// Gives each node's √w. Those of two children differ by a factor of i.
std::vector<std::complex<double>> splitting_roots(std::size_t blocks, std::size_t length);

class FftSquare {
 public:
  FftSquare(DigitFormat format, SpinPool& pool);

  // The result is that of long multiplication.
  void sum_columns(ComplexDigits& columns, const ComplexDigits& z, const ComplexDigits& c);
  // The FFT rounded too coarsely in so many squares, which were then taken in halves of digits.
  [[nodiscard]] std::uint64_t split_squares() const { return split_squares_; }

 private:
  static constexpr std::size_t most_blocks = 7;

  bool try_columns(ComplexDigits& columns, const ComplexDigits& z, const ComplexDigits& c);
  void square_block(std::size_t block, const ComplexDigits& z);
  bool gather_columns(std::size_t first, std::size_t end, ComplexDigits& columns, const ComplexDigits& c) const;

  DigitFormat format_;
  SpinPool& pool_;
  std::size_t points_;  // Each block has so many points.
  std::size_t blocks_;
  std::array<std::complex<double>, most_blocks> unity_;  // These are the w of the blocks.
  std::vector<std::complex<double>> roots_;
  // These two hold vectors of complex numbers, each as its real parts and then its imaginary ones.
  Digits lane_roots_, spectrum_;
  std::uint64_t split_squares_ = 0;
};

}  // namespace escapade
