#include <fcntl.h>
#include <gtest/gtest.h>
#include <stb_image.h>
#include <sys/wait.h>

#include <array>
#include <cinttypes>
#include <csignal>
#include <cstring>
#include <random>

#include "base/child.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"
#include "image/metadata.hpp"
#include "sequence/strips/cache.hpp"
#include "sequence/video.hpp"
#include "support/scratch_folder.hpp"

namespace escapade {
namespace {

namespace fs = std::filesystem;
using Numbers = std::vector<std::uint32_t>;
using Names = std::vector<std::string>;

constexpr Size card_size{64, 48};

template <class Failure>
testing::AssertionResult fails_saying(std::string_view words, const std::function<void()>& action) {
  try {
    action();
  } catch (const Failure& failure) {
    if (std::string_view(failure.what()).find(words) != std::string_view::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << failure.what();
  }
  return testing::AssertionFailure() << "nothing is thrown";
}

// Strong colors show a wrong matrix, and black and white a wrong range.
std::array<int, 3> card_color(std::uint32_t number) {
  constexpr std::array<std::array<int, 3>, 7> colors{
      {{230, 20, 30}, {20, 220, 40}, {30, 40, 240}, {0, 0, 0}, {255, 255, 255}, {200, 120, 10}, {200, 120, 10}}};
  return colors[number % colors.size()];
}

void write_card(FrameOutput& output, std::uint32_t number, Size size = card_size, unsigned depth = 8) {
  std::vector<std::uint8_t> colors;
  for (std::uint64_t i = 0; i < size.area(); ++i) {
    for (const int level : card_color(number)) {
      colors.push_back(level);
      if (depth == 16) colors.push_back(128);
    }
  }
  const std::vector<std::int64_t> counts(size.area(), number);
  const Frame frame{number, {size, depth, "format = 1\n"}, {size.height, colors, counts}};
  output.prepare(frame);
  output.write(frame);
}

FrameFiles files_at(const std::string& pattern, std::uint32_t frames, const char* digest = "0123456789abcdef") {
  return {FramePattern(pattern), digest, card_size, frames};
}

// Writing over a file makes ext4 wait for the disk.
void put_anew(const fs::path& path, std::string_view bytes) {
  fs::remove(path);
  write_file(path, bytes);
}

std::string output_of(const std::string& command) {
  const ScratchFolder scratch;
  EXPECT_EQ(std::system(fmt::format("{} >{}", command, scratch / "out").c_str()), 0) << command;
  return read_file(scratch / "out");
}

std::string probe(const std::string& path, std::string_view entries) {
  return output_of(fmt::format("ffprobe -v error -show_entries {} -of csv=p=0 'file:{}'", entries, path));
}

// The decoder goes by the file's tags.
void expect_cards(const std::string& path, FrameRange range) {
  const std::string colors = output_of(
      fmt::format("ffmpeg -nostdin -v error -i 'file:{}' -fps_mode passthrough -sws_flags accurate_rnd+full_chroma_int "
                  "-pix_fmt rgb24 -f rawvideo -",
                  path));
  ASSERT_EQ(colors.size(), 3 * card_size.area() * (range.end - range.first));
  int worst = 0;
  for (std::size_t i = 0; i < colors.size(); ++i) {
    const int expected = card_color(range.first + i / (3 * card_size.area()))[i % 3];
    worst = std::max(worst, std::abs(static_cast<std::uint8_t>(colors[i]) - expected));
  }
  EXPECT_LE(worst, 4);
}

void make_video(const Video& video, std::uint32_t frames, unsigned depth = 8) {
  check_video(video);
  const auto output = open_video(video);
  for (std::uint32_t number = 0; number < frames; ++number) write_card(*output, number, video.size, depth);
  output->finish();
}

// A stand-in for ffmpeg that passes the trial, and then runs `script`.
VideoOptions with_mock_ffmpeg(const ScratchFolder& tools, std::string_view script) {
  tools.write("ffmpeg", fmt::format("#!/bin/sh\necho video >&3\nmkdir \"$0.tried\" 2>&- && exit\n{}\n", script));
  fs::permissions(tools / "ffmpeg", fs::perms::owner_all);
  return {.ffmpeg = tools / "ffmpeg"};
}

TEST(FramePattern, NamesFramesAsPrintfDoesAndFindsTheirNumbers) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const int width = static_cast<int>(random() % 21);
    const std::uint64_t number = random() >> (random() % 64);
    std::array<char, 64> name{};
    std::snprintf(name.data(), name.size(), "7%%{}%0*" PRIu64 "1.png", width, number);
    const FramePattern pattern(fmt::format("a%%d/7%%{{}}%0{}d1.png", width));
    EXPECT_EQ(pattern.path(number), std::string("a%d/") + name.data());
    EXPECT_EQ(pattern.number_of(name.data()), number);
    EXPECT_EQ(pattern.folder(), "a%d");
  }
  EXPECT_EQ(FramePattern("%3d.png").path(7), "007.png");
  EXPECT_EQ(FramePattern("%d.png").folder(), ".");
  EXPECT_EQ(FramePattern("/%d.png").folder(), "/");
  for (const char* name : {"07.png", "0007.png", "-07.png", "007.jpg", "00x.png", ".png", ".escapade-1.part"}) {
    EXPECT_FALSE(FramePattern("%03d.png").number_of(name)) << name;
  }
}

TEST(FramePattern, RefusesAllButOneNumberInTheFileName) {
  for (const char* text : {"a.png", "%%d.png", "%s.png", "%n%d.png", "%d%d.png", "%d/a.png", "%d.png%", "%-5d.png",
                           "%021d.png", "%99999999999999d.png", "%5", ""}) {
    EXPECT_THROW(FramePattern{text}, InputError) << text;
  }
  for (const char* text : {"%d", "%%%05d.png", "%s%d/a"}) EXPECT_TRUE(looks_like_pattern(text)) << text;
  for (const char* text : {"a.png", "100%.mp4", "%%d.png", "a%"}) EXPECT_FALSE(looks_like_pattern(text)) << text;
}

TEST(FrameFiles, MissesAbsentFramesAndThoseCutShortAnywhere) {
  for (const std::string extension : {".png", ".JPG", ".npy"}) {
    const ScratchFolder scratch;
    FrameFiles files = files_at(scratch / ("a/b/%02d" + extension), 6);
    EXPECT_EQ(files.resume_state({1, 4}, OnMismatch::Refuse).missing, (Numbers{1, 2, 3}));
    EXPECT_EQ(scratch.names(), Names{});
    parallel_for(5, [&](std::size_t number) { write_card(files, number); });
    scratch.write("a/b/.escapade-0123.part", "a temporary file");
    const std::string whole = read_file(files.pattern().path(2));
    for (std::size_t length = 0; length < whole.size(); length += length < 300 ? 1 : 97) {
      put_anew(files.pattern().path(2), whole.substr(0, length));
      ASSERT_EQ(files.resume_state({0, 6}, OnMismatch::Refuse).missing, (Numbers{2, 5})) << extension << length;
    }
    write_card(files, 2);
    EXPECT_EQ(read_file(files.pattern().path(2)), whole);
    EXPECT_EQ(files.lacking({1, 6}).missing, Numbers{5});
  }
}

TEST(FrameFiles, StampedFramesStayReadable) {
  const ScratchFolder scratch;
  for (const char* pattern : {"%d.png", "%d.jpg", "%d.npy"}) {
    FrameFiles files = files_at(scratch / pattern, 2);
    write_card(files, 1);
  }
  for (const char* name : {"1.png", "1.jpg"}) {
    InputFile file(scratch / name);
    EXPECT_EQ(carried_scene(file, file.read(magic_bytes), 1000),
              "# escapade frame 1 of sequence 0123456789abcdef\nformat = 1\n");
    int width = 0;
    int height = 0;
    const std::unique_ptr<stbi_uc, void (*)(void*)> colors(
        stbi_load((scratch / name).c_str(), &width, &height, nullptr, 3), stbi_image_free);
    ASSERT_TRUE(colors);
    EXPECT_NEAR(colors.get()[1], card_color(1)[1], 1);
  }
  const std::string array = read_file(scratch / "1.npy");
  const std::size_t data = 10 + static_cast<std::uint8_t>(array[8]);
  EXPECT_EQ(data % 64, 0);
  EXPECT_EQ(array.size(), data + 8 * card_size.area());
  EXPECT_EQ(array.substr(10, data - 10),
            fmt::format("{:<{}}\n", "{'descr': '<i8', 'fortran_order': False, 'shape': (48, 64), }", data - 11));
}

TEST(FrameFiles, FindAnyChangedByteBehindTheStamp) {
  for (const std::string extension : {".png", ".jpg", ".npy"}) {
    const ScratchFolder scratch;
    FrameFiles files = files_at(scratch / ("%d" + extension), 2);
    for (const std::uint32_t number : {0, 1}) write_card(files, number);
    const std::string whole = read_file(files.pattern().path(1));
    for (std::size_t at = 160; at < whole.size() - 8; at += 1 + whole.size() / 50) {
      std::string changed = whole;
      changed[at] ^= 4;
      put_anew(files.pattern().path(1), changed);
      ASSERT_EQ(files.resume_state({0, 2}, OnMismatch::Refuse).damaged, Numbers{1}) << extension << at;
    }
    EXPECT_EQ(files.resume_state({0, 2}, OnMismatch::Refuse, {0, 2}).missing, Numbers{});
    write_card(files, 1);
    EXPECT_EQ(read_file(files.pattern().path(1)), whole);
  }
}

TEST(FrameFiles, DoNotTakeAnotherArrayForADamagedFrame) {
  const ScratchFolder scratch;
  FrameFiles files = files_at(scratch / "%d.npy", 1);
  write_card(files, 0);
  std::string other = read_file(scratch / "0.npy");
  std::fill(other.begin() + 128, other.end(), 7);
  put_anew(scratch / "0.npy", other);
  EXPECT_THROW(std::ignore = files.resume_state({0, 1}, OnMismatch::Refuse), InputError);
}

TEST(FrameFiles, ForeignFilesAreReplacedOnlyByForceAndOnlyInTheRange) {
  const ScratchFolder scratch;
  FrameFiles other = files_at(scratch / "%d.png", 9, "fedcba9876543210");
  FrameFiles files = files_at(scratch / "%d.png", 5);
  write_card(files, 0);
  write_card(other, 1);
  fs::copy(scratch / "0.png", scratch / "2.png");
  scratch.write("4.png", "notes");
  scratch.write("5.png");
  EXPECT_TRUE(fails_saying<InputError>("4 files", [&] {
    std::ignore = files.resume_state({0, 1}, OnMismatch::Refuse);
  }));
  EXPECT_THROW(write_card(files, 1), RunError);

  const ResumeState found = files.resume_state({0, 4}, OnMismatch::Replace);
  EXPECT_EQ(found.missing, (Numbers{1, 2, 3}));
  EXPECT_TRUE(found.warning.starts_with("2 files")) << found.warning;
  fs::create_hard_link(scratch / "0.png", scratch / "link");
  for (std::uint32_t number = 0; number < 4; ++number) write_card(files, number);
  EXPECT_EQ(files.lacking({0, 5}).missing, Numbers{4});
  EXPECT_TRUE(fs::equivalent(scratch / "0.png", scratch / "link"));
  EXPECT_EQ(read_file(scratch / "4.png"), "notes");
}

TEST(FrameOutputs, RefuseBadPlacesAtOnce) {
  const ScratchFolder scratch;
  scratch.write("file");
  EXPECT_THROW(files_at(scratch / "%d.bmp", 1), InputError);
  EXPECT_THROW(std::ignore = files_at(scratch / "file/a/%d.png", 1).resume_state({0, 1}, OnMismatch::Refuse),
               InputError);
  EXPECT_THROW(check_video({scratch / "file/a.mp4", card_size}), InputError);
  EXPECT_THROW(StripCache{scratch / "file"}, InputError);
}

TEST(Video, EachFormatGivesBackItsFramesAndColors) {
  struct Case {
    const char* name;
    unsigned bits;
    const char* stream;
  };
  for (const auto& [name, bits, stream] : {Case{"new/-a:%d b.mp4", 8, "h264,yuv420p,tv,bt709,iec61966-2-1,bt709\n"},
                                           Case{"a.MKV", 10, "hevc,yuv420p10le,tv,bt709,iec61966-2-1,bt709\n"},
                                           Case{"a.webm", 8, "vp9,yuv420p,tv,bt709,iec61966-2-1,bt709\n"},
                                           Case{"a.gif", 8, "gif,bgra,unknown,unknown,unknown,unknown\n"}}) {
    SCOPED_TRACE(name);
    const ScratchFolder scratch;
    const std::string path = scratch / name;
    make_video({path, card_size, 60, {.bits = bits}}, 9, bits == 8 ? 8 : 16);
    EXPECT_EQ(scratch.files().size(), 1);
    expect_cards(path, {0, 9});
    EXPECT_EQ(probe(path, "stream=codec_name,pix_fmt,color_range,color_space,color_transfer,color_primaries"), stream);
    if (path.ends_with(".mp4")) {
      EXPECT_LT(read_file(path).find("moov"), read_file(path).find("mdat"));
    } else if (path.ends_with(".gif")) {
      EXPECT_EQ(probe(path, "packet=duration"), "2\n2\n2\n2\n2\n2\n2\n2\n2\n");
    }
  }
}

TEST(Video, FurtherArgumentsOverrideOursAndKeepTheColors) {
  const ScratchFolder scratch;
  Video video{scratch / "a.mkv", {32, 24}, 29.97};
  video.options.ffmpeg_arguments = {"-c:v", "ffv1",        "-pix_fmt",  "yuv444p",
                                    "-vf",  "scale=64:48", "-metadata", "title=$a; b"};
  make_video(video, 3);
  expect_cards(video.path, {0, 3});
  EXPECT_EQ(probe(video.path, "stream=codec_name,pix_fmt:format_tags=title"), "ffv1,yuv444p\n$a; b\n");
}

TEST(Video, SettingsTakeOnlyTheirRanges) {
  VideoOptions options;
  const auto set = [&](std::string_view name, std::string_view value) {
    std::ranges::find(video_settings(), name, &Setting<VideoOptions>::name)->parse(options, value);
  };
  for (const char* value : {"101", "-1", "5x", ""}) EXPECT_THROW(set("quality", value), InputError) << value;
  EXPECT_THROW(set("video-bits", "12"), InputError);
  set("quality", "100");
  set("ffmpeg-arg", "-g");
  set("ffmpeg-arg", " 1");
  EXPECT_EQ(options.quality, 100);
  EXPECT_EQ(options.ffmpeg_arguments, (Names{"-g", " 1"}));
}

TEST(Video, WhatCannotBeEncodedFailsBeforeTheFirstFrame) {
  const ScratchFolder scratch;
  const std::string path = scratch / "new/a.mp4";
  EXPECT_TRUE(fails_saying<InputError>("--size 66x48", [&] { check_video({path, {65, 48}}); }));
  EXPECT_TRUE(fails_saying<RunError>("install ffmpeg", [&] {
    check_video({path, card_size, 60, {.ffmpeg = scratch / "no"}});
  }));
  EXPECT_TRUE(fails_saying<InputError>("wrote nothing", [&] {
    check_video({path, card_size, 60, {.ffmpeg = "true"}});
  }));
  EXPECT_TRUE(fails_saying<InputError>("8 bits", [&] {
    check_video({scratch / "a.gif", card_size, 60, {.bits = 10}});
  }));
  const Video unknown{path, card_size, 60, {.ffmpeg_arguments = {"-c:v", "nonesuch"}}};
  EXPECT_TRUE(fails_saying<InputError>("nonesuch", [&] { check_video(unknown); }));
  EXPECT_EQ(scratch.names(), Names{});
}

TEST(Video, ADyingEncoderIsQuotedAndTheOlderFileSurvives) {
  for (const char* script : {"seq 100000 >&2; echo out of luck >&2; exit 3", "wc; echo out of luck; kill -TERM $$"}) {
    const ScratchFolder tools;
    const ScratchFolder scratch;
    scratch.write("a.mp4", "older");
    const Video video{scratch / "a.mp4", card_size, 60, with_mock_ffmpeg(tools, script)};
    EXPECT_TRUE(fails_saying<RunError>("out of luck", [&] { make_video(video, 200); }));
    EXPECT_EQ(scratch.names(), Names{"a.mp4"});
    EXPECT_EQ(read_file(video.path), "older");
  }
}

TEST(Video, IsMadeFromFrameFilesWhenNoneIsLacking) {
  for (const char* pattern : {"%d.png", "%d.jpg"}) {
    const ScratchFolder scratch;
    FrameFiles files = files_at(scratch / pattern, 9);
    for (std::uint32_t number = 1; number < 9; ++number) write_card(files, number, card_size, 16);
    const Video video{scratch / "a.mp4", card_size};
    EXPECT_TRUE(fails_saying<RunError>("lacks 1 of its 9", [&] { encode_frames(files, {0, 9}, video); }));
    std::uint64_t told = 0;
    encode_frames(files, {1, 9}, video, Progress([&](const Status& status) { told = status.done; }));
    EXPECT_EQ(told, 8);
    expect_cards(video.path, {1, 9});
  }
}

TEST(Child, DiesWithAParentThatIsKilled) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  const Descriptor reading(ends[0]);
  Descriptor writing(ends[1]);
  const pid_t parent = fork();
  if (parent == 0) {
    const Child child({"sh", "-c", "(sleep 20; echo alive >&3) & wait"}, writing.number());
    std::raise(SIGKILL);
  }
  writing.close();
  int status = 0;
  ASSERT_EQ(waitpid(parent, &status, 0), parent);
  EXPECT_EQ(WTERMSIG(status), SIGKILL);
  char letter = 0;
  EXPECT_EQ(read(reading.number(), &letter, 1), 0);
}

