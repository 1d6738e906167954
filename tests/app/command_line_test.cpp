#include <gmock/gmock.h>
#include <stb_image.h>

#include <chrono>
#include <cstring>
#include <nlohmann/json.hpp>
#include <numeric>
#include <thread>

#include "app/process.hpp"

namespace escapade {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

struct BadInput {
  const char* words;
  const char* named;  // The flag and the value.
  const char* fix;
};

const std::vector<BadInput> bad_inputs{
    {"", "no command", "render"},
    {"rendr", "rendr", "render"},
    {"render Fire.MAP", "Fire.MAP", "--palette Fire.MAP"},
    {"render --zoom 0", "--zoom 0", "above 0"},
    {"render --zoom -1", "--zoom -1", "above 0"},
    {"render --zoom ''", "--zoom \"\"", "such as"},
    {"render --zoom nan", "--zoom nan", "finite"},
    {"render --zoom 1e-400", "--zoom 1e-400", "at least"},
    {"render --zoom 1e99999999999999999999", "--zoom 1e99999999999999999999", "between"},
    {"render --zoom 2,5", "--zoom 2,5", "decimal point"},
    {"render --zoom 1e30 --method direct", "--method", "too deep"},
    {"render --zoom", "--zoom", "--zoom Z"},
    {"render --zoom= 3", "--zoom=", "--zoom Z"},
    {"render --rotate -inf", "--rotate -inf", "finite"},
    {"render --bailout 1e400", "--bailout 1e400", "from"},
    {"render --max-iter 0", "--max-iter 0", "from 1 to"},
    {"render --max-iter 1.5", "--max-iter 1.5", "whole"},
    {"render --max-iter 18446744073709551617", "--max-iter 18446744073709551617", "from 1 to"},
    {"render --seed -1", "--seed -1", "from 0 to"},
    {"render --size 0x10", "--size 0x10", "from 1 to"},
    {"render --size 1000001x1", "--size 1000001x1", "to 1000000"},
    {"render --size 1920,1080", "--size 1920,1080", "1920x1080"},
    {"render --size 100 x 100", "--size 100 x", "WxH"},
    {"render --center -0.75", "--center -0.75", "imaginary"},
    {"render --center -0.75, --zoom 2", "--center -0.75,", "imaginary"},
    {"render --center -0.75 0.1", "--center -0.75 0.1", "RE,IM"},
    {"render --center 0,0 --extent -2,1,-1,1", "--center and --extent", "only one"},
    {"render --extent 1,1.0,-1,1", "--extent 1,1.0,-1,1", "no area"},
    {"render --order spiral", "--order spiral", "linear, shuffled, tiled, morton"},
    {"render --centre 0,0", "--centre", "--center?"},
    {"render -zoom 3", "-zoom", "--zoom?"},
    {"render --power 1", "--power 1", "from 2 to 64"},
    {"render --palette embers", "--palette embers", "ember"},
    {"render --size 70000x1 -o a.jpg", "a.jpg at 70000x1", "65500"},
    {"render missing.toml", "missing.toml", "check the name"},
    {"render ''", "empty", "leave it out"},
    {"render -- -a.toml", "-a.toml: cannot read", "check the name"},
    {"render -- --help", "--help: cannot read", "check the name"},
    {"manual --all", "--all is not a flag of manual", "leave it out"},
    {"zoom --loop", "--loop is not a flag of zoom", "give it to animate"},
    {"render --frames 9", "--frames is not a flag of render", "give it to zoom or animate"},
    {"info", "no scene", "info picture.png"},
    {"info --zoom 1e30 --method direct", "--method", "too deep"},
    {"render --quiet=0", "--quiet=0", "no value"},
    {"render --report --quiet", "--report", "FILE.json"},
    {"render -o good.png -o a.xyz", "--output: cannot write a.xyz", ".png"},
    {"render -o missing/a.png", "--output: cannot write missing/a.png", "create the folder"},
    {"render --report missing/a.json", "--report: cannot write missing/a.json", "create the folder"},
    {"render -o a.png -o ./a.png", "--output ./a.png", "its own file"},
    {"render -o - --report /dev/stdout", "--report /dev/stdout", "its own file"},
};

std::vector<std::int64_t> counts_in(const std::string& npy) {
  const std::size_t start = npy.find('\n', 10) + 1;
  std::vector<std::int64_t> counts((npy.size() - start) / sizeof(std::int64_t));
  std::memcpy(counts.data(), npy.data() + start, counts.size() * sizeof(std::int64_t));
  return counts;
}

// Drafts have no name, so they are found among the process's open files.
bool has_written_rows(pid_t process, const std::string& folder) {
  namespace fs = std::filesystem;
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator("/proc/" + std::to_string(process) + "/fd", gone)) {
    if (fs::read_symlink(entry, gone).string().starts_with(folder) && fs::file_size(entry, gone) > 1000 && !gone) {
      return true;
    }
  }
  return false;
}

