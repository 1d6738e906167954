#include "compare/comparison.hpp"

#include "compare/variants.hpp"
#include "render/picture.hpp"

namespace escapade {
namespace {

template <class Run>
std::vector<std::vector<Trial>> run_in_rounds(const std::vector<Execution>& variants, Repeats repeats,
                                              std::string_view activity, const Progress& progress, const Run& run) {
  std::vector<std::vector<Trial>> trials(variants.size());
  const auto total = static_cast<double>(variants.size() * (repeats.warmup + repeats.runs));
  double done = 0;
  interleave(variants.size(), repeats, [&](std::size_t variant, bool is_timed) {
    progress.report(activity, done++ / total);
    const Trial trial = run(variants[variant]);
    if (is_timed) trials[variant].push_back(trial);
  });
  return trials;
}

Summary stage_summary(const std::vector<Trial>& trials, Stage stage) {
  return summarize(trials, [&](const Trial& trial) { return trial.stages[stage].count(); });
}

// Rows that differ only in access share their controls.
std::size_t place_of_control(std::vector<Execution>& controls, Execution control, Access access) {
  control.access = access;
  const auto same = std::ranges::find_if(controls, [&](const Execution& one) { return same_variant(one, control); });
  if (same != controls.end()) return same - controls.begin();
  controls.push_back(std::move(control));
  return controls.size() - 1;
}

// The control of equal work does as many steps as the picture did, so that memory access weighs as much in both. At
// depth its lanes would all read one entry of the reference, and miss what real lanes lose by reading different ones.
void run_controls(const Study& study, Comparison& comparison, const Progress& progress) {
  constexpr std::uint64_t fewest_steps = 64;
  const Trial& sample = comparison.rows.front().trials.front();
  const auto mean_steps = static_cast<std::uint64_t>(sample.steps.taken / comparison.size.area());
  comparison.control_steps = std::max(fewest_steps, mean_steps);

  std::vector<Execution> controls;
  std::vector<std::pair<Summary*, std::size_t>> places;
  for (ComparedRow& row : comparison.rows) {
    for (const Access access : {Access::Packed, Access::Indirect, row.plan.access}) {
      places.emplace_back(&row.control[access], place_of_control(controls, row.execution, access));
    }
    if (comparison.is_perturbed())
      row.control_cost = static_cast<double>(study.count_lanes(row.execution, false, true).cost);
  }
  const auto trials = run_in_rounds(controls, comparison.repeats, "control", progress, [&](const Execution& control) {
    return comparison.is_perturbed() ? study.run_tested_steps(control)
                                     : study.run_equal_work(control, sample.slowest, comparison.control_steps);
  });
  for (const auto& [time, place] : places) *time = stage_summary(trials[place], Stage::Iterate);
}

}  // namespace

Summary ComparedRow::compute() const {
  return summarize(trials, [](const Trial& trial) { return trial.stages.compute().count(); });
}

Summary ComparedRow::stage(Stage which) const { return stage_summary(trials, which); }

double ComparedRow::sum_of_stages() const {
  double sum = 0;
  for (const Stage which : compute_stages) sum += stage(which).median;
  return sum;
}

const ComparedRow& Comparison::fastest() const {
  return *std::ranges::min_element(rows, {}, [](const ComparedRow& row) { return row.compute().median; });
}

double Comparison::control_ratio(const ComparedRow& row, Access access, Access baseline_access) const {
  const ComparedRow& base = rows[row.baseline];
  return ratio_of(row.control.at(access).median * base.control_cost,
                  base.control.at(baseline_access).median * row.control_cost);
}

Slowdown Comparison::slowdown(const ComparedRow& row) const {
  const ComparedRow& base = rows[row.baseline];
  return {ratio_of(row.stage(Stage::Iterate).median, base.stage(Stage::Iterate).median),
          ratio_of(static_cast<double>(row.lanes.cost), static_cast<double>(base.lanes.cost)),
          control_ratio(row, row.plan.access, base.plan.access),
          on_cpu() ? ratio_of(base.cores_busy(), row.cores_busy()) : 1};
}

void relate_rows(std::vector<ComparedRow>& rows) {
  for (ComparedRow& row : rows) {
    const Execution& own = row.execution;
    const auto rounds_alike = std::ranges::find_if(rows, [&](const ComparedRow& other) {
      return (other.execution.kernel == Kernel::Polar) == (own.kernel == Kernel::Polar);
    });
    const std::uint64_t expected = rounds_alike->trials.front().digest;
    row.identical = std::ranges::all_of(row.trials, [&](const Trial& trial) { return trial.digest == expected; });

    // The baseline is the first row that is most like this one apart from the order, and a linear one if possible.
    const auto unlikeness = [&](const ComparedRow& other) {
      const Execution& its = other.execution;
      return std::tuple(its.kernel != own.kernel, its.group_size != own.group_size, its.schedule != own.schedule,
                        its.access != own.access, its.order != Order::Linear);
    };
    row.baseline = std::ranges::min_element(rows, {}, unlikeness) - rows.begin();
  }
}

Comparison compare(DeviceRenderer& renderer, const Job& job, const std::vector<Execution>& variants, Repeats repeats,
                   bool with_maps, const Progress& progress) {
  std::vector<std::string> survey_warnings;  // These are dropped, since a poor limit does not spoil a timing.
  const Study study{renderer, job, batch_with_limit(renderer, job, progress, survey_warnings),
                    progress.observed_by({})};
  Comparison comparison{renderer.device().info(), job.view.size, study.batch.frames.front().limit,
                        job.scene.iteration.cycles, repeats};
  std::vector<ComparedRow>& rows = comparison.rows;
  const std::vector<std::string> labels = labels_of(variants);
  for (std::size_t i = 0; i < variants.size(); ++i) {
    rows.push_back({labels[i], variants[i], make_plan(job, variants[i], comparison.device, {.wants_one_band = true})});
  }

  auto trials = run_in_rounds(variants, repeats, "timing", progress,
                              [&](const Execution& variant) { return study.run_trial(variant); });
  for (std::size_t i = 0; i < rows.size(); ++i) {
    progress.report("counting lanes", static_cast<double>(i) / static_cast<double>(rows.size()));
    rows[i].trials = std::move(trials[i]);
    rows[i].lanes = study.count_lanes(variants[i], with_maps);
  }
  run_controls(study, comparison, progress);
  relate_rows(rows);
  return comparison;
}

}  // namespace escapade
