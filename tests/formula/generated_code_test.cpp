#include <gtest/gtest.h>

#include "device/launch.hpp"
#include "formula/emit.hpp"
#include "formula/expressions.hpp"
#include "support/test_device.hpp"

namespace escapade {
namespace {

struct Trial {
  std::string formula;
  std::string step;  // The one that `phase` picks.
  int phase = 0;
  Complex z;
  Complex c;
  Complex next;
  bool smooth = true;
};

constexpr Complex trial_dz{0.75, -0.5};
constexpr Complex trial_dc{-0.25, 1};

std::vector<Trial> trials(unsigned random_count) {
  const Complex z(-0.75, 1.25);
  const Complex c(0.375, -0.5);
  const std::string cycle = "z^3 + c; tricorn; i*z";
  std::vector<Trial> all = {
      {cycle, "z^3 + c", 0, z, c, z * z * z + c},
      {cycle, "tricorn", 1, z, c, std::conj(z * z) + c},
      {cycle, "i*z", 2, z, c, Complex(0, 1) * z},
      {"tan(z) + tanh(c) + arg(z)", "tan(z) + tanh(c) + arg(z)", 0, z, c, std::tan(z) + std::tanh(c) + std::arg(z)},
      {"tan(1000*z) + tanh(1000*z)", "", 0, z, c, {-1, 1}, false},
      {"z^2.5 + sqrt(z) + c", "", 0, 0, c, c, false},
      {"log(conj(z)) + sqrt(conj(z))", "", 0, -1, c, {0, std::numbers::pi_v<long double> + 1}, false},
  };
  for (unsigned seed = 0; seed < random_count; ++seed) {
    Expressions source(seed);
    const auto [text, value] = source.step(2 + seed % 3);
    all.push_back({text, text, 0, source.z(), source.c(), value});
  }
  return all;
}

// One program for all, since each costs seconds to compile. A trial's 8 numbers are z, c, dz and dc.
ProgramSource program_for(const std::vector<Trial>& all, Precision precision) {
  ProgramSource source;
  source.define("DOUBLE_PRECISION", precision == Precision::Double).define("LANES", 1).define("DOUBLE_BY_EXPONENT", 0);
  source.include("common/real.cl").include("common/lanes.cl");
  std::string calls;
  for (std::size_t k = 0; k < all.size(); ++k) {
    source.append("step", fmt::format("#define take_step step_{0}\n#define take_tangent tangent_{0}\n"
                                      "#define take_start start_{0}\n#define take_start_tangent "
                                      "start_tangent_{0}\n{1}#undef take_start\n#undef take_start_tangent\n"
                                      "#undef take_step\n#undef take_tangent\n#undef PHASES\n",
                                      k, emit_step(make_formula({all[k].formula}), precision).text));
    calls += fmt::format("RUN({}, {})\n", k, all[k].phase);
  }
  return source.append("trials", R"(
#define RUN(k, phase) { \
  global real* v = numbers + 8 * k; \
  real x = v[0], y = v[1], dx = v[4], dy = v[5]; \
  tangent_##k(phase, 0, x, y, v[2], v[3], 0, 0, &dx, &dy, v[6], v[7], 0, 0); \
  step_##k(phase, 0, &x, &y, v[2], v[3], 0, 0); \
  v[0] = x, v[1] = y, v[4] = dx, v[5] = dy; }
kernel void run(global real* numbers) {)" +
                                     calls + "}");
}

template <class Real>
std::vector<std::complex<Real>> run_trials(const std::vector<Trial>& all, Precision precision) {
  std::vector<std::complex<Real>> numbers;
  for (const Trial& trial : all) {
    for (const Complex number : {trial.z, trial.c, trial_dz, trial_dc}) numbers.emplace_back(number);
  }
  Device& device = test_device();
  const std::size_t bytes = numbers.size() * sizeof numbers[0];
  const cl::Buffer buffer = device.allocate(bytes);
  cl::Kernel kernel(device.program(program_for(all, precision)), "run");
  device.queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, numbers.data());
  launch(device.queue(), kernel, {1, 1}, buffer);
  device.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, numbers.data());
  return numbers;
}

template <class Real>
void expect_host_values(Precision precision, unsigned random_count, double step_error, double tangent_error) {
  const std::vector<Trial> all = trials(random_count);
  const auto numbers = run_trials<Real>(all, precision);
  for (std::size_t k = 0; k < all.size(); ++k) {
    const Trial& trial = all[k];
    EXPECT_LT(error_of(numbers[4 * k], trial.next), step_error) << trial.formula;
    if (!trial.smooth) continue;
    const Complex difference = difference_at(trial.step, trial.z, trial.c, trial_dz, trial_dc);
    EXPECT_LT(error_of(numbers[4 * k + 2], difference), tangent_error) << trial.formula;
  }
}

TEST(GeneratedCode, AgreesWithTheHostInDouble) { expect_host_values<double>(Precision::Double, 60, 1e-12, 1e-8); }

TEST(GeneratedCode, AgreesWithTheHostInSingle) { expect_host_values<float>(Precision::Single, 20, 1e-4, 1e-3); }

TEST(GeneratedCode, RoundsTheQuadraticStepAsThreeFusedOperations) {
  std::vector<Trial> all;
  for (unsigned seed = 0; seed < 20; ++seed) {
    Expressions source(seed);
    const std::complex<double> z(source.z() / 3.0L);
    const std::complex<double> c(source.c() / 7.0L);
    const double x = std::fma(z.real(), z.real(), std::fma(-z.imag(), z.imag(), c.real()));
    all.push_back({"z^2 + c", "", 0, z, c, {x, std::fma(z.real(), 2 * z.imag(), c.imag())}});
  }
  const auto numbers = run_trials<double>(all, Precision::Double);
  for (std::size_t k = 0; k < all.size(); ++k) EXPECT_EQ(Complex(numbers[4 * k]), all[k].next);
}

}  // namespace
}  // namespace escapade
