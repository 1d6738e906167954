#include <fmt/format.h>
#include <gtest/gtest.h>

#include <chrono>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <thread>

#include "app/process.hpp"
#include "support/pictures.hpp"

namespace escapade {
namespace {

namespace fs = std::filesystem;

// Files by name, each with a hash of its bytes, so that a failure prints little.
using FileHashes = std::map<std::string, std::size_t>;

const std::string small_zoom = "zoom --center -0.7453,0.1127 --zoom 615 --size 64x36 ";

testing::AssertionResult says(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << text << "\" lacks \"" << part << '"';
}

class Zoom : public testing::Test, public Shell {
 public:
  std::string command = small_zoom;

  // Returns the report.
  nlohmann::json zoom(const std::string& flags, const std::string& environment = "") {
    const Outcome outcome = run(environment + " \"$ESCAPADE\" " + command + "--report report.json " + flags);
    if (outcome.code != 0) throw std::runtime_error(flags + ": " + outcome.err);
    return nlohmann::json::parse(read_file(folder() / "report.json"));
  }

  int rendered_by(const std::string& flags, const std::string& environment = "") {
    return zoom(flags, environment).at("frames_rendered");
  }

  [[nodiscard]] FileHashes frames_in(std::string_view name) const {
    FileHashes frames;
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder() / name, absent)) {
      const std::string file = entry.path().filename();
      if (file[0] != '.') frames[file] = std::hash<std::string>()(read_file(entry));
    }
    return frames;
  }

