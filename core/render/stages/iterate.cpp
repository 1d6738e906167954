// The iterate stage runs passes over a band's points until every orbit has ended.
#include <algorithm>

#include "render/stages/smoothing.hpp"
#include "render/stages/stages.hpp"

namespace escapade {
namespace {

// Reading the queue's length stalls the device, which matters for short passes. With fewer direct orbits than this, two
// passes are queued before each read. A perturbed pass gains more from knowing how many orbits it has.
constexpr std::uint64_t few_orbits = 1U << 20;
// Without a survey, the first pass of the compact schedule has so many steps.
constexpr std::uint64_t usual_first_pass = 512;
constexpr double shortest_first_pass = 192;
constexpr double longest_first_pass = 4096;
// A perturbed orbit is costly to store, and its count does not tell how many moves it needs.
constexpr std::uint64_t first_perturbed_pass = 2048;
constexpr std::uint64_t shortest_regrouped_pass = 1024;
constexpr std::uint64_t longest_regrouped_pass = 8192;
// Regrouping costs little beside so many steps of each lane that the device runs at once.
constexpr std::uint64_t steps_worth_a_sort = 1U << 18;
// A few perturbed orbits are spread over up to so many times the warps that the device runs at once.
constexpr std::uint64_t spread_warps = 8;
// A CPU's work-item takes several vectors only while that leaves so many work-items to balance each core. A pool gains
// more from further vectors, so it makes do with fewer work-items.
constexpr std::uint64_t items_a_core = 512;
constexpr std::uint64_t pools_a_core = 32;
// A lone lane waits for each operation's result.
constexpr double lane_operations_per_second = 1e8;

using QueueLengths = std::array<cl_uint, QUEUE_RING>;

Pacer first_guess(const DeviceInfo& device, const Plan& plan, double operations) {
  const double rate = plan.precision == Precision::Double ? device.double_rate : device.single_rate;
  return {rate / operations / (plan.lanes == 1 ? device.tuning.scalar_slowdown : 1),
          lane_operations_per_second / operations};
}

// A kernel holds its arguments, so two threads cannot share one.
IterationKernels with_own_kernels(IterationKernels kernels, Method method) {
  kernels.iterate = cl::Kernel(kernels.built, "iterate");
  kernels.measure = cl::Kernel(kernels.built, "measure");
  kernels.tally = cl::Kernel(kernels.built, "tally");
  if (method == Method::Perturb) kernels.key_survivors = cl::Kernel(kernels.built, "key_survivors");
  return kernels;
}

std::map<std::string, cl::Kernel> kernels_by_name(cl::Program program) {
  std::vector<cl::Kernel> all;
  program.createKernels(&all);
  std::map<std::string, cl::Kernel> kernels;
  for (const cl::Kernel& kernel : all) kernels.emplace(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(), kernel);
  return kernels;
}

IterationKernels build_kernels(Device& device, const Job& job, const Plan& plan) {
  IterationKernels kernels{.group = {best_sub_groups(device.info()), plan.iterate_group}};
  kernels.built = build_for_groups(device, kernels.group, [&](const GroupShape& tried) {
    kernels.program = iteration_program(job, plan, device.info(), tried);
    return kernels.program.source;
  });
  if (plan.method == Method::Perturb) kernels.tables = kernels_by_name(device.program(tables_program(job, plan)));
  kernels.smoothing = upload(device, std::array{smoothing_for(job.traits.growth)});
  return with_own_kernels(std::move(kernels), plan.method);
}

// Queues the passes of one band, and sizes each by what the earlier ones did.
class Passes {
 public:
  Passes(Workspace& work, const Points& points, bool retraces)
      : work_(work),
        plan_(work.plan),
        kernels_(work.iteration.value()),
        pacer_(work.pacers
                   .try_emplace(
                       {kernels_.built(), retraces},
                       first_guess(work.device.info(), plan_,
                                   kernels_.program.operations_per_step +
                                       (retraces ? operations_per_term * work.job->statistics.accumulators() : 0)))
                   .first->second),
        points_(points),
        retraces_(retraces),
        limit_(std::ranges::max(points.limits)),
        running_(std::uint64_t{points.count()} * points.frames()),
        longest_queue_(points.count()) {
    if (is_perturbed()) first_pass_ = first_perturbed_pass;
    if (is_perturbed() || points.survey == nullptr || points.survey->quantiles.empty()) return;
    // Packing pays once most of the orbits that escape at all have done so.
    const std::vector<double>& counts = points.survey->quantiles;
    const double usual = counts[(counts.size() - 1) * 13 / 16];
    // Where that is within a stride, those that are left mostly stay, and an early pass would free nothing.
    if (usual > plan_.stride)
      first_pass_ = static_cast<std::uint64_t>(std::clamp(usual, shortest_first_pass, longest_first_pass));
    many_escape_early_ = counts[(counts.size() - 1) / 4] < plan_.stride;
  }

