// Steps z² + c at the lowest precisions, where products of 64-bit integers in unrolled loops beat SIMD.
#include <array>

#include "base/size.hpp"
#include "reference/steppers/fixed_point.hpp"
#include "reference/steppers/stepper.hpp"

namespace escapade {
namespace {

// A limb is a signed digit that leaves 7 bits of its word free, so sums need no carries, and the first limb has room
// for the integer part.
constexpr int limb_bits = 57;
// The columns past the last but one are left out, and they weigh under 2^lost_limb_bits units of the last limb.
constexpr int lost_limb_bits = 5;

__extension__ using Column = __int128;

template <std::size_t count>
class LimbStepper final : public Stepper {
 public:
  explicit LimbStepper(const BigComplex& c) : cx_(limbs_of(c.re)), cy_(limbs_of(c.im)) {}

  void move_to(const BigComplex& z, std::size_t /*phase*/) override {
    x_ = limbs_of(z.re);
    y_ = limbs_of(z.im);
  }

  void write_entry(FloatExp* entry) override {
    entry[0] = rounded(x_);
    entry[1] = rounded(y_);
  }

  void step() override {
    Limbs sum, difference, twice_x;
    const Limbs y = y_;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < count; ++i) {
      sum[i] = x_[i] + y[i];
      difference[i] = x_[i] - y[i];
      twice_x[i] = 2 * x_[i];
    }
    multiply_add(x_, sum, difference, cx_);
    multiply_add(y_, twice_x, y, cy_);
  }

  [[nodiscard]] BigComplex position() override {
    return {value_of_digits(x_, limb_bits, -limb_bits), value_of_digits(y_, limb_bits, -limb_bits)};
  }

 private:
  using Limbs = std::array<std::int64_t, count>;

  static Limbs limbs_of(const BigFloat& value) {
    Limbs limbs;
    std::ranges::copy(balanced_digits(value, count, limb_bits, -limb_bits), limbs.begin());
    return limbs;
  }

  static FloatExp rounded(const Limbs& limbs) {
    std::size_t first = 0;
    while (limbs[first] == 0 && first + 2 < count) ++first;
    return floatexp_of(static_cast<double>(limbs[first]) + static_cast<double>(limbs[first + 1]) * power_of_two(-limb_bits),
                       -static_cast<std::int64_t>(first + 1) * limb_bits);
  }

  // Column k of the product has the weight of limb k + 1.
  [[gnu::always_inline]] static void multiply_add(Limbs& result, const Limbs& a, const Limbs& b, const Limbs& added) {
    constexpr std::int64_t half = std::int64_t{1} << (limb_bits - 1);
    std::int64_t carry = 0;
#pragma GCC unroll 16
    for (std::size_t limb = count; limb > 0; --limb) {
      Column column = 0;
#pragma GCC unroll 16
      for (std::size_t i = 0; i < limb; ++i) column += Column{a[i]} * b[limb - 1 - i];
      column += carry + half + (limb < count ? added[limb] : 0);
      if (limb < count) result[limb] = (static_cast<std::int64_t>(column) & (2 * half - 1)) - half;
      carry = static_cast<std::int64_t>(column >> limb_bits);
    }
    result[0] = carry + added[0];
  }

  Limbs cx_, cy_, x_{}, y_{};
};

template <std::size_t count>
std::unique_ptr<Stepper> stepper_of_limbs(const BigComplex& c, std::size_t wanted) {
  if constexpr (count * limb_bits < most_limb_bits + lost_limb_bits) {
    if (count < wanted) return stepper_of_limbs<count + 1>(c, wanted);
  }
  return std::make_unique<LimbStepper<count>>(c);
}

}  // namespace

std::unique_ptr<Stepper> limb_stepper(const BigComplex& c, mpfr_prec_t bits) {
  return stepper_of_limbs<2>(c, divide_up(bits + lost_limb_bits, limb_bits));
}

}  // namespace escapade
