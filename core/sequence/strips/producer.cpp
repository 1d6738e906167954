#include "sequence/strips/producer.hpp"

#include "device/discovery.hpp"
#include "device/opencl_error.hpp"
#include "scene/scene_file.hpp"

namespace escapade {
namespace {

constexpr std::size_t strips_surveyed_ahead = 32;

// `slot` waits for the memory that takes the records.
StepCounts compute(const std::function<Strip&()>& slot, DeviceRenderer& renderer, const Batch& batch,
                   const Progress& progress) {
  const std::uint32_t points = renderer.plan().workload.strip->points();
  StepCounts all_steps;
  Iteration iteration = renderer.iteration(batch, progress);
  for (std::uint32_t first = 0; first < points;) {
    renderer.within_memory([&] {
      const std::uint32_t count = std::min<std::uint64_t>(renderer.plan().band_pixels, points - first);
      const Records records =
          iteration.strip(first, count, progress.part(1.0 * first / points, 1.0 * (first + count) / points));
      const StepCounts steps = iteration.steps().front();
      for (const Channel channel : shaded_channels) {
        const std::size_t bytes = records.layout[channel];
        if (bytes == 0) continue;
        const cl::Event read =
            read_buffer(renderer.device().download_queue(), records.buffers[channel],
                        slot().records[channel].subspan(first * bytes, count * bytes), 0, Wait::ForEvent);
        renderer.timer().record(Stage::Download, read);
      }
      all_steps += steps;
      first += count;
    });
  }
  return all_steps;
}

// The key of a strip without statistics is that of strip format 1.
std::string key_of_statistics(const Job& job) {
  if (job.statistics.size() == 0) return "";
  return fmt::format("statistics={}\n{}", fmt::join(job.statistics.names(), ","),
                     job.statistics.accumulators() > 0 ? statistics_key(job.scene) : "");
}

// Most of a strip's points lie in its outer ring, which the frames one doubling further in still show.
int typical_depth(int strip) { return std::max(0, strip - 1); }

// Lists the strips that come into view with a frame at this whole depth, after one at `before`.
std::vector<int> strips_entering(std::optional<int> before, int depth) {
  std::vector<int> entering;
  for (int strip = depth; strip > depth - STRIPS_IN_VIEW; --strip) {
    if (!before || strip > *before || strip <= *before - STRIPS_IN_VIEW) entering.push_back(strip);
  }
  return entering;
}

}  // namespace

bool may_have_long_tails(const Sequence& sequence) {
  constexpr std::uint64_t least_limit = 1U << 20;
  return sequence.reuses() && sequence.deepest().scene.iteration.max_iter.value_or(least_limit) >= least_limit;
}

StripProducer::StripProducer(const Sequence& sequence, std::span<const std::uint32_t> frames, std::size_t devices,
                             SurveyCache& surveys, SequenceMonitor& monitor, const StripCache* disk_cache)
    : sequence_(sequence),
      queues_(devices),
      surveys_(surveys),
      monitor_(monitor),
      disk_cache_(disk_cache),
      stop_(monitor.stop_token()),
      slots_(2 * devices - 1) {
  std::optional<int> before;
  for (const std::uint32_t frame : frames) {
    if (!sequence.is_resampled(frame)) continue;
    const auto depth = static_cast<int>(std::ceil(sequence.path().pose(frame).depth));
    for (const int strip : strips_entering(std::exchange(before, depth), depth)) depths_.push_back(strip);
  }
  for (std::size_t number = 0; number < depths_.size(); ++number) unbegun_.insert(number);
}

// Once a strip has had a long tail, several are made at once, for as long as the memory lasts.
void StripProducer::work(DeviceRenderer& renderer, std::uint32_t device) {
  const Launches& launches = renderer.workspace().launches;
  Milliseconds tails_before = launches.tail;
  bool may_add_queues = may_have_long_tails(sequence_);
  for (Stopwatch making; make_next(renderer, device, stop_); making = {}) {
    const Milliseconds tail = launches.tail - std::exchange(tails_before, launches.tail);
    if (tail < Pacer::aim || tail < making.elapsed() / 3 || !may_add_queues) continue;
    if (const unsigned queues = queues_that_fit(renderer); queues > 1) {
      work_on_queues(queues, renderer, device);
      may_add_queues = false;
    }
  }
}

// Each queue holds a whole strip until it is that strip's turn, and has its own tables of the reference.
unsigned StripProducer::queues_that_fit(DeviceRenderer& renderer) const {
  const DeviceInfo& device = renderer.device().info();
  const Plan& plan = renderer.plan();
  if (device.tuning.runs_items_in_turn || plan.band_pixels < plan.workload.strip->points()) return 1;
  std::uint64_t bytes = plan.band_bytes;
  const int deepest = std::ranges::min(depths_);
  if (sequence_.dive().batch_at(deepest, typical_depth(deepest)).method == Method::Perturb) {
    const std::shared_ptr<ReferenceTask> task = renderer.references().get(sequence_.deepest().reference.value());
    if (!task->is_ready()) return 1;
    bytes += device_bytes_of(sequence_.deepest(), task->wait());
  }
  return std::min<std::uint64_t>(most_extra_queues, device.memory / 2 / bytes);
}

// All the queues stop when one runs short of memory.
void StripProducer::work_on_queues(unsigned queues, DeviceRenderer& renderer, std::uint32_t device) {
  std::stop_source stop;
  const std::stop_callback on_failure(stop_, [&] { stop.request_stop(); });
  // Surveys are nearly all tail, so they overlap best when they are taken together.
  std::unique_lock lock(mutex_);
  std::atomic<std::size_t> surveyed = used_;
  lock.unlock();
  const std::size_t end = std::min(depths_.size(), surveyed + strips_surveyed_ahead);
  queues_ += queues - 1;
  renderer.on_queues(queues, [&](DeviceRenderer& one) {
    try {
      for (std::size_t number = surveyed++; number < end; number = surveyed++) limit_of(depths_[number], one);
      while (make_next(one, device, stop.get_token())) continue;
    } catch (...) {
      if (!stop.stop_requested() && !is_out_of_memory(std::current_exception()))
        monitor_.fail(std::current_exception());
      stop.request_stop();
    }
  });
  queues_ -= queues - 1;
}

bool StripProducer::make_next(DeviceRenderer& renderer, std::uint32_t device, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (stop.stop_requested() || unbegun_.empty()) return false;
  const std::size_t number = unbegun_.extract(unbegun_.begin()).value();
  lock.unlock();
  try {
    make(number, renderer, device, stop);
  } catch (...) {
    lock.lock();
    unbegun_.insert(number);
    throw;
  }
  return true;
}

void StripProducer::make(std::size_t number, DeviceRenderer& renderer, std::uint32_t device,
                         const std::stop_token& stop) {
  const std::uint32_t points = renderer.plan().workload.strip->points();
  const auto all_points = [&] {
    PointsByDepth work;
    for (const int depth : depths_) work[typical_depth(depth)] += points;
    return work;
  };
  if (device == 0) monitor_.forecast(all_points, [&](int depth) { return surveys_.effort(depth, renderer); });

  const int depth = depths_[number];
  const std::uint64_t limit = limit_of(depth, renderer);
  const std::string name = fmt::format("strip{}", depth);
  const std::string cache_key =
      fmt::format("{}points={}\nlimit={}\nslopes={}\npolar={}\n{}", surveys_.cache_key(), points, limit,
                  sequence_.deepest().shader.needs_derivatives, renderer.plan().kernel == Kernel::Polar,
                  key_of_statistics(sequence_.deepest()));
  const auto slot = [&]() -> Strip& { return await_slot(number, renderer, stop); };
  const bool was_loaded =
      disk_cache_ != nullptr && disk_cache_->has(name, cache_key) && disk_cache_->load(name, cache_key, slot().records);
  StepCounts steps;
  if (was_loaded) {
    monitor_.add_loaded(typical_depth(depth), points);
  } else {
    renderer.change_job(sequence_.dive().job());
    // A strip's cells are about as large as the pixels of the view one doubling further in.
    steps = compute(slot, renderer, sequence_.dive().batch_at(depth, typical_depth(depth), limit),
                    monitor_.progress_of({{typical_depth(depth), points}}, queues_));
    if (disk_cache_ != nullptr) disk_cache_->store(name, cache_key, slot().records);
  }
  Strip& strip = slot();
  strip.depth = depth;
  strip.was_loaded = was_loaded;
  strip.device = device;
  strip.steps = steps;
  strip.times = renderer.timer().take();
  const std::lock_guard lock(mutex_);
  strip.is_ready = true;
  changed_.notify_all();
}

// Each frame applies its own step limit, so a strip is iterated to the greatest limit of any frame that shows it.
std::uint64_t StripProducer::limit_of(int depth, DeviceRenderer& renderer) {
  const int least_depth = std::max(0, depth - 1);
  const int greatest_depth = depth + STRIPS_IN_VIEW - 1;
  surveys_.survey(stations_between(least_depth, greatest_depth), renderer);
  return surveys_.greatest_limit(least_depth, greatest_depth);
}

Strip& StripProducer::await_slot(std::size_t number, DeviceRenderer& renderer, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait(lock, stop, [&] { return number < used_ + slots_.size(); })) throw Stopped();
  lock.unlock();
  Strip& strip = slots_[number % slots_.size()];
  const std::uint32_t points = renderer.plan().workload.strip->points();
  const RecordLayout layout = layout_of(renderer.job(), record_channels(only_colors));
  for (const Channel channel : shaded_channels)
    strip.records[channel] = strip.arrays[channel].reserve(renderer.device(), points * layout[channel]);
  return strip;
}

void StripProducer::advance_to(int depth, const std::function<void(const Strip&)>& use) {
  for (auto due = strips_entering(std::exchange(depth_in_view_, depth), depth).size(); due > 0; --due) {
    std::unique_lock lock(mutex_);
    Strip& strip = slots_[used_ % slots_.size()];
    changed_.wait(lock, stop_, [&] { return strip.is_ready; });
    if (stop_.stop_requested()) throw Stopped();
    lock.unlock();
    use(strip);
    lock.lock();
    strip.is_ready = false;
    ++used_;
    changed_.notify_all();
  }
}

}  // namespace escapade
