// Computes references on a thread of their own, so that they overlap opening a device and compiling, and keeps the
// latest.
#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <mutex>

#include "reference/reference.hpp"

namespace escapade {

// A task starts when it is made, and destroying it cancels it at once.
class ReferenceTask {
 public:
  explicit ReferenceTask(ReferenceRequest request, ReferenceMeans means = {});
  ReferenceTask(const ReferenceTask&) = delete;
  ReferenceTask& operator=(const ReferenceTask&) = delete;
  ~ReferenceTask();

  // Reports progress about 20 times a second, and throws what the computation threw.
  const Reference& wait(const Progress& progress = {}) const;
  [[nodiscard]] bool is_ready() const { return result_.wait_for(Seconds(0)) == std::future_status::ready; }
  [[nodiscard]] const ReferenceRequest& request() const { return request_; }
  // Gives the time spent computing to the first caller after the reference is ready, and 0 to all others.
  Milliseconds take_time() { return time_.exchange(Milliseconds(0)); }

 private:
  ReferenceRequest request_;
  std::stop_source stop_;
  mutable std::mutex mutex_;
  Status status_{.stage = "reference", .work = Work::ReferenceSteps};
  std::atomic<Milliseconds> time_{Milliseconds(0)};
  std::shared_future<Reference> result_;
};

// Threads may share the cache.
class ReferenceCache {
 public:
  // The references that are started from now on have these means.
  void use(ReferenceMeans means);
  // Starts the reference, unless it is the one that was last asked for.
  std::shared_ptr<ReferenceTask> get(const ReferenceRequest& request);
  // Forgets the latest reference, which cancels it if nothing else holds it.
  void clear();

 private:
  std::mutex mutex_;
  ReferenceMeans means_;
  std::shared_ptr<ReferenceTask> latest_;
};

}  // namespace escapade
