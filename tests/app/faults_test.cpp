// What the program does when its machine, its device or its surroundings fail.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>

#include "app/process.hpp"

namespace escapade {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// Files by their paths within a folder, hidden ones included, each with a hash of its bytes.
using Contents = std::map<std::string, std::size_t>;

const std::string a_picture = "render --center -0.7453,0.1127 --zoom 61.5 --max-iter 200 --size 256x144 ";
const std::string a_zoom = "zoom --center -0.7453,0.1127 --zoom 6.5 --max-iter 200 --size 64x36 --frames 24 ";
// A run that hangs is killed, and so fails its test.
const std::string in_time = "timeout --foreground -s KILL 300 \"$ESCAPADE\" ";
// PoCL keeps the suite's cache where a test moves the program's own, which spares minutes of compiling.
const std::string with_warm_driver = "POCL_CACHE_DIR=${XDG_CACHE_HOME:-$HOME/.cache}/escapade/pocl ";
// A sanitizer reserves terabytes of addresses, and has an allocator of its own.
constexpr bool is_sanitized = !std::string_view(ESCAPADE_SANITIZE).empty();

struct Job {
  const char* name;
  std::string words;  // It writes into the folder `out`, in several bands or batches.
};

const std::vector<Job> jobs{
    {"Render", a_picture + "--band-pixels 9216 -o out/a.png -o out/a.npy "},
    {"Zoom", a_zoom + "--reuse off --batch 8 -o out/%02d.png "},
    {"ZoomFromStrips", a_zoom + "--reuse on --band-pixels 18432 -o out/%02d.png "},
};

class Faults : public testing::Test, public Shell {
 public:
  Faults() { clear(); }

  void clear() const {
    std::filesystem::remove_all(folder() / "out");
    std::filesystem::create_directory(folder() / "out");
  }

  [[nodiscard]] Contents written() const {
    Contents contents;
    for (const auto& entry : std::filesystem::directory_iterator(folder() / "out")) {
      contents[entry.path().filename()] = std::hash<std::string>()(read_file(entry));
    }
    return contents;
  }

  // What the command writes when nothing fails. Leaves `out` empty.
  [[nodiscard]] Contents usual(const std::string& words) const {
    static std::map<std::string, Contents> known;
    if (!known.contains(words)) {
      clear();
      const Outcome outcome = escapade(words);
      if (outcome.code != 0 || written().empty()) throw std::runtime_error(words + ": " + outcome.err);
      known[words] = written();
    }
    clear();
    return known[words];
  }

  // tests/support/faulty_opencl.cpp lists the faults.
  static std::string planting(const std::string& fault) {
    return fmt::format("env LD_PRELOAD='{}' FAULT='{}' ", ESCAPADE_FAULTY_OPENCL, fault);
  }

  [[nodiscard]] Outcome under(const std::string& fault, const std::string& words) const {
    return run(planting(fault) + in_time + words);
  }

  void expect_recovery(const std::string& fault, const std::string& words) const {
    SCOPED_TRACE(fault + ": " + words);
    const Contents expected = usual(words);
    const Outcome outcome = under(fault, words);
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("warning: device memory ran short"));
    EXPECT_EQ(written(), expected);
  }

  // Runs the line in a shell that alone sees a small disk in the folder `disk`.
  [[nodiscard]] std::optional<Outcome> with_small_disk(const std::string& line) const {
    const std::string mounting =
        "mkdir -p disk && export ESCAPADE && unshare -rm sh -c 'mount -t tmpfs -o size=24k x disk && ";
    if (run(mounting + "true'").code != 0) return std::nullopt;
    return run(mounting + line + "'");
  }
};

class FaultsOfAnyJob : public Faults, public testing::WithParamInterface<std::size_t> {
 public:
  FaultsOfAnyJob() : expected_(usual(words())) {
    if (GetParam() == 0) folder().write("out/a.png", "older");
    before_ = written();
  }

  static const std::string& words() { return jobs[GetParam()].words; }

  // A picture leaves the older one as it was. A zoom leaves some of its frames, each whole, and can be resumed.
  void expect_nothing_partial() const {
    if (GetParam() == 0) {
      EXPECT_EQ(written(), before_);
    } else {
      EXPECT_THAT(written(), testing::IsSubsetOf(expected_));
      EXPECT_LT(written().size(), expected_.size());
    }
  }

