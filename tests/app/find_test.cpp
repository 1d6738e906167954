#include <gmock/gmock.h>

#include "app/process.hpp"

namespace escapade {
namespace {

TEST(Find, NeedsNoDeviceKeepsTheLookAndFindsItsOwnResultAgain) {
  const Shell shell;
  const Outcome first =
      shell.without_opencl("find --center -1.75,0 --zoom 20 --stretch 2 --palette ember --size 320x180");
  ASSERT_EQ(first.code, 0) << first.err;
  EXPECT_THAT(first.out, testing::StartsWith("# period  3\n# nucleus -1.7548776662466927"));
  EXPECT_THAT(first.err, testing::StartsWith("period  3\nnucleus -1.7548776662466927"));
  for (const char* line : {"palette = \"ember\"\n", "size = \"320x180\"\n", "stretch = 1\n", "max_iter = 3000\n"}) {
    EXPECT_THAT(first.out, testing::HasSubstr(line));
  }
  const Outcome second =
      shell.escapade(R"(find -q --center -1.75,0 --zoom 20 --palette ember --size 320x180 | "$ESCAPADE" find -q -)");
  EXPECT_EQ(second.out, first.out);
  EXPECT_EQ(second.err, "");
}

TEST(Find, CentersOnAPixelOfAnyFormula) {
  const Outcome outcome =
      Shell().without_opencl("find --formula ship --extent -2,2,-1,1 --size 40x20 --pixel 0,4.5 --magnify 10");
  EXPECT_THAT(outcome.out, testing::HasSubstr("center = \"-1.95,0.5\"\nzoom = \"20\"\n")) << outcome.err;
}

TEST(Find, SaysWhatItCannotDo) {
  const std::vector<std::pair<std::string, std::string>> cases{{"--formula ship", "z^p + c, and the formula is ship"},
                                                               {"--formula 'z^2+c; z^3+c'", "hybrid"},
                                                               {"--julia 0,1", "Julia"},
                                                               {"--center 1,1 --zoom 9", "holds no minibrot"},
                                                               {"--center 0,1 --zoom 1e9 --max-period 5", "up to 5;"},
                                                               {"--part 2", "--part 2"},
                                                               {"--pixel 5", "--pixel 5:"},
                                                               {"--pixel 5,2000", "outside the picture"},
                                                               {"--pixel 5,5 --part 0.5", "drop one"},
                                                               {"--pixel 5,5 --magnify 0", "--magnify 0"},
                                                               {"--magnify 2", "goes with --pixel"}};
  const Shell shell;
  for (const auto& [words, complaint] : cases) {
    const Outcome outcome = shell.without_opencl("find " + words);
    EXPECT_EQ(outcome.code, 2) << words;
    EXPECT_EQ(outcome.out, "") << words;
    EXPECT_THAT(outcome.err, testing::HasSubstr(complaint));
  }
}

}  // namespace
}  // namespace escapade
