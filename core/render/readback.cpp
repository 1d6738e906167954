#include "render/readback.hpp"

#include "device/launch.hpp"
#include "device/opencl_error.hpp"

namespace escapade {
namespace {

// A piece of a picture is large enough to give every core rows to deflate, and small enough that the next one's
// download hides behind that. Whole records are compressed in blocks of many long rows.
constexpr std::size_t piece_bytes = 8U << 20;
constexpr std::size_t record_piece_bytes = 16U << 20;
constexpr std::size_t cache_line = 64;

void await(const std::shared_future<void>& task) {
  if (task.valid()) task.get();
}

}  // namespace

void Readback::begin(const Job& job, const Plan& plan) {
  layout_ = film_layout(job, plan.workload);
  picture_ = job.view.size;
  is_sequence_ = plan.workload.is_sequence;
  std::size_t row_bytes = 0;
  for (const Channel channel : all_channels) row_bytes += layout_[channel] * picture_.width;
  const std::size_t most = layout_[Channel::Detail] > 0 ? record_piece_bytes : piece_bytes;
  piece_rows_ = is_sequence_
                    ? std::uint64_t{plan.workload.frames} * picture_.height
                    : std::clamp<std::uint64_t>(most / std::max<std::size_t>(row_bytes, 1), 1, picture_.height);
  piece_bytes_ = piece_rows_ * row_bytes + all_channels.size() * cache_line;
  pins_ = pins_ || is_sequence_;
  time_ = {};
}

Film Readback::acquire(const Plan& plan, const Band& band) {
  if (has_failed_) finish();
  auto& [pool, downloaded] = films_.at(submitted_ % films_.size());
  await(downloaded);
  return Film::in(device_, pool, layout_, plan.band_pixels, band.rows() * band.size.width);
}

void Readback::submit(const Film& film, const Band& band, const RowWriter& write) {
  device_.await_queue();
  last_download_ =
      start(last_download_, [this, film, first_row = band.first_row, write] { download(film, first_row, write); });
  films_.at(submitted_++ % films_.size()).downloaded = last_download_;
}

std::shared_future<void> Readback::start(std::shared_future<void> earlier, std::function<void()> task) {
  // A future keeps its function, which must not keep a chain of all the earlier ones.
  return std::async(std::launch::async, [this, earlier = std::move(earlier), task = std::move(task)]() mutable {
    try {
      const std::function<void()> own = std::exchange(task, {});
      await(std::exchange(earlier, {}));
      own();
    } catch (...) {
      has_failed_ = true;
      throw;
    }
  });
}

void Readback::download(const Film& film, std::uint64_t first_row, const RowWriter& write) {
  const std::uint64_t band_rows = film.pixels / picture_.width;
  while (rows_ahead_ < band_rows) {
    StagingBuffer& staging = staging_.at(pieces_ % (is_sequence_ ? staging_.size() : 2));
    await(staging.written);
    const std::uint64_t count = std::min(piece_rows_ - rows_staged_, band_rows - rows_ahead_);
    Rows rows{static_cast<std::uint32_t>(rows_staged_ + count)};
    std::byte* place = staging.memory.reserve(device_, piece_bytes_, pins_).data();
    rows.for_each([&]<class Value>(Channel channel, std::span<const Value>& values) {
      const std::size_t row_bytes = layout_[channel] * picture_.width;
      if (row_bytes == 0) return;
      const std::span bytes(place + rows_staged_ * row_bytes, count * row_bytes);
      time_ +=
          duration_of(read_buffer(device_.download_queue(), film.buffers[channel], bytes, rows_ahead_ * row_bytes));
      values = {reinterpret_cast<const Value*>(place), rows.height * row_bytes / sizeof(Value)};
      place += round_up(piece_rows_ * row_bytes, cache_line);
    });
    rows_ahead_ += count;
    rows_staged_ = is_sequence_ && rows.height % picture_.height != 0 ? rows.height : 0;
    if (rows_staged_ > 0) continue;
    ++pieces_;
    staging.written = start(is_sequence_ ? std::shared_future<void>() : staging_.at(pieces_ % 2).written,
                            std::bind_front(write, first_row + rows_ahead_ - rows.height, rows));
  }
  rows_ahead_ -= band_rows;
  ++downloaded_;
}

void Readback::end_batch() const {
  if (!is_sequence_) await(last_download_);
}

Milliseconds Readback::finish() {
  await(last_download_);
  for (const StagingBuffer& staging : staging_) await(staging.written);
  return time_;
}

void Readback::abandon() {
  release_films();
  for (StagingBuffer& staging : staging_) {
    if (staging.written.valid()) std::exchange(staging.written, {}).wait();
  }
  last_download_ = {};
  submitted_ = downloaded_ = rows_staged_ = rows_ahead_ = 0;
  has_failed_ = false;
}

void Readback::release_films() {
  if (last_download_.valid()) last_download_.wait();
  films_ = {};
}

std::size_t Readback::rewind(std::size_t bands) {
  try {
    if (has_failed_) await(last_download_);
  } catch (const cl::Error&) {
    if (!is_out_of_memory(std::current_exception()) || submitted_ - downloaded_ > bands) throw;
    last_download_ = {};
    has_failed_ = false;
    return std::exchange(submitted_, downloaded_) - downloaded_;
  }
  return 0;
}

}  // namespace escapade