TEST(FrameStream, WritesPictureAfterPictureUntilThePipeCloses) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  Descriptor reading(ends[0]);
  const Descriptor writing(ends[1]);
  std::fflush(stdout);
  const Descriptor saved(dup(STDOUT_FILENO));
  dup2(writing.number(), STDOUT_FILENO);
  const auto stream = open_frame_stream(card_size);
  for (std::uint32_t number = 0; number < 3; ++number) write_card(*stream, number);
  std::string bytes(1U << 16, '\0');
  bytes.resize(read(reading.number(), bytes.data(), bytes.size()));
  reading.close();
  const auto closed = fails_saying<RunError>("closed it early", [&] { write_card(*stream, 3); });
  dup2(saved.number(), STDOUT_FILENO);
  EXPECT_TRUE(closed);
  const ScratchFolder scratch;
  scratch.write("stream", bytes);
  expect_cards(scratch / "stream", {0, 3});
}

struct KeptStrip {
  explicit KeptStrip(std::size_t length) : counts(length), details(length) {}
  PerChannel<std::span<std::byte>> records() {
    PerChannel<std::span<std::byte>> channels;
    channels[Channel::Count] = std::as_writable_bytes(std::span(counts));
    channels[Channel::Detail] = std::as_writable_bytes(std::span(details));
    return channels;
  }
  bool load(const StripCache& folder, std::string_view cache_key) { return folder.load("one", cache_key, records()); }
  bool operator==(const KeptStrip& other) const {
    return counts == other.counts &&
           std::ranges::equal(std::as_bytes(std::span(details)), std::as_bytes(std::span(other.details)));
  }

