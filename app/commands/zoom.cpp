// The `zoom` command.
#include "base/output_file.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/timing_table.hpp"
#include "commands/zoom_request.hpp"

namespace escapade {
namespace {

// Prints the ranges of the frames that are lacking, and throws RunError if there are any.
void check_frames(const FrameNumbers& lacking, std::uint32_t count) {
  if (lacking.empty()) return log_info(fmt::format("all {} frames are there", count));
  std::string ranges;
  for (std::size_t first = 0, i = 1; i <= lacking.size(); ++i) {
    if (i < lacking.size() && lacking[i] == lacking[i - 1] + 1) continue;
    ranges += fmt::format("{}:{}\n", lacking[first], lacking[i - 1] + 1);
    first = i;
  }
  print_data(ranges);
  throw RunError(
      "{} of {} frames are missing, damaged or made with other settings; run without --check to render them, and with "
      "--force to replace any others",
      lacking.size(), count);
}

void log_summary(const SequenceReport& report, const ZoomOutputs& outputs) {
  for (const DeviceShare& share : report.devices) {
    log_detail(fmt::format("{}: {} frames and {} strips", share.name, share.frames, share.strips));
  }
  if (report.frames_rendered > 0) {
    log_detail(fmt::format("reuse {}, at most {} frames in a launch", report.reuse ? "on" : "off", report.batch));
    log_info(timing_table(report.whole));
  }
  if (report.strips_computed + report.strips_loaded > 0) {
    log_info(fmt::format("{} strips computed, {} loaded", report.strips_computed, report.strips_loaded));
  }
  const double rate = static_cast<double>(report.frames_rendered) / Seconds(report.whole.total).count();
  log_info(fmt::format("{} frames rendered{}{}", report.frames_rendered,
                       rate > 0 ? fmt::format(", {} frames/s", with_prefix(rate)) : "",
                       report.frames_found > 0 ? fmt::format("; {} were already there", report.frames_found) : ""));
  for (const FramePattern& pattern : outputs.patterns) {
    if (report.frames_rendered > 0) log_info("wrote " + pattern.text());
  }
  for (const std::string& path : outputs.videos) log_info("wrote " + path);
}

void write_sequence_report(const std::string& path, const SequenceReport& report) {
  make_folder(std::filesystem::path(path).parent_path());
  OutputFile file(path);
  file.write(to_json(report));
  file.commit();
}

void run_zoom(const Arguments& arguments) {
  const Stopwatch whole;
  set_verbosity(arguments);
  const ZoomRequest request = zoom_request(arguments);
  SequenceFiles files = files_of(request);
  const FrameSelection selection = selection_from(arguments, files.sequence.path.frames());
  const FrameRange range = selection.range;
  if (arguments.has("check"))
    return check_frames(lacking_frames(request, files, range, log_warning), range.end - range.first);

  const std::optional<std::string> report_path = arguments.last("report");
  if (report_path) open_for_flag("report", [&] { check_writable(*report_path); });
  Engine& engine = start_engine(request.execution.device);
  SequenceReport report =
      engine.zoom(request, std::move(files), selection, ProgressBar(ProgressBar::InLogs::Lines).progress());
  report.whole.total = whole.elapsed();
  if (report_path) write_sequence_report(*report_path, report);
  log_summary(report, request.outputs);
}

}  // namespace

Command zoom_command() {
  return {"zoom", "Render a zoom as a movie or as frames", scene_operand, scene_operand_help, zoom_flags(), run_zoom};
}

}  // namespace escapade
