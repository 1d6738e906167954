#include "render/report.hpp"

#include <limits>
#include <nlohmann/json.hpp>

namespace escapade {

nlohmann::ordered_json json_of(StepSum sum) {
  if (sum > std::numeric_limits<std::uint64_t>::max()) return static_cast<double>(sum);
  return static_cast<std::uint64_t>(sum);
}

std::string_view method_name(Method method) { return method == Method::Direct ? "direct" : "perturb"; }

nlohmann::ordered_json json_of(const Report& report) {
  nlohmann::ordered_json stages;
  for (const auto& [name, stage] : stage_names) stages[std::string(name)] = report.stages[stage].count();
  return {
      {"version", ESCAPADE_VERSION},
      {"device", report.device},
      {"width", report.size.width},
      {"height", report.size.height},
      {"max_iter", report.max_iter},
      {"iterations", json_of(report.steps.iterations)},
      {"steps_taken", json_of(report.steps.taken)},
      {"samples_taken", report.steps.samples},
      {"steps_per_second", report.steps_per_second()},
      {"total_ms", report.total.count()},
      {"compute_ms", report.stages.compute().count()},
      {"pixel_ms", report.pixel_time.count()},
      {"reference_steps", report.reference.steps},
      {"reference_bytes", report.reference.bytes},
      {"reference_cached", report.reference.is_cached},
      {"stages_ms", stages},
      {"order", order_name(report.plan)},
      {"schedule", name_of(schedule_names, report.plan.schedule)},
      {"access", name_of(access_names, report.plan.access)},
      {"kernel", name_of(kernel_names, report.plan.kernel)},
      {"method", method_name(report.plan.method)},
      {"precision", report.plan.precision == Precision::Double ? "double" : "single"},
      {"bands", report.bands()},
      {"launches", report.launches.count},
      {"longest_launch_ms", report.launches.longest.count()},
      {"programs_compiled", report.programs_compiled},
  };
}

std::string text_of(const nlohmann::ordered_json& json) {
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string to_json(const Report& report) { return text_of(json_of(report)); }

std::optional<std::string> precision_advice(const Report& report, const DeviceInfo& device) {
  // A step in doubles is bound by its six operations. One in floats is bound by loads, and takes as long as about 21.
  constexpr double operations_ratio = 6.0 / 21;
  if (report.plan.method != Method::Perturb || report.plan.precision != Precision::Double) return std::nullopt;
  const double gain = operations_ratio * device.single_rate / device.double_rate;
  if (gain < 2 || report.stages.compute() < Seconds(2)) return std::nullopt;
  return fmt::format(
      "on {}, --precision single may be about {:.0f} times as fast, and moves most pictures by under a tenth of a "
      "pixel",
      device.name, gain);
}

}  // namespace escapade