  void expect_failure(const Outcome& outcome, const testing::Matcher<std::string>& message) const {
    EXPECT_EQ(outcome.code, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("error: "), message));
    expect_nothing_partial();
  }

  void expect_success(const Outcome& outcome) const {
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_EQ(written(), expected_);
  }

 private:
  Contents expected_;
  Contents before_;
};
INSTANTIATE_TEST_SUITE_P(Jobs, FaultsOfAnyJob, testing::Range<std::size_t>(0, jobs.size()),
                         [](const auto& job) { return jobs[job.param].name; });

TEST_P(FaultsOfAnyJob, AFullDiskLeavesNothingPartial) {
  const auto outcome = with_small_disk("cp -r out disk && cd disk && " + in_time + words() +
                                       "; code=$?; rm -r ../out && cp -r out .. && exit $code");
  if (!outcome) GTEST_SKIP() << "this needs the right to mount a tmpfs in a namespace";
  expect_failure(*outcome, HasSubstr("the disk is full"));
}

TEST_P(FaultsOfAnyJob, AClosedPipeEndsTheRun) {
  // The pipe's only reader is gone before the program starts.
  const Outcome outcome = run("mkfifo pipe && exec 3<>pipe 4>pipe 3<&- && " + in_time + words() +
                              (GetParam() == 0 ? "" : "--frame-range :23 ") + "-o - >&4");
  expect_failure(outcome, HasSubstr("standard output: the program reading the pipe closed it early"));
}

TEST_P(FaultsOfAnyJob, ASignalIsAnsweredWhileTheDeviceHangs) {
  for (const int number : {SIGINT, SIGTERM}) {
    const Outcome outcome = run("exec " + planting(fmt::format("signal {} 1", number)) + "\"$ESCAPADE\" " + words());
    EXPECT_EQ(outcome.signal, number);
    EXPECT_THAT(outcome.err, HasSubstr("error: interrupted"));
    expect_nothing_partial();
  }
  expect_success(escapade(words()));
}

TEST_P(FaultsOfAnyJob, ALostDeviceEndsEveryThread) {
  // The first code also stands for a full device, and the second is a vendor's own.
  for (const char* fault : {"lost -5 2", "lost -9999 1"}) {
    expect_failure(under(fault, words() + "-o - >/dev/null"), HasSubstr("try another --device"));
  }
}

TEST_P(FaultsOfAnyJob, AKernelThatDoesNotBuildIsQuoted) {
  expect_failure(under("build 0 0", words()), AllOf(HasSubstr("cannot build a kernel"), HasSubstr("planted_error")));
}

TEST_P(FaultsOfAnyJob, ADeviceTooSmallForAnyBandSaysSo) {
  expect_failure(under("create 1000 0", words()), HasSubstr("memory may be short"));
}

TEST_F(Faults, APictureIsTheSameAfterAFailedAllocation) {
  const std::string words = a_picture + "--size 1024x576 --band-pixels 200000 -o out/a.png -o out/a.npy ";
  // All but the first come after a band has been sent.
  for (const char* fault : {"create 1100000 0", "create 1100000 1", "launch 1100000 2"}) expect_recovery(fault, words);
}

TEST_F(Faults, APictureIsTheSameAfterTheHostRefusesABuffer) {
  if (is_sanitized || run(R"("$ESCAPADE" devices --json | grep '"gpu"')").code == 0) {
    GTEST_SKIP() << "this needs a CPU device, and the C library's allocator";
  }
  expect_recovery("host 4200000 0", a_picture + "--size 1024x576 -o out/a.npy");
}

TEST_F(Faults, ABandThatFailsHalfwayDownIsWrittenAndCountedOnce) {
  // Its counts come down in two pieces.
  const std::string words = "render --max-iter 20 --size 1100x1000 --band-pixels 1100000 -o out/a.npy --report r.json";
  const auto iterations = [&] { return run("grep '\"iterations\"' r.json").out; };
  ASSERT_EQ(escapade(words).code, 0);
  const std::string expected = iterations();
  ASSERT_NE(expected, "");
  expect_recovery("read 4000000 0", words);
  EXPECT_EQ(iterations(), expected);
}

TEST_F(Faults, RecoloringIsTheSameAfterAFailedAllocation) {
  ASSERT_EQ(escapade(a_picture + "-o a.exr").code, 0);
  expect_recovery("launch 200000 1", "render a.exr --palette ember --band-pixels 20000 -o out/a.png");
}

TEST_F(Faults, AZoomGivesEachFrameOnceAndInOrderAfterAFailedAllocation) {
  const std::string words = a_zoom + "--size 256x144 -o out/%02d.png -o - >out/stream ";
  for (const char* fault : {"create 8000000 0", "launch 8000000 1"})
    expect_recovery(fault, words + "--reuse off --batch 8");
  // This leaves room for the four strips in view, but not for the orbits of a whole strip.
  expect_recovery("launch 4200000 1", words + "--reuse on");
}

