// Usage: bench_peak [DEVICE]. Prints, as JSON, how many double fused multiply-adds the device does in a second.
#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/error.hpp"
#include "base/time.hpp"
#include "on_device.hpp"

namespace escapade {
namespace {

constexpr unsigned unroll = 16;
constexpr int timed_runs = 20;
constexpr Seconds run_time{0.03};

struct Shape {
  unsigned width;
  unsigned chains;
  std::size_t group_size;
  std::size_t groups;

  [[nodiscard]] std::size_t items() const { return groups * group_size; }
  [[nodiscard]] std::size_t values() const { return items() * width * chains; }
};

Shape shape_for(const DeviceInfo& info) {
  // Two pipes with a latency of five cycles need ten chains; twelve and two constants fit in AVX2's sixteen registers.
  if (info.kind == DeviceKind::Cpu) return {info.vector_bytes / 8, 12, 1, info.compute_units * 64};
  return {1, 8, std::min(256U, info.max_group_size), info.compute_units * 32};
}

// Every step adds one to a value that starts at zero, so the values prove that the steps were taken.
Seconds time_rounds(Device& device, cl::Kernel& kernel, const Shape& shape, cl_uint rounds) {
  std::vector<double> values(shape.values());
  const std::size_t bytes = values.size() * sizeof(double);
  const cl::Buffer buffer = device.allocate(bytes);
  device.queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, values.data());
  kernel.setArg(0, buffer);
  kernel.setArg(1, 1.0);
  kernel.setArg(2, 1.0);
  kernel.setArg(3, rounds);
  cl::Event run;
  device.queue().enqueueNDRangeKernel(kernel, cl::NullRange, shape.items(), shape.group_size, nullptr, &run);
  device.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, values.data());
  if (std::ranges::count(values, 1.0 * rounds * unroll) != std::ssize(values)) {
    throw RunError("{} computed wrong sums; try a newer driver", device.info().name);
  }
  return std::chrono::nanoseconds(run.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                  run.getProfilingInfo<CL_PROFILING_COMMAND_START>());
}

double fma_per_second(Device& device) {
  if (!device.info().has_double) throw InputError("{} has no doubles; name another device", device.info().name);
  const Shape shape = shape_for(device.info());
  ProgramSource source;
  source.define("WIDTH", shape.width)
      .define("CHAINS", shape.chains)
      .define("UNROLL", unroll)
      .append("peak.cl",
#include "peak.cl.inc"
      );
  cl::Kernel kernel(device.program(source), "peak");

  // The first launch may include compiling. Later ones grow while the fastest rate so far says that they are short.
  cl_uint rounds = 16;
  time_rounds(device, kernel, shape, rounds);
  const double fma_per_round = 1.0 * shape.values() * unroll;
  double best = 0;
  for (int run = 0; run < timed_runs; ++run) {
    best = std::max(best, rounds * fma_per_round / time_rounds(device, kernel, shape, rounds).count());
    rounds = static_cast<cl_uint>(std::clamp(best * run_time.count() / fma_per_round, 1.0, 16.0 * rounds));
  }
  return best;
}

}  // namespace
}  // namespace escapade

int main(int argc, char** argv) {
  using namespace escapade;
  return measure_on_device(argc > 1 ? argv[1] : "auto", [&](Device& device) {
    const double rate = fma_per_second(device);
    std::cout << nlohmann::json{{"device", device.info().name}, {"fma_per_second", rate}} << '\n';
  });
}
