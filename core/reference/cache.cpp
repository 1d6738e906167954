#include "reference/cache.hpp"

namespace escapade {

ReferenceTask::ReferenceTask(ReferenceRequest request, ReferenceMeans means) : request_(std::move(request)) {
  result_ = std::async(std::launch::async, [this, means = std::move(means)] {
    const Stopwatch stopwatch;
    const auto note = [this](const Status& status) {
      const std::lock_guard lock(mutex_);
      status_ = status;
    };
    Reference reference = compute_reference(request_, means, Progress(note, stop_.get_token()));
    time_ = stopwatch.elapsed();
    return reference;
  });
}

ReferenceTask::~ReferenceTask() {
  stop_.request_stop();
  result_.wait();
}

const Reference& ReferenceTask::wait(const Progress& progress) const {
  while (result_.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    std::unique_lock lock(mutex_);
    const Status status = status_;
    lock.unlock();
    progress.report(status);
  }
  return result_.get();
}

void ReferenceCache::use(ReferenceMeans means) {
  const std::lock_guard lock(mutex_);
  means_ = std::move(means);
}

std::shared_ptr<ReferenceTask> ReferenceCache::get(const ReferenceRequest& request) {
  const std::lock_guard lock(mutex_);
  if (!latest_ || request.cache_key.empty() || latest_->request().cache_key != request.cache_key) {
    latest_.reset();  // The memory budget holds for one reference at a time.
    latest_ = std::make_shared<ReferenceTask>(request, means_);
  }
  return latest_;
}

void ReferenceCache::clear() {
  const std::lock_guard lock(mutex_);
  latest_.reset();
}

}  // namespace escapade