class CommandLine : public testing::Test, public Shell {
 public:
  [[nodiscard]] std::vector<std::int64_t> counts_of(const std::string& flags) const {
    const Outcome outcome = escapade("render -o counts.npy " + flags);
    if (outcome.code != 0) throw std::runtime_error(flags + ": " + outcome.err);
    return counts_in(read_file(folder() / "counts.npy"));
  }
};

TEST_F(CommandLine, BadInputIsNamedInOneLineBeforeAnyDeviceOpens) {
  for (const BadInput& input : bad_inputs) {
    SCOPED_TRACE(input.words);
    const Outcome outcome = without_opencl(input.words);
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, testing::AllOf(StartsWith("error: "), HasSubstr(input.named), HasSubstr(input.fix)));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(folder().names(), IsEmpty());
  }
}

TEST_F(CommandLine, WithoutOpenClItSaysWhatToInstall) {
  for (const char* words : {"render", "devices"}) {
    const Outcome outcome = without_opencl(words);
    EXPECT_EQ(outcome.code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("pocl-opencl-icd"));
    EXPECT_THAT(folder().names(), IsEmpty());
  }
}

TEST_F(CommandLine, HelpNeedsNoOpenCl) {
  for (const auto& [words, text] : {std::pair("--help", "devices"), std::pair("render --help", "--center RE,IM"),
                                    std::pair("help render", "--center RE,IM"), std::pair("--version", "escapade ")}) {
    const Outcome outcome = without_opencl(words);
    EXPECT_EQ(outcome.code, 0) << words;
    EXPECT_THAT(outcome.out, HasSubstr(text));
  }
}

TEST_F(CommandLine, SpellingsOfOneViewGiveTheSameCounts) {
  const auto expected = counts_of("--center -0.75,0.1 --zoom 10 --size 24x10 --max-iter 2000");
  ASSERT_NE(expected, counts_of("--center -0.75,0.1 --zoom 8 --size 24x10 --max-iter 2000"));
  for (const char* flags : {"--center '-0.75, 0.1' --zoom 010 --size 24X010 --max-iter 2e3",
                            "--center -0.75, 0.1 --zoom 1E1 --size 24x10 --max-iter 2_000 --order AUTO",
                            "--center -.75,.1 --zoom 3 --ZOOM=10 --size=24x10 --max-iter 02000 --cycles On",
                            "--center -0.75+0.1i --zoom +10. --size '24 x 10' --max-iter 2000"}) {
    EXPECT_EQ(counts_of(flags), expected) << flags;
  }
}

TEST_F(CommandLine, LaterScenesOverrideEarlierOnesAndFlagsOverrideAll) {
  write_file(folder() / "a.toml", "[view]\nzoom = 2\nrotate = 2\nsize = '2x2'\n");
  write_file(folder() / "b.toml", "[view]\nzoom = 3\nrotate = 3\n");
  const Outcome outcome = without_opencl("info --rotate 4 a.toml - < b.toml");
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("zoom = \"3\"\nrotate = 4\n"), HasSubstr("size = \"2x2\"\n")))
      << outcome.err;
}

