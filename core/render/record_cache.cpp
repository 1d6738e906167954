#include "render/record_cache.hpp"

#include "scene/scene_file.hpp"

namespace escapade {
namespace {

constexpr std::uint64_t most_cached_record_bytes = std::uint64_t{1} << 30;

// A look that needs fewer channels could use these records too, but its chaotic pixels might then differ from render's.
std::string records_key(const Job& job, const Plan& plan, std::uint64_t limit) {
  return fmt::format("{}{}{}x{} {} {} {}", survey_key(job.scene),
                     job.statistics.accumulators() > 0 ? statistics_key(job.scene) : "", job.view.size.width,
                     job.view.size.height, limit, job.statistics.bits, plan.derivatives);
}

}  // namespace

Records RecordCache::records(Workspace& work, const Band& band, std::uint32_t sample,
                             const std::function<Records()>& iterate) {
  const Channels channels = record_channels(only_colors);
  const RecordLayout layout = layout_of(*work.job, channels);
  const Size picture = work.job->view.size;
  std::uint64_t bytes = 0;
  for (const Channel channel : shaded_channels) bytes += layout[channel] * picture.area();
  const DeviceInfo& device = work.device.info();
  const std::uint64_t fitting = std::min({most_cached_record_bytes, device.memory / 4, device.max_allocation}) / bytes;
  if (std::string key = records_key(*work.job, work.plan, band.frames.front().limit); key != cache_key_) {
    cache_key_ = std::move(key);
    // Buffers are used again, since releasing them is slow. Those of another size could pass the limit, and so go.
    const auto has_size = [&](const cl::Buffer& buffer, Channel channel) {
      return (buffer() == nullptr ? 0 : buffer.getInfo<CL_MEM_SIZE>()) == layout[channel] * picture.area();
    };
    for (Sample& each : samples_) {
      each.rows = 0;
      for (const Channel channel : shaded_channels) {
        if (!has_size(each.buffers[channel], channel)) each.buffers = {};
      }
    }
  }
  if (sample >= fitting) return iterate();
  if (sample >= samples_.size()) samples_.resize(sample + 1);

  Sample& kept = samples_[sample];
  const Records whole = Records::in(work.device, kept.buffers, layout, picture.area(), picture.area());
  const auto copy = [&](const Records& from, std::uint64_t from_row, const Records& to, std::uint64_t to_row) {
    for (const Channel channel : shaded_channels) {
      const std::size_t row_bytes = layout[channel] * picture.width;
      if (row_bytes == 0) continue;
      work.device.queue().enqueueCopyBuffer(from.buffers[channel], to.buffers[channel], from_row * row_bytes,
                                            to_row * row_bytes, band.size.height * row_bytes);
    }
  };
  const std::uint32_t end = band.top + band.size.height;
  if (end <= kept.rows) {
    Records records = work.reserve(work.band.records, channels, band.size.area());
    copy(whole, band.top, records, 0);
    records.steps.resize(1);
    return records;
  }
  Records records = iterate();
  copy(records, 0, whole, band.top);
  if (band.top <= kept.rows) kept.rows = end;
  return records;
}

std::uint32_t RecordCache::whole_samples(const Job& job, const Plan& plan, std::uint64_t limit) const {
  if (records_key(job, plan, limit) != cache_key_) return 0;
  const auto is_whole = [&](const Sample& each) { return each.rows == job.view.size.height; };
  return std::ranges::find_if_not(samples_, is_whole) - samples_.begin();
}

}  // namespace escapade