  // A stream that nobody reads stalls the run midway, however quick the machine is.
  void kill_midway(const std::string& flags, std::string_view frames) const {
    const pid_t process = start("mkfifo pipe && exec \"$ESCAPADE\" " + command + flags + " --batch 2 -o - 1<>pipe");
    for (int tries = 0; tries < 6000 && frames_in(frames).size() < 3; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    kill(process, SIGKILL);
    const Outcome outcome = finish(process);
    if (outcome.signal != SIGKILL) throw std::runtime_error("the run ended by itself: " + outcome.err);
  }

  [[nodiscard]] std::string probe(const std::string& video, const std::string& entries) const {
    return run("ffprobe -v error -count_frames -of csv=p=0 -show_entries stream=" + entries + " " + video).out;
  }

  [[nodiscard]] bool has_ffmpeg() const { return run("command -v ffmpeg && command -v ffprobe").code == 0; }
};

class ZoomEitherWay : public Zoom, public testing::WithParamInterface<const char*> {
 public:
  static std::string flags() { return std::string("--frames 120 --spin 30 --drift 0.5 --reuse ") + GetParam() + " "; }
};
INSTANTIATE_TEST_SUITE_P(Reuse, ZoomEitherWay, testing::Values("on", "off"));

TEST_P(ZoomEitherWay, OneProcessThreeShardsAndAResumedRunGiveTheSameBytes) {
  ASSERT_EQ(rendered_by(flags() + "-o one/%03d.png"), 120);
  const FileHashes expected = frames_in("one");
  std::set<std::size_t> different;
  for (const auto& [name, hash] : expected) different.insert(hash);
  ASSERT_EQ(different.size(), 120);

  int in_shards = 0;
  for (const char* shard : {"2/3", "0/3", "1/3"}) {
    const int rendered = rendered_by(flags() + "-o shards/%03d.png --shard " + shard);
    EXPECT_GT(rendered, 10) << shard;
    in_shards += rendered;
  }
  EXPECT_EQ(in_shards, 120);
  EXPECT_EQ(frames_in("shards"), expected);

  kill_midway(flags() + "-o killed/%03d.png", "killed");
  const std::size_t survivors = frames_in("killed").size();
  ASSERT_GE(survivors, 3);
  ASSERT_LT(survivors, 120);
  EXPECT_EQ(rendered_by(flags() + "-o killed/%03d.png"), 120 - survivors);
  EXPECT_EQ(frames_in("killed"), expected);
}

TEST_P(ZoomEitherWay, TwoDevicesShareTheWorkAndGiveTheSameBytes) {
  const std::string two = "POCL_DEVICES='pthread pthread'";
  const auto found = run(two + " \"$ESCAPADE\" devices --json");
  if (nlohmann::json::parse(found.out).size() != 2) GTEST_SKIP() << "this needs PoCL, and no other device";
  zoom(flags() + "-o one/%03d.png");
  const nlohmann::json devices = zoom(flags() + "-o two/%03d.png --device all --batch 2", two).at("devices");
  ASSERT_EQ(devices.size(), 2);
  for (const auto& device : devices) EXPECT_GT(device.at("frames").get<int>() + device.at("strips").get<int>(), 0);
  EXPECT_EQ(frames_in("two"), frames_in("one"));
}

TEST_F(Zoom, RenderTakesOneOfAllDevicesAndSaysSo) {
  const Outcome outcome = run("POCL_DEVICES='pthread pthread' \"$ESCAPADE\" render --size 64x36 --device ALL");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_TRUE(says(outcome.err, "only zoom and animate use several devices"));
}

TEST_F(Zoom, FramesOfOtherSettingsAreReplacedOnlyByForce) {
  zoom("--frames 6 -o f/%d.png");
  const FileHashes before = frames_in("f");
  const Outcome refused = without_opencl(small_zoom + "--frames 6 --palette-offset 0.5 -o f/%d.png");
  EXPECT_EQ(refused.code, 2);
  EXPECT_TRUE(says(refused.err, "--force"));
  EXPECT_EQ(frames_in("f"), before);

  EXPECT_EQ(rendered_by("--frames 6 --palette-offset 0.5 -o f/%d.png --force"), 6);
  zoom("--frames 6 --palette-offset 0.5 -o g/%d.png");
  EXPECT_EQ(frames_in("f"), frames_in("g"));
  EXPECT_NE(frames_in("f"), before);
}

TEST_F(Zoom, WarnsOfAPaletteThatNoLayerTakes) {
  const auto warns = [&](const std::string& words) { return says(without_opencl(words).err, "the scene's palette"); };
  for (const char* flag : {"--palette ember", "--palette-scale 2", "--palette-offset 0.5", "--drift 1"}) {
    EXPECT_TRUE(warns(small_zoom + "-o f/%d.png --look metal " + flag)) << flag;
    EXPECT_FALSE(warns(small_zoom + "-o f/%d.png --look silk " + flag)) << flag;
  }
  EXPECT_TRUE(warns("render --look ink --palette ember"));
  EXPECT_FALSE(warns("render --look ink"));
  EXPECT_FALSE(warns("render --look ink --formula newton"));
}

TEST_F(Zoom, WarnsOfAPointInACountButNotInARate) {
  const Outcome run = without_opencl("zoom --zoom 9 --frames 2.000 --fps 25.000 --check -o %d.png");
  EXPECT_TRUE(says(run.err, "frames 2.000 is read as 2,"));
  EXPECT_FALSE(says(run.err, "25.000"));
}

TEST_F(Zoom, CheckPrintsTheMissingRangesWithoutADevice) {
  const std::string flags = "--frames 12 -o f/%02d.png ";
  const Outcome nothing = without_opencl(small_zoom + flags + "--check --report r.json");
  EXPECT_EQ(nothing.code, 1);
  EXPECT_EQ(nothing.out, "0:12\n");
  EXPECT_TRUE(folder().names().empty());

  EXPECT_EQ(rendered_by(flags + "--frame-range 2:9"), 7);
  fs::resize_file(folder() / "f/05.png", 500);
  const Outcome gaps = without_opencl(small_zoom + flags + "--check");
  EXPECT_EQ(gaps.code, 1);
  EXPECT_EQ(gaps.out, "0:2\n5:6\n9:12\n");
  EXPECT_EQ(without_opencl(small_zoom + flags + "--check --frame-range 6:9").code, 0);

  EXPECT_EQ(rendered_by(flags), 6);
  const Outcome whole = without_opencl(small_zoom + flags + "--check");
  EXPECT_EQ(whole.code, 0);
  EXPECT_EQ(whole.out, "");
  const Outcome other = without_opencl(small_zoom + flags + "--check --spin 1");
  EXPECT_EQ(other.out, "0:12\n");
  EXPECT_TRUE(says(other.err, "12 files that match f/%02d.png"));
  EXPECT_FALSE(says(gaps.err, "--force"));
}

TEST_F(Zoom, AFrameIsRenderedWhenAnyPatternLacksIt) {
  zoom("--frames 5 -o f/%d.png --frame-range :3");
  zoom("--frames 5 -o f/%d.npy --frame-range 2:");
  EXPECT_EQ(rendered_by("--frames 5 -o f/%d.png -o f/%d.npy"), 4);
  EXPECT_EQ(frames_in("f").size(), 10);
}

TEST_F(Zoom, AStreamHasThePixelsOfTheFrameFilesInOrder) {
  zoom("--frames 3 -o %d.png");
  const std::string stream = escapade(small_zoom + "--frames 3 -o -").out;
  std::size_t at = 0;
  for (const char* name : {"0.png", "1.png", "2.png"}) {
    const std::string file = read_file(folder() / name);
    const std::string pixels = file.substr(file.find("IDAT"));
    at = stream.find("IDAT", at);
    ASSERT_TRUE(stream.substr(at, pixels.size()) == pixels) << name;
    at += pixels.size();
  }
  EXPECT_EQ(at, stream.size());
}

TEST_F(Zoom, ADeviceWithoutFp64ResumesItsOwnFrames) {
  // Single frames need no kernel but those of `render`.
  const std::string flags = "--frames 4 --batch 1 -o f/%d.png ";
  EXPECT_EQ(rendered_by(flags + "--frame-range :3", "ESCAPADE_HIDE_FP64=1"), 3);
  EXPECT_EQ(escapade(small_zoom + flags).code, 2);
  EXPECT_EQ(rendered_by(flags + "--device all", "ESCAPADE_HIDE_FP64=1"), 1);
  EXPECT_EQ(without_opencl(small_zoom + flags + "--check").code, 0);
  EXPECT_EQ(rendered_by(flags + "--precision single"), 0);
}

TEST_F(Zoom, AVideoHasTheFramesAskedFor) {
  if (!has_ffmpeg()) GTEST_SKIP() << "install ffmpeg";
  const nlohmann::json report = zoom("--seconds 1.5 --fps 30000/1001 --hold 0.2 --ease both");
  EXPECT_EQ(report.at("reuse"), true);
  EXPECT_EQ(report.at("frames").size(), 45);
  EXPECT_EQ(probe("escapade.mp4", "width,height,r_frame_rate,nb_read_frames"), "64,36,30000/1001,45\n");
  zoom("--frames 45 --frame-range 40: -o part.mkv --ffmpeg-arg -pix_fmt --ffmpeg-arg yuv444p");
  EXPECT_EQ(probe("part.mkv", "pix_fmt,nb_read_frames"), "yuv444p,5\n");
}

TEST_F(Zoom, AVideoIsMadeFromFrameFilesAndNeedsNoDeviceOnceTheyAreThere) {
  if (!has_ffmpeg()) GTEST_SKIP() << "install ffmpeg";
  zoom("--frames 20 -o f/%02d.png --shard 1/2");
  EXPECT_LT(rendered_by("--frames 20 -o f/%02d.png -o first.mp4"), 20);
  EXPECT_EQ(probe("first.mp4", "nb_read_frames"), "20\n");
  const Outcome again = without_opencl(small_zoom + "--frames 20 -o f/%02d.png -o new/again.mp4 --report new/r.json");
  EXPECT_EQ(again.code, 0);
  EXPECT_TRUE(says(again.err, "0 frames rendered; 20 were already there"));
  EXPECT_EQ(probe("new/again.mp4", "nb_read_frames"), "20\n");
  EXPECT_EQ(nlohmann::json::parse(read_file(folder() / "new/r.json")).at("frames_rendered"), 0);
}

TEST_F(Zoom, ColoringAgainFromStripsTakesNoStep) {
  const nlohmann::json first = zoom("--frames 20 --strips strips -o a/%d.png");
  EXPECT_GT(first.at("steps_taken"), 0);
  const nlohmann::json second = zoom("--frames 20 --strips strips -o b/%d.png --palette ember");
  EXPECT_EQ(second.at("steps_taken"), 0);
  EXPECT_EQ(second.at("strips_loaded"), first.at("strips_computed"));
  zoom("--frames 20 --reuse on -o c/%d.png --palette ember");
  EXPECT_EQ(frames_in("b"), frames_in("c"));
  EXPECT_NE(frames_in("b"), frames_in("a"));
}

TEST_F(Zoom, FramesOfNumbersAreCheckedAndResumed) {
  const std::string flags = "--frames 4 -o f/%d.exr -o f/%d.npz ";
  EXPECT_EQ(rendered_by(flags), 4);
  const FileHashes whole = frames_in("f");
  ASSERT_EQ(escapade("render f/3.exr -o again.npy").code, 0);
  EXPECT_NE(read_file(folder() / "f/3.npz").find(read_file(folder() / "again.npy")), std::string::npos);
  fs::resize_file(folder() / "f/1.exr", 900);
  std::string bytes = read_file(folder() / "f/2.npz");
  bytes.at(5000) ^= 1;
  write_file(folder() / "f/2.npz", bytes);
  EXPECT_EQ(without_opencl(small_zoom + flags + "--check").out, "1:3\n");
  EXPECT_EQ(rendered_by(flags), 2);
  EXPECT_EQ(frames_in("f"), whole);
  EXPECT_EQ(escapade(small_zoom + flags + "--spin 1").code, 2);
}

TEST_F(Zoom, ADraftIsSmallerAndLastsAsLong) {
  if (!has_ffmpeg()) GTEST_SKIP() << "install ffmpeg";
  zoom("--size 1080x1920 --max-iter 50 --frames 24 --key 10:5 --samples 64 --draft");
  EXPECT_EQ(probe("escapade.mp4", "width,height,duration,nb_read_frames"), "270,480,0.400000,6\n");
}

// One corner of the view has colors that change too fast for subsampled chroma.
TEST_F(Zoom, AVideoShowsTheColorsOfItsFrames) {
  if (!has_ffmpeg()) GTEST_SKIP() << "install ffmpeg";
  const std::string flags =
      "--center 0.7,0.7 --from 9 --zoom 10 --frames 2 --reuse off --quality 100 --palette ember --palette-offset 0.4 "
      "--palette-scale 0.2 ";
  zoom(flags + "-o %d.png");
  for (const std::string video : {"a.mp4", "a.mov", "b.mp4 --video-bits 10"}) {
    zoom(fmt::format("{}-o {}", flags, video));
    ASSERT_EQ(run("ffmpeg -v error -y -i " + video.substr(0, 5) +
                  " -sws_flags accurate_rnd+full_chroma_int -frames:v 1 -pix_fmt rgb24 seen.png")
                  .code,
              0);
    EXPECT_LT(share_differing(folder() / "seen.png", folder() / "0.png", 4), 0.06) << video;
  }
  EXPECT_EQ(probe("a.mov", "codec_name,pix_fmt"), "prores,yuv422p10le\n");
}

TEST_F(Zoom, ASoundTrackIsPaddedAndCutToTheFrames) {
  if (!has_ffmpeg()) GTEST_SKIP() << "install ffmpeg";
  ASSERT_EQ(run("ffmpeg -v error -f lavfi -i sine=d=1.5:r=8000 'file:a: b.wav'").code, 0);
  const std::string samples = run("ffmpeg -v error -i 'file:a: b.wav' -f s16le -").out;
  for (const std::string flags : {"-o a.mov", "-o a.mov --segments s"}) {
    zoom("--frames 12 --fps 4 --frame-range 4: --audio 'a: b.wav' " + flags);
    EXPECT_TRUE(run("ffmpeg -v error -i a.mov -f s16le -").out == samples.substr(16000) + std::string(24000, '\0'))
        << flags;
  }
  for (const std::string flags :
       {"--audio report.json", "--audio none.wav", "--audio 'a: b.wav' -o a.gif", "--audio a.mov -o a.mov"}) {
    const Outcome refused = without_opencl(small_zoom + flags);
    EXPECT_EQ(refused.code, 2) << flags;
    EXPECT_TRUE(says(refused.err, flags.ends_with("mov") ? "this run reads that file" : "--audio"));
  }
}

// The key frames of these tests are a Julia set, and two others in other places and colors.
class Animate : public Zoom {
 public:
  Animate() {
    command = "animate a.toml b.toml c.toml --size 64x36 --loop --frames 44 --fps 4 ";
    folder().write("a.toml", "[formula]\njulia = '-0.8,0.16'");
    folder().write("b.toml",
                   "[formula]\njulia = '-0.4,0.6'\n[view]\ncenter = '0.3,0.1'\nzoom = 4\n[look]\npalette = 'ember'");
    folder().write("c.toml", "[formula]\njulia = '0.3,0.5'\n[view]\nrotate = 90");
  }

