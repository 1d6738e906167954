#include "render/iterator.hpp"

#include <algorithm>

namespace escapade {
namespace {

constexpr std::uint32_t most_tally_items = 1U << 15;

// `Pass` in kernels/iterate.cl.
struct PassRange {
  std::uint64_t done;
  std::uint32_t steps;
  std::uint32_t first, end;
};

Pacer first_guess(const DeviceInfo& device, const Plan& plan, double operations) {
  // A lone lane waits for each operation's result, and a CPU's scalar code leaves most of its units idle.
  constexpr double lane_operations_per_second = 1e8;
  const bool scalar_on_cpu = device.kind == DeviceKind::Cpu && plan.lanes == 1;
  return {device.double_rate / operations / (scalar_on_cpu ? 8 : 1), lane_operations_per_second / operations};
}

}  // namespace

Iterator::Iterator(Device& device, const Problem& problem, const Plan& plan, Timeline& timeline)
    : device_(device),
      plan_(plan),
      timeline_(timeline),
      program_(iteration_program(problem, plan, device.info())),
      // Arrays that lie a power of two apart would compete for the same cache sets.
      capacity_(round_up(plan.band_pixels, 512) + 80),
      pacer_(first_guess(device.info(), plan, program_.operations_per_step)) {
  const Stopwatch compiling;
  const cl::Program program = device.program(program_.source);
  iterate_ = cl::Kernel(program, "iterate");
  measure_ = cl::Kernel(program, "measure");
  tally_ = cl::Kernel(program, "tally");
  timeline.add(Stage::Compile, compiling.elapsed());

  const double bailout = problem.scene.iteration.bailout;
  constants_ = {true, {problem.view.center.re.to_double(), problem.view.center.im.to_double(), bailout * bailout}};
  state_ = device.allocate(capacity_ * program_.state_fields * sizeof(cl_ulong));
  survivors_ = device.allocate(sizeof(cl_uint));
  sums_ = device.allocate(most_tally_items * sizeof(cl_ulong4));
  escapes_ = allocate_escapes(device, plan.band_pixels);
}

auto Iterator::shared_arguments(const Points& points) const {
  return std::tuple(points.arguments, constants_, limit_, state_, capacity_);
}

void Iterator::iterate(const Points& points, std::uint64_t limit, const ShareDone& progress) {
  limit_ = limit;
  std::uint64_t running = points.count;
  double work_done = 0;
  for (std::uint64_t done = 0; running > 0;) {
    // One running orbit keeps all the lanes that step with it busy.
    const std::uint64_t busy_lanes = std::min<std::uint64_t>(points.count, running * plan_.lockstep);
    const std::uint64_t wanted =
        std::min({pacer_.steps_for(busy_lanes), limit - done, std::uint64_t{plan_.most_pass_steps}});
    const auto steps = static_cast<std::uint32_t>(round_up(wanted, plan_.stride));
    running = run_pass(points, busy_lanes, steps, done);
    done = std::min(done + steps, limit);
    work_done += static_cast<double>(running) * steps;
    progress(running == 0 ? 1
                          : work_done / (work_done + static_cast<double>(running) * static_cast<double>(limit - done)));
  }
}

std::uint32_t Iterator::run_pass(const Points& points, std::uint64_t busy_lanes, std::uint32_t steps,
                                 std::uint64_t done) {
  cl::CommandQueue& queue = device_.queue();
  // A whole number of strides may be a little more than the pacer asked for, and that is no reason to cut the pass.
  const std::uint64_t fitting = pacer_.lanes_for(steps) * 5 / 4;
  const std::uint64_t group_slots = std::uint64_t{plan_.lanes} * plan_.iterate_group;
  const std::uint64_t slots = busy_lanes <= fitting ? points.count : round_up(fitting, group_slots);

  queue.enqueueFillBuffer(survivors_, cl_uint{0}, 0, sizeof(cl_uint));
  std::vector<cl::Event> events;
  for (std::uint64_t first = 0; first < points.count; first += slots) {
    const std::uint64_t end = std::min<std::uint64_t>(first + slots, points.count);
    const PassRange range{done, steps, static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(end)};
    const Items items{divide_up(end - first, plan_.lanes), plan_.iterate_group};
    events.push_back(launch(queue, iterate_, items, shared_arguments(points), range, survivors_));
  }
  std::uint32_t running = 0;
  queue.enqueueReadBuffer(survivors_, CL_TRUE, 0, sizeof running, &running);

  Pacer::Pass pass{steps, running};
  for (const cl::Event& event : events) {
    pass.total += duration_of(event);
    pass.longest_launch = std::max<Seconds>(pass.longest_launch, duration_of(event));
  }
  pacer_.learn(pass);
  timeline_.add(Stage::Iterate, pass.total);
  launches_ = {launches_.count + events.size(), std::max<Milliseconds>(launches_.longest, pass.longest_launch)};
  return running;
}

Escapes Iterator::measure(const Points& points, bool with_details) {
  escapes_.count = points.count;
  const Items items{divide_up(points.count, plan_.lanes), plan_.lanes > 1 ? 1 : plan_.stage_group};
  timeline_.record(Stage::Color, launch(device_.queue(), measure_, items, shared_arguments(points), points.count,
                                        cl_uint{with_details}, escapes_.counts, escapes_.details));
  return escapes_;
}

Tally Iterator::tally(const Points& points) {
  const bool on_cpu = device_.info().kind == DeviceKind::Cpu;
  // Few enough counts a work-item that their sum fits 64 bits.
  const auto share =
      static_cast<std::uint32_t>(std::max<std::uint64_t>(512, divide_up(points.count, most_tally_items)));
  const std::uint32_t group = on_cpu ? 1 : plan_.stage_group;
  const auto items = static_cast<std::uint32_t>(round_up(divide_up(points.count, share), group));
  launch(device_.queue(), tally_, {items, group}, state_, points.count, share, on_cpu ? share : 1, on_cpu ? 1 : items,
         sums_);
  std::vector<std::array<cl_ulong, 4>> sums(items);
  device_.queue().enqueueReadBuffer(sums_, CL_TRUE, 0, sums.size() * sizeof sums[0], sums.data());

  Tally tally;
  for (const auto& [steps, interior, interior_steps, unused] : sums) {
    tally += {steps - interior_steps + StepSum{interior} * limit_, steps};
  }
  return tally;
}

}  // namespace escapade
