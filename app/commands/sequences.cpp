// Implements the `zoom` and `animate` commands, which render a sequence as a video or as frames.
#include <algorithm>
#include <filesystem>

#include "base/output_file.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/output_checks.hpp"
#include "image/sink.hpp"

namespace escapade {
namespace {

constexpr std::string_view default_video = "escapade.mp4";

FrameRange parse_frame_range(std::string_view text, std::uint32_t frames) {
  const auto parts = split(text, ':');
  if (parts.size() != 2) throw InputError("write A:B for the frames from A up to and not including B, as 0:100");
  const auto frame_or = [](std::string_view part, std::uint32_t otherwise) {
    return part.empty() ? otherwise : static_cast<std::uint32_t>(parse_count(part, 0, most_frames));
  };
  const FrameRange range{frame_or(parts[0], 0), frame_or(parts[1], frames)};
  if (range.first >= frames || range.end > frames) {
    throw InputError("the sequence has {0} frames, numbered from 0; stay within 0:{0}", frames);
  }
  if (range.first >= range.end) {
    throw InputError("the range is empty, since A:B stops before B; write {0}:{1} for frame {0} alone", range.first,
                     range.first + 1);
  }
  return range;
}

Shard parse_shard(std::string_view text) {
  const auto parts = split(text, '/');
  if (parts.size() != 2) throw InputError("write the shard's number and how many there are, as 0/8");
  const auto index = static_cast<std::uint32_t>(parse_count(parts[0], 0, most_frames));
  const auto count = static_cast<std::uint32_t>(parse_count(parts[1], 1, most_frames));
  if (index >= count) throw InputError("shards are numbered from 0; use 0/{0} to {1}/{0}", count, count - 1);
  return {index, count};
}

void add_sequence_output(SequenceOutputs& outputs, const std::string& path) {
  const std::string stem = std::filesystem::path(path).stem();
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  if (path == "-") {
    outputs.stream = true;
  } else if (is_video(path) && looks_like_pattern(stem) && stem.ends_with('d')) {
    throw InputError("{}: a video is one file; leave out the number, or write frames as {}", shown(path),
                     list_choices(sink_extensions()));
  } else if (is_video(path)) {
    outputs.videos.push_back(path);
  } else if (std::ranges::count(sink_extensions(), extension) > 0) {
    outputs.patterns.emplace_back(path);
  } else if (looks_like_pattern(path)) {
    throw InputError("{}: frames cannot have this format; end the pattern in {}", shown(path),
                     list_choices(sink_extensions()));
  } else {
    throw InputError("{} is neither a video nor a pattern; end it in {}, or name frames as frames/%05d.png",
                     shown(path), list_choices(video_extensions()));
  }
}

bool is_frame_of(const SequenceOutputs& outputs, const std::filesystem::path& file) {
  return std::ranges::any_of(outputs.patterns, [&](const FramePattern& pattern) {
    const auto number = pattern.number_of(file.filename().native());
    return number &&
           weakly_canonical(absolute(file)) == weakly_canonical(std::filesystem::absolute(pattern.path(*number)));
  });
}

SequenceOutputs sequence_outputs_from(const Arguments& arguments, const Scene& scene) {
  SequenceOutputs outputs;
  for (const std::string& path : arguments.all("output")) {
    open_for_flag("output", [&] { add_sequence_output(outputs, path); });
  }
  if (arguments.last("segments") == "")
    throw InputError("--segments \"\": give a folder's name, or leave the flag out");
  outputs.segments = arguments.last("segments").value_or("");
  const std::string implied(arguments.has("output") ? "" : default_video);
  if (!implied.empty()) outputs.videos.push_back(implied);
  check_outputs(arguments, scene, {"output", "report", "strips", "segments"}, implied);
  for (const std::string& report : arguments.all("report")) {
    if (is_frame_of(outputs, report))
      throw InputError("--report {}: that would replace a frame; name another file", shown(report));
  }
  return outputs;
}

bool reuse_from(const Arguments& arguments, const SequenceRequest& request) {
  const bool has_only_videos = request.outputs.patterns.empty() && !request.outputs.stream;
  if (!arguments.has("reuse"))
    return arguments.has("strips") || (has_only_videos && !objection_to_strips(request.keys, request.motion));
  const bool reuse = parse_flag(arguments, "reuse", "", choice_type(switches).parse);
  if (!reuse && arguments.has("strips")) {
    throw InputError("--strips: with --reuse off there are no strips to keep; use --reuse on, or leave --strips out");
  }
  return reuse;
}

void check_modes(const Arguments& arguments, const SequenceOutputs& outputs) {
  for (const std::string_view flag : {"segments", "audio"}) {
    if (arguments.has(flag) && outputs.videos.empty())
      throw InputError("--{}: no output is a video; add one, as -o movie.mp4", flag);
  }
  if (arguments.has("check") && outputs.patterns.empty() && outputs.segments.empty()) {
    throw InputError("--check looks at frame files or segments; name them, as -o frames/%05d.png or --segments FOLDER");
  }
  if (arguments.has("check") && arguments.has("shard")) {
    throw InputError("--check looks at the frames of all shards; leave --shard out");
  }
  if (arguments.has("shard") && (outputs.stream || (!outputs.videos.empty() && outputs.segments.empty()))) {
    throw InputError(
        "--shard: a video or a stream needs every frame; give each shard only -o frames/%05d.png, or --segments "
        "FOLDER beside the video, and then run once without --shard and with -o zoom.mp4");
  }
}

// Throws InputError for a bad value, and for flags that do not go together. It makes no file.
SequenceRequest request_from(const Arguments& arguments, std::vector<Key> keys,
                             std::span<const Setting<Motion>> own_settings) {
  SequenceRequest request{std::move(keys)};
  request.execution = execution_from(arguments);
  apply_flags(arguments, motion_settings(), request.motion);
  apply_flags(arguments, own_settings, request.motion);
  apply_flags(arguments, video_settings(), request.video);
  request.outputs = sequence_outputs_from(arguments, request.scene());
  check_modes(arguments, request.outputs);
  if (!arguments.has("fps") && request.outputs.patterns.empty()) {
    for (const std::string& path : request.outputs.videos)
      request.motion.fps = played_fps({.path = path, .fps = request.motion.fps});
  }
  if (arguments.has("draft")) {
    // A draft refuses what the full sequence would.
    std::ignore = Timeline(request.keys, request.motion);
    request.motion = draft_of(request.motion);
    for (Key& key : request.keys) key.scene = draft_of(key.scene);
  }
  request.reuse = reuse_from(arguments, request);
  if (request.execution.kernel == Kernel::Polar &&
      (!request.outputs.patterns.empty() || arguments.has("strips") || arguments.has("segments"))) {
    throw InputError("--kernel polar: it rounds differently, so its files would mix with others; use tuned or plain");
  }
  request.on_mismatch = arguments.has("force") ? OnMismatch::Replace : OnMismatch::Refuse;
  const auto has_many_bits = [&](const std::string& path) {
    return bits_of({.path = path, .options = request.video}) > 8;
  };
  if (std::ranges::any_of(request.outputs.videos, has_many_bits) && !request.outputs.video_source()) {
    for (Key& key : request.keys) key.scene.look.depth = 16;
  }
  if (resume_look_of_1_0(request))
    log_warning(
        "the frames on disk have the look that release 1.0.0 imported, so this run keeps it; --force draws all in the "
        "author's");
  return request;
}

FrameSelection selection_from(const Arguments& arguments, std::uint32_t frames, double fps) {
  FrameSelection selection;
  selection.range = parse_flag(arguments, "frame-range", ":", parse_frame_range, frames);
  selection.shard = parse_flag(arguments, "shard", "0/1", parse_shard);
  selection.is_shard = arguments.has("shard");
  if (arguments.has("segments")) selection.shard.run = frames_a_segment(fps);
  selection.batch = parse_flag(arguments, "batch", "auto", count_or_word("N", 1, most_frames).parse);
  if (arguments.last("strips") == "") throw InputError("--strips \"\": give a folder's name, or leave the flag out");
  selection.strips = arguments.last("strips").value_or("");
  selection.reports_frames = arguments.has("report");
  return selection;
}

// Prints the ranges of the missing frames, and throws RunError if there are any.
void check_frames(const FrameNumbers& lacking, std::uint32_t count, bool has_segments) {
  if (lacking.empty()) return log_info(fmt::format("all {} frames are there", count));
  std::string ranges;
  for (std::size_t first = 0, i = 1; i <= lacking.size(); ++i) {
    if (i < lacking.size() && lacking[i] == lacking[i - 1] + 1) continue;
    ranges += fmt::format("{}:{}\n", lacking[first], lacking[i - 1] + 1);
    first = i;
  }
  print_data(ranges);
  throw RunError("{} of {} frames{} are missing; run without --check to make them", lacking.size(), count,
                 has_segments ? ", or their segments," : "");
}

void log_summary(const SequenceReport& report, const SequenceOutputs& outputs, bool is_shard) {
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
  for (const std::string& path : outputs.videos)
    log_info(is_shard
                 ? fmt::format("the segments of {} that this shard makes are in {}", path, outputs.segments.string())
                 : "wrote " + path);
}

void run_sequence(const Arguments& arguments, const SequenceRequest& request, const Stopwatch& whole) {
  SequenceFiles files = files_of(request);
  const FrameSelection selection = selection_from(arguments, files.sequence.path().frames(), request.motion.fps);
  const FrameRange range = selection.range;
  if (arguments.has("check"))
    return check_frames(lacking_frames(request, files, range, log_warning), range.size(),
                        !request.outputs.segments.empty());

  const std::optional<std::string> report_path = arguments.last("report");
  if (report_path) open_for_flag("report", [&] { check_writable(*report_path); });
  Engine& engine = start_engine(request.execution.device);
  SequenceReport report =
      engine.sequence(request, std::move(files), selection, ProgressBar(ProgressBar::InLogs::Lines).progress());
  report.whole.total = whole.elapsed();
  if (report_path) {
    make_folder(std::filesystem::path(*report_path).parent_path());
    replace_file(*report_path, to_json(report));
  }
  log_summary(report, request.outputs, selection.is_shard);
}

void run_zoom(const Arguments& arguments) {
  const Stopwatch whole;
  run_sequence(arguments, request_from(arguments, {{scene_from(arguments)}}, zoom_settings()), whole);
}

// Each operand is a scene of its own, and the flags apply to them all.
void run_animate(const Arguments& arguments) {
  const Stopwatch whole;
  if (arguments.operands.size() < 2) {
    throw InputError(
        "animate moves from scene to scene; give two or more, as a.png b.toml, or use `escapade zoom` for one");
  }
  std::vector<Key> keys;
  for (const std::string& path : arguments.operands) {
    const Key& key = keys.emplace_back(Key{scene_from({{path}, arguments.flags}), shown(path)});
    check_outputs(arguments, key.scene, {"output", "report"});
  }
  const SequenceRequest request = request_from(arguments, std::move(keys), animation_settings());
  for (const std::string& path : arguments.operands) {
    if (is_frame_of(request.outputs, path))
      throw InputError("--output: a frame would replace the key {}; write the frames to another folder", shown(path));
  }
  run_sequence(arguments, request, whole);
}

std::vector<Flag> sequence_flags(std::span<const Setting<Motion>> own_settings, const std::vector<Flag>& own_work) {
  std::vector<Flag> flags;
  add_flags(flags, own_settings);
  add_flags(flags, motion_settings());
  flags.push_back({"draft", "Sequence", "", "A quick preview with the same timing: 480x270, at 15 frames a second"});
  const std::vector<Flag> work{
      {"reuse", "Work", "on|off",
       "Compute each doubling of a zoom once, and resample frames from it (on for videos, if it pays)"},
      {"frame-range", "Work", "A:B", "Only the frames from A up to and not including B; either may be left out"},
      {"shard", "Work", "I/N", "Only part I, from 0, of N parts of about equal cost"},
      {"batch", "Work", "N|auto", "The most frames in a launch (auto)"},
      {"force", "Work", "", "Replace frames that were made with other settings"},
      {"check", "Work", "", "Render nothing; print the missing frames as ranges, and exit with 1 if there are any"}};
  flags.insert(flags.end(), work.begin(), work.end());
  flags.insert(flags.end(), own_work.begin(), own_work.end());
  add_flags(flags, video_settings());
  flags.push_back({"segments", "Video", "FOLDER",
                   "Encode the video in pieces that are kept here, so that it resumes and takes --shard"});
  flags.push_back(
      {"output", "Output", "FILE",
       fmt::format("{}; a pattern such as frames/%05d.png; or - for PNGs on standard output; repeatable ({})",
                   list_choices(video_extensions()), default_video),
       'o'});
  flags.push_back({"report", "Output", "FILE.json", "Write the timings, in all and for each frame, as JSON"});
  return drawing_flags(flags);
}

}  // namespace

Command zoom_command() {
  const Flag strips{"strips", "Work", "FOLDER",
                    "Keep what --reuse computes, to resume or to color again without iterating"};
  return {"zoom", "Render a zoom as a movie or as frames", scene_operand, sequence_flags(zoom_settings(), {strips}),
          run_zoom};
}

Command animate_command() {
  const Operand keys{
      "SCENE", "Two or more scene files, or pictures that carry one; each is a key frame, and flags apply to all"};
  return {"animate", "Move from scene to scene, as a movie or as frames", keys,
          sequence_flags(animation_settings(), {}), run_animate};
}

}  // namespace escapade
