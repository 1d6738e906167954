// The `zoom` command.
#include <cmath>
#include <numeric>

#include "base/output_file.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/timing_table.hpp"
#include "commands/open_device.hpp"
#include "commands/zoom_edition.hpp"
#include "sequence/frame_stream.hpp"

namespace escapade {
namespace {

using OwnedOutlets = std::vector<std::unique_ptr<FrameOutput>>;

// One run of the command. Its constructor refuses all the bad input that shows without a device.
class ZoomRun {
 public:
  ZoomRun(const ZoomRequest& request, Edition edition, FrameSelection selection)
      : request_(request), edition_(std::move(edition)), selection_(std::move(selection)) {
    // First without outlets, so that ffmpeg is never tried on a frame past the limit.
    check_production(edition_.sequence, request_.execution, {});
    open_for_flag("output", [&] { open_outputs(); });
    check_production(edition_.sequence, request_.execution, outputs());
    if (!selection_.strips.empty()) open_for_flag("strips", [&] { check_writable(selection_.strips / "strips"); });
    if (request_.report) open_for_flag("report", [&] { check_writable(*request_.report); });
    try {
      resume_state();
    } catch (const InputError&) {
      check_same_reuse(request_);
      // The files in the way may be those of this very command, which only the device can tell.
      if (!begun_without_fp64(request_)) throw;
      settle_devices();
      if (edition_.sequence.deepest.precision() == Precision::Double) throw;
    }
  }

  SequenceReport render() {
    if (!selection_.missing.empty() && devices_.empty()) {
      begin_work(edition_.sequence.deepest);
      settle_devices();
    }
    for (const std::string& warning : stock_warnings_) log_warning(warning);
    SequenceReport report;
    report.whole.size = edition_.sequence.deepest.view.size;
    report.reuse = request_.reuse;
    if (!selection_.missing.empty()) {
      ProgressBar bar(ProgressBar::InLogs::Lines);
      const SequenceProgress progress = [&](const SequenceStatus& status) {
        if (status.reference_share) return bar.show("reference", *status.reference_share);
        bar.count_with_estimate("frames", status.frames_written, status.frames, status.time_left);
      };
      report = produce(devices_, edition_.sequence, request_.execution, selection_, outputs(),
                       bar.is_watched() ? progress : SequenceProgress());
    }
    report.whole.stages[Stage::Open] = open_time_;
    return report;
  }

  void finish_outputs() {
    for (FrameOutput* output : outputs()) output->finish();
    const auto source = request_.outputs.video_source();
    if (!source) return;
    for (const std::string& path : request_.outputs.videos) {
      ProgressBar bar(ProgressBar::InLogs::Lines);
      encode_frames(edition_.files[*source], selection_.range, video_at(path),
                    std::bind_front(&ProgressBar::count, &bar, "video"));
    }
  }

  void log_summary(const SequenceReport& report) const {
    for (const std::string& warning : report.whole.warnings) log_warning(warning);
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
    log_info(frames_summary(report));
    for (const FramePattern& pattern : request_.outputs.patterns) {
      if (report.frames_rendered > 0) log_info("wrote " + pattern.text());
    }
    for (const std::string& path : request_.outputs.videos) log_info("wrote " + path);
  }

 private:
  [[nodiscard]] Video video_at(const std::string& path) const {
    return {path, edition_.sequence.deepest.view.size, request_.motion.fps, request_.video};
  }

  [[nodiscard]] std::string frames_summary(const SequenceReport& report) const {
    const double rate = static_cast<double>(report.frames_rendered) / Seconds(report.whole.total).count();
    const std::size_t there = selection_.range.end - selection_.range.first - selection_.missing.size();
    return fmt::format("{} frames rendered{}{}", report.frames_rendered,
                       rate > 0 ? fmt::format(", {} frames/s", with_prefix(rate)) : "",
                       there > 0 ? fmt::format("; {} were already there", there) : "");
  }

