// Threads that share a few jobs which come again every few microseconds, too often to sleep in between.
#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

namespace escapade {

// Each job but the first may have a thread, which spins while it waits. The caller takes any job that its thread has
// not begun, so a busy machine is hardly slower than with no crew.
class SpinPool {
 public:
  // `threads` counts the caller's. A job must not throw.
  SpinPool(std::size_t jobs, unsigned threads, std::function<void(std::size_t)> job);

  // Runs each job once.
  void run();

 private:
  enum class State { Done, Offered, Taken };
  // On a cache line of its own, and clear of the line that is fetched along with it.
  struct alignas(128) Slot {
    std::atomic<State> state = State::Done;
  };

  bool try_job(std::size_t index);

  std::function<void(std::size_t)> job_;
  std::vector<Slot> slots_;
  std::vector<std::jthread> threads_;
};

}  // namespace escapade
