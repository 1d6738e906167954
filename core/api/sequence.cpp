// Runs a sequence: finds the missing frames, renders them, and makes the videos.
#include <numeric>

#include "api/engine.hpp"
#include "base/output_file.hpp"
#include "device/discovery.hpp"
#include "sequence/encoder.hpp"
#include "sequence/strips/producer.hpp"

namespace escapade {

class Engine::SequenceDriver {
 public:
  // The constructor refuses all the bad input that shows without a device.
  SequenceDriver(Engine& engine, const SequenceRequest& request, SequenceFiles files, FrameSelection selection)
      : engine_(engine), request_(request), files_(std::move(files)), selection_(std::move(selection)) {
    // The first check has no outputs, so that ffmpeg is never tried on a frame past the limit.
    check_sequence(files_.sequence, request_.execution, {});
    open_outputs();
    segments_ = segments_of(request_, files_.sequence, selection_.range, videos_);
    check_sequence(files_.sequence, request_.execution, outputs());
    if (!selection_.strips.empty()) with_context("--strips", [&] { check_writable(selection_.strips / "strips"); });
    try {
      find_missing_frames();
    } catch (const InputError&) {
      check_same_reuse(request_);
      // The mismatched files are this command's own if the device lacks FP64, so the device must be opened to tell.
      if (!existing_files_without_fp64(request_)) throw;
      open_devices();
      if (files_.sequence.deepest().precision() == Precision::Double) throw;
    }
  }

  SequenceReport render(const Progress& progress) {
    if (!selection_.missing.empty() && renderers_.empty()) open_devices();
    for (const std::string& warning : resume_warnings_) engine_.warn_(warning);
    SequenceReport report{{.size = files_.sequence.size()}, request_.reuse};
    if (!selection_.missing.empty()) {
      report = render_sequence(renderers_, files_.sequence, request_.execution, selection_, outputs(), progress);
    }
    report.frames_found = selection_.range.size() - selection_.missing.size();
    // A shard has not looked at the segments of the others.
    for (std::uint32_t frame = selection_.range.first; frame < selection_.range.end && files_.patterns.empty(); ++frame)
      report.frames_found -= selection_.shard.owns(frame) ? 0 : 1;
    return report;
  }

  void finish_outputs(const Progress& progress) {
    for (FrameOutput* output : outputs()) output->finish();
    const auto source = request_.outputs.video_source();
    for (const auto& segments : segments_) {
      if (source) segments->encode_from(files_.patterns[*source], selection_.shard, progress);
      if (!selection_.is_shard) segments->join();
    }
    if (!source || !segments_.empty()) return;
    for (const Video& video : videos_) encode_frames(files_.patterns[*source], selection_.range, video, progress);
  }

 private:
  std::vector<FrameOutput*> outputs() {
    std::vector<FrameOutput*> all;
    all.reserve(files_.patterns.size() + live_.size() + segments_.size());
    for (FrameFiles& files : files_.patterns) all.push_back(&files);
    if (request_.outputs.receiver != nullptr) all.push_back(request_.outputs.receiver);
    for (const auto& output : live_) all.push_back(output.get());
    for (const auto& segments : segments_) {
      if (!request_.outputs.video_source()) all.push_back(segments.get());
    }
    return all;
  }

  void check_transparent_outputs() {
    if (!request_.outputs.videos.empty())
      throw InputError("cannot write {}: a video has no transparency; write .png frames, or give --interior a color",
                       request_.outputs.videos.front());
    for (const FrameFiles& files : files_.patterns) check_transparency(files.pattern().text());
  }

  void add_sound_track(Video& video) {
    const auto second_of = [&](std::uint32_t frame) { return frame / video.fps; };
    sound_tracks_.push_back(with_context("--audio " + shown(video.options.audio), [&] {
      return encode_sound_track(video, second_of(selection_.range.first), second_of(selection_.range.end));
    }));
    video.sound_track = sound_tracks_.back().descriptor();
  }

  void open_outputs() {
    if (request_.scene().look.is_transparent()) with_context("--output", [&] { check_transparent_outputs(); });
    for (Video& video : videos_) {
      with_context("--output", [&] { check_video(video); });
      if (!video.options.audio.empty() && !selection_.is_shard) add_sound_track(video);
      if (!request_.outputs.video_source() && request_.outputs.segments.empty()) live_.push_back(open_video(video));
    }
    if (request_.outputs.stream)
      live_.push_back(with_context("--output", [&] { return open_frame_stream(files_.sequence.size()); }));
  }

