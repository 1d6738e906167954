#include "base/parallel.hpp"

#include <gtest/gtest.h>
#include <sched.h>

#include <atomic>
#include <latch>
#include <thread>
#include <vector>

#include "base/error.hpp"

namespace escapade {
namespace {

TEST(ParallelFor, CallsEachIndexOnce) {
  for (const std::size_t count : {0, 1, 2, 1000}) {
    std::vector<std::atomic<int>> calls(count);
    parallel_for(count, [&](std::size_t i) { ++calls.at(i); });
    for (const auto& times : calls) ASSERT_EQ(times, 1);
  }
}

TEST(Prefault, KeepsWhatTheMemoryHolds) {
  prefault(nullptr, 0);
  for (const std::size_t bytes : {std::size_t{1}, huge_page, 3 * huge_page + 5}) {
    std::vector<char> memory(bytes + 1, 'x');
    prefault(&memory[1], bytes);
    EXPECT_EQ(std::ranges::count(memory, 'x'), bytes + 1);
  }
}

TEST(ParallelFor, RunsOnAllCoresAndRethrowsFromWorkers) {
  const auto caller = std::this_thread::get_id();
  std::latch all_started(core_count());
  const auto body = [&](std::size_t) {
    all_started.arrive_and_wait();
    if (core_count() == 1 || std::this_thread::get_id() != caller) throw RunError("from a worker");
  };
  EXPECT_THROW(parallel_for(core_count(), body), RunError);
}

TEST(ParallelFor, StartsNothingAfterAThrow) {
  std::atomic<unsigned> calls = 0;
  const auto body = [&](std::size_t) { throw RunError("call {}", ++calls); };
  EXPECT_THROW(parallel_for(100'000, body), RunError);
  EXPECT_LE(calls, core_count());
}

TEST(ParallelFor, NestsAndServesSeveralThreadsAtOnce) {
  std::vector<std::atomic<std::size_t>> sums(4);
  std::vector<std::jthread> callers;
  callers.reserve(sums.size());
  for (auto& sum : sums) {
    callers.emplace_back([&sum] {
      parallel_for(100, [&](std::size_t i) { parallel_for(10, [&](std::size_t j) { sum += 10 * i + j; }); });
    });
  }
  callers.clear();
  for (const auto& sum : sums) EXPECT_EQ(sum, 999U * 1000 / 2);
}

TEST(ParallelInOrder, WritesEachResultInOrderAndBoundsThoseThatWait) {
  constexpr std::size_t batch = 64;
  std::atomic<std::size_t> written = 0;
  const auto make = [&](std::size_t i) {
    EXPECT_LT(i, written + batch);
    if (i % 50 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return i;
  };
  parallel_in_order(1000, batch, make, [&](std::size_t i) { EXPECT_EQ(i, written++); });
  EXPECT_EQ(written, 1000U);
}

TEST(ParallelInOrder, WritesNothingAfterAFailedWrite) {
  unsigned writes = 0;
  const auto write = [&](std::size_t) { throw RunError("write {}", ++writes); };
  EXPECT_THROW(parallel_in_order(
                   1000, 100, [](std::size_t i) { return i; }, write),
               RunError);
  EXPECT_EQ(writes, 1U);
}

TEST(CoreCount, FollowsAffinity) {
  std::jthread([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(core_count(), 1U);
  }).join();
}

}  // namespace
}  // namespace escapade
