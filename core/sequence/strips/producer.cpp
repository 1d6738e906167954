#include "sequence/strips/producer.hpp"

namespace escapade {
namespace {

void compute(Strip& strip, DeviceRenderer& renderer, const Batch& batch, const Progress& progress) {
  const auto points = static_cast<std::uint32_t>(strip.counts.values().size());
  Iteration iteration = renderer.iteration(batch, progress);
  for (std::uint32_t first = 0; first < points;) {
    renderer.within_memory([&] {
      const std::uint32_t count = std::min<std::uint64_t>(renderer.plan().band_pixels, points - first);
      const Records records =
          iteration.strip(first, count, progress.part(1.0 * first / points, 1.0 * (first + count) / points));
      const StepCounts steps = iteration.steps().front();
      const auto download = [&](Channel channel, auto values) {
        renderer.timer().record(Stage::Download, read_buffer(renderer.device().download_queue(),
                                                             records.buffers[channel], values.subspan(first, count)));
      };
      download(Channel::Count, strip.counts.values());
      download(Channel::Detail, strip.details.values());
      strip.steps += steps;
      first += count;
    });
  }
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

StripProducer::StripProducer(const Sequence& sequence, std::span<const std::uint32_t> frames, std::size_t devices,
                             SurveyCache& surveys, SequenceMonitor& monitor, const StripCache* disk_cache)
    : sequence_(sequence),
      devices_(devices),
      surveys_(surveys),
      monitor_(monitor),
      disk_cache_(disk_cache),
      stop_(monitor.stop_token()),
      slots_(2 * devices - 1) {
  std::optional<int> before;
  for (const std::uint32_t frame : frames) {
    const auto depth = static_cast<int>(std::ceil(sequence.path.pose(frame).depth));
    for (const int strip : strips_entering(std::exchange(before, depth), depth)) depths_.push_back(strip);
  }
}

void StripProducer::work(DeviceRenderer& renderer, std::uint32_t device) {
  const auto all_points = [&] {
    PointsByDepth work;
    for (const int depth : depths_) work[typical_depth(depth)] += renderer.plan().workload.strip->points();
    return work;
  };
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, stop_, [&] { return begun_ == depths_.size() || begun_ < used_ + slots_.size(); });
    if (stop_.stop_requested() || begun_ == depths_.size()) return;
    Strip& strip = slots_[begun_ % slots_.size()];
    strip.depth = depths_[begun_++];
    strip.device = device;
    lock.unlock();
    if (device == 0) monitor_.forecast(all_points, [&](int depth) { return surveys_.effort(depth, renderer); });
    make(strip, renderer);
    lock.lock();
    strip.is_ready = true;
    changed_.notify_all();
  }
}

void StripProducer::make(Strip& strip, DeviceRenderer& renderer) {
  // Each frame applies its own step limit, so a strip is iterated to the greatest limit of any frame that shows it.
  const int least_depth = std::max(0, strip.depth - 1);
  const int greatest_depth = strip.depth + STRIPS_IN_VIEW - 1;
  surveys_.survey(keyframes_between(least_depth, greatest_depth), renderer);
  const std::uint64_t limit = surveys_.greatest_limit(least_depth, greatest_depth);

  const std::uint32_t points = renderer.plan().workload.strip->points();
  strip.counts.reserve(renderer.device(), points);
  strip.details.reserve(renderer.device(), points);
  strip.steps = {};
  const std::string name = fmt::format("strip{}", strip.depth);
  const std::string cache_key =
      fmt::format("{}points={}\nlimit={}\nslopes={}\npolar={}\n", surveys_.cache_key(), points, limit,
                  sequence_.deepest.needs_derivatives(), renderer.plan().kernel == Kernel::Polar);
  strip.was_loaded =
      disk_cache_ != nullptr && disk_cache_->load(name, cache_key, strip.counts.values(), strip.details.values());
  if (strip.was_loaded) {
    monitor_.add_loaded(typical_depth(strip.depth), points);
  } else {
    // A strip's cells are about as large as the pixels of the view one doubling further in.
    compute(strip, renderer, sequence_.batch_at(strip.depth, typical_depth(strip.depth), limit),
            monitor_.progress_of({{typical_depth(strip.depth), points}}, devices_));
    if (disk_cache_ != nullptr) disk_cache_->store(name, cache_key, strip.counts.values(), strip.details.values());
  }
  strip.times = renderer.timer().take();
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
