#include "base/parallel.hpp"

#include <sched.h>
#include <sys/mman.h>

#include <condition_variable>
#include <exception>
#include <list>
#include <memory>
#include <system_error>
#include <thread>

namespace escapade {
namespace {

struct Loop {
  const std::function<void(std::size_t)>& body;
  std::size_t count;
  std::size_t next = 0;
  std::size_t running = 0;
  std::exception_ptr error;
};

// A caller works on its own loop, so a loop ends even when every worker is busy elsewhere. oneTBB is no substitute,
// because its loops throw when the system refuses to start a thread.
class Pool {
 public:
  void run(Loop& loop) {
    std::unique_lock lock(mutex_);
    grow_to(std::min<std::size_t>(cores_, loop.count) - 1);
    open_loops_.push_back(&loop);
    loop_opened_.notify_all();
    while (loop.next < loop.count) call_next(loop, lock);
    loop_ended_.wait(lock, [&] { return loop.running == 0; });
  }

 private:
  void grow_to(std::size_t workers) {
    try {
      for (; workers_ < workers; ++workers_) std::thread([this] { serve(); }).detach();
    } catch (const std::system_error&) {
      cores_ = workers_ + 1;  // A limit on threads only makes loops slower.
    }
  }

  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      loop_opened_.wait(lock, [this] { return !open_loops_.empty(); });
      call_next(*open_loops_.front(), lock);
    }
  }

  void call_next(Loop& loop, std::unique_lock<std::mutex>& lock) {
    const std::size_t index = loop.next++;
    if (loop.next == loop.count) open_loops_.remove(&loop);
    ++loop.running;
    lock.unlock();
    std::exception_ptr error;
    try {
      loop.body(index);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (error && !loop.error) {
      loop.error = error;
      loop.next = loop.count;
      open_loops_.remove(&loop);
    }
    if (--loop.running == 0 && loop.next == loop.count) loop_ended_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable loop_opened_;
  std::condition_variable loop_ended_;
  std::list<Loop*> open_loops_;  // These loops have calls left to start.
  std::size_t cores_ = core_count();
  std::size_t workers_ = 0;
};

}  // namespace

unsigned core_count() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return static_cast<unsigned>(CPU_COUNT(&allowed));
  return std::max(1U, std::thread::hardware_concurrency());
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count == 0) return;
  // The pool is never destroyed, so that exit need not wait for its threads.
  static Pool& pool = *new Pool;
  Loop loop{body, count};
  pool.run(loop);
  if (loop.error) std::rethrow_exception(loop.error);
}

// A system may ignore either advice, and the pages then come with their first use.
void prefault(void* memory, std::size_t bytes) {
  if (std::align(huge_page, huge_page, memory, bytes) == nullptr) return;
  madvise(memory, bytes - bytes % huge_page, MADV_HUGEPAGE);
  parallel_for(bytes / huge_page, [first = static_cast<std::byte*>(memory)](std::size_t page) {
    madvise(first + page * huge_page, huge_page, MADV_POPULATE_WRITE);
  });
}

}  // namespace escapade