TEST_F(CommandLine, APictureRenderedOverItselfStaysTheSameAndCompilesNothing) {
  write_file(folder() / "colors.ppm", "P6 3 1 255 !!a~a!~~~");
  for (const std::string look : {"--palette colors.ppm --samples 3", "--max-iter 700 --palette 012,f80,fff --depth 16",
                                 "--coloring distance --relief on --samples 2", "--coloring histogram --rotate 0.1"}) {
    SCOPED_TRACE(look);
    ASSERT_EQ(escapade("render --center -0.7453,0.1127 --zoom 615 --side 40 -o a.png " + look).code, 0);
    std::filesystem::remove(folder() / "colors.ppm");
    const std::string first = read_file(folder() / "a.png");
    const Outcome outcome = escapade("render a.png -o a.png --report r.json");
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_EQ(read_file(folder() / "a.png"), first);
    EXPECT_EQ(nlohmann::json::parse(read_file(folder() / "r.json")).at("programs_compiled").get<int>(), 0);
    const std::string scene = without_opencl("info a.png").out;
    EXPECT_THAT(scene, HasSubstr("[survey]"));
    EXPECT_THAT(first, HasSubstr(scene));
  }
}

TEST_F(CommandLine, ADeviceWithoutDoublesTakesSinglePrecisionAndSaysSoOnce) {
  const std::string program = "ESCAPADE_HIDE_FP64=1 \"$ESCAPADE\" ";
  for (const char* words : {"render --report r.json", "compare --order linear,tiled --runs 1 --warmup 0"}) {
    const Outcome outcome = run(program + words + " --size 32x16 --quiet");
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_THAT(outcome.err, testing::ContainsRegex("warning: .*single precision"));
    EXPECT_EQ(outcome.err.find("FP64"), outcome.err.rfind("FP64"));
  }
  EXPECT_EQ(nlohmann::json::parse(read_file(folder() / "r.json")).at("precision").get<std::string>(), "single");
  EXPECT_THAT(run(program + "render --size 32x16 --precision single").err, testing::Not(HasSubstr("FP64")));
  EXPECT_EQ(run(program + "render --size 32x16 --precision double").code, 2);
}

TEST_F(CommandLine, TheKernelForADeviceWithoutDoublesHasNoDoubleTypeOrLiteral) {
  const auto doubles_in_kernel = [&](const std::string& hidden, const std::string& flags) {
    const Outcome outcome = run("ESCAPADE_HIDE_FP64=" + hidden + " \"$ESCAPADE\" render --size 8x8 -o a.npy " + flags +
                                " --dump-kernel k.cl && cpp -P -undef k.cl");
    EXPECT_THAT(outcome.out, HasSubstr("kernel void")) << outcome.err;
    write_file(folder() / "k.i", outcome.out);
    // A literal with a point or an exponent is a double unless it ends in f.
    return run(R"(grep -oP '\bdouble\d*\b|_double|fp64|\bM_[A-Z0-9_]+(?<!_F)\b|\bDBL_|)"
               R"((?<![\w.])((\d+\.\d*|\.\d+)(e[-+]?\d+)?|\d+e[-+]?\d+|0x[\da-f.]+p[-+]?\d+)(?![\w.])' k.i)")
        .out;
  };
  EXPECT_THAT(doubles_in_kernel("0", ""), HasSubstr("double"));
  EXPECT_EQ(doubles_in_kernel("1", ""), "");
  EXPECT_EQ(doubles_in_kernel("1", "--formula '0.3*sin(z) + sqrt(z)/log(z + 2.5) + exp(c)' --coloring distance"), "");
}

TEST_F(CommandLine, ColoringByPeriodWithoutCyclesGetsAWarning) {
  EXPECT_THAT(without_opencl("render --coloring period --cycles off").err, HasSubstr("use --cycles on"));
  EXPECT_THAT(without_opencl("render --coloring period").err, testing::Not(HasSubstr("--cycles")));
}

TEST_F(CommandLine, CountsFollowTheStatedConvention) {
  // The points are -2 to 3. The orbit of 1 is 1, 2, 5, and that of 2 is 2, 6.
  EXPECT_THAT(counts_of("--extent -2.5,3.5,-0.5,0.5 --size 6x1 --max-iter 50"), ElementsAre(50, 50, 50, 2, 1, 0));
}

