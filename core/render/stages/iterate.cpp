#include "render/stages/iterate.hpp"

#include <algorithm>

namespace escapade {
namespace {

constexpr std::uint32_t most_tally_items = 1U << 15;
constexpr std::uint32_t tally_group = 32;
constexpr std::uint64_t few_orbits = 1U << 20;

// The ring of kernels/iterate/iterate.cl.
using Lengths = std::array<cl_uint, 4>;

// `Pass` in kernels/iterate/state.cl.
struct PassRange {
  std::uint64_t done;
  std::uint32_t steps;
  std::uint32_t first, end;
  std::uint32_t number;
  std::uint32_t compacts;
  std::uint32_t is_last;
  std::uint32_t vectors;
  std::uint32_t young;
};

// A lane that ends idles until its pass does, and each pass has a price. So passes grow with the age of their orbits,
// and the faster the fewer of those end.
std::uint64_t steps_until_packing(std::uint64_t done, std::uint64_t left, double survival, std::uint64_t first_pass) {
  const std::uint64_t growth = survival > 0.97 ? 7 : survival > 0.75 ? 3 : 1;
  const std::uint64_t steps = done == 0 ? first_pass : done * growth;
  return left < steps + steps / 2 ? left : steps;
}

// As many as MOST_VECTORS in kernels/iterate/iterate.cl allows, while that leaves enough work-items to balance the
// cores.
std::uint32_t vectors_an_item(std::uint64_t slots, const Plan& plan, const DeviceInfo& device) {
  const std::uint64_t plenty = std::uint64_t{device.compute_units} * plan.iterate_group * 512;
  return plan.lanes == 1 ? 1 : std::clamp<std::uint64_t>(slots / plan.lanes / plenty, 1, 16);
}

Pacer first_guess(const DeviceInfo& device, const Plan& plan, double operations) {
  // A lone lane waits for each operation's result, and a CPU's scalar code leaves most of its units idle.
  constexpr double lane_operations_per_second = 1e8;
  const bool scalar_on_cpu = device.kind == DeviceKind::Cpu && plan.lanes == 1;
  const double rate = plan.precision == Precision::Double ? device.double_rate : device.single_rate;
  return {rate / operations / (scalar_on_cpu ? 8 : 1), lane_operations_per_second / operations};
}

}  // namespace

Iterator::Iterator(Device& device, const Job& job, const Plan& plan, StageTimer& timer, const ShareDone& waiting)
    : device_(device),
      job_(job),
      plan_(plan),
      timer_(timer),
      group_{best_sub_groups(device.info()), plan.iterate_group},
      program_(iteration_program(job, plan, device.info())),
      // Arrays that lie a power of two apart would compete for the same cache sets.
      capacity_(round_up(plan.band_pixels, 512) + 80),
      pacer_(first_guess(device.info(), plan, program_.operations_per_step)) {
  const Stopwatch compiling;
  built_ = build_for_groups(device, group_, [&, wanted = group_](const GroupShape& tried) {
    return tried == wanted ? program_.source : iteration_program(job, plan, device.info(), tried).source;
  });
  iterate_ = cl::Kernel(built_, "iterate");
  measure_ = cl::Kernel(built_, "measure");
  tally_ = cl::Kernel(built_, "tally");
  timer.add(Stage::Compile, compiling.elapsed());

  state_ = device.allocate(capacity_ * program_.state_fields * sizeof(cl_ulong));
  lengths_ = device.allocate(plan.load.frames * sizeof(Lengths));
  if (plan.schedule == Schedule::Compact) {
    for (cl::Buffer& queue : queues_) queue = device.allocate(plan.band_pixels * sizeof(cl_uint));
  }
  sums_ = device.allocate((most_tally_items + plan.load.frames * 2 * tally_group) * sizeof(cl_ulong4));
  escapes_ = allocate_escapes(device, plan.band_pixels);
  if (plan.method == Method::Perturb) {
    reference_ = upload_reference(device, job, timer, waiting);
    // Skips take an orbit round its reference in a few moves.
    program_.long_probe_steps = std::max<std::uint64_t>(program_.long_probe_steps / 16, 1024 * reference_->entry_count);
  }
  aim(reach_of(job.view));
}

void Iterator::aim(Reach reach) {
  if (std::exchange(reach_, reach) == reach) return;
  constants_ = constants_of(job_, reach.exponent);
  if (reference_) build_skips(device_, built_, job_, reach, *reference_, timer_);
}

void Iterator::expect(const Survey& survey) {
  const std::vector<double>& counts = survey.quantiles;
  if (reference_ || counts.empty()) return;
  // Packing pays once most of the orbits that escape at all have done so.
  const double usual = counts[(counts.size() - 1) * 13 / 16];
  // Where that is within a stride, those that are left mostly stay, and an early pass would free nothing.
  if (usual > plan_.stride) first_pass_ = static_cast<std::uint64_t>(std::clamp(usual, 192.0, 4096.0));
  escape_young_ = counts[(counts.size() - 1) / 4] < plan_.stride;
}

void Iterator::iterate(const Points& points, std::vector<std::uint64_t> limits, const ShareDone& progress) {
  limits_ = std::move(limits);
  limit_ = std::ranges::max(limits_);
  device_.queue().enqueueFillBuffer(lengths_, cl_uint{0}, 0, frames() * sizeof(Lengths));
  double work_done = 0;
  for (Sweep sweep{std::uint64_t{points.count()} * frames(), points.count()}; sweep.running > 0;) {
    const std::uint64_t done_before = sweep.done;
    std::vector<QueuedPass> passes{queue_pass(points, sweep)};
    // While the host looks the device idles, which tells on a short pass. There the next is queued unseen.
    if (plan_.schedule == Schedule::Compact && done_before > 0 && sweep.running < few_orbits &&
        sweep.done < horizon()) {
      passes.push_back(queue_pass(points, sweep));
    }
    look(passes, sweep);

    const auto running = static_cast<double>(sweep.running);
    work_done += running * static_cast<double>(sweep.done - done_before);
    // Direct orbits may all run to the limit. How many moves perturbed ones have left is unknown; guess as many again.
    const auto steps_left = static_cast<double>(reference_ ? sweep.done : limit_ - sweep.done);
    progress(running == 0 ? 1 : work_done / (work_done + running * steps_left));
  }
}

Iterator::QueuedPass Iterator::queue_pass(const Points& points, Sweep& sweep) {
  const bool compacts = plan_.schedule == Schedule::Compact;
  const std::uint64_t slots = compacts ? sweep.longest : points.count();
  // One running orbit keeps all the lanes that step with it busy.
  const std::uint64_t busy_lanes =
      std::min(compacts ? sweep.running : slots * frames(), sweep.running * plan_.lockstep);
  const std::uint64_t left = horizon() - sweep.done;
  const bool crowded = sweep.running > lanes_at_once(device_.info());
  const std::uint64_t wanted =
      compacts && crowded ? steps_until_packing(sweep.done, left, sweep.survival, first_pass_) : left;
  const std::uint64_t allowed = std::min<std::uint64_t>(pacer_.steps_for(busy_lanes), plan_.most_pass_steps);
  QueuedPass pass{sweep.passes++, static_cast<std::uint32_t>(round_up(std::min(wanted, allowed), plan_.stride))};

  // A whole number of strides may be a little more than the pacer allowed, and that is no reason to cut the pass.
  const std::uint64_t fitting = pacer_.lanes_for(pass.steps) * 5 / 4;
  const std::uint64_t a_launch =
      busy_lanes <= fitting ? slots : round_up(divide_up(fitting, frames()), plan_.lanes * group_.size);
  for (std::uint64_t first = 0; first < slots; first += a_launch) {
    const std::uint64_t end = std::min(first + a_launch, slots);
    const std::uint32_t vectors =
        vectors_an_item(std::min(busy_lanes, (end - first) * frames()), plan_, device_.info());
    const PassRange range{sweep.done,
                          pass.steps,
                          static_cast<std::uint32_t>(first),
                          static_cast<std::uint32_t>(end),
                          pass.number,
                          compacts,
                          pass.steps >= left,
                          vectors,
                          sweep.done == 0 && escape_young_ ? plan_.stride : 0};
    const Items items{divide_up(end - first, plan_.lanes * vectors), group_.size, frames(), true};
    pass.launches.push_back(launch(device_.queue(), iterate_, items, points.arguments(), constants_, limit_, reference_,
                                   state_, capacity_, range, lengths_, queues_.at(pass.number % 2),
                                   queues_.at((pass.number + 1) % 2)));
  }
  sweep.done += std::min<std::uint64_t>(pass.steps, left);
  return pass;
}

void Iterator::look(const std::vector<QueuedPass>& passes, Sweep& sweep) {
  std::vector<Lengths> rings(frames());
  device_.queue().enqueueReadBuffer(lengths_, CL_TRUE, 0, rings.size() * sizeof(Lengths), rings.data());
  for (const QueuedPass& pass : passes) {
    Pacer::Pass seen{pass.steps};
    sweep.longest = 0;
    for (const Lengths& ring : rings) {
      const std::uint64_t survivors = ring.at((pass.number + 1) % ring.size());
      seen.survivors += survivors;
      sweep.longest = std::max(sweep.longest, survivors);
    }
    for (const cl::Event& event : pass.launches) {
      seen.total += duration_of(event);
      seen.longest_launch = std::max<Seconds>(seen.longest_launch, duration_of(event));
    }
    pacer_.learn(seen);
    timer_.add(Stage::Iterate, seen.total);
    launches_ += {pass.launches.size(), seen.longest_launch};
    sweep.survival =
        static_cast<double>(seen.survivors) / static_cast<double>(std::max<std::uint64_t>(sweep.running, 1));
    sweep.running = seen.survivors;
  }
}

Escapes Iterator::measure(const Points& points, Record record) {
  escapes_.count = points.count();
  const Items items{divide_up(points.count(), plan_.lanes), plan_.lanes > 1 ? 1 : plan_.stage_group, frames()};
  timer_.record(Stage::Color, launch(device_.queue(), measure_, items, points.arguments(), constants_, limit_, state_,
                                     capacity_, points.count(), record, escapes_.counts, escapes_.details));
  return escapes_;
}

std::vector<StepCounts> Iterator::tally(const Points& points) {
  const bool on_cpu = device_.info().kind == DeviceKind::Cpu;
  // Few enough counts a work-item that their sum fits 64 bits.
  const auto share = static_cast<std::uint32_t>(
      std::max<std::uint64_t>(512, divide_up(std::uint64_t{points.count()} * frames(), most_tally_items)));
  const std::uint32_t group = on_cpu ? 1 : std::min(tally_group, plan_.stage_group);
  const auto items = static_cast<std::uint32_t>(round_up(divide_up(points.count(), share), group));
  launch(device_.queue(), tally_, {items, group, frames()}, work(), points.count(), share, on_cpu ? share : 1,
         on_cpu ? 1 : items, sums_);
  std::vector<std::array<cl_ulong, 4>> sums(std::size_t{items} * frames());
  device_.queue().enqueueReadBuffer(sums_, CL_TRUE, 0, sums.size() * sizeof sums[0], sums.data());

  std::vector<StepCounts> tallies(frames());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const auto& [moves, interiors, escape_steps, unused] = sums[i];
    tallies[i / items] += {escape_steps + StepSum{interiors} * limits_[i / items], moves};
  }
  return tallies;
}

}  // namespace escapade