TEST_F(Faults, TwoDevicesThatAreLostEndEveryThread) {
  const std::string line = "POCL_DEVICES='pthread pthread' " + planting("lost -36 2") + in_time + a_zoom +
                           "--device all --batch 2 -o - >/dev/null --reuse ";
  for (const char* reuse : {"on", "off"}) {
    const Outcome outcome = run(line + reuse);
    EXPECT_EQ(outcome.code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("the device stopped"));
  }
}

TEST_F(Faults, EightProcessesShareANewCacheAndAFrameFolder) {
  const std::string& words = jobs[1].words;
  const Contents expected = usual(words);
  const Outcome outcome =
      run("for shard in 0/4 1/4 2/4 3/4 0/1 0/1 0/2 1/2; do { " + with_warm_driver + "XDG_CACHE_HOME=$EMPTY " +
          in_time + words + "-q --shard $shard; echo $?; } & done; wait");
  EXPECT_EQ(outcome.out, "0\n0\n0\n0\n0\n0\n0\n0\n");
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(written(), expected);
}

TEST_F(Faults, WithoutAHomeTheCacheIsTemporaryAndDamageToItIsMended) {
  const std::string words = a_picture + "-o out/a.npy --report r.json";
  const Contents expected = usual(words);
  const auto compiles = [&] {
    clear();
    const Outcome outcome = run(with_warm_driver + "TMPDIR=$EMPTY env -u HOME -u XDG_CACHE_HOME " + in_time + words);
    EXPECT_EQ(written(), expected) << outcome.err;
    return read_file(folder() / "r.json").find("\"programs_compiled\": 0") == std::string::npos;
  };
  EXPECT_TRUE(compiles());
  ASSERT_EQ(run("for entry in \"$EMPTY\"/escapade-*/programs/*.program; do truncate -c -s -100 \"$entry\" && "
                "head -c 100 /dev/urandom >>\"$entry\"; done")
                .code,
            0);
  EXPECT_TRUE(compiles());
  EXPECT_FALSE(compiles());
}

TEST_F(Faults, ACacheOnAFullDiskGivesWayToATemporaryOne) {
  const auto outcome =
      with_small_disk("mkdir spare && " + with_warm_driver + "HOME=$PWD/disk XDG_CACHE_HOME=$PWD/disk " +
                      "TMPDIR=$PWD/spare " + in_time + a_picture + "-o a.npy && ls spare/*/programs");
  if (!outcome) GTEST_SKIP() << "this needs the right to mount a tmpfs in a namespace";
  EXPECT_THAT(outcome->out, HasSubstr(".program")) << outcome->err;
}

TEST_F(Faults, InputPastALimitIsRefusedWithLittleMemoryAndTime) {
  folder().write("long.toml", "format = 1\n[view]\ncenter = \"0." + std::string(1'000'001, '1') + ",0\"\n");
  const std::map<std::string, std::string> limits{
      {"render --size 1000001x1", "to 1000000"},
      {"render --size 4294967297x4294967297", "to 1000000"},
      {"render --size 60000x60000 -o a.jpg", "350 million"},
      {"render --samples 4097", "to 4096"},
      {"render --zoom 1e1000001", "1e1000000"},
      {"render long.toml", "1000000 digits"},
      {"zoom --frames 10000001", "to 10000000"},
      {"zoom --seconds 1e9", "to 10000000"},
      {"zoom --center 0,1 --zoom 1e1000000", "to 10000000"},
      {"zoom --size 16384x16385 -o out/%d.png", "268435456 pixels"},
      {"zoom --size 1000000x1000000", "268435456 pixels"},
      {"zoom --size 8000x8000 --samples 4096 --reuse on -o out/%d.png", "1000 million points"},
  };
  const std::string capped = (is_sanitized ? "" : "ulimit -v 2097152 && ulimit -t 5 && ") + in_time;
  for (const auto& [words, limit] : limits) {
    const Outcome outcome = run(capped + words);
    EXPECT_EQ(outcome.code, 2) << words;
    EXPECT_THAT(outcome.err, HasSubstr(limit)) << words;
    EXPECT_LT(outcome.err.size(), 500) << words;
  }
  EXPECT_THAT(folder().names(), testing::ElementsAre("long.toml", "out"));
  EXPECT_THAT(written(), testing::IsEmpty());
}

}  // namespace
}  // namespace escapade
