// The `render` command.
#include "render/render.hpp"

#include "base/output_file.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/output_checks.hpp"
#include "cli/timing_table.hpp"
#include "commands/open_device.hpp"
#include "image/formats.hpp"
#include "interop/load_scene.hpp"
#include "render/delivery.hpp"
#include "render/recolor.hpp"
#include "render/stages/program.hpp"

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

// An operand that holds the scene's escape records, if there is one. The scene then has one sample, as they do.
std::optional<RecordFile> records_for(const Arguments& arguments, Scene& scene) {
  for (const std::string& path : arguments.operands) {
    std::optional<RecordFile> file = RecordFile::open(path);
    if (!file) continue;
    const Scene recorded = scene_of(std::array{read_scene_source(path)});
    const bool asks_for_samples =
        scene.look.samples > 1 && (arguments.has("samples") || scene.look.samples != recorded.look.samples);
    if (asks_for_samples || !has_same_records(recorded, scene) || file->size() != view_of(scene.framing).size ||
        file->limit() != scene.survey->max_iter) {
      log_info(fmt::format(
          "{} was made with another view, size, formula, iteration or sampling, so this run iterates afresh", path));
      continue;
    }
    if (scene.look.samples > 1)
      log_warning(fmt::format("{} keeps one sample a pixel; --samples {} iterates afresh", path, scene.look.samples));
    scene.look.samples = 1;
    return file;
  }
  return std::nullopt;
}

// All that a run writes, opened before any work so that a bad name is refused at once.
struct RenderOutputs {
  std::vector<std::string> paths;
  std::vector<std::unique_ptr<Sink>> owned;
  std::vector<Sink*> sinks;
  std::optional<OutputFile> report;
  std::optional<OutputFile> kernel;

  RenderOutputs(const Arguments& arguments, const Scene& scene, Size size)
      : paths(arguments.has("output") ? arguments.all("output") : std::vector<std::string>{"escapade.png"}) {
    check_outputs(arguments, scene, {"output", "report", "dump-kernel"}, arguments.has("output") ? "" : paths.front());
    for (const std::string& path : paths) {
      owned.push_back(open_for_flag("output", [&] { return open_sink(path, size); }));
      sinks.push_back(owned.back().get());
    }
    if (const auto path = arguments.last("report")) open_for_flag("report", [&] { report.emplace(*path); });
    if (const auto path = arguments.last("dump-kernel")) open_for_flag("dump-kernel", [&] { kernel.emplace(*path); });
  }

  void commit(const Report& done) {
    if (report) {
      report->write(to_json(done));
      report->finish();
    }
    for (Sink* sink : sinks) sink->commit();
    if (report) report->commit();
  }
};

void run_render(const Arguments& arguments) {
  const Stopwatch whole;
  set_verbosity(arguments);
  Scene scene = scene_from(arguments);
  std::optional<RecordFile> records = records_for(arguments, scene);
  Job wanted = job_of(scene);
  const Execution execution = execution_from(arguments);
  RenderOutputs outputs(arguments, scene, wanted.view.size);
  wanted.records_distances = any_wants(outputs.sinks, Content::Records);
  check_execution(wanted, execution);
  warn_about_look(wanted.scene);

  if (!records) begin_work(wanted);
  const Stopwatch opening;
  Device& device = open_device(execution.device, records ? nullptr : &wanted);
  const Milliseconds open_time = opening.elapsed();
  const Job job = records ? wanted : fitted_with_warning(device, wanted);

  // Written first, because it is most wanted when it does not build.
  if (outputs.kernel) {
    const Plan plan = make_plan(job, execution, device.info());
    outputs.kernel->write(iteration_program(job, plan, device.info()).source.text());
    outputs.kernel->commit();
  }

  Report report = [&] {
    ProgressBar bar;
    const auto progress = [&](Stage stage, double share) { bar.show(name_of(stage_names, stage), share); };
    return records ? recolor(device, job, execution, *records, outputs.sinks, progress)
                   : render(device, job, execution, outputs.sinks, progress);
  }();
  report.stages[Stage::Open] = open_time;
  report.total = whole.elapsed();
  outputs.commit(report);

  for (const std::string& warning : report.warnings) log_warning(warning);
  log_detail(choices_made(report));
  log_info(timing_table(report));
  for (const std::string& path : outputs.paths) {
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
