#include "reference/cache.hpp"

#include <gmock/gmock.h>

#include <set>

#include "reference/exact.hpp"
#include "support/scratch_folder.hpp"

namespace escapade {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(ReferenceTask, StopsAtItsMemoryBudget) {
  const ReferenceRequest request = request_of(at("-0.75", "1e-7"), "1e30", 10'000'000'000);
  ReferenceTask task(request, {.memory_budget = 640'000});
  EXPECT_THAT([&] { task.wait({}); },
              ThrowsMessage<RunError>(AllOf(HasSubstr("bytes for 24576 steps"), HasSubstr("--max-iter"))));
}

TEST(ReferenceTask, ReportsProgressAndIsCancelledByItsDestructor) {
  // This would take hours.
  ReferenceTask task(request_of(at("-0.75", "1e-9"), "1e6000", 10'000'000'000));
  const auto interrupt = [](const Status& status) {
    if (status.done > 0) throw InputError("interrupted");
  };
  EXPECT_THROW(task.wait(Progress(interrupt)), InputError);
}

TEST(ReferenceTask, GivesWhatTheCallingThreadComputes) {
  const ReferenceRequest request = request_of(at("-0.75", "1e-4"), "1e100", 100'000);
  ReferenceTask task(request);
  EXPECT_TRUE(std::ranges::equal(task.wait({}).values, compute_reference(request).values));
  EXPECT_GT(task.take_time().count(), 0);
}

TEST(ReferenceCache, GivesTheSameTaskOnlyForTheSameKey) {
  ReferenceRequest request = request_of(at("0", "1"), "1e20", 100);
  ReferenceCache cache;
  const auto without_key = cache.get(request);
  EXPECT_NE(cache.get(request), without_key);
  request.cache_key = "one";
  const auto first = cache.get(request);
  EXPECT_EQ(cache.get(request), first);
  request.cache_key = "other";
  EXPECT_NE(cache.get(request), first);
}

TEST(ReferenceProgress, HasATotalOnlyWhereThePeriodIsKnown) {
  ReferenceRequest request = request_of(at("-0.75", "1e-4"), "1e100", 100'000);
  for (const std::uint64_t period : {0, 40'000}) {
    request.period = period;
    Status last;
    compute_reference(request, {}, Progress([&](const Status& status) { last = status; }));
    EXPECT_GT(last.done, 20'000U);
    EXPECT_EQ(last.total, period);
  }
}

class OrbitsOnDisk : public ::testing::Test {
 protected:
  // Gives whether the cache had all the steps. The result must be that of a run without it.
  bool is_served(const ReferenceRequest& request) {
    const Reference kept = compute_reference(request, means);
    expect_same_reference(kept, compute_reference(request));
    return kept.is_cached;
  }

  ScratchFolder folder;
  ReferenceMeans means{.cache = DiskCache(folder.path()), .least_time_worth_keeping = {}};
};

TEST_F(OrbitsOnDisk, ServeAnyLowerLimitAndGoOnToAHigherOne) {
  // The widths take limbs, long multiplication and the FFT, and the last two formulas MPFR.
  for (ReferenceRequest request : {request_of(at("-1.9", "0"), "1e200", 0), request_of(at("-0.75", "1e-4"), "1e400", 0),
                                   request_of(at("-1.9", "1e-1900"), "1e2000", 0),
                                   request_of(at("-1.9", "0"), "1e900", 0, {.text = "burning-ship"}),
                                   request_of(at("0.1", "0.05"), "1e40", 0, {.text = "z^3 - z + c; z^2 + c"})}) {
    request.head_values = 2048;
    request.limit = 700;
    EXPECT_FALSE(is_served(request));
    request.limit = 3000;
    is_served(request);
    for (const std::uint64_t limit : {3000, 2047, 1100, 1024, 1023, 1022, 700, 1}) {
      request.limit = limit;
      EXPECT_TRUE(is_served(request)) << request.formula.text << " " << limit;
    }
  }
}

TEST_F(OrbitsOnDisk, ServeOtherViewsWhoseOrbitsEndWhereTheyShould) {
  // The orbit passes nuclei of ever higher periods, and the view's radius decides at which it ends.
  ReferenceRequest request = request_of(at("-1.9", "0"), "1e3000", 100'000);
  const View view = request.view;
  EXPECT_FALSE(is_served(request));
  std::set<std::pair<bool, std::uint64_t>> outcomes;
  for (const int doublings : {-1, -30, -29, -25, 40, 3, 0, 9}) {
    request.view.exponent = view.exponent + doublings;
    ASSERT_EQ(reference_bits(request), 10240);
    outcomes.emplace(is_served(request), compute_reference(request).steps);
  }
  EXPECT_GT(outcomes.size(), 3U);
  request.view.exponent = view.exponent - 30;
  EXPECT_TRUE(is_served(request)) << "a wider view has replaced the longest orbit";
  request.view = request.view.resampled({16, 9});
  EXPECT_TRUE(is_served(request));
}

TEST_F(OrbitsOnDisk, KeepEndsThatReturnOrOverflow) {
  ReferenceRequest overflows = request_of(at("1", "0"), "1e30", 100);
  overflows.bailout = 1e15;
  ReferenceRequest returns = request_of(at("-0.7499", "0.00001"), "1e12", 10'000'000'000);
  returns.head_values = 2048;
  for (const ReferenceRequest& request : {overflows, returns}) {
    EXPECT_FALSE(is_served(request));
    EXPECT_TRUE(is_served(request));
  }
}

TEST_F(OrbitsOnDisk, DoNotServeAnotherFormulaBailoutOrPrecision) {
  const ReferenceRequest first = request_of(at("-1.9", "1e-9"), "1e40", 300);
  EXPECT_FALSE(is_served(first));
  EXPECT_FALSE(is_served(request_of(at("-1.9", "1e-9"), "1e40", 300, {.text = "conj(z)^2 + c"})));
  EXPECT_FALSE(is_served(request_of(at("-1.9", "1e-9"), "1e40", 300, {.julia = at("-1.9", "1e-9")})));
  ReferenceRequest other = first;
  other.bailout = 1000;
  EXPECT_FALSE(is_served(other));
  other.precision = Precision::Single;
  EXPECT_FALSE(is_served(other));
  EXPECT_TRUE(is_served(first));
}

TEST_F(OrbitsOnDisk, CostOnlyTimeWhenDamaged) {
  const ReferenceRequest request = request_of(at("-1.9", "0"), "1e200", 500);
  is_served(request);
  const std::filesystem::path file = folder.files().at(0);
  const std::string whole = read_file(file);
  std::string changed = whole;
  changed[changed.size() / 2] ^= 1;
  for (const std::string& damaged : {changed, whole.substr(0, whole.size() - 1), std::string()}) {
    write_file(file, damaged);
    EXPECT_FALSE(is_served(request));
    EXPECT_TRUE(is_served(request));
  }
}

TEST_F(OrbitsOnDisk, GoOnFromACheckpointAfterAnInterruption) {
  const ReferenceRequest request = request_of(at("-1.9", "0"), "1e3000", 100'000);
  means.least_time_between_saves = {};
  const auto interrupt = [](const Status& status) {
    if (status.done > 2000) throw Stopped();
  };
  EXPECT_THROW(compute_reference(request, means, Progress(interrupt)), Stopped);
  std::vector<std::uint64_t> reported;
  const Reference resumed =
      compute_reference(request, means, Progress([&](const Status& status) { reported.push_back(status.done); }));
  EXPECT_GT(reported.at(0), reported.at(1) - reported.at(0));
  expect_same_reference(resumed, compute_reference(request));
}

}  // namespace
}  // namespace escapade
