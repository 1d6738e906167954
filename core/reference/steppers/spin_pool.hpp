// Runs a few jobs in parallel every few microseconds, which is too often for threads to sleep in between.
#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

namespace escapade {

// Each job but the first may have a thread, which spins while it waits. The caller takes any job that its thread has
// not begun, so on a busy machine the pool is hardly slower than one thread.
class SpinPool {
 public:
  // `threads` includes the calling thread. A job must not throw.
  SpinPool(std::size_t jobs, unsigned threads, std::function<void(std::size_t)> job);

  // Runs each job once.
  void run();

 private:
  enum class State { Done, Offered, Taken };
  // A slot fills two cache lines, since processors prefetch lines in pairs and would otherwise cause false sharing.
  struct alignas(128) Slot {
    std::atomic<State> state = State::Done;
  };

  bool try_job(std::size_t index);

  std::function<void(std::size_t)> job_;
  std::vector<Slot> slots_;
  std::vector<std::jthread> threads_;
};

}  // namespace escapade