  void run(const Progress& progress) {
    work_.device.queue().enqueueFillBuffer(work_.band.queue_lengths, cl_uint{0}, 0,
                                           points_.frames() * sizeof(QueueLengths));
    progress.report("iterate", 0);
    double work_done = 0;
    while (running_ > 0) {
      const std::uint64_t done_before = done_;
      std::vector<QueuedPass> passes{queue_pass()};
      if (compacts() && !is_perturbed() && done_before > 0 && running_ < few_orbits && done_ < horizon())
        passes.push_back(queue_pass());
      await(passes);

      const auto running = static_cast<double>(running_);
      work_done += running * static_cast<double>(done_ - done_before);
      // Direct orbits may all run to the limit. Perturbed ones are guessed to have as many moves left as they have
      // made.
      const auto steps_left = static_cast<double>(is_perturbed() ? done_ : limit_ - done_);
      progress.report("iterate", running == 0 ? 1 : work_done / (work_done + running * steps_left));
    }
  }

 private:
  struct QueuedPass {
    std::uint32_t number = 0;
    std::uint32_t sure_steps = 0;  // Every survivor has taken so many steps.
    std::vector<cl::Event> launches;
  };

  [[nodiscard]] bool is_perturbed() const { return plan_.method == Method::Perturb; }
  [[nodiscard]] bool is_scattered() const {
    return points_.order.kind == Order::Shuffled || points_.order.kind == Order::Given;
  }
  [[nodiscard]] bool compacts() const { return plan_.schedule == Schedule::Compact; }
  [[nodiscard]] bool fills_device() const { return running_ > work_.device.info().tuning.lanes_at_once; }
  // With fewer orbits, a pass lasts about as long as its slowest warp, however full the others are.
  [[nodiscard]] bool is_crowded() const { return running_ > 4 * work_.device.info().tuning.lanes_at_once; }
  // After so many steps every orbit has ended. A perturbed pass counts moves, which the limit does not bound.
  [[nodiscard]] std::uint64_t horizon() const { return is_perturbed() ? UINT64_MAX / 16 : limit_; }

  // A lane that ends idles until its pass does, and each pass has a price. So passes grow with the age of their orbits,
  // and the faster the fewer of those end.
  [[nodiscard]] std::uint64_t steps_until_packing(std::uint64_t left) const {
    if (!compacts() || !fills_device()) return left;
    const std::uint64_t growth = survival_ > 0.97 ? 7 : survival_ > 0.75 ? 3 : 1;
    // A pool packs its own orbits, until too few are left to fill a vector.
    const std::uint64_t pooling = pools_orbits(plan_) ? divide_up(vectors_an_item(running_), 4) : 1;
    const std::uint64_t steps = done_ == 0 ? first_pass_ * pooling : done_ * growth;
    return left < steps + steps / 2 ? left : steps;
  }

  [[nodiscard]] std::uint32_t vectors_an_item(std::uint64_t slots) const {
    const std::uint64_t plenty = std::uint64_t{work_.device.info().compute_units} * plan_.iterate_group *
                                 (pools_orbits(plan_) ? pools_a_core : items_a_core);
    return plan_.lanes == 1 ? 1 : std::clamp<std::uint64_t>(slots / plan_.lanes / plenty, 1, MOST_CPU_VECTORS);
  }

  [[nodiscard]] std::uint32_t spacing_for(std::uint64_t slots) const {
    const std::uint64_t room = work_.device.info().tuning.lanes_at_once * spread_warps;
    return spreads_orbits(plan_) ? std::bit_floor(std::clamp<std::uint64_t>(room / slots, 1, plan_.lockstep)) : 1;
  }

