#include "render/renderer.hpp"

#include <deque>
#include <future>
#include <numeric>
#include <thread>

#include "device/opencl_error.hpp"

namespace escapade {

std::vector<StepCounts> DeviceRenderer::render(const Batch& batch, RecordSource& source, const RowWriter& write,
                                               const Progress& progress) {
  const bool is_refined = refines(job(), plan().workload.channels);
  const std::uint32_t samples = plan().workload.channels.needs_shading() ? job().scene.look.samples.value_or(1) : 1;
  // Each film is downloaded and written while the next band runs.
  return for_each_band(batch, write, [&](const Band& band, Film& film) {
    const Band wide = plan().with_margins(band);
    const auto part = [&](std::uint32_t first, std::uint32_t end) {
      const std::uint32_t all = is_refined ? job().scene.look.typical_samples() : samples;
      return progress.part(batch.share_before(band, first, all), batch.share_before(band, std::min(end, all), all));
    };
    for (std::uint32_t sample = 0; sample < samples; ++sample)
      shade(work_, records_from(source, wide, sample, part(sample, sample + 1)), band, sample, film);
    if (is_refined)
      refine(work_, band, std::bind_front(&RecordSource::listed, &source, wide), film, part(1, most_samples));
  });
}

Records Iteration::records(const Band& band, std::uint32_t sample, const Progress& progress) {
  Workspace& work = prepared();
  Points points = permute(work, make_grid(work, band, sample), band, sample);
  Records records = unpermute(work, iterated(std::move(points), record_channels(plan().workload.channels), progress));
  records.steps = steps();
  return records;
}

Records DeviceRenderer::records_from(RecordSource& source, const Band& band, std::uint32_t sample,
                                     const Progress& progress) {
  const auto make = [&] { return source.records(band, sample, progress); };
  return execution_.caches_records ? record_cache_.records(work_, band, sample, make) : make();
}

Records Iteration::iterated(Points points, const Channels& channels, const Progress& progress) {
  points_ = std::move(points);
  iterate(work_, points_, channels, progress);
  return measure(work_, points_, channels);
}

std::vector<StepCounts> DeviceRenderer::for_each_band(const Batch& batch, const RowWriter& write,
                                                      const std::function<void(const Band&, Film&)>& draw) {
  std::vector<std::pair<Band, std::vector<StepCounts>>> submitted;
  within_memory([&] {
    submitted.resize(submitted.size() - readback_.rewind(submitted.size()));
    for (std::uint64_t row = submitted.empty() ? 0 : submitted.back().first.end_row(); row < batch.rows();) {
      const Band band = plan().band_at(batch.frames, row);
      Film film = readback_.acquire(plan(), band);
      const cl::Buffer colors = film.buffers[Channel::Color];
      if (plan().workload.yuv_bits > 0)
        film.buffers[Channel::Color] = work_.reserve(work_.band.rgb, layout_of(job(), only_colors)[Channel::Color]);
      draw(band, film);
      if (plan().workload.yuv_bits > 0)
        convert_to_yuv(work_, std::exchange(film.buffers[Channel::Color], colors), film);
      readback_.submit(film, band, write);
      submitted.emplace_back(band, film.steps);
      row = band.end_row();
    }
    readback_.end_batch();
  });
  std::vector<StepCounts> steps(batch.frames.size());
  for (const auto& [band, of_band] : submitted) {
    for (std::size_t frame = batch.first_frame_of(band); const StepCounts& of_frame : of_band)
      steps[frame++] += of_frame;
  }
  return steps;
}

void DeviceRenderer::within_memory(const std::function<void()>& work) {
  for (;;) {
    try {
      return work();
    } catch (const cl::Error&) {
      if (!is_out_of_memory(std::current_exception()) || work_.queues > 1) throw;
      execution_.band_pixels = divide_up(plan().band_pixels, 4);
      Plan smaller = make_plan(job(), execution_, device().info(), plan().workload);
      if (smaller.band_pixels >= plan().band_pixels) throw;
      work_.plan = std::move(smaller);
    }
    // A driver frees a buffer only after the commands that use it. A lost device, which may look like a full one, fails
    // here.
    device().queue().finish();
    device_beside_.queue().finish();
    readback_.release_films();
    record_cache_ = {};
    execution_.caches_records = false;
    work_.band = work_beside_.band = {};
    work_.iteration.reset();
    work_.timer.abandon();
    has_shrunk_ = true;
  }
}

void DeviceRenderer::probe_during(const std::function<void()>& work, const Batch& batch, std::uint64_t probes,
                                  const Progress& progress, const std::function<void(Iteration&)>& probe) {
  prepare_iteration(work_, batch, references_, progress);
  share_iteration(work_, work_beside_, probes);
  std::packaged_task<void(std::stop_token)> task([&](const std::stop_token& abandoned) {
    const Progress untold = progress.observed_by([&](const Status&) { Progress({}, abandoned).throw_if_stopped(); });
    Iteration iteration(work_beside_, references_, batch, untold);
    work_beside_.timer.charge_to(Stage::Survey, [&] { probe(iteration); });
  });
  std::future<void> probed = task.get_future();
  const std::jthread thread(std::move(task));
  work();
  probed.get();
  add_figures_of(work_beside_);
}

void DeviceRenderer::on_queues(unsigned count, const std::function<void(DeviceRenderer&)>& work) {
  work_.band = {};
  work_.reference.reset();
  work_.iteration.reset();
  const auto busy = std::make_shared<StageTimer::BusyTimes>();
  std::deque<Device> devices;
  std::deque<DeviceRenderer> renderers;
  while (renderers.size() < count) {
    DeviceRenderer& other = renderers.emplace_back(devices.emplace_back(device().with_new_queue()), references_);
    other.begin(job(), execution_, plan().workload);
    other.work_.timer.share(busy);
    other.work_.pixel_clock = work_.pixel_clock;
    other.work_.pacers = work_.pacers;
    other.work_.queues = count;
  }
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (DeviceRenderer& other : renderers) threads.push_back(std::async(std::launch::async, work, std::ref(other)));
  for (std::future<void>& thread : threads) thread.get();
  for (DeviceRenderer& other : renderers) add_figures_of(other.work_);
}

void DeviceRenderer::add_figures_of(Workspace& other) {
  work_.timer.add(other.timer.take());
  work_.launches += other.launches;
  if (other.reference_figures.steps > 0) work_.reference_figures = other.reference_figures;
  work_.pixel_clock.join(other.pixel_clock);
}

void DeviceRenderer::resample(const Batch& batch, std::span<const double> depths, const StripShape& shape,
                              const View& base, const RowWriter& write) {
  for_each_band(batch, write, [&](const Band& band, const Film& film) {
    escapade::resample(work_, shape, base, band, depths.subspan(batch.first_frame_of(band)), film);
  });
}

void DeviceRenderer::begin(const Job& job, const Execution& execution, const Workload& workload) {
  work_.plan = make_plan(job, execution, device().info(), workload);
  work_.job = &job;
  work_.timer = {};
  work_.pixel_clock = {};
  work_.launches = {};
  work_.reference_figures = {};
  work_.run_buffers = {};
  work_.kernels.clear();
  work_.iteration.reset();
  work_beside_.reference.reset();
  if (!job.reference || !holds_reference_of(job)) work_.reference.reset();
  readback_.begin(job, plan());
  execution_ = execution;
  has_shrunk_ = false;
  compiled_before_ = device().programs_compiled();
}

bool DeviceRenderer::holds_reference_of(const Job& job) const {
  return work_.reference && job.reference.value().cache_key == work_.reference->cache_key &&
         job.statistics.accumulators() == work_.reference->accumulators;
}

void DeviceRenderer::change_job(std::shared_ptr<const Job> next) {
  if (next.get() == work_.job) return;
  if (!share_plan(job(), *next)) {
    timer().add(Stage::Download, readback_.finish());
    work_.plan = make_plan(*next, execution_, device().info(), plan().workload);
    work_.kernels.clear();
    work_.iteration.reset();
    readback_.begin(*next, plan());
  }
  const bool is_direct = plan().method == Method::Direct;
  if (!share_programs(job(), *next) || (!is_direct && !share_tables(job(), *next))) work_.iteration.reset();
  // Without a bound, the constants are made again.
  if (work_.iteration && is_direct) work_.iteration->bound.reset();
  if (next->reference && !holds_reference_of(*next)) work_.reference.reset();
  work_.job = next.get();
  changed_job_ = std::move(next);
}

Report DeviceRenderer::take_report() {
  Report report{.device = device().info().name,
                .size = job().view.size,
                .plan = plan(),
                .launches = work_.launches,
                .reference = work_.reference_figures,
                .programs_compiled = device().programs_compiled() - compiled_before_,
                .stages = timer().take(),
                .pixel_time = work_.pixel_clock.time()};
  report.plan.set_method(job().method());
  if (has_shrunk_) {
    report.warnings = {
        fmt::format("device memory ran short, so this run took smaller bands; --band-pixels {} starts with them",
                    execution_.band_pixels.value())};
  }
  return report;
}

Workspace& Iteration::prepared() {
  prepare_iteration(work_, batch_, references_, progress_);
  return work_;
}

Records Iteration::listed(const Band& band, const SampleList& list, const Progress& progress) {
  Records records = iterated(make_samples(prepared(), band, list), record_channels(only_colors), progress);
  records.steps = steps();
  return records;
}

Records Iteration::strip(std::uint32_t first, std::uint32_t count, const Progress& progress) {
  return iterated(make_strip(prepared(), batch_.frames.front(), first, count), record_channels(only_colors), progress);
}

Records Iteration::probe(const Band& band) {
  return iterated(make_probes(prepared(), band), {Channel::Count, Channel::Detail},
                  progress_.observed_by([this](const Status& status) { progress_.report("survey", status.share); }));
}

std::uint64_t Iteration::long_probe_steps() {
  const std::uint64_t steps = prepared().iteration.value().program.long_probe_steps;
  // BLAs take an orbit round its reference in a few moves.
  return method() == Method::Direct ? steps : std::max(steps / 16, 1024 * work_.reference.value().figures.steps);
}

std::uint64_t Iteration::greatest_limit() {
  return method() == Method::Perturb ? std::min(prepared().reference.value().limit, most_steps) : most_steps;
}

// All samples of a row lie in one chunk, so they are read together.
Records StoredRecords::records(const Band& band, std::uint32_t sample, const Progress& progress) {
  Records records = work_.reserve(work_.band.records, all_numbers, band.size.area());
  if (sample == 0) {
    const std::size_t pixels = records.pixels;
    const std::size_t statistics = pixels * work_.job->statistics.size();
    samples_.resize(work_.job->scene.look.samples.value());
    const auto part_of = [&](auto& array, std::size_t length, std::size_t index) {
      return array.reserve(work_.device, length * samples_.size()).subspan(length * index, length);
    };
    for (std::size_t k = 0; k < samples_.size(); ++k)
      samples_[k] = {
          part_of(counts_, pixels, k), part_of(details_, pixels, k), {}, part_of(statistics_, statistics, k)};
    samples_.front().escape_angles = escape_angles_.reserve(work_.device, pixels);
    file_.read(band.top, band.size.height, samples_);
  }
  const auto write = [&](Channel channel, auto values) {
    if (!values.empty()) write_buffer(work_.device, records.buffers[channel], values);
  };
  const RecordSpans& own = samples_.at(sample);
  write(Channel::Count, own.counts);
  write(Channel::Detail, own.details);
  write(Channel::EscapeAngle, own.escape_angles);
  write(Channel::Statistics, own.statistics);
  records.steps = {{std::accumulate(own.counts.begin(), own.counts.end(), StepSum{0})}};
  progress.report("color", 1);
  return records;
}

}  // namespace escapade
