// Implements the `render` command, which draws one picture.
#include "base/output_file.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/output_checks.hpp"
#include "image/sink.hpp"
#include "interop/load_scene.hpp"
#include "scene/scene_file.hpp"

namespace escapade {
namespace {

std::string choices_made(const Report& report) {
  const Plan& plan = report.plan;
  return fmt::format(
      "{} kernel, {} order, {} schedule, {} access, {} lanes in step; {} bands, {} launches, the longest {:.1f} ms",
      name_of(kernel_names, plan.kernel), order_name(plan), name_of(schedule_names, plan.schedule),
      name_of(access_names, plan.access), plan.lockstep, report.bands(), report.launches.count,
      report.launches.longest.count());
}

// Tells whether the file's records are those that the job would compute, but for their samples.
bool has_records_of(const Job& job, const RecordFile& file, const Scene& recorded) {
  const Scene& scene = job.scene;
  return scene.survey && survey_key(recorded) == survey_key(scene) && file.limit() == scene.survey->max_iter &&
         file.size() == job.view.size && file.size() == view_of(recorded.framing).size &&
         file.header().statistics.includes(job.statistics) &&
         (job.statistics.accumulators() == 0 || statistics_key(recorded) == statistics_key(scene));
}

// Finds an operand that holds the job's escape records, if there is one. The job then has the samples that it keeps.
std::optional<RecordFile> records_for(const Arguments& arguments, Job& job, Execution& execution) {
  for (const std::string& path : arguments.operands) {
    std::optional<RecordFile> file = RecordFile::open(path);
    if (!file) continue;
    const Scene recorded = scene_of(std::array{read_scene_source(path)});
    std::optional<std::uint64_t>& samples = job.scene.look.samples;
    // An EXR that is made from one with all its samples has them too.
    if (file->header().kept_samples > 1 && !arguments.has("keep-samples"))
      execution.keeps_samples = samples.value_or(most_samples) <= most_kept_samples;
    const bool lacks_samples = !samples || *samples > file->header().kept_samples;
    const bool asks_for_samples = lacks_samples && (arguments.has("samples") || samples != recorded.look.samples);
    if (asks_for_samples || !has_records_of(job, *file, recorded)) {
      log_info(
          fmt::format("{} was made with another view, size, formula, iteration, sampling or statistics, so this run "
                      "iterates afresh",
                      path));
      continue;
    }
    if (lacks_samples) {
      log_warning(fmt::format("{} keeps one sample a pixel; --samples {} iterates afresh", path,
                              samples ? std::to_string(*samples) : "auto"));
      samples = 1;
    }
    // A new EXR keeps all the statistics, with the settings that they were made under.
    job.statistics = file->header().statistics;
    job.scene.look.statistics = recorded.look.statistics;
    return file;
  }
  return std::nullopt;
}

// All that a run writes is opened before any work, so that a bad name is refused at once.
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
      if (scene.look.is_transparent()) open_for_flag("output", [&] { check_transparency(path); });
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
  const Scene scene = scene_from(arguments);
  Job wanted = job_of(scene);
  Execution execution = execution_from(arguments);
  const std::optional<RecordFile> records = records_for(arguments, wanted, execution);
  warn_about_look(scene, log_warning);
  RenderOutputs outputs(arguments, scene, wanted.view.size);
  check_execution(wanted, execution, channels_of(outputs.sinks));

  Engine& engine = start_engine(execution.device);
  const Job job = records ? wanted : engine.prepare(wanted, execution);
  // The kernel is written first, because it is most wanted when it does not build.
  if (outputs.kernel) {
    outputs.kernel->write(engine.kernel_source(job, execution, channels_of(outputs.sinks)));
    outputs.kernel->commit();
  }
  Report report = engine.render(job, execution, outputs.sinks, ProgressBar().progress(), records ? &*records : nullptr);
  report.total = whole.elapsed();
  outputs.commit(report);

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
  return {"render", "Render one picture", scene_operand, drawing_flags(outputs), run_render};
}

}  // namespace escapade