  void find_missing_frames() {
    FrameNumbers& missing = selection_.missing;
    missing.resize(live_.empty() && request_.outputs.receiver == nullptr ? 0 : selection_.range.size());
    std::iota(missing.begin(), missing.end(), selection_.range.first);
    selection_.damaged.clear();
    resume_warnings_.clear();
    for (FrameFiles& files : files_.patterns) {
      const ResumeState found = with_context(
          "--output", [&] { return files.resume_state(selection_.range, request_.on_mismatch, selection_.shard); });
      missing = union_of(missing, found.missing);
      selection_.damaged = union_of(selection_.damaged, found.damaged);
      for (const std::uint32_t frame : found.damaged)
        resume_warnings_.push_back(files.pattern().path(frame) + " is damaged, and is rendered again");
      if (!found.warning.empty()) resume_warnings_.push_back(found.warning);
    }
    for (const auto& segments : segments_) {
      if (request_.outputs.video_source()) break;
      std::vector<FrameRange> lacking = segments->lacking(selection_.shard);
      missing = union_of(missing, frames_in(lacking));
      segments->expect(std::move(lacking));
    }
  }

  // A frame's stamp depends on the precision, so a device that lowers the precision makes another sequence.
  void open_devices() {
    for (const std::string& warning : files_.sequence.warnings()) engine_.warn_(warning);
    if (may_have_long_tails(files_.sequence)) expect_extra_queues();
    const Precision precision = engine_.prepare(files_.sequence.deepest(), request_.execution, true).precision();
    for (const auto& renderer : engine_.renderers_) renderers_.push_back(renderer.get());
    if (precision == files_.sequence.deepest().precision()) return;
    files_ = files_of(request_, precision, request_.reuse);
    segments_ = segments_of(request_, files_.sequence, selection_.range, videos_);
    check_sequence(files_.sequence, request_.execution, outputs());
    find_missing_frames();
  }

  Engine& engine_;
  const SequenceRequest& request_;
  SequenceFiles files_;
  FrameSelection selection_;
  std::vector<Video> videos_ = videos_of(request_, files_.sequence);
  std::vector<OutputFile> sound_tracks_;
  std::vector<std::unique_ptr<Segments>> segments_;
  // These videos and streams take frames as they are rendered, and so need every frame.
  std::vector<std::unique_ptr<FrameOutput>> live_;
  std::vector<std::string> resume_warnings_;
  std::vector<DeviceRenderer*> renderers_;
};

SequenceReport Engine::sequence(const SequenceRequest& request, SequenceFiles wanted, FrameSelection selection,
                                const Progress& progress) {
  const bool keeps_strips = !selection.strips.empty();
  const Shard shard = selection.shard;
  const bool has_idle_shards = shard.run > 1 && divide_up(selection.range.size(), shard.run) < shard.count;
  SequenceDriver run(*this, request, std::move(wanted), std::move(selection));
  warn_about_look(request.scene(), warn_, request.motion.drift);
  if (request.video.bits > request.scene().look.depth && !request.outputs.videos.empty()) {
    warn_("--video-bits 10 gains little from frames of 8 bits; render them with --depth 16");
  }
  if (!request.outputs.segments.empty() && std::ranges::any_of(request.video.ffmpeg_arguments, names_a_filter))
    warn_(
        "--ffmpeg-arg: a filter starts again with each segment, which shows if it depends on the time, as a fade does");
  if (has_idle_shards) {
    warn_(fmt::format("a shard takes whole segments of {} frames, so some of these shards have none; use fewer",
                      shard.run));
  }
  for (const std::string& path : request.outputs.videos) {
    const double fps = played_fps({.path = path, .fps = request.motion.fps});
    if (fps == request.motion.fps) continue;
    warn_(fmt::format("{0} plays at most {1:g} frames a second, so it lasts longer; use --fps {1:g}", path, fps));
  }
  if (const auto objection =
          request.reuse && !keeps_strips ? objection_to_strips(request.keys, request.motion) : std::nullopt) {
    warn_(fmt::format("--reuse on: {}; --reuse off costs less", *objection));
  }

  SequenceReport report = run.render(progress);
  const Stopwatch finishing;
  run.finish_outputs(progress);
  report.whole.stages[Stage::Encode] += finishing.elapsed();
  report.whole.stages[Stage::Open] = std::exchange(open_time_, {});
  for (const std::string& warning : report.whole.warnings) warn_(warning);
  return report;
}

}  // namespace escapade