  [[nodiscard]] std::string decoded(const std::string& video) const {
    return run("ffmpeg -v error -i " + video + " -f framemd5 -").out;
  }
};

TEST_F(Animate, OneProcessThreeShardsAndAResumedRunGiveTheSameFrames) {
  ASSERT_EQ(rendered_by("-o one/%02d.png"), 44);
  for (const char* shard : {"2/3", "0/3", "1/3"})
    EXPECT_GT(rendered_by(std::string("-o shards/%02d.png --shard ") + shard), 10);
  EXPECT_EQ(frames_in("shards"), frames_in("one"));
  kill_midway("-o killed/%02d.png", "killed");
  EXPECT_GT(rendered_by("-o killed/%02d.png"), 0);
  EXPECT_EQ(frames_in("killed"), frames_in("one"));
  zoom("-o two/%02d.png --device all --batch 2", "POCL_DEVICES='pthread pthread'");
  EXPECT_EQ(frames_in("two"), frames_in("one"));

  ASSERT_EQ(escapade("render a.toml --size 64x36 -o a.png").code, 0);
  EXPECT_EQ(read_levels(folder() / "a.png"), read_levels(folder() / "one/00.png"));
  EXPECT_NE(read_levels(folder() / "one/43.png"), read_levels(folder() / "one/00.png"));
}

TEST_F(Animate, SegmentsGiveTheSameVideoFromShardsAndAfterAKill) {
  if (!has_ffmpeg()) GTEST_SKIP() << "install ffmpeg";
  ASSERT_EQ(rendered_by("-o one.mp4 --segments one"), 44);
  EXPECT_EQ(probe("one.mp4", "avg_frame_rate,duration,nb_read_frames"), "4/1,11.000000,44\n");
  const std::string expected = decoded("one.mp4");

  const std::string in_shards = "-o shards.mp4 --segments \"it's #1?\" ";
  EXPECT_EQ(rendered_by(in_shards + "--shard 2/3", "taskset -c 0"), 12);
  EXPECT_EQ(without_opencl(command + in_shards + "--check").out, "0:16\n24:40\n");
  for (const char* shard : {"--shard 0/3", "--shard 1/3"}) EXPECT_EQ(rendered_by(in_shards + shard), 16);
  EXPECT_FALSE(fs::exists(folder() / "shards.mp4"));
  EXPECT_EQ(without_opencl(command + in_shards).code, 0);
  EXPECT_EQ(decoded("shards.mp4"), expected);

  // This ffmpeg passes the trial and three segments, and kills the program at the fourth.
  folder().write("fatal",
                 "#!/bin/sh\necho >>calls\n[ $(wc -l <calls) -lt 5 ] || kill -KILL $PPID\nexec ffmpeg \"$@\"\n");
  fs::permissions(folder() / "fatal", fs::perms::owner_all);
  EXPECT_NE(escapade(command + "-o killed.mp4 --segments killed --ffmpeg ./fatal").code, 0);
  EXPECT_FALSE(fs::exists(folder() / "killed.mp4"));
  const fs::path first = folder() / ("killed/" + frames_in("killed").begin()->first);
  write_file(first, read_file(first).replace(2000, 4, "lost"));
  const int again = rendered_by("-o killed.mp4 --segments killed");
  EXPECT_TRUE(again == 28 || again == 36) << again;
  EXPECT_EQ(decoded("killed.mp4"), expected);
}

TEST_F(Animate, BadInputIsRefusedBeforeAnyDeviceOpens) {
  folder().write("ship.toml", "[formula]\nformula = 'ship'");
  folder().write("metal.toml", "[look]\nlook = 'metal'");
  folder().write("1.png", read_file(folder() / "b.toml"));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a.toml", "give two or more"},
      {"a.toml ship.toml", "a.toml and ship.toml differ in formula"},
      {"a.toml metal.toml", "give --look for all scenes"},
      {"a.toml b.toml --times 1,2", "rise from 0"},
      {"a.toml b.toml --reuse on", "use --reuse off"},
      {"a.toml 1.png --force -o %d.png", "would replace the key"},
      {"a.toml b.toml --from 2", "--from"},
      {"a.toml b.toml --shard 0/2", "--segments"},
      {"a.toml b.toml --segments s -o a.gif", "leave --segments out"}};
  for (const auto& [words, fix] : cases) {
    const Outcome outcome = without_opencl("animate " + words);
    EXPECT_EQ(outcome.code, 2) << words;
    EXPECT_TRUE(says(outcome.err, fix)) << words;
  }
  EXPECT_EQ(folder().names().size(), 6);
}

