#include "reference/steppers/spin_pool.hpp"

#include <span>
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

void SpinPool::start_threads(std::size_t count) {
  for (; started_ < count; ++started_) {
    try {
      threads_.emplace_back([this, index = started_](const std::stop_token& stop) {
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
  for (std::size_t job = index; job < share.count; job += shares_.size()) (*share.job)(job);
  share.state.store(State::Done, std::memory_order_release);
  return true;
}

void SpinPool::run(std::size_t count, const std::function<void(std::size_t)>& job) {
  const std::span shares = std::span(shares_).first(std::min(count, shares_.size()));
  start_threads(shares.size());
  for (Share& share : shares) {
    share.job = &job;
    share.count = count;
    share.state.store(State::Offered, std::memory_order_release);
  }
  for (std::size_t index = 0; index < shares.size(); ++index) try_share(index);
  unsigned waits = 0;
  for (const Share& share : shares) {
    while (share.state.load(std::memory_order_acquire) != State::Done) wait_a_moment(waits);
  }
}

}  // namespace escapade
