// Runs loops on all cores.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "base/size.hpp"

namespace escapade {

// Returns the number of cores that this process may run on, which is at least 1.
unsigned core_count();

// Calls body(0) to body(count - 1), starting them in that order, and returns when all have ended. After a call throws,
// no more are started and the first exception is rethrown here. Loops may nest, and threads may run loops at once.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

// Calls body(first, end) on all cores, for ranges that cover the count and are long enough to pay for a call.
template <class Body>
void parallel_ranges(std::size_t count, const Body& body) {
  constexpr std::size_t length = 1U << 15;
  parallel_for(divide_up(count, length), [&](std::size_t i) { body(i * length, std::min(count, (i + 1) * length)); });
}

constexpr std::size_t huge_page = 2U << 20;
// Maps the whole huge pages within the memory, on all cores. Page faults would take longer than filling it.
void prefault(void* memory, std::size_t bytes);

// Calls make(0) to make(count - 1) on all cores, and passes the results to `write` in order, one at a time. The thread
// that makes the next result writes it and any that wait behind it. At most `batch` results wait in memory.
template <class Make, class Write>
void parallel_in_order(std::size_t count, std::size_t batch, const Make& make, const Write& write) {
  for (std::size_t first = 0; first < count; first += batch) {
    std::vector<std::optional<decltype(make(first))>> waiting(std::min(batch, count - first));
    std::size_t written = 0;
    std::mutex mutex;
    parallel_for(waiting.size(), [&](std::size_t i) {
      auto result = make(first + i);
      std::unique_lock lock(mutex);
      waiting[i] = std::move(result);
      for (; written < waiting.size(); ++written) {
        // The emptied slot keeps other threads from writing until this one is done.
        const auto next = std::exchange(waiting[written], std::nullopt);
        if (!next) break;
        lock.unlock();
        write(*next);
        lock.lock();
      }
    });
  }
}

}  // namespace escapade
