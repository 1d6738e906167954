#include "reference/steppers/spin_pool.hpp"

#include <chrono>
#include <system_error>
#include <tuple>

namespace escapade {
namespace {

// Spins at first, and then yields: a long wait means that the other thread has lost its core, perhaps to this one.
// After a far longer one, the pool is most likely out of use.
void wait_a_moment(unsigned& waits) {
  constexpr unsigned spins = 2000;
  constexpr unsigned yields = 20000;
  if (waits > spins + yields) return std::this_thread::sleep_for(std::chrono::microseconds(100));
  if (++waits > spins) return std::this_thread::yield();
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

}  // namespace

void SpinPool::start_threads(std::size_t count) {
  for (; thread_count_ < count; ++thread_count_) {
    try {
      threads_.emplace_back([this, index = thread_count_](const std::stop_token& stop) {
        for (unsigned waits = 0; !stop.stop_requested(); wait_a_moment(waits)) {
          if (try_share(index)) waits = 0;
        }
      });
    } catch (const std::system_error&) {
      // The caller takes the shares of threads that the system refuses.
    }
  }
}

bool SpinPool::try_share(std::size_t index) {
  Share& share = shares_[index];
  State expected = State::Offered;
  if (share.state.load(std::memory_order_relaxed) != expected ||
      !share.state.compare_exchange_strong(expected, State::Taken)) {
    return false;
  }
  for (std::size_t job = share.first; job < share.count; job += shares_.size()) (*share.job)(job);
  share.state.store(State::Done, std::memory_order_release);
  return true;
}

void SpinPool::offer(std::size_t index, const Job& job, std::size_t first, std::size_t count) {
  start_threads(index + 1);
  Share& share = shares_[index];
  std::tie(share.job, share.first, share.count) = std::tuple(&job, first, count);
  share.state.store(State::Offered, std::memory_order_release);
}

void SpinPool::await(std::size_t index) {
  for (unsigned waits = 0; shares_[index].state.load(std::memory_order_acquire) != State::Done;) wait_a_moment(waits);
}

void SpinPool::run(std::size_t count, const Job& job) {
  abandon();
  const std::size_t shares = std::min(count, shares_.size());
  for (std::size_t index = 0; index < shares; ++index) offer(index, job, index, count);
  for (std::size_t index = 0; index < shares; ++index) try_share(index);
  for (std::size_t index = 0; index < shares; ++index) await(index);
}

void SpinPool::start(const Job& job) {
  abandon();
  offer(started_share(), job, 0, 1);
}

void SpinPool::finish() {
  try_share(started_share());
  await(started_share());
}

void SpinPool::abandon() {
  State expected = State::Offered;
  shares_[started_share()].state.compare_exchange_strong(expected, State::Done);
  await(started_share());
}

}  // namespace escapade
