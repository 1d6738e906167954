// The `render` command.
#include "render/render.hpp"

#include "base/output_file.hpp"
#include "command.hpp"
#include "console.hpp"
#include "image/formats.hpp"
#include "open_device.hpp"
#include "options.hpp"
#include "render/program.hpp"
#include "timing_table.hpp"

namespace escapade {
namespace {

std::string choices_made(const Report& report) {
  const Plan& plan = report.plan;
  return fmt::format(
      "{} kernel, {} order, {} schedule, {} access, {} lanes in step; {} bands, {} launches, the longest {:.1f} ms",
      name_of(kernel_names, plan.kernel), order_name(plan), name_of(schedule_names, plan.schedule),
      name_of(access_names, plan.access), plan.lockstep, plan.bands(report.size).size(), report.launches.count,
      report.launches.longest.count());
}

void run_render(const Arguments& arguments) {
  const Stopwatch whole;
  set_verbosity(arguments);
  const Problem wanted = problem_of(scene_from(arguments));
  const Execution execution = execution_from(arguments);
  check_execution(wanted, execution);
  warn_about_look(wanted.scene);
  const auto paths = arguments.has("output") ? arguments.all("output") : std::vector<std::string>{"escapade.png"};
  check_distinct_outputs(arguments, {"output", "report", "dump-kernel"}, arguments.has("output") ? "" : paths.front());

  std::vector<std::unique_ptr<Sink>> owned;
  std::vector<Sink*> sinks;
  sinks.reserve(paths.size());
  for (const std::string& path : paths) {
    owned.push_back(open_for_flag("output", [&] { return open_sink(path, wanted.view.size); }));
    sinks.push_back(owned.back().get());
  }
  std::optional<OutputFile> report_file;
  if (const auto path = arguments.last("report")) open_for_flag("report", [&] { report_file.emplace(*path); });

  std::optional<OutputFile> kernel_file;
  if (const auto path = arguments.last("dump-kernel"))
    open_for_flag("dump-kernel", [&] { kernel_file.emplace(*path); });

  begin_work(wanted);
  const Stopwatch opening;
  Device& device = open_device(execution.device);
  const Milliseconds open_time = opening.elapsed();
  const Problem problem = fitted_with_warning(device, wanted);

  // Written first, because it is most wanted when it does not build.
  if (kernel_file) {
    const Plan plan = make_plan(problem, execution, device.info());
    kernel_file->write(iteration_program(problem, plan, device.info()).source.text());
    kernel_file->commit();
  }

  ProgressBar bar;
  Report report = render(device, problem, execution, sinks,
                         [&](Stage stage, double share) { bar.show(name_of(stage_names, stage), share); });
  report.stages[Stage::Open] = open_time;
  report.total = whole.elapsed();
  if (report_file) {
    report_file->write(to_json(report));
    report_file->finish();
  }
  for (Sink* sink : sinks) sink->commit();
  if (report_file) report_file->commit();

  for (const std::string& warning : report.warnings) log_warning(warning);
  log_detail(choices_made(report));
  log_info(timing_table(report));
  for (const std::string& path : paths) {
    if (path != "-") log_info("wrote " + path);
  }
}

}  // namespace

Command render_command() {
  const std::vector<Flag> outputs{
      {"output", "Output", "FILE",
       fmt::format("{}, or - for PNG on standard output; repeatable (escapade.png)", list_choices(sink_extensions())),
       'o'},
      {"report", "Output", "FILE.json", "Write the timings as JSON"},
      {"dump-kernel", "Output", "FILE.cl", "Write the OpenCL source of the iteration program"}};
  return {"render", "Render one picture", scene_operand, scene_operand_help, drawing_flags(outputs), run_render};
}

}  // namespace escapade
