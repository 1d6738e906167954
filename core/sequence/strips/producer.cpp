#include "sequence/strips/producer.hpp"

#include "device/launch.hpp"

namespace escapade {
namespace {

void compute(Strip& strip, Pipeline& pipeline, const Subject& subject, WorkMeter meter) {
  const std::uint64_t points = strip.counts.values().size();
  const std::uint64_t band = pipeline.plan().band_pixels;
  for (std::uint64_t first = 0; first < points; first += band) {
    const std::uint64_t count = std::min(band, points - first);
    const Escapes escapes = pipeline.compute_strip(subject, first, count, [&](double share) {
      meter.reach((static_cast<double>(first) + share * static_cast<double>(count)) / static_cast<double>(points));
    });
    strip.tally += pipeline.tallies().front();
    const auto download = [&](const cl::Buffer& buffer, auto records) {
      cl::Event event;
      pipeline.device().download_queue().enqueueReadBuffer(buffer, CL_TRUE, 0, escapes.count * sizeof records[0],
                                                           &records[first], nullptr, &event);
      pipeline.timer().record(Stage::Download, event);
    };
    download(escapes.counts, strip.counts.values());
    download(escapes.details, strip.details.values());
  }
}

// Most of a strip's points lie in its outer ring, which the frames one doubling further in still show.
int typical_depth(int strip) { return std::max(0, strip - 1); }

}  // namespace

std::vector<int> strips_entering(std::optional<int> before, int depth) {
  std::vector<int> entering;
  for (int strip = depth; strip > depth - strips_in_view; --strip) {
    if (!before || strip > *before || strip <= *before - strips_in_view) entering.push_back(strip);
  }
  return entering;
}

StripProducer::StripProducer(const Shoot& shoot, const StripCache* folder, std::vector<int> depths)
    : shoot_(shoot), folder_(folder), depths_(std::move(depths)), slots_(2 * shoot.studios.size() - 1) {}

PointsByDepth StripProducer::points_of_strips() const {
  PointsByDepth work;
  for (const int depth : depths_) work[typical_depth(depth)] += shoot_.studios.front().plan().load.strip->points();
  return work;
}

void StripProducer::work(Studio& studio, std::uint32_t device) {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return stopped_ || begun_ == depths_.size() || begun_ < used_ + slots_.size(); });
    if (stopped_ || begun_ == depths_.size()) return;
    Slot& slot = slots_[begun_ % slots_.size()];
    slot.strip.depth = depths_[begun_++];
    slot.strip.device = device;
    lock.unlock();
    if (device == 0) forecast_if_wanted(shoot_, [this] { return points_of_strips(); });
    make(slot.strip, studio);
    lock.lock();
    slot.is_ready = true;
    changed_.notify_all();
  }
}

void StripProducer::make(Strip& strip, Studio& studio) {
  // Each frame draws its own limit's interior, so a strip is iterated as far as any frame that shows it may ask.
  const int least_depth = std::max(0, strip.depth - 1);
  const int greatest_depth = strip.depth + strips_in_view - 1;
  shoot_.surveys.survey(keyframes_between(least_depth, greatest_depth), studio);
  const std::uint64_t limit = shoot_.surveys.greatest_limit(least_depth, greatest_depth);

  const std::uint32_t points = studio.plan().load.strip->points();
  if (strip.counts.values().empty()) {
    strip.counts = {studio.device(), points};
    strip.details = {studio.device(), points};
  }
  strip.tally = {};
  const std::string name = fmt::format("strip{}", strip.depth);
  const std::string cache_key =
      fmt::format("{}points={}\nlimit={}\nslopes={}\npolar={}\n", shoot_.surveys.cache_key(), points, limit,
                  shoot_.sequence.deepest.needs_derivatives(), studio.plan().kernel == Kernel::Polar);
  strip.was_loaded =
      folder_ != nullptr && folder_->load(name, cache_key, strip.counts.values(), strip.details.values());
  if (strip.was_loaded) {
    shoot_.dispatch.tell_of_work(typical_depth(strip.depth), points, {});
  } else {
    // Its cells are about as large as the pixels of the view one doubling further in.
    Pipeline& pipeline = studio.pipeline(studio.method_at(strip.depth - 1), strip.depth);
    compute(strip, pipeline, {shoot_.sequence.view_at(strip.depth), limit},
            {shoot_.dispatch, {{typical_depth(strip.depth), points}}});
    if (folder_ != nullptr) folder_->store(name, cache_key, strip.counts.values(), strip.details.values());
  }
  strip.times = studio.take_times();
}

bool StripProducer::use_next(const std::function<void(const Strip&)>& use) {
  std::unique_lock lock(mutex_);
  Slot& slot = slots_[used_ % slots_.size()];
  changed_.wait(lock, [&] { return stopped_ || slot.is_ready; });
  if (stopped_) return false;
  lock.unlock();
  use(slot.strip);
  lock.lock();
  slot.is_ready = false;
  ++used_;
  changed_.notify_all();
  return true;
}

void StripProducer::stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  changed_.notify_all();
}

}  // namespace escapade
