#include <gmock/gmock.h>

#include <numeric>

#include "compare/findings.hpp"
#include "compare/variants.hpp"
#include "support/drawing.hpp"

namespace escapade {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> rows_for(const Lists& lists) { return labels_of(variants_of({}, lists)); }

TEST(Variants, DefaultToEveryBuiltInOrderStaticAndPacked) {
  EXPECT_THAT(rows_for({}), ElementsAre("linear", "shuffled", "tiled", "morton", "hilbert", "sorted"));
  for (const Execution& variant : variants_of({}, {})) {
    EXPECT_EQ(variant.schedule, Schedule::Static);
    EXPECT_EQ(variant.access, Access::Packed);
  }
}

TEST(Variants, TilesMultiplyOnlyTheOrdersThatUseThem) {
  EXPECT_THAT(rows_for({{"order", "linear, Tiled,linear"}, {"tile", "4x4,8x2"}, {"access", "packed,indirect"}}),
              ElementsAre("linear, packed", "tiled 4x4, packed", "tiled 8x2, packed", "linear, indirect",
                          "tiled 4x4, indirect", "tiled 8x2, indirect"));
}

TEST(Variants, AreBoundedInNumber) {
  std::string sizes = "1";
  for (std::size_t size = 2; size <= most_variants; ++size) sizes += "," + std::to_string(size);
  EXPECT_EQ(rows_for({{"order", "linear"}, {"group-size", sizes}}).size(), most_variants);
  EXPECT_THROW(rows_for({{"order", "linear,tiled"}, {"group-size", sizes}}), InputError);
}

TEST(Statistics, MedianAndSpreadAreThoseOfTheSamples) {
  EXPECT_EQ(summarize(std::vector{9.0, 1.0, 4.0}).median, 4);
  EXPECT_EQ(summarize(std::vector{9.0, 1.0, 4.0}).spread(), 2);
  EXPECT_EQ(summarize(std::vector{9.0, 1.0, 4.0, 2.0}).median, 3);
}

TEST(Statistics, RunsAreInterleavedAfterTheWarmUp) {
  std::string calls;
  interleave(3, {1, 2}, [&](std::size_t subject, bool is_timed) { calls += (is_timed ? "ABC" : "abc")[subject]; });
  EXPECT_EQ(calls, "abcBCACAB");
}

ComparedRow made_up_row(Order order, const Slowdown& slowdown, std::uint64_t digest = 0,
                        Kernel kernel = Kernel::Tuned) {
  ComparedRow row{std::string(name_of(order_names, order))};
  row.execution.order = order;
  row.execution.kernel = kernel;
  row.plan.access = Access::Packed;
  row.trials = {{.cores_busy = 0.25 / slowdown.balance, .digest = digest}};
  row.trials[0].stages[Stage::Iterate] = Milliseconds(slowdown.measured);
  row.lanes = {500, 1000, {{2, 1}, {0, 100}}, static_cast<StepSum>(1000 * slowdown.divergence)};
  row.control = {{Access::Packed, {slowdown.memory}}, {Access::Indirect, {1}}};
  return row;
}

Comparison made_up_comparison(DeviceKind kind, const Slowdown& shuffled) {
  Comparison comparison{{.kind = kind}, {2, 1}};
  comparison.rows = {made_up_row(Order::Shuffled, shuffled), made_up_row(Order::Linear, {})};
  relate_rows(comparison.rows);
  return comparison;
}

std::string last_words(DeviceKind kind, const Slowdown& shuffled) {
  return verdict_of(made_up_comparison(kind, shuffled)).back();
}

TEST(Verdict, NamesTheCauseThatTheFiguresShow) {
  EXPECT_EQ(last_words(DeviceKind::Gpu, {7.2, 7.3, 1}),
            "In the iterate stage, shuffled is 7.2x slower than linear: divergence accounts for 7.3x, memory access "
            "for 1.0x. The main cause is divergence.");
  EXPECT_THAT(last_words(DeviceKind::Gpu, {3, 1.1, 2.8}), EndsWith("The main cause is memory access."));
}

TEST(Verdict, AdmitsThatShufflingCanWinOnACpu) {
  const std::string sentence = last_words(DeviceKind::Cpu, {0.5, 2, 1, 0.25});
  EXPECT_THAT(sentence, HasSubstr("shuffled is 2.0x faster than linear"));
  EXPECT_THAT(sentence, EndsWith("load balance across cores for 0.25x. The main cause is load balance."));
}

TEST(Verdict, NamesNoCauseWithoutEvidence) {
  EXPECT_THAT(last_words(DeviceKind::Gpu, {4, 1.1, 1}), EndsWith("3.6x is unexplained. No one of these explains it."));
  EXPECT_THAT(last_words(DeviceKind::Gpu, {4, 3, 3}), EndsWith("unexplained. The largest of these is divergence."));
  EXPECT_THAT(last_words(DeviceKind::Gpu, {1.01, 1, 1}), Not(HasSubstr("cause")));

  Comparison noisy = made_up_comparison(DeviceKind::Gpu, {2, 2, 1});
  noisy.rows[0].trials.resize(3, noisy.rows[0].trials[0]);
  noisy.rows[0].trials[0].stages[Stage::Iterate] = Milliseconds(0.9);
  EXPECT_THAT(verdict_of(noisy).back(), EndsWith("may be noise; try more --runs."));
}

TEST(Comparison, HoldsPolarOnlyAgainstPolar) {
  std::vector rows{made_up_row(Order::Linear, {}, 1), made_up_row(Order::Linear, {}, 2, Kernel::Polar),
                   made_up_row(Order::Tiled, {}, 2, Kernel::Polar), made_up_row(Order::Morton, {}, 1, Kernel::Polar),
                   made_up_row(Order::Linear, {}, 2, Kernel::Plain)};
  relate_rows(rows);
  std::vector<bool> identical(rows.size());
  std::transform(rows.begin(), rows.end(), identical.begin(), std::mem_fn(&ComparedRow::identical));
  EXPECT_THAT(identical, ElementsAre(true, true, true, false, false));
  EXPECT_EQ(rows[3].baseline, 1U);
}

TEST(Document, KeepsUsersTextAsText) {
  Document document{{Table{{"order", "n"}, {"a|b*.npy", "1"}}}};
  for (const char* name : {"=1+1.npy", "-a.npy", "say \"a,b\"\n.npy"}) {
    document.data["rows"].push_back({{"order", name}, {"n", -1}, {"tile", nullptr}, {"times", {1, 2}}});
  }
  EXPECT_EQ(as_csv(document), "order,n,tile\n'=1+1.npy,-1,\n'-a.npy,-1,\n\"say \"\"a,b\"\"\n.npy\",-1,\n");
  EXPECT_THAT(as_markdown(document), EndsWith("| a\\|b\\*.npy | 1 |\n"));
}

TEST(Plot, ShowsItsLabels) {
  const auto drawn = [&](const std::string& label) {
    Comparison comparison = made_up_comparison(DeviceKind::Gpu, {7.2, 7.3, 1});
    comparison.device.name = label;
    Drawing drawing;
    MemorySink sink(drawing);
    plot_of(comparison).send_to(sink);
    EXPECT_EQ(drawing.colors.size(), 3 * drawing.size.area());
    return drawing.colors;
  };
  EXPECT_TRUE(drawn("one") != drawn("two"));
  EXPECT_TRUE(drawn("\xff\n") == drawn("??"));
}

constexpr std::string_view small_view = "size=64x48 max-iter=500 cycles=off";

TEST(Trial, DigestFollowsTheCountsAndNotTheBands) {
  const auto trial = [](const std::string& words) {
    const Wish wish(std::string(small_view) + " schedule=static order=linear access=packed " + words);
    const Job job = job_of(wish.scene);
    std::vector<std::string> warnings;
    return Study{test_renderer(), job, batch_with_limit(test_renderer(), job, {}, warnings)}.run_trial(wish.execution);
  };
  EXPECT_EQ(trial("").digest, trial("order=shuffled band-pixels=640").digest);
  EXPECT_NE(trial("").digest, trial("max-iter=501").digest);
  EXPECT_EQ(trial("band-pixels=640").slowest.row, trial("").slowest.row);
}

// Each lane in lockstep waits for the slowest. The counts are those of a view in linear order.
double steps_of_slowest_lanes(const std::vector<std::int64_t>& counts, std::uint32_t width) {
  double steps = 0;
  for (auto lane = counts.begin(); lane != counts.end(); lane += width) {
    steps += static_cast<double>(width * *std::max_element(lane, lane + width));
  }
  return steps;
}

TEST(Comparison, IssuesTheSlowestLanesStepsInKernelsWithoutBlocks) {
  const Job job = job_of(Wish(small_view).scene);
  for (const std::string kernel : {"plain", "polar"}) {
    const ComparedRow row =
        compare(test_renderer(), job, variants_of({}, {{"order", "linear"}, {"kernel", kernel}}), {0, 1}, false)
            .rows[0];
    const std::vector<std::int64_t> counts = draw(fmt::format("{} kernel={}", small_view, kernel)).counts;
    EXPECT_EQ(static_cast<double>(row.lanes.issued), steps_of_slowest_lanes(counts, row.plan.lockstep)) << kernel;
  }
}

// Lanes in lockstep are issued at least the steps of the slowest, and at most a block and its replay more.
TEST(Comparison, CountsTheStepsThatLockstepCosts) {
  const Wish wish(small_view);
  const Job job = job_of(wish.scene);
  const Comparison comparison =
      compare(test_renderer(), job, variants_of({}, {{"order", "linear,shuffled"}}), {0, 1}, true);
  const std::vector<std::int64_t> counts = draw(std::string(small_view) + " schedule=static order=linear").counts;
  const ComparedRow& linear = comparison.rows[0];
  const double least = steps_of_slowest_lanes(counts, linear.plan.lockstep);
  const auto issued = static_cast<double>(linear.lanes.issued);
  const double useful = std::accumulate(counts.begin(), counts.end(), 0.0);
  EXPECT_GE(issued, least);
  EXPECT_LE(issued, least + 4.0 * linear.plan.stride * static_cast<double>(counts.size()));
  EXPECT_DOUBLE_EQ(linear.lanes.busy(), useful / issued);
  EXPECT_DOUBLE_EQ(std::accumulate(linear.lanes.map.steps.begin(), linear.lanes.map.steps.end(), 0.0), issued - useful);
  EXPECT_GT(comparison.slowdown(comparison.rows[1]).divergence, 1.5);
  EXPECT_TRUE(comparison.rows[1].identical);
  EXPECT_EQ(comparison.control_steps, static_cast<std::uint64_t>(useful) / counts.size());
}

TEST(Verdict, TakesADeepControlsTimeOverItsCost) {
  Comparison comparison = made_up_comparison(DeviceKind::Gpu, {2.5, 2, 1.5});
  comparison.rows[0].control_cost = 1.2;
  EXPECT_DOUBLE_EQ(comparison.slowdown(comparison.rows[0]).memory, 1.25);
}

// Shuffled lanes are at different entries, so more of their steps need tests. In the control all steps have them.
TEST(Comparison, WeighsTheKindsOfPerturbedSteps) {
  // A GPU would give each orbit of a small picture a warp to itself.
  const Wish wish(
      fmt::format("center=-0.7436438870371587,0.131825904205314 zoom=1e16 size={} max-iter=20000 cycles=off",
                  test_device().info().kind == DeviceKind::Gpu ? "1024x768" : "64x48"));
  const Job job = job_of(wish.scene);
  const Comparison comparison =
      compare(test_renderer(), job, variants_of({}, {{"order", "tiled,shuffled"}}), {0, 1}, false);
  const ComparedRow& tiled = comparison.rows[0];
  const ComparedRow& shuffled = comparison.rows[1];
  const auto cost_a_step = [](const LaneUse& use) {
    return static_cast<double>(use.cost) / static_cast<double>(use.issued);
  };
  EXPECT_GT(cost_a_step(shuffled.lanes), cost_a_step(tiled.lanes));
  EXPECT_GT(tiled.control_cost, static_cast<double>(tiled.lanes.cost));
  EXPECT_TRUE(shuffled.identical);

  const Study study{test_renderer(), job, {job.method(), bound_of(job.view), {{{job.view}, 20000}}}};
  EXPECT_TRUE(study.count_lanes(shuffled.execution, false, true).useful == tiled.lanes.useful);
}

// The study checks every form against the host's result, and throws if one differs.
TEST(Addressing, EveryFormMovesTheRightBytes) {
  const AddressingStudy study =
      study_addressing(test_device(), {101, 43}, variants_of({}, {{"order", "shuffled"}}), {0, 1});
  const Document document = findings_of(study);
  EXPECT_EQ(document.data["rows"].size(), 3 * addressing_forms.size());
  EXPECT_THAT(as_text(document), HasSubstr("unpermute shuffled"));
}

}  // namespace
}  // namespace escapade
