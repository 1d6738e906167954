#include <gmock/gmock.h>

#include "reference/dynamics.hpp"
#include "reference/exact.hpp"
#include "reference/steppers/digit_stepper.hpp"
#include "reference/steppers/simd.hpp"
#include "support/test_device.hpp"

namespace escapade {
namespace {

BigComplex random_point(std::mt19937_64& random, mpfr_prec_t bits) {
  return {random_number(random, bits), random_number(random, bits)};
}

void expect_accurate_step(const BigComplex& from, const BigComplex& c, mpfr_prec_t bits) {
  SpinPool pool;
  const std::unique_ptr<Stepper> stepper = quadratic_stepper(c, bits, {}, pool);
  stepper->move_to(from, 0);
  const Point z(stepper->position(), 3 * bits);
  stepper->step();
  for (const Point& error :
       {z - Point(from, 3 * bits), z * z + Point(c, 3 * bits) - Point(stepper->position(), 3 * bits)})
    EXPECT_LT(std::max(error.x.log2_size(), error.y.log2_size()), -bits) << bits << " bits";
}

TEST(QuadraticStep, MatchesMpfrAtAnyPrecision) {
  std::mt19937_64 random(5);
  for (mpfr_prec_t bits = 64; bits < 1'000'000; bits += 1 + bits / (bits < 20'000 ? 32 : 6))
    expect_accurate_step(random_point(random, bits), random_point(random, bits), bits);
}

TEST(QuadraticStep, StaysExactWhenEveryDigitIsAtItsLargest) {
  for (mpfr_prec_t bits = 64; bits < 1'000'000; bits += 1 + bits / (bits < 20'000 ? 32 : 4)) {
    const DigitFormat format = format_for(bits);
    Digits largest(format);
    std::fill_n(largest.data(), format.count, power_of_two(format.digit_bits - 1) - 1);
    largest.data()[0] = 3;
    const BigComplex z{largest.exact(), largest.exact()};
    expect_accurate_step(z, z, bits);
    const BigComplex corner{big_of(4) - big_of(1, -50), big_of(1, -50) - big_of(4)};
    expect_accurate_step(corner, {corner.re, corner.re}, bits);
  }
}

// Sums of random terms cover every operation of a digit program, and graphs in MPFR are the oracle.
std::string random_polynomial(std::mt19937_64& random, int depth) {
  constexpr std::array leaves{"z", "z", "z", "c", "0.3", "0.5", "3", "i", "(0.25 - 2*i)", "(c*c)"};
  constexpr std::array forms{"({0} + {1})", "({0} - {1})", "({0}*{1})", "({0})^2",          "({0})^3",      "conj({0})",
                             "(-{0})",      "({0}/7)",     "({0}/16)",  "(i*abs(im({0})))", "abs(re({0}))", "(12*{0})"};
  if (depth == 0) return leaves.at(random() % leaves.size());
  const std::string first = random_polynomial(random, depth - 1);
  const std::string second = random_polynomial(random, random() % depth);
  return fmt::format(fmt::runtime(forms.at(random() % forms.size())), first, second);
}

TEST(TreeStep, MatchesMpfrForRandomFormulas) {
  std::mt19937_64 random(17);
  SpinPool pool;
  int compared = 0;
  for (int round = 0; round < 400; ++round) {
    const std::string first = random_polynomial(random, 3);
    const std::string text = fmt::format("{} + z^2 + {}", first, random_polynomial(random, round % 3));
    if (!obstacle_to_perturbation(make_formula({.text = text})).empty()) continue;
    const mpfr_prec_t bits = std::array{96, 700, 6000}.at(round % 3);
    const ReferenceRequest request = request_of(at("0.37", "-0.11"), "1e9", 1, {.text = text});
    const Dynamics dynamics = dynamics_of(request, 2 * bits);
    const auto tree = tree_stepper(request.perturbation, dynamics, bits, false, pool);
    const auto graph = graph_stepper(request.perturbation, dynamics, 2 * bits, false);
    if (!tree) continue;
    const BigComplex z{random_number(random, bits) / 3, random_number(random, bits) / 3};
    std::vector<FloatExp> ours(request.perturbation.columns());
    std::vector<FloatExp> theirs = ours;
    tree->move_to(z, 0);
    graph->move_to(z, 0);
    if (!tree->write_entry(ours.data())) continue;
    graph->write_entry(theirs.data());
    for (std::size_t k = 0; k < ours.size(); ++k)
      EXPECT_NEAR(to_double(ours[k]), to_double(theirs[k]), std::abs(to_double(theirs[k])) * 0x1p-32) << text;
    tree->step();
    graph->step();
    EXPECT_LT(complex_of(graph->position() - tree->position()).exponent, -bits) << text;
    ++compared;
  }
  EXPECT_GT(compared, 300);
}

TEST(TreeStep, LeavesToMpfrWhatCancelsOrIsTooLarge) {
  SpinPool pool;
  const auto takes = [&](const char* text, const ExactComplex& z) {
    const ReferenceRequest request = request_of(at("0.1", "0"), "1e9", 1, {.text = text});
    const Dynamics dynamics = dynamics_of(request, 128);
    const auto tree = tree_stepper(request.perturbation, dynamics, 128, false, pool);
    std::vector<FloatExp> entry(request.perturbation.columns());
    if (tree) tree->move_to(big_of(z, 128), 0);
    return tree && tree->write_entry(entry.data());
  };
  EXPECT_TRUE(takes("z^3 - 3*z + c", at("0.9", "0.1")));
  EXPECT_FALSE(takes("z^3 - 3*z + c", at("1.0000000001", "0")));
  EXPECT_TRUE(takes("celtic", at("0.5", "0.4")));
  EXPECT_FALSE(takes("celtic", at("0.5", "0.5000000001")));
  EXPECT_TRUE(takes("z^64 + c", at("0.9", "0.5")));
  EXPECT_FALSE(takes("z^64 + c", at("1.5", "0.5")));
  EXPECT_FALSE(takes("1e9*z^2 + c", at("0.1", "0.2")));
}

// Gives how many of the FFT's squares were split.
std::uint64_t expect_columns_of_long_multiplication(const BigComplex& point, mpfr_prec_t bits, int steps) {
  const DigitFormat format = format_for(bits);
  SpinPool pool(2);
  FftSquare fft(format, pool);
  const ComplexDigits c(format, point);
  ComplexDigits z = c;
  ComplexDigits by_fft(format);
  ComplexDigits by_sums(format);
  for (int step = 0; step < steps; ++step) {
    fft.sum_columns(by_fft, z, c);
    sum_columns(by_sums, z, c);
    EXPECT_TRUE(std::equal(by_fft.re.data(), by_fft.re.data() + format.count, by_sums.re.data()) &&
                std::equal(by_fft.im.data(), by_fft.im.data() + format.count, by_sums.im.data()))
        << bits << " bits, step " << step;
    carry_columns(z, by_fft);
  }
  return fft.split_squares();
}

TEST(FftSquare, GivesTheColumnsOfLongMultiplicationAndSplitsOnlyDigitsThatRepeat) {
  std::mt19937_64 random(3);
  std::uint64_t repeating_splits = 0;
  for (mpfr_prec_t bits = 4600; bits < 170'000; bits += bits / 9) {
    const BigComplex inside{random_number(random, bits) / 16, random_number(random, bits) / 16};
    EXPECT_EQ(expect_columns_of_long_multiplication(inside, bits, 3), 0U) << bits;
    repeating_splits += expect_columns_of_long_multiplication(big_of(at("0.2", "-0.4"), bits), bits, 1);
  }
  EXPECT_GT(repeating_splits, 0U);
}

TEST(Reference, IsTheSameOnAnyNumberOfThreads) {
  for (const ReferenceRequest& request :
       {request_of(at("-1.99", "1e-900"), "1e30000", 1000), request_of(at("-1.4012", "0"), "1e280", 20000),
        request_of(at("-1.9", "0"), "1e30000", 1000, {.text = "burning-ship; z^2 + c"})}) {
    const Reference alone = compute_reference(request);
    EXPECT_GT(alone.steps, 1000U);
    for (const unsigned threads : {2, 5}) expect_same_reference(compute_reference(request, {{threads}}), alone);
  }
}

TEST(Reference, IsTheSameWithAnyWidthOfSimd) {
  for (const ReferenceRequest& request : {request_of(at("-1.9", "1e-2400"), "1e2500", 20'000),
                                          request_of(at("-1.9", "0"), "1e2500", 20'000, {.text = "burning-ship"})}) {
    const Reference widest = compute_reference(request);
    for (most_simd_lanes = 2; most_simd_lanes < 8; most_simd_lanes *= 2)
      expect_same_reference(compute_reference(request), widest);
  }
}

// Asks for all the digits now and then, which ends a batch within it.
void expect_steps_of_the_cpu(const BigComplex& c, mpfr_prec_t bits, int steps,
                             std::optional<unsigned> resident_groups = {}) {
  SpinPool pool;
  DigitStepper cpu(c, format_for(bits), pool);
  const std::unique_ptr<Stepper> device = device_stepper(test_device(), c, format_for(bits), pool, resident_groups);
  ASSERT_NE(device, nullptr);
  cpu.move_to(c, 0);
  device->move_to(c, 0);
  for (int step = 1; step <= steps; ++step) {
    std::array<FloatExp, 2> ours;
    std::array<FloatExp, 2> theirs;
    cpu.step();
    device->step();
    cpu.write_entry(ours.data());
    device->write_entry(theirs.data());
    ASSERT_EQ(ours, theirs) << bits << " bits, step " << step;
    if (step % 21 != 0 && step != steps) continue;
    Archive saved;
    Archive downloaded;
    cpu.archive(saved, 0);
    device->archive(downloaded, 0);
    ASSERT_TRUE(saved.bytes() == downloaded.bytes()) << bits << " bits, step " << step;
  }
}

TEST(DeviceStep, GivesTheDigitsOfTheCpuAtRandomCentersOfEveryLength) {
  std::mt19937_64 random(11);
  for (const mpfr_prec_t bits : {4600, 5300, 9000, 21'000, 40'000, 70'000, 150'000, 380'000, 810'000, 2'000'000}) {
    const BigComplex c{random_number(random, bits) / 4 - big_of(0.25), random_number(random, bits) / 8};
    expect_steps_of_the_cpu(c, bits, bits < 100'000 ? 50 : 6);
  }
}

// A CPU cannot run 200 groups at once, so there the resident kernel has to give up.
TEST(DeviceStep, GivesTheDigitsOfTheCpuByLaunchesOrByResidentGroups) {
  std::mt19937_64 random(13);
  for (const unsigned groups : {0, 1, 200}) {
    for (const mpfr_prec_t bits : {9000, 380'000})
      expect_steps_of_the_cpu({random_number(random, bits) / 8, random_number(random, bits) / 8}, bits, 25, groups);
  }
}

TEST(DeviceStep, GivesTheDigitsOfTheCpuWhereTheyRepeatOrStartLate) {
  constexpr mpfr_prec_t bits = 40'000;
  for (const ExactComplex& c :
       {at("0.2", "-0.4"), at("0.16", "0"), at("-1", "1e-5000"), at("0", "0"), at("1e-12000", "0")})
    expect_steps_of_the_cpu(big_of(c, bits), bits, 30);
}

TEST(Reference, IsTheSameOnTheDevice) {
  // The first falls through several lengths, the second runs along the bailout, and the third escapes within a batch.
  for (const ReferenceRequest& request :
       {request_of(at("-1.9", "1e-3400"), "1e3500", 20'000), request_of(at("-2", "0"), "1e1500", 60),
        request_of(at("-0.75", "0.01"), "1e2000", 1000, {.julia = at("-0.75", "0.01")})}) {
    expect_same_reference(compute_reference(request, {{1, &test_device()}}), compute_reference(request));
  }
}

}  // namespace
}  // namespace escapade
