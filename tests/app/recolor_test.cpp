#include <gtest/gtest.h>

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