  std::vector<std::int64_t> counts;
  std::vector<RecordDetail> details;
};

KeptStrip noisy_strip(std::size_t length) {
  std::mt19937_64 random(length);
  KeptStrip strip(length);
  for (std::int64_t& count : strip.counts) count = static_cast<std::int64_t>(random());
  for (std::byte& byte : std::as_writable_bytes(std::span(strip.details))) byte = static_cast<std::byte>(random());
  return strip;
}

TEST(StripCache, GivesBackWhatWasStoredForTheSameKeyAndLength) {
  const ScratchFolder scratch;
  const StripCache folder(scratch / "new/strips");
  for (const std::size_t length : {0, 1, 32768, 300'001}) {
    for (KeptStrip stored : {noisy_strip(length), KeptStrip(length)}) {
      folder.store("one", "a", stored.records());
      KeptStrip loaded = noisy_strip(length);
      std::ranges::fill(loaded.counts, 5);
      EXPECT_FALSE(loaded.load(folder, "b"));
      EXPECT_FALSE(KeptStrip(length + 1).load(folder, "a"));
      EXPECT_TRUE(loaded.load(folder, "a") && loaded == stored) << length;
    }
  }
}

TEST(StripCache, DamageNeverGivesOtherNumbers) {
  const ScratchFolder scratch;
  const StripCache folder(scratch.path());
  const std::vector<double> numbers{0.1, 1e-310, -7, 2, 3, 4, 5, 6, 7, 8};
  folder.store("one", "a", numbers);
  EXPECT_EQ(folder.load("one", "a"), numbers);
  const fs::path path = scratch.files().at(0);
  const std::string whole = read_file(path);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    put_anew(path, whole.substr(0, at));
    EXPECT_FALSE(folder.load("one", "a")) << at;
    for (unsigned bit = 0; bit < 8; ++bit) {
      std::string flipped = whole;
      flipped[at] = static_cast<char>(flipped[at] ^ (1U << bit));
      put_anew(path, flipped);
      EXPECT_EQ(folder.load("one", "a").value_or(numbers), numbers) << at;
    }
  }
}

TEST(StripCache, OpensFilesOfVersionOne) {
  const ScratchFolder scratch;
  fs::copy(ESCAPADE_TESTS_FOLDER "/sequence/kept", scratch.path());
  const StripCache folder(scratch.path());
  KeptStrip expected(32770);
  expected.counts[1] = (std::int64_t{1} << 40) + 5;
  expected.details[1] = {0.25F, 3, -1.5F, {7}};
  expected.counts.back() = -1;
  expected.details.back() = {0.5F, 0, 2, {70000}};
  KeptStrip loaded = noisy_strip(32770);
  EXPECT_TRUE(loaded.load(folder, "a basis") && loaded == expected);
  EXPECT_EQ(folder.load("one", "a basis"), (std::vector<double>{0.1, -3e300}));
}

}  // namespace
}  // namespace escapade
