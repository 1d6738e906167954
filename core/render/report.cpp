#include "render/report.hpp"

#include <limits>
#include <nlohmann/json.hpp>

namespace escapade {
namespace {

nlohmann::ordered_json sum_to_json(StepSum sum) {
  if (sum > std::numeric_limits<std::uint64_t>::max()) return static_cast<double>(sum);
  return static_cast<std::uint64_t>(sum);
}

}  // namespace

double Report::steps_per_second() const {
  const double seconds = Seconds(stages.compute()).count();
  return seconds > 0 ? static_cast<double>(tally.steps) / seconds : 0;
}

std::string to_json(const Report& report) {
  nlohmann::ordered_json stages;
  for (const auto& [name, stage] : stage_names) stages[std::string(name)] = report.stages[stage].count();
  const nlohmann::ordered_json json{
      {"version", ESCAPADE_VERSION},
      {"device", report.device},
      {"width", report.size.width},
      {"height", report.size.height},
      {"max_iter", report.max_iter},
      {"iterations", sum_to_json(report.tally.iterations)},
      {"steps_taken", sum_to_json(report.tally.steps)},
      {"steps_per_second", report.steps_per_second()},
      {"total_ms", report.total.count()},
      {"compute_ms", report.stages.compute().count()},
      {"stages_ms", stages},
      {"order", order_name(report.plan)},
      {"schedule", name_of(schedule_names, report.plan.schedule)},
      {"access", name_of(access_names, report.plan.access)},
      {"kernel", name_of(kernel_names, report.plan.kernel)},
      {"method", report.plan.method == Method::Direct ? "direct" : "perturb"},
      {"precision", report.plan.precision == Precision::Double ? "double" : "single"},
      {"bands", report.plan.bands(report.size).size()},
      {"launches", report.launches.count},
      {"longest_launch_ms", report.launches.longest.count()},
      {"programs_compiled", report.programs_compiled},
  };
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace escapade