  // A warp gains by orbits at one entry of the reference. A CPU's vector does too, but in all except a scattered order
  // the sort takes what it saves.
  [[nodiscard]] bool regroups() const {
    return is_perturbed() && compacts() && plan_.lockstep > 1 && points_.frames() == 1 && is_crowded() &&
           (is_scattered() || !work_.device.info().tuning.runs_items_in_turn);
  }

  // Orbits drift apart again, so a pass is cut as short as is worth a sort.
  [[nodiscard]] std::uint64_t steps_until_regrouping() const {
    if (!regroups()) return UINT64_MAX;
    if (done_ == 0) return is_scattered() ? usual_first_pass : UINT64_MAX;
    const std::uint64_t worth_a_sort = work_.device.info().tuning.lanes_at_once * steps_worth_a_sort / running_;
    return std::clamp(worth_a_sort, shortest_regrouped_pass, longest_regrouped_pass);
  }

  // Lanes may end their pass early where packing them would fill the device again.
  [[nodiscard]] std::uint32_t fewest_lanes() const {
    return is_perturbed() && compacts() && is_crowded() ? plan_.lockstep * 5 / 8 : 0;
  }

  QueuedPass queue_pass() {
    if (done_ > 0 && regroups()) regroup(work_, passes_, longest_queue_);
    const std::uint32_t frames = points_.frames();
    const std::uint64_t slots = compacts() ? longest_queue_ : points_.count();
    // One running orbit keeps all the lanes that step with it busy.
    const std::uint32_t spacing = spacing_for(slots * frames);
    const std::uint64_t busy_lanes =
        std::min((compacts() ? running_ : slots * frames) * spacing, running_ * plan_.lockstep);
    const std::uint64_t left = horizon() - done_;
    const std::uint64_t steps =
        round_up(std::min<std::uint64_t>({steps_until_packing(left), steps_until_regrouping(),
                                          pacer_.steps_for(busy_lanes, work_.launch_aim()), plan_.most_pass_steps}),
                 plan_.stride);
    Pass pass{.done = static_cast<long>(done_),
              .steps = static_cast<std::uint32_t>(steps),
              .number = passes_++,
              .compacts = compacts(),
              .is_last = steps >= left,
              .retraces = retraces_,
              .spacing = spacing,
              .fewest_lanes = spacing == 1 ? fewest_lanes() : 0,
              .early = done_ == 0 && many_escape_early_ ? plan_.stride : 0};
    QueuedPass queued{pass.number, pass.fewest_lanes > 0 ? SURE_STEPS(pass.steps) : pass.steps};

    // A whole number of strides may be a little more than the pacer allowed, and that is no reason to cut the pass.
    const std::uint64_t fitting = pacer_.lanes_for(pass.steps, work_.launch_aim()) * 5 / 4;
    const std::uint64_t a_launch =
        busy_lanes <= fitting ? slots
                              : round_up(divide_up(fitting, frames * spacing), plan_.lanes * kernels_.group.size);
    const auto reference = is_perturbed() ? std::optional(work_.reference.value().arguments()) : std::nullopt;
    const BandBuffers& buffers = work_.band;
    for (; pass.first < slots; pass.first = pass.end) {
      pass.end = std::min(pass.first + a_launch, slots);
      const std::uint64_t count = pass.end - pass.first;
      pass.vectors = vectors_an_item(std::min(busy_lanes, count * frames));
      const Items items{divide_up(count, plan_.lanes * pass.vectors) * spacing, kernels_.group.size, frames, true};
      queued.launches.push_back(launch(work_.device.queue(), kernels_.iterate, items, points_.arguments(),
                                       points_.constants, limit_, reference, buffers.state, work_.state_capacity(),
                                       pass, buffers.queue_lengths, buffers.queues.at(pass.number % 2),
                                       buffers.queues.at((pass.number + 1) % 2)));
    }
    done_ += std::min<std::uint64_t>(pass.steps, left);
    return queued;
  }

  // Waits for the passes, and learns how many orbits survived each and how long it took.
  void await(const std::vector<QueuedPass>& passes) {
    const auto rings = read_buffer<QueueLengths>(work_.device, work_.band.queue_lengths, points_.frames());
    for (const QueuedPass& pass : passes) {
      std::uint64_t survivors = 0;
      longest_queue_ = 0;
      for (const QueueLengths& ring : rings) {
        const std::uint64_t length = ring.at((pass.number + 1) % ring.size());
        survivors += length;
        longest_queue_ = std::max(longest_queue_, length);
      }
      Pacer::Pass seen{pass.sure_steps, survivors};
      for (const cl::Event& event : pass.launches) {
        seen.total += duration_of(event);
        seen.longest_launch = std::max<Seconds>(seen.longest_launch, duration_of(event));
        work_.timer.record(Stage::Iterate, event);
      }
      pacer_.learn(seen);
      work_.launches += {pass.launches.size(), seen.longest_launch, fills_device() ? Seconds() : seen.total};
      survival_ = static_cast<double>(survivors) / static_cast<double>(std::max<std::uint64_t>(running_, 1));
      running_ = survivors;
    }
  }

