// Downloads films and writes their rows on other threads, while the next band is computed.
#pragma once

#include <atomic>
#include <future>

#include "device/buffer.hpp"
#include "render/records.hpp"

namespace escapade {

// A row writer gets some rows of a batch, and the number of the first.
using RowWriter = std::function<void(std::uint64_t, const Rows&)>;

// Films and staging buffers are kept from run to run. A run ends with `finish`, or after a failure with `abandon`.
class Readback {
 public:
  explicit Readback(Device& device) : device_(device) {}

  // Pinning takes a while, so it pays only for staging buffers that are used again and again.
  void pin_staging_buffers() { pins_ = true; }
  // A picture is written piece by piece, in order. A sequence's writers get whole frames, and may run at the same time.
  void begin(const Job& job, const Plan& plan);

  // Waits while all films are being downloaded. Like `finish`, it throws the failure of any earlier download or write.
  Film acquire(const Plan& plan, const Band& band);
  // Waits for the work on the device's queue, and starts the download.
  void submit(const Film& film, const Band& band, const RowWriter& write);
  // Waits for a picture's downloads, which may yet need a band again. A sequence goes on with its next batch instead.
  void end_batch() const;
  // Returns the time that the downloads took.
  Milliseconds finish();
  void abandon();

  // These two follow a lack of memory. The second forgets a download that failed of it among the last `bands` that were
  // submitted, and returns how many must be submitted again. No row is written twice.
  void release_films();
  std::size_t rewind(std::size_t bands);

 private:
  struct FilmBuffers {
    PerChannel<cl::Buffer> pool;
    std::shared_future<void> downloaded;
  };
  struct StagingBuffer {
    HostArray<std::byte> memory;
    std::shared_future<void> written;
  };

  void download(const Film& film, std::uint64_t first_row, const RowWriter& write);
  // Starts the task after `earlier`, and not at all if that has failed.
  std::shared_future<void> start(std::shared_future<void> earlier, std::function<void()> task);

  Device& device_;
  bool pins_ = false;
  RecordLayout layout_;
  Size picture_;
  bool is_sequence_ = false;
  std::uint64_t piece_rows_ = 0;  // A staging buffer holds so many rows.
  std::size_t piece_bytes_ = 0;
  std::array<FilmBuffers, 2> films_;
  std::size_t submitted_ = 0;
  std::atomic<std::size_t> downloaded_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::shared_future<void> last_download_;
  // Downloads run one after another, and only they use the rest.
  std::array<StagingBuffer, 3> staging_;  // A picture uses two, since only one is written at a time.
  std::size_t pieces_ = 0;
  std::uint64_t rows_staged_ = 0;  // So many rows of the next piece have arrived.
  std::uint64_t rows_ahead_ = 0;   // So many rows have arrived from the start of the next band on.
  Milliseconds time_{};
};

}  // namespace escapade
