#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "app/process.hpp"
#include "support/pictures.hpp"

namespace escapade {
namespace {

class Recoloring : public testing::Test {
 protected:
  void SetUp() override { ASSERT_GT(steps_of(scene + " --samples 3 -o x.exr -o x.npy"), 0U); }

  std::uint64_t steps_of(const std::string& words) {
    const Outcome outcome = shell.escapade("render --report r.json " + words);
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    return nlohmann::json::parse(read_file(shell.folder() / "r.json")).at("steps_taken");
  }

  const std::string scene = "--center -0.7453,0.1127 --zoom 300 --rotate 20 --size 97x61";
  Shell shell;
};

TEST_F(Recoloring, TakesNoStepAndEqualsAFreshRender) {
  for (const std::string look : {"--palette ember", "--coloring bands", "--coloring histogram", "--coloring period",
                                 "--coloring distance --relief on", "--coloring count --flat on --band-pixels 1000"}) {
    EXPECT_EQ(steps_of("x.exr -o again.png -o again.npy " + look), 0U);
    steps_of(scene + " -o fresh.png " + look);
    EXPECT_EQ(share_differing(shell.folder() / "again.png", shell.folder() / "fresh.png"), 0) << look;
    EXPECT_TRUE(read_file(shell.folder() / "again.npy") == read_file(shell.folder() / "x.npy"));
  }
}

TEST_F(Recoloring, IteratesAfreshWhenTheRecordsNoLongerFit) {
  for (const std::string change :
       {"--zoom 301", "--size 61x97", "--max-iter 77", "--samples 3", "--samples auto", "--coloring stripe"}) {
    EXPECT_GT(steps_of("x.exr -o again.png " + change), 0U) << change;
  }
}

TEST_F(Recoloring, KeepsEverySampleAndItsStatistics) {
  steps_of(scene + " --coloring stripe --samples 3 --keep-samples on -o x.exr");
  write_file(shell.folder() / "lit.toml", "[[layer]]\nvalue = 'stripe'\nrelief = 20");
  EXPECT_EQ(steps_of("x.exr --coloring smooth -o x.exr"), 0U);
  EXPECT_EQ(steps_of("x.exr lit.toml --band-pixels 1000 -o again.png"), 0U);
  steps_of(scene + " lit.toml --samples 3 -o fresh.png");
  EXPECT_EQ(share_differing(shell.folder() / "again.png", shell.folder() / "fresh.png"), 0);
  EXPECT_EQ(steps_of("x.exr --stripes 3 -o x.exr"), 0U);
  EXPECT_EQ(steps_of("x.exr --coloring stripe -o again.png"), 0U);
  EXPECT_GT(steps_of("x.exr --coloring stripe --stripes 3 -o x.exr"), 0U);
  EXPECT_EQ(steps_of("x.exr --samples 3 -o again.png"), 0U);
  EXPECT_EQ(shell.without_opencl("looks again.png -o again.png").code, 2);
}

TEST_F(Recoloring, GivesArraysThatUnzipReads) {
  steps_of("x.exr --band-pixels 1000 -o x.npz");
  ASSERT_EQ(shell.run("unzip -q x.npz && cmp count.npy x.npy && test -e distance.npy -a -e period.npy").code, 0);
  const std::vector<std::int64_t> counts = read_counts(shell.folder() / "x.npy");
  const std::vector<std::int64_t> smooth = read_counts(shell.folder() / "smooth.npy");
  ASSERT_EQ(smooth.size(), counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const auto value = std::bit_cast<double>(smooth[i]);
    ASSERT_TRUE(counts[i] == std::ranges::max(counts) ? std::isnan(value)
                                                      : std::abs(value - static_cast<double>(counts[i])) < 4)
        << i;
  }
}

TEST_F(Recoloring, GivesATransparentInteriorWhereTheFormatHasOne) {
  steps_of("x.exr --interior transparent -o clear.png -o clear.exr");
  EXPECT_EQ(steps_of("clear.exr --interior 000 -o opaque.png"), 0U);
  EXPECT_EQ(share_differing(shell.folder() / "clear.png", shell.folder() / "opaque.png"), 0);
  const std::string alphas =
      shell.run("pngcheck -q clear.png && ffmpeg -v error -i clear.png -vf alphaextract -f rawvideo -").out;
  const std::vector<std::int64_t> counts = read_counts(shell.folder() / "x.npy");
  ASSERT_EQ(alphas.size(), counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i)
    ASSERT_EQ(alphas[i], counts[i] == std::ranges::max(counts) ? '\0' : '\xff') << i;
  for (const char* words : {"render clear.png -o x.jpg", "zoom clear.png -o x.mp4", "zoom clear.png -o %d.jpg"}) {
    const Outcome outcome = shell.without_opencl(words);
    EXPECT_TRUE(outcome.code == 2 && outcome.err.find("no transparency") != std::string::npos) << outcome.err;
  }
}

TEST_F(Recoloring, MayReplaceItsOwnSource) {
  EXPECT_EQ(steps_of("x.exr --palette ember -o x.exr"), 0U);
  EXPECT_EQ(steps_of("x.exr -o again.npy"), 0U);
  EXPECT_TRUE(read_file(shell.folder() / "again.npy") == read_file(shell.folder() / "x.npy"));
}

}  // namespace
}  // namespace escapade
