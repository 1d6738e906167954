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
constexpr std::int64_t half_limb = std::int64_t{1} << (limb_bits - 1);
// The columns past the last but one are left out, and they weigh under 2^lost_limb_bits units of the last limb.
constexpr int lost_limb_bits = 5;

// Columns are signed numbers in two's complement. Their type is unsigned, so that it may wrap round.
__extension__ using Column = unsigned __int128;

[[gnu::always_inline]] inline Column product(std::int64_t a, std::int64_t b) { return __extension__ __int128{a} * b; }
[[gnu::always_inline]] inline std::int64_t wrapping_sum(std::uint64_t a, std::uint64_t b) {
  return static_cast<std::int64_t>(a + b);
}

// A step takes about as long as what the caller does with its entry. So another thread takes the next batch of steps
// while the caller reads one. Batches start short, since a change of precision drops those that are ahead.
constexpr std::size_t least_limb_batch = 16;
constexpr std::size_t most_limb_batch = 256;
constexpr std::size_t prefetched_entries = 16;

template <std::size_t count>
class LimbStepper final : public Stepper {
 public:
  LimbStepper(const BigComplex& c, SpinPool& pool) : c_(point_of(c)), pool_(pool) {
    for (std::size_t i = 1; i < count; ++i) {
      c_.x[i] += half_limb;
      c_.y[i] += half_limb;
    }
  }
  LimbStepper(const LimbStepper&) = delete;
  LimbStepper& operator=(const LimbStepper&) = delete;
  ~LimbStepper() override { pool_.abandon(); }

  void move_to(const BigComplex& z, std::size_t /*phase*/) override {
    pool_.abandon();
    Batch& batch = batches_.at(current_);
    batch.points.front() = point_of(z);
    batch.entries.front() = rounded(batch.points.front());
    batch.size = size_ = 1;
    taken_ = 0;
    pool_.start(fill_next_.at(current_));
  }

  bool write_entry(FloatExp* entry) override {
    const auto& [x, y] = batches_[current_].entries[taken_];
    __builtin_prefetch(&batches_[current_].entries[(taken_ + prefetched_entries) % most_limb_batch]);
    entry[0] = x;
    entry[1] = y;
    return fits_fixed_point(x, y);
  }

  void step() override {
    if (++taken_ < size_) return;
    pool_.finish();
    current_ = 1 - current_;
    taken_ = 0;
    pool_.start(fill_next_.at(current_));
    size_ = batches_.at(current_).size;
  }

  [[nodiscard]] BigComplex position() override {
    const Point& z = batches_.at(current_).points.at(taken_);
    return {value_of_digits(z.x, limb_bits, -limb_bits), value_of_digits(z.y, limb_bits, -limb_bits)};
  }

 private:
  using Limbs = std::array<std::int64_t, count>;
  struct Point {
    Limbs x, y;
  };
  struct alignas(128) Batch {
    std::array<std::array<FloatExp, 2>, most_limb_batch> entries;
    std::size_t size = 0;
    alignas(128) std::array<Point, most_limb_batch> points;
  };

  // Past an escape the limbs wrap round, and the caller reads none of them.
  void fill(Batch& batch, const Batch& before) {
    const std::size_t size = std::clamp(2 * before.size, least_limb_batch, most_limb_batch);
    for (std::size_t k = 0; k < size; ++k) {
      square_and_add(batch.points[k], k == 0 ? before.points[before.size - 1] : batch.points[k - 1]);
      entries_[k] = rounded(batch.points[k]);
    }
    // The caller's core holds these cache lines. One copy fetches many at a time, where a store in the loop would wait.
    std::copy_n(entries_.begin(), size, batch.entries.begin());
    batch.size = size;
  }

  static Point point_of(const BigComplex& z) {
    Point point;
    std::ranges::copy(balanced_digits(z.re, count, limb_bits, -limb_bits), point.x.begin());
    std::ranges::copy(balanced_digits(z.im, count, limb_bits, -limb_bits), point.y.begin());
    return point;
  }

  [[gnu::always_inline]] static std::array<FloatExp, 2> rounded(const Point& z) {
    const auto part = [](const Limbs& limbs) __attribute__((always_inline)) {
      std::size_t first = 0;
      while (limbs[first] == 0 && first + 2 < count) ++first;
      const double rest = static_cast<double>(limbs[first + 1]) * power_of_two(-limb_bits);
      return floatexp_of(static_cast<double>(limbs[first]) + rest, -static_cast<std::int64_t>(first + 1) * limb_bits);
    };
    return {part(z.x), part(z.y)};
  }

  // Column k of the product has the weight of limb k + 1. Inlined, the limbs would compete for the registers.
  [[gnu::noinline]] static void multiply_add(Limbs& result, const Limbs& a, const Limbs& b, const Limbs& added) {
    std::int64_t carry = 0;
#pragma GCC unroll 16
    for (std::size_t limb = count; limb > 0; --limb) {
      Column column = wrapping_sum(carry, limb < count ? added[limb] : half_limb);
#pragma GCC unroll 16
      for (std::size_t i = 0; i < limb; ++i) column += product(a[i], b[limb - 1 - i]);
      if (limb < count) result[limb] = (static_cast<std::int64_t>(column) & (2 * half_limb - 1)) - half_limb;
      carry = static_cast<std::int64_t>(column >> limb_bits);
    }
    result[0] = wrapping_sum(carry, added[0]);
  }

  [[gnu::always_inline]] void square_and_add(Point& next, const Point& z) const {
    Limbs sum;
    Limbs difference;
    Limbs twice_x;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < count; ++i) {
      sum[i] = wrapping_sum(z.x[i], z.y[i]);
      difference[i] = wrapping_sum(z.x[i], -static_cast<std::uint64_t>(z.y[i]));
      twice_x[i] = wrapping_sum(z.x[i], z.x[i]);
    }
    multiply_add(next.x, sum, difference, c_.x);
    multiply_add(next.y, twice_x, z.y, c_.y);
  }

  Point c_;  // All its limbs but the first are raised by half the base, which makes a carry round to nearest.
  SpinPool& pool_;
  std::array<Batch, 2> batches_;
  std::array<std::array<FloatExp, 2>, most_limb_batch> entries_;  // A batch is filled by way of these.
  std::array<SpinPool::Job, 2> fill_next_{[this](std::size_t) { fill(batches_[1], batches_[0]); },
                                          [this](std::size_t) { fill(batches_[0], batches_[1]); }};
  // The current Z has this place in this batch. The other thread reads nothing from their cache line.
  alignas(128) std::size_t taken_ = 0;
  std::size_t size_ = 0;
  std::size_t current_ = 0;
};

template <std::size_t count>
std::unique_ptr<Stepper> stepper_of_limbs(const BigComplex& c, std::size_t wanted, SpinPool& pool) {
  if constexpr (count * limb_bits < most_limb_bits + lost_limb_bits) {
    if (count < wanted) return stepper_of_limbs<count + 1>(c, wanted, pool);
  }
  return std::make_unique<LimbStepper<count>>(c, pool);
}

}  // namespace

mpfr_prec_t limb_capacity(mpfr_prec_t bits) {
  return static_cast<mpfr_prec_t>(round_up(bits + lost_limb_bits, limb_bits)) - lost_limb_bits;
}

std::unique_ptr<Stepper> limb_stepper(const BigComplex& c, mpfr_prec_t bits, SpinPool& pool) {
  return stepper_of_limbs<2>(c, divide_up(bits + lost_limb_bits, limb_bits), pool);
}

}  // namespace escapade
