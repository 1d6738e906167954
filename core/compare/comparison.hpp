// Times one view under several variants, with the counts and controls that say why they differ.
#pragma once

#include "compare/statistics.hpp"
#include "compare/trial.hpp"

namespace escapade {

// These stages make up compute time.
constexpr std::array<Stage, 4> compute_stages{Stage::Grid, Stage::Permute, Stage::Iterate, Stage::Unpermute};

struct ComparedRow {
  std::string label;
  Execution execution;
  Plan plan;
  std::vector<Trial> trials;
  LaneUse lanes;
  // A control times the iterate stage without divergence, under packed, indirect and the row's own access. Direct
  // orbits all do equal work in it. Perturbed ones test every step, and their time is taken over what those cost.
  std::map<Access, Summary> control;
  double control_cost = 1;
  bool identical = true;     // Every run gave the counts of the first row that rounds as this one does.
  std::size_t baseline = 0;  // Slowdowns are measured against the row with this index.

  // The times are in milliseconds.
  [[nodiscard]] Summary compute() const;
  [[nodiscard]] Summary stage(Stage which) const;
  [[nodiscard]] double sum_of_stages() const;
  [[nodiscard]] double cores_busy() const { return summarize(trials, &Trial::cores_busy).median; }
  [[nodiscard]] double steps_per_second() const { return trials[0].steps.a_second(Milliseconds(compute().median)); }
};

// Each member is a ratio of a row to its baseline. The three causes multiply to about the measured slowdown.
struct Slowdown {
  double measured = 1;    // This compares the times of the iterate stage.
  double divergence = 1;  // This compares the costs of the issued steps, and is the predicted slowdown.
  double memory = 1;      // This compares the controls.
  double balance = 1;     // This is the inverse ratio of busy cores, and is 1 unless the device is a CPU.
};

struct Comparison {
  DeviceInfo device;
  Size size;
  std::uint64_t max_iter = 0;
  bool cycles = false;
  Repeats repeats;
  std::uint64_t control_steps = 0;
  std::vector<ComparedRow> rows;

  [[nodiscard]] bool on_cpu() const { return device.kind == DeviceKind::Cpu; }
  [[nodiscard]] const ComparedRow& fastest() const;
  [[nodiscard]] double relative_time(const ComparedRow& row) const {
    return ratio_of(row.compute().median, fastest().compute().median);
  }
  [[nodiscard]] bool is_perturbed() const { return rows.front().plan.method == Method::Perturb; }
  [[nodiscard]] double control_ratio(const ComparedRow& row, Access access, Access baseline_access) const;
  [[nodiscard]] Slowdown slowdown(const ComparedRow& row) const;
};

Comparison compare(DeviceRenderer& renderer, const Job& job, const std::vector<Execution>& variants, Repeats repeats,
                   bool with_maps, const Progress& progress = {});

// Sets each row's `identical` and `baseline`.
void relate_rows(std::vector<ComparedRow>& rows);

}  // namespace escapade
