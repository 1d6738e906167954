#include "reference/reference.hpp"

namespace escapade {

ReferenceTask::~ReferenceTask() {
  progress_.cancelled = true;
  if (result_.valid()) result_.wait();
}

void ReferenceTask::start() {
  std::call_once(started_, [this] {
    result_ = std::async(std::launch::async, [this] {
      // MPFR keeps caches for each thread, which would outlive this one.
      struct Caches {
        ~Caches() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
      } const caches;
      const Stopwatch stopwatch;
      Reference reference = compute_reference(request_, progress_);
      time_ = stopwatch.elapsed();
      return reference;
    });
  });
}

const Reference& ReferenceTask::wait(const std::function<void(double)>& share_done) {
  start();
  while (result_.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    if (share_done) share_done(progress_.share_done);
  }
  return result_.get();
}

}  // namespace escapade
