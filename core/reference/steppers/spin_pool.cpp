#include "reference/steppers/spin_pool.hpp"

#include <system_error>

namespace escapade {
namespace {

// Spins at first, and then yields: a long wait means that the other thread has lost its core, perhaps to this one.
void wait_a_moment(unsigned& waits) {
  constexpr unsigned spins = 2000;
  if (++waits > spins) return std::this_thread::yield();
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

}  // namespace

SpinPool::SpinPool(std::size_t jobs, unsigned threads, std::function<void(std::size_t)> job)
    : job_(std::move(job)), slots_(jobs) {
  try {
    for (std::size_t index = 1; index < std::min<std::size_t>(jobs, threads); ++index) {
      threads_.emplace_back([this, index](const std::stop_token& stop) {
        for (unsigned waits = 0; !stop.stop_requested(); wait_a_moment(waits)) {
          if (try_job(index)) waits = 0;
        }
      });
    }
  } catch (const std::system_error&) {
    // The caller does the jobs of threads that the system refuses.
  }
}

bool SpinPool::try_job(std::size_t index) {
  std::atomic<State>& state = slots_[index].state;
  State expected = State::Offered;
  if (state.load(std::memory_order_relaxed) != expected || !state.compare_exchange_strong(expected, State::Taken)) {
    return false;
  }
  job_(index);
  state.store(State::Done, std::memory_order_release);
  return true;
}

void SpinPool::run() {
  for (Slot& slot : slots_) slot.state.store(State::Offered, std::memory_order_release);
  try_job(0);
  // The last jobs are the likeliest to have no thread.
  for (std::size_t index = slots_.size(); index-- > 1;) try_job(index);
  unsigned waits = 0;
  for (const Slot& slot : slots_) {
    while (slot.state.load(std::memory_order_acquire) != State::Done) wait_a_moment(waits);
  }
}

}  // namespace escapade
