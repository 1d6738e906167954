#include "reference/cache.hpp"

namespace escapade {

ReferenceTask::ReferenceTask(ReferenceRequest request) : request_(std::move(request)) {
  result_ = std::async(std::launch::async, [this] {
    const Stopwatch stopwatch;
    Reference reference = compute_reference(
        request_, Progress([this](const Status& status) { share_ = status.share; }, stop_.get_token()));
    time_ = stopwatch.elapsed();
    return reference;
  });
}

ReferenceTask::~ReferenceTask() {
  stop_.request_stop();
  result_.wait();
}

const Reference& ReferenceTask::wait(const Progress& progress) const {
  while (result_.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready)
    progress.report("reference", share_);
  return result_.get();
}

std::shared_ptr<ReferenceTask> ReferenceCache::get(const ReferenceRequest& request) {
  const std::lock_guard lock(mutex_);
  if (!latest_ || request.cache_key.empty() || latest_->request().cache_key != request.cache_key) {
    latest_.reset();  // The memory budget holds for one reference at a time.
    latest_ = std::make_shared<ReferenceTask>(request);
  }
  return latest_;
}

void ReferenceCache::clear() {
  const std::lock_guard lock(mutex_);
  latest_.reset();
}

}  // namespace escapade
