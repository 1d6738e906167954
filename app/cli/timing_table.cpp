#include "cli/timing_table.hpp"

#include "cli/console.hpp"

namespace escapade {

std::string timing_table(const Report& report) {
  std::string table = fmt::format("{}x{}, at most {} steps, on {}\n", report.size.width, report.size.height,
                                  report.max_iter, report.device);
  for (const auto& [name, stage] : stage_names) {
    if (report.stages[stage].count() > 0)
      table += fmt::format("  {:<10}{:>11.2f} ms\n", name, report.stages[stage].count());
  }
  table += fmt::format("  {:<10}{:>11.2f} ms", "total", report.total.count());
  if (report.steps.taken == 0) return table;
  return table + fmt::format("\n{} steps taken, {} steps/s of compute time",
                             with_prefix(static_cast<double>(report.steps.taken)),
                             with_prefix(report.steps_per_second()));
}

}  // namespace escapade