  std::vector<FrameOutput*> outputs() {
    std::vector<FrameOutput*> all;
    all.reserve(edition_.files.size() + live_.size());
    for (FrameFiles& files : edition_.files) all.push_back(&files);
    for (const auto& output : live_) all.push_back(output.get());
    return all;
  }

  void open_outputs() {
    const auto source = request_.outputs.video_source();
    for (const std::string& path : request_.outputs.videos) {
      if (source) {
        check_encoding(edition_.files[*source], video_at(path));
      } else {
        live_.push_back(open_video(video_at(path)));
      }
    }
    if (request_.outputs.stream) live_.push_back(open_frame_stream(edition_.sequence.deepest.view.size));
  }

  void resume_state() {
    FrameNumbers& missing = selection_.missing;
    missing.resize(live_.empty() ? 0 : selection_.range.end - selection_.range.first);
    std::iota(missing.begin(), missing.end(), selection_.range.first);
    selection_.damaged.clear();
    stock_warnings_.clear();
    for (FrameFiles& files : edition_.files) {
      const ResumeState found = open_for_flag(
          "output", [&] { return files.resume_state(selection_.range, request_.foreign, selection_.shard); });
      missing = in_either(missing, found.missing);
      selection_.damaged = in_either(selection_.damaged, found.damaged);
      for (const std::uint32_t frame : found.damaged)
        stock_warnings_.push_back(files.pattern().path(frame) + " is damaged, and is rendered again");
      if (!found.warning.empty()) stock_warnings_.push_back(found.warning);
    }
  }

  // Frames say what precision made them, so a device that lowers it makes another edition.
  void settle_devices() {
    const Job& wanted = edition_.sequence.deepest;
    const Stopwatch opening;
    devices_ = open_devices(request_.execution.device, wanted);
    open_time_ = opening.elapsed();
    if (fitted_with_warning(*devices_.front(), wanted).precision() == wanted.precision()) return;
    edition_ = edition_of(request_, Precision::Single, request_.reuse);
    check_production(edition_.sequence, request_.execution, outputs());
    resume_state();
  }

  const ZoomRequest& request_;
  Edition edition_;
  FrameSelection selection_;
  OwnedOutlets live_;  // The videos and the stream that take frames as they are rendered, and so need them all.
  std::vector<std::string> stock_warnings_;
  std::vector<Device*> devices_;
  Milliseconds open_time_{};
};

void warn_about_videos(const ZoomRequest& request) {
  if (request.video.bits > request.scene.look.depth && !request.outputs.videos.empty()) {
    log_warning("--video-bits 10 gains little from frames of 8 bits; render them with --depth 16");
  }
  for (const std::string& path : request.outputs.videos) {
    const double fps = played_fps({.path = path, .fps = request.motion.fps});
    if (fps == request.motion.fps) continue;
    log_warning(fmt::format("{0} plays at most {1:g} frames a second, so it lasts longer; use --fps {1:g}", path, fps));
  }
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
  Edition edition = edition_of(request, request.scene.iteration.precision, request.reuse);
  FrameSelection selection = selection_from(arguments, edition.sequence.path.frames());
  if (request.only_checks) return check_frames(request, edition, selection.range);

  ZoomRun run(request, std::move(edition), std::move(selection));
  warn_about_look(request.scene);
  warn_about_videos(request);
  if (const auto objection = request.reuse ? objection_to_strips(request.scene, request.motion) : std::nullopt;
      objection && !arguments.has("strips")) {
    log_warning(fmt::format("--reuse on: {}; --reuse off costs less", *objection));
  }
  SequenceReport report = run.render();
  const Stopwatch finishing;
  run.finish_outputs();
  report.whole.stages[Stage::Encode] += finishing.elapsed();
  report.whole.total = whole.elapsed();
  if (request.report) write_sequence_report(*request.report, report);
  run.log_summary(report);
}

}  // namespace

Command zoom_command() {
  return {"zoom", "Render a zoom as a movie or as frames", scene_operand, scene_operand_help, zoom_flags(), run_zoom};
}

}  // namespace escapade
