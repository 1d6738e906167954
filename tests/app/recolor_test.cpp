#include <gtest/gtest.h>
#include <stb_image.h>

#include <nlohmann/json.hpp>

#include "app/process.hpp"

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

  std::vector<int> levels_of(const std::string& name) {
    int width = 0;
    int height = 0;
    stbi_uc* const pixels = stbi_load((shell.folder() / name).c_str(), &width, &height, nullptr, 3);
    std::vector<int> levels(pixels, pixels + std::ptrdiff_t{3} * width * height);
    stbi_image_free(pixels);
    return levels;
  }

  const std::string scene = "--center -0.7453,0.1127 --zoom 300 --rotate 20 --size 97x61";
  Shell shell;
};

TEST_F(Recoloring, TakesNoStepAndEqualsAFreshRender) {
  for (const std::string look : {"--palette ember", "--coloring bands", "--coloring histogram", "--coloring period",
                                 "--coloring distance --relief on", "--coloring count --flat on --band-pixels 1000"}) {
    EXPECT_EQ(steps_of("x.exr -o again.png -o again.npy " + look), 0U);
    steps_of(scene + " -o fresh.png " + look);
    const std::vector<int> again = levels_of("again.png");
    const std::vector<int> fresh = levels_of("fresh.png");
    ASSERT_EQ(again.size(), 97U * 61 * 3);
    for (std::size_t i = 0; i < again.size(); ++i) ASSERT_NEAR(again[i], fresh.at(i), 1) << look << ", " << i;
    EXPECT_TRUE(read_file(shell.folder() / "again.npy") == read_file(shell.folder() / "x.npy"));
  }
}

TEST_F(Recoloring, IteratesAfreshWhenTheRecordsNoLongerFit) {
  for (const std::string change : {"--zoom 301", "--size 61x97", "--max-iter 77", "--samples 3"}) {
    EXPECT_GT(steps_of("x.exr -o again.png " + change), 0U) << change;
  }
}

TEST_F(Recoloring, MayReplaceItsOwnSource) {
  EXPECT_EQ(steps_of("x.exr --palette ember -o x.exr"), 0U);
  EXPECT_EQ(steps_of("x.exr -o again.npy"), 0U);
  EXPECT_TRUE(read_file(shell.folder() / "again.npy") == read_file(shell.folder() / "x.npy"));
}

}  // namespace
}  // namespace escapade
