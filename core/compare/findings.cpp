#include "compare/findings.hpp"

#include <fmt/ranges.h>

namespace escapade {
namespace {

using Json = nlohmann::ordered_json;

std::string hundredths(double value) { return fmt::format("{:.2f}", value); }
std::string precise_factor(double ratio) { return hundredths(ratio) + "x"; }
std::string median_of_runs(Repeats repeats) {
  return repeats.runs == 1 ? "one run" : fmt::format("median of {} runs", repeats.runs);
}

Table time_table(const Comparison& comparison) {
  Table table{{"order", "median ms", "spread", "relative"}};
  for (const Stage stage : compute_stages) table[0].emplace_back(name_of(stage_names, stage));
  table[0].insert(table[0].end(), {"G steps/s", "download ms", "identical"});
  for (const ComparedRow& row : comparison.rows) {
    std::vector<std::string> cells{row.label, hundredths(row.compute().median), percent(row.compute().spread()),
                                   precise_factor(comparison.relative_time(row))};
    const double whole = row.sum_of_stages();
    for (const Stage stage : compute_stages) cells.push_back(percent(whole > 0 ? row.stage(stage).median / whole : 0));
    cells.insert(cells.end(), {fmt::format("{:.4g}", row.steps_per_second() / 1e9),
                               hundredths(row.stage(Stage::Download).median), row.identical ? "yes" : "NO"});
    table.push_back(cells);
  }
  return table;
}

Table cause_table(const Comparison& comparison) {
  Table table{{"order", "iterate ms", "lanes busy", "predicted", "measured", "control packed", "control indirect"}};
  if (comparison.on_cpu()) table[0].emplace_back("cores busy");
  for (const ComparedRow& row : comparison.rows) {
    const Slowdown slowdown = comparison.slowdown(row);
    const auto control = [&](Access access) {
      return fmt::format("{:.2f} ms {:>6}", row.control.at(access).median,
                         precise_factor(comparison.control_ratio(row, access, access)));
    };
    table.push_back({row.label, hundredths(row.stage(Stage::Iterate).median), percent(row.lanes.busy()),
                     precise_factor(slowdown.divergence), precise_factor(slowdown.measured), control(Access::Packed),
                     control(Access::Indirect)});
    if (comparison.on_cpu()) table.back().push_back(percent(row.cores_busy()));
  }
  return table;
}

Json settings_record(const ComparedRow& row) {
  const Plan& plan = row.plan;
  return {{"order", order_label(row.execution)},
          {"schedule", name_of(schedule_names, row.execution.schedule)},
          {"access", name_of(access_names, row.execution.access)},
          {"kernel", name_of(kernel_names, plan.kernel)},
          {"tile", plan.order == Order::Tiled || plan.order == Order::Sorted
                       ? Json(fmt::format("{}x{}", plan.tile.width, plan.tile.height))
                       : Json()},
          {"group_size", plan.iterate_group},
          {"lane_width", plan.lockstep},
          {"planned", fmt::format("{} {} {}", order_name(plan), name_of(schedule_names, plan.schedule),
                                  name_of(access_names, plan.access))}};
}

Json row_record(const Comparison& comparison, const ComparedRow& row) {
  const Summary time = row.compute();
  const Slowdown slowdown = comparison.slowdown(row);
  Json record = settings_record(row);
  record.update({{"median_ms", time.median},
                 {"min_ms", time.least},
                 {"max_ms", time.most},
                 {"spread", time.spread()},
                 {"relative", comparison.relative_time(row)}});
  for (const Stage stage : {Stage::Grid, Stage::Permute, Stage::Iterate, Stage::Unpermute, Stage::Download}) {
    record[fmt::format("{}_ms", name_of(stage_names, stage))] = row.stage(stage).median;
  }
  record.update({{"steps_per_second", row.steps_per_second()},
                 {"steps_taken", static_cast<double>(row.lanes.useful)},
                 {"steps_issued", static_cast<double>(row.lanes.issued)},
                 {"steps_cost", static_cast<double>(row.lanes.cost)},
                 {"control_cost", comparison.is_perturbed() ? Json(row.control_cost) : Json()},
                 {"lanes_busy", row.lanes.busy()},
                 {"cores_busy", comparison.on_cpu() ? Json(row.cores_busy()) : Json()},
                 {"identical", row.identical},
                 {"baseline", row.baseline},
                 {"predicted_slowdown", slowdown.divergence},
                 {"measured_slowdown", slowdown.measured},
                 {"memory_slowdown", slowdown.memory},
                 {"balance_slowdown", comparison.on_cpu() ? Json(slowdown.balance) : Json()},
                 {"control_packed_ms", row.control.at(Access::Packed).median},
                 {"control_indirect_ms", row.control.at(Access::Indirect).median}});
  for (const Trial& trial : row.trials) record["times_ms"].push_back(trial.stages.compute().count());
  return record;
}

Json study_record(const std::string& device, Size size, Repeats repeats) {
  return {{"version", ESCAPADE_VERSION}, {"device", device},     {"width", size.width},
          {"height", size.height},       {"runs", repeats.runs}, {"warmup", repeats.warmup}};
}

}  // namespace

std::string conditions_of(const Comparison& comparison) {
  return fmt::format("{}x{}, at most {} steps, cycles {}, {}", comparison.size.width, comparison.size.height,
                     comparison.max_iter, comparison.cycles ? "on" : "off", median_of_runs(comparison.repeats));
}

Document findings_of(const Comparison& comparison) {
  const ComparedRow& first = comparison.rows.front();
  const bool one_baseline =
      std::ranges::all_of(comparison.rows, [&](const ComparedRow& row) { return row.baseline == first.baseline; });
  const ComparedRow& base = comparison.rows[first.baseline];
  const std::string control =
      comparison.is_perturbed()
          ? "every step is tested, and the ratios are of the time for equal work"
          : fmt::format("every pixel does the same work, up to {} steps", comparison.control_steps);
  Document document;
  document.blocks = {fmt::format("{}: {}", comparison.device.name, conditions_of(comparison)), time_table(comparison),
                     fmt::format("Slowdowns are against {}{}. In the control {}.",
                                 one_baseline ? base.label : order_label(base.execution),
                                 one_baseline ? "" : " under the same settings", control),
                     cause_table(comparison)};
  const std::vector<std::string> verdict = verdict_of(comparison);
  document.blocks.insert(document.blocks.end(), verdict.begin(), verdict.end());

  document.data = study_record(comparison.device.name, comparison.size, comparison.repeats);
  document.data.update({{"max_iter", comparison.max_iter},
                        {"cycles", comparison.cycles},
                        {"control_steps", comparison.control_steps},
                        {"verdict", verdict}});
  for (const ComparedRow& row : comparison.rows) document.data["rows"].push_back(row_record(comparison, row));
  return document;
}

Document findings_of(const AddressingStudy& study) {
  Document document;
  document.data = study_record(study.device, study.size, study.repeats);

  Table table{{"GB/s, and share of the copy's"}};
  for (const AddressingForm& form : addressing_forms)
    table.push_back({fmt::format("{}: {}", form.name, form.spelling)});
  table.push_back({"plain copy"});
  std::vector<std::string> winners;
  for (const AddressedJob& job : study.jobs) {
    const std::string& name = table[0].emplace_back(trim(fmt::format("{} {}", job.kernel, job.order)));
    const double copy = job.copy.gigabytes_per_second();
    const auto cell = [&](double rate) { return fmt::format("{:.1f} {:>4}", rate, percent(ratio_of(rate, copy))); };
    table.back().push_back(cell(copy));
    for (std::size_t form = 0; form < addressing_forms.size(); ++form) {
      const Transfer& transfer = job.forms[form];
      const double rate = transfer.gigabytes_per_second();
      table[form + 1].push_back(cell(rate));
      document.data["rows"].push_back({{"kernel", job.kernel},
                                       {"order", job.order.empty() ? Json() : Json(job.order)},
                                       {"form", addressing_forms.at(form).name},
                                       {"median_ms", transfer.time.median},
                                       {"spread", transfer.time.spread()},
                                       {"gb_per_second", rate},
                                       {"copy_gb_per_second", copy},
                                       {"share_of_copy", ratio_of(rate, copy)}});
    }
    const auto best = std::ranges::max_element(job.forms, {}, &Transfer::gigabytes_per_second);
    winners.push_back(fmt::format("{} for {}", addressing_forms.at(best - job.forms.begin()).name, name));
  }
  document.blocks = {
      fmt::format("{}: {}x{}, {}", study.device, study.size.width, study.size.height, median_of_runs(study.repeats)),
      table, fmt::format("All forms give the same bytes. The fastest: {}.", fmt::join(winners, ", "))};
  return document;
}

}  // namespace escapade
