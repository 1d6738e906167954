// No command may cost the user a file, or far more time and memory than its output is worth.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <regex>
#include <thread>

#include "app/process.hpp"

namespace escapade {
namespace {

class LostWork : public testing::Test, public Shell {
 public:
  // What a terminal gets from the program.
  [[nodiscard]] std::string on_terminal(const std::string& environment, const std::string& words) const {
    const Outcome outcome =
        run(fmt::format("export ESCAPADE && {} script -qec '\"$ESCAPADE\" {}' /dev/null", environment, words));
    if (outcome.code != 0) throw std::runtime_error(words + ": " + outcome.out + outcome.err);
    return outcome.out;
  }
};

TEST_F(LostWork, NoSideOutputReplacesAnInput) {
  folder().write("v.toml", "format = 1\n[look]\npalette = 'colors.png'\n");
  folder().write("typo.toml", "fromat = 1\n");
  folder().write("place", "Re: 0\nIm: 1\nZoom: 10\n");
  ASSERT_EQ(escapade("render --size 8x8 -o picture.png -o order.npy").code, 0);
  ASSERT_EQ(run("ffmpeg -v error -i picture.png colors.png && ln -s v.toml link.json").code, 0);
  const std::string before = run("cksum *").out;
  for (const char* words : {"render v.toml --report v.toml",       "render --report v.toml",
                            "render --report typo.toml",           "render --report place",
                            "render --report picture.png",         "render v.toml --report link.json",
                            "render - --report ./v.toml < v.toml", "render v.toml --dump-kernel v.toml",
                            "render v.toml --report colors.png",   "render v.toml -o colors.png",
                            "zoom v.toml --report v.toml",         "zoom --report v.toml",
                            "zoom -o f/%d.png --report ./f/1.png", "render --report order.npy",
                            "compare v.toml --export-json v.toml", "compare --export-csv v.toml",
                            "compare --export-markdown place",     "compare picture.png --plot picture.png",
                            "compare --plot picture.png",          "compare --palette colors.png --plot colors.png"}) {
    const Outcome outcome = without_opencl(words);
    EXPECT_EQ(outcome.code, 2) << words;
    EXPECT_THAT(outcome.err, testing::HasSubstr("replace")) << words;
  }
  EXPECT_EQ(run("cksum *").out, before);
}

TEST_F(LostWork, APictureAndItsReportMayBeWrittenAgain) {
  ASSERT_EQ(escapade("render --size 8x8 -o a.png --report a.json --dump-kernel a.cl").code, 0);
  EXPECT_EQ(escapade("render a.png -o a.png --report a.json --dump-kernel a.cl").code, 0);
}

TEST_F(LostWork, AFrameThatIsDamagedInItsMiddleIsNamedAndRenderedAgain) {
  for (const std::string extension : {"png", "jpg", "npy"}) {
    const std::string zoom = "zoom --center -0.7453,0.1127 --zoom 615 --size 64x36 --frames 4 -o f/%d." + extension;
    ASSERT_EQ(escapade(zoom).code, 0);
    const std::string path = folder() / ("f/2." + extension);
    const std::string whole = read_file(path);
    write_file(path, std::string(whole).replace(whole.size() * 3 / 4, 4, "1234"));
    const Outcome check = escapade(zoom + " --check");
    EXPECT_EQ(check.out, "2:3\n");
    EXPECT_THAT(check.err, testing::HasSubstr("f/2." + extension + " is damaged"));
    const Outcome mended = escapade(zoom + (extension == "npy" ? "" : " -o movie.mp4"));
    EXPECT_EQ(mended.code, 0) << mended.err;
    EXPECT_THAT(mended.err, testing::HasSubstr("f/2." + extension + " is damaged"));
    EXPECT_TRUE(read_file(path) == whole);
  }
}

TEST_F(LostWork, AFrameOfCountsIsThePlainArrayThatRenderWrites) {
  const std::string scene = " --center 0,1 --zoom 10 --max-iter 100 --size 16x9 -o ";
  ASSERT_EQ(escapade("zoom --frames 2" + scene + "f/%d.npy").code, 0);
  ASSERT_EQ(escapade("render" + scene + "last.npy").code, 0);
  EXPECT_EQ(read_file(folder() / "f/1.npy"), read_file(folder() / "last.npy"));
}

TEST_F(LostWork, AVideoUsesStripsOnlyWhereTheyCostLess) {
  const auto reuses = [&](const std::string& flags) -> bool {
    const Outcome outcome = escapade("zoom --center 2,2 --zoom 4 --frame-range :1 --report r.json -o v.mp4 " + flags);
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    return nlohmann::json::parse(read_file(folder() / "r.json")).at("reuse");
  };
  EXPECT_TRUE(reuses("--size 64x36"));
  EXPECT_FALSE(reuses("--size 64x36 --frames 5"));
  EXPECT_TRUE(reuses("--size 64x36 --frames 5 --strips strips"));
  EXPECT_FALSE(reuses("--size 1000x2"));
  EXPECT_FALSE(reuses("--size 48x28 --samples 4096"));
}

TEST_F(LostWork, ProgressGoesOnDuringAColdCompile) {
  const std::string cold = "XDG_CACHE_HOME=$PWD/cache POCL_CACHE_DIR=$PWD/cache CUDA_CACHE_PATH=$PWD/cache";
  EXPECT_THAT(on_terminal(cold, "render --center 0,1 --zoom 1e30 --size 8x8 -o a.npy"),
              testing::HasSubstr("compiling kernels"));
}

TEST_F(LostWork, ProgressGoesOnDuringASlowStrip) {
  // Every point takes all these steps, so the first strip is far from its end when the run is stopped.
  const pid_t process = start(
      "export ESCAPADE && exec script -qfec 'exec \"$ESCAPADE\" zoom --center -0.1,0 --from 100 --zoom 200 --size "
      "1920x1080 "
      "--cycles off --max-iter 3e5 --reuse on -o f/%d.png' log");
  const auto has_estimate = [&] {
    return std::filesystem::exists(folder() / "log") &&
           std::regex_search(read_file(folder() / "log"), std::regex(R"( 0/61 [^\r]*\d left)"));
  };
  for (int tries = 0; tries < 600 && !has_estimate(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  kill(process, SIGTERM);
  std::ignore = finish(process);
  EXPECT_TRUE(has_estimate());
}

}  // namespace
}  // namespace escapade
