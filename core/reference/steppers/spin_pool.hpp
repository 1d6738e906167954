// Runs a few jobs in parallel every few microseconds, which is too often for threads to sleep in between.
#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

namespace escapade {

// The jobs are dealt into a share for each thread. The threads start with the first run, and spin while they wait. The
// caller takes any share that its thread has not begun, so on a busy machine the pool is hardly slower than one thread.
class SpinPool {
 public:
  // `threads` includes the calling thread.
  explicit SpinPool(unsigned threads = 1) : shares_(threads) {}

  using Job = std::function<void(std::size_t)>;
  // Calls job(0) to job(count - 1), which must not throw.
  void run(std::size_t count, const Job& job);

  // Offers job(0) to another thread, and returns. The job must last until `finish` has seen it done, or `abandon` has
  // seen that it is not running. Starting any other abandons it.
  void start(const Job& job);
  void finish();
  void abandon();

 private:
  enum class State { Done, Offered, Taken };
  // A share fills two cache lines, since processors prefetch lines in pairs and would otherwise cause false sharing.
  struct alignas(128) Share {
    std::atomic<State> state = State::Done;
    const Job* job = nullptr;
    std::size_t first = 0, count = 0;
  };

  void start_threads(std::size_t count);
  void offer(std::size_t index, const Job& job, std::size_t first, std::size_t count);
  bool try_share(std::size_t index);
  void await(std::size_t index);
  // The share of `start` is the first that has a thread.
  [[nodiscard]] std::size_t started_share() const { return shares_.size() > 1 ? 1 : 0; }

  std::vector<Share> shares_;
  std::size_t thread_count_ = 1;
  std::vector<std::jthread> threads_;
};

}  // namespace escapade
