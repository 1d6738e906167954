// The measure stage turns the state of finished orbits into records, and sums the steps that they took.
#include "render/stages/stages.hpp"

namespace escapade {
namespace {

constexpr std::uint32_t most_tally_items = 1U << 15;
constexpr std::uint32_t tally_group = 32;

// A launch takes the fewer orbits, the longer their periods may be.
void measure_cycles(Workspace& work, const Points& points, const cl::Buffer& statistics) {
  const IterationKernels& kernels = work.iteration.value();
  cl::Kernel kernel(kernels.built, "measure_cycles");
  const std::uint32_t lanes = work.plan.lanes;
  const std::uint64_t longest_period =
      std::clamp<std::uint64_t>(std::ranges::max(points.limits) / 2, 1U << 11, 1U << 16);
  const std::uint64_t orbits =
      std::max<std::uint64_t>(work.device.info().tuning.lanes_at_once * ((1U << 19) / longest_period), 1U << 14);
  const auto a_launch = static_cast<std::uint32_t>(round_up(divide_up(orbits, points.frames()), lanes));
  const auto reference =
      work.plan.method == Method::Perturb ? std::optional(work.reference.value().arguments()) : std::nullopt;
  for (std::uint32_t first = 0; first < points.count(); first += a_launch) {
    const std::uint32_t end = std::min(first + a_launch, points.count());
    work.run(Stage::Iterate, kernel,
             {divide_up(end - first, lanes), lanes > 1 ? 1 : kernels.group.size, points.frames()}, points.arguments(),
             points.constants, std::ranges::max(points.limits), reference, work.band.state, work.state_capacity(),
             first, end, statistics);
  }
}

}  // namespace

Records measure(Workspace& work, const Points& points, const Channels& channels, std::string_view metered) {
  IterationKernels& kernels = work.iteration.value();
  const std::uint32_t lanes = work.plan.lanes;
  Records records = work.reserve(work.band.records, channels, std::uint64_t{points.count()} * points.frames());
  const PerChannel<cl::Buffer>& buffers = records.buffers;
  const Items items{divide_up(points.count(), lanes), lanes > 1 ? 1 : work.device.info().tuning.stage_group,
                    points.frames()};
  work.run(Stage::Color, kernels.measure, items, points.arguments(), points.constants, kernels.smoothing,
           std::ranges::max(points.limits), work.band.state, work.state_capacity(), points.count(),
           metered.empty() ? 0 : kernels.program.state.start_of(metered), buffers[Channel::Count],
           buffers[Channel::Detail], buffers[Channel::EscapeAngle], buffers[Channel::Statistics]);
  if (records.layout[Channel::Statistics] > 0 && work.job->measures_cycles())
    measure_cycles(work, points, buffers[Channel::Statistics]);
  return records;
}

std::vector<StepCounts> count_steps(Workspace& work, const Points& points) {
  const Tuning& tuning = work.device.info().tuning;
  const bool in_turn = tuning.runs_items_in_turn;
  // A work-item takes few enough counts that their sum fits 64 bits.
  const auto share = static_cast<std::uint32_t>(
      std::max<std::uint64_t>(512, divide_up(std::uint64_t{points.count()} * points.frames(), most_tally_items)));
  const std::uint32_t group = in_turn ? 1 : std::min(tally_group, tuning.stage_group);
  const auto items = static_cast<std::uint32_t>(round_up(divide_up(points.count(), share), group));
  const std::size_t all_items = std::size_t{items} * points.frames();
  launch(work.device.queue(), work.iteration.value().tally, {items, group, points.frames()}, work.moves(),
         points.count(), share, in_turn ? share : 1, in_turn ? 1 : items,
         reserve(work.device, work.band.step_sums, all_items * sizeof(StepSums)));

  std::vector<StepCounts> steps(points.frames());
  for (std::size_t i = 0; const StepSums& sums : read_buffer<StepSums>(work.device, work.band.step_sums, all_items)) {
    const std::size_t frame = i++ / items;
    steps[frame] += {StepSum(sums.escape_steps) + StepSum(sums.interiors) * points.limits[frame], StepSum(sums.moves)};
  }
  return steps;
}

}  // namespace escapade