  Workspace& work_;
  const Plan& plan_;
  IterationKernels& kernels_;
  Pacer& pacer_;
  const Points& points_;
  bool retraces_;
  std::uint64_t limit_;          // This is the greatest limit of any frame.
  std::uint64_t running_;        // So many orbits were running at the last read, in all frames.
  std::uint64_t longest_queue_;  // So many of them were in one frame.
  double survival_ = 0;          // This share of the orbits came through the last pass that was read.
  std::uint64_t done_ = 0;       // The passes queued so far have so many steps.
  std::uint32_t passes_ = 0;
  std::uint64_t first_pass_ = usual_first_pass;
  bool many_escape_early_ = true;
};

}  // namespace

void prepare_iteration(Workspace& work, const Batch& batch, ReferenceCache& references, const Progress& progress) {
  const Job& job = *work.job;
  if (work.plan.method != batch.method) work.iteration.reset();
  work.plan.set_method(batch.method);
  const auto build = [&] {
    work.plan.has_tail = work.reference && work.reference->tail;
    work.iteration = work.compile([&] { return build_kernels(work.device, job, work.plan); });
  };
  if (!work.iteration) build();
  if (work.iteration->bound == batch.bound) return;
  if (batch.method == Method::Perturb && !work.reference) {
    const Stopwatch waiting;
    const std::shared_ptr<ReferenceTask> task = references.get(job.reference.value());
    const Reference& reference = task->wait(progress);
    const Stopwatch uploading;
    work.reference = upload_reference(work.device, job, reference);
    work.timer.add(Stage::Reference, task->take_time());
    work.timer.add(Stage::Reference, uploading.interval());
    work.pixel_clock.leave_out(waiting.elapsed());
    // The first programs were built while the reference was computed, in the hope that it would be short.
    if (work.reference->tail) build();
  }
  if (batch.method == Method::Perturb) work.reference_figures = work.reference->figures;
  work.pixel_clock.start();
  work.iteration->bound.reset();  // The tables may be left half made.
  work.iteration->constants = constants_of(job, work.plan, batch.bound.exponent);
  if (batch.method == Method::Perturb) build_bla_table(work, batch.bound, progress);
  work.iteration->bound = batch.bound;
}

void share_iteration(Workspace& work, Workspace& other, std::uint64_t band_pixels) {
  other.job = work.job;
  other.plan = work.plan;
  other.plan.band_pixels = std::min(work.plan.band_pixels, band_pixels);
  other.timer = {};
  other.pixel_clock = work.pixel_clock;
  other.launches = {};
  other.iteration = with_own_kernels(work.iteration.value(), work.plan.method);
  other.reference = work.reference;
  // The other queue must not read the tables before this one has made them.
  std::vector<cl::Event> made(1);
  work.device.queue().enqueueBarrierWithWaitList(nullptr, made.data());
  work.device.queue().flush();
  other.device.queue().enqueueBarrierWithWaitList(&made);
}

void iterate(Workspace& work, const Points& points, const Channels& channels, const Progress& progress) {
  BandBuffers& buffers = work.band;
  reserve(work.device, buffers.state, work.state_capacity() * work.iteration.value().program.state.bytes());
  if (work.plan.schedule == Schedule::Compact) {
    for (cl::Buffer& queue : buffers.queues) work.reserve(queue, sizeof(cl_uint));
  }
  reserve(work.device, buffers.queue_lengths, work.plan.workload.frames * sizeof(QueueLengths));
  const bool has_retrace = channels[Channel::Statistics] && retraces(*work.job, work.plan);
  Passes(work, points, false).run(has_retrace ? progress.part(0, 0.4) : progress);
  if (has_retrace) Passes(work, points, true).run(progress.part(0.4, 1));
  work.pixel_clock.note_pixels();
}

}  // namespace escapade