TEST_F(Zoom, BadInputIsRefusedBeforeAnyDeviceOpensOrFolderIsMade) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"-o zoom.png", "%05d"},
      {"-o zoom.avi", ".mp4"},
      {"-o g/%s.png", "%s"},
      {"-o g/%d.xyz", ".png"},
      {"-o g/%03d.exr --reuse on", "use --reuse off"},
      {"--segments s", "no output is a video"},
      {"--audio a.wav", "no output is a video"},
      {"--shutter 2", "--shutter 2"},
      {"--colors any", "fit or flow"},
      {"--from whole --stretch 2 --reuse on", "cannot follow the stretch"},
      {"-o g/%03d.gif", "leave out the number"},
      {"-o ./f/%d.png", "its own file"},
      {"--seconds 2", "only one"},
      {"--key 9:5", "choose a frame between"},
      {"--from 0", "--from 0: use a zoom"},
      {"--frame-range 4:4", "write 4:5"},
      {"--frame-range 4", "A:B"},
      {"--frame-range 4:11", "within 0:10"},
      {"--shard 3/3", "0/3 to 2/3"},
      {"--shard 1", "as 0/8"},
      {"--shard 0/2 -o a.mp4", "without --shard"},
      {"--shard 0/2 -o -", "without --shard"},
      {"--shard 0/2 --check", "leave --shard out"},
      {"--kernel polar", "use tuned or plain"},
      {"--batch 0", "or auto"},
      {"--reuse maybe", "on or off"},
      {"--strips s --reuse off", "use --reuse on"},
      {"--strips /dev/null/s", "--strips: cannot write /dev/null/s"},
      {"--strips s --report /dev/null/r/r.json", "--report: cannot write /dev/null/r"},
      {"--report r/r.json -o /dev/null/%d.png", "/dev/null"}};
  const std::string sound = small_zoom + "--frames 10 -o f/%d.png ";
  for (const auto& [flags, fix] : cases) {
    const Outcome outcome = without_opencl(sound + flags);
    EXPECT_EQ(outcome.code, 2) << flags;
    EXPECT_TRUE(says(outcome.err, fix)) << flags;
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    EXPECT_TRUE(folder().names().empty()) << flags;
  }
  EXPECT_TRUE(says(without_opencl("zoom --check").err, "-o frames/%05d.png"));
}

}  // namespace
}  // namespace escapade