TEST_F(CommandLine, OneRunWritesEveryOutputAndOthersCanReadThem) {
  const Outcome outcome = escapade("render --size 97x61 --max-iter 1000 -o a.PNG -o=b.npy -o - --quiet");
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_THAT(folder().names(), ElementsAre("a.PNG", "b.npy"));
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("total")));
  EXPECT_EQ(outcome.out, read_file(folder() / "a.PNG"));
  const Outcome check = run("pngcheck -v a.PNG");
  EXPECT_EQ(check.code, 0) << check.out << check.err;
  EXPECT_THAT(check.out, HasSubstr("sRGB"));

  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load((folder() / "a.PNG").c_str(), &width, &height, nullptr, 3), stbi_image_free);
  ASSERT_NE(pixels, nullptr);
  ASSERT_EQ(std::pair(width, height), std::pair(97, 61));
  const auto counts = counts_in(read_file(folder() / "b.npy"));
  ASSERT_EQ(counts.size(), 97U * 61);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const stbi_uc* const pixel = pixels.get() + 3 * i;
    ASSERT_EQ(pixel[0] + pixel[1] + pixel[2] == 0, counts[i] == 1000) << "only the inside is black; pixel " << i;
  }
}

TEST_F(CommandLine, TheReportDescribesTheRunOnTheDefaultDevice) {
  const Outcome outcome = escapade("render --size 40x30 -o a.npy --report r.json");
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  const auto report = nlohmann::json::parse(read_file(folder() / "r.json"));
  const auto counts = counts_in(read_file(folder() / "a.npy"));
  EXPECT_EQ(report.at("iterations").get<std::int64_t>(), std::reduce(counts.begin(), counts.end()));
  EXPECT_EQ(report.at("width").get<int>(), 40);
  EXPECT_EQ(report.at("height").get<int>(), 30);
  EXPECT_GT(report.at("total_ms").get<double>(), 0);
  EXPECT_EQ(escapade("--version").out, "escapade " + report.at("version").get<std::string>() + "\n");
  for (const char* stage : {"open", "compile", "reference", "survey", "grid", "permute", "iterate", "unpermute",
                            "color", "download", "encode"}) {
    EXPECT_TRUE(report.at("stages_ms").contains(stage)) << stage;
  }
  const auto device = report.at("device").get<std::string>();
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr(device), HasSubstr("iterate"), HasSubstr("steps/s")));
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(escapade("devices").out, HasSubstr(device + " (default)"));
  EXPECT_TRUE(nlohmann::json::parse(escapade("devices --json").out).at(0).contains("fp64"));
}

TEST_F(CommandLine, AFailedWriteLeavesAnOlderFileAsItWas) {
  write_file(folder() / "a.png", "older");
  for (const std::string full : {"-o /dev/full", "--report /dev/full"}) {
    const Outcome outcome = escapade("render --size 40x30 -o a.png " + full);
    EXPECT_EQ(outcome.code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("the disk is full"));
    EXPECT_THAT(folder().names(), ElementsAre("a.png"));
    EXPECT_EQ(read_file(folder() / "a.png"), "older");
  }
}

TEST_F(CommandLine, ASignalInMidPictureLeavesAnOlderFileAsItWas) {
  write_file(folder() / "a.png", "older");
  for (const int number : {SIGINT, SIGTERM, SIGKILL}) {
    const pid_t process = start("exec \"$ESCAPADE\" render --size 10000x1000000 -o a.png --report r.json");
    bool began = false;
    for (int tries = 0; tries < 12'000 && !began; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      began = has_written_rows(process, std::filesystem::canonical(folder().path()));
    }
    kill(process, number);
    const Outcome outcome = finish(process);
    ASSERT_TRUE(began) << outcome.err;
    EXPECT_EQ(outcome.signal, number);
    EXPECT_EQ(read_file(folder() / "a.png"), "older");
    // Where the file system has no unnamed files, nothing can remove a hidden draft after SIGKILL.
    for (const std::string& name : folder().names()) {
      EXPECT_TRUE(name == "a.png" || (number == SIGKILL && name.starts_with(".escapade-"))) << name;
    }
  }
}

}  // namespace
}  // namespace escapade
