#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/process.hpp"
#include "support/pictures.hpp"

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

TEST(Find, PicksThePlaceThatItsListShowsUnderThatNumber) {
  const Shell shell;
  for (const auto& [view, list, pick] : {std::tuple("--formula ship ", "--list 4", "--pick 4"),
                                         {"--misiurewicz ", "--list 4", "--pick 4"},
                                         {"--center 0,1 --zoom 1e40 ", "--stages", "--stage 4"}}) {
    const auto words = [&](const std::string& flags) { return shell.without_opencl("find " + flags).out; };
    const std::string line = words(std::string(view) + list + " | grep '^4 '");
    const std::string period = words(std::string(view) + pick + " | sed -n 's/^# period *//p'");
    const std::string zoom = words(std::string(view) + pick + R"( | sed -n 's/^zoom = "//p')");
    ASSERT_THAT(line, testing::HasSubstr(fmt::format(" period {}  zoom ", std::stoi(period))));
    EXPECT_NEAR(std::stod(line.substr(line.find("zoom") + 4)) / std::stod(zoom), 1, 0.01);
  }
}

TEST(Find, DrawsEachCandidateOfASheetAsRenderDrawsItsScene) {
  const Shell shell;
  const Outcome outcome = shell.escapade(
      R"(find --size 48x27 --list 3 --sheet sheet.png && "$ESCAPADE" find --size 48x27 --pick 3 | "$ESCAPADE" render -)"
      " -o third.png");
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(std::ranges::count(outcome.out, '\n'), 3);
  // Tiles have gaps of 14 pixels, and labels 36 pixels high.
  constexpr std::ptrdiff_t width = 14 + 3 * (48 + 14);
  const std::vector<int> sheet = read_levels(shell.folder() / "sheet.png");
  ASSERT_EQ(sheet.size(), 3 * width * (14 + 27 + 36));
  std::vector<int> tile;
  for (std::ptrdiff_t row = 14; row < 14 + 27; ++row)
    std::copy_n(sheet.begin() + 3 * ((row + 1) * width - 14 - 48), 3 * 48, std::back_inserter(tile));
  EXPECT_EQ(tile, read_levels(shell.folder() / "third.png"));
}

TEST(Stretch, AutoBecomesTheNumbersThatFindGivesAMinibrot) {
  const Shell shell;
  const Outcome found =
      shell.without_opencl(R"(find --formula ship --center 0.87,-1.54 --zoom 10 | tee found.toml | grep ^stretch)");
  EXPECT_THAT(found.out, testing::ContainsRegex("stretch = [1-9][.][0-9]"));
  EXPECT_EQ(shell.without_opencl("info found.toml --stretch-angle 5 --stretch auto | grep ^stretch").out, found.out);
  EXPECT_EQ(shell.without_opencl("info --stretch 3 --stretch auto | grep '^stretch '").out, "stretch = 1\n");
}

TEST(Find, SaysWhatItCannotDo) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"--formula 'c*sin(z)'", "it uses sin"},
      {"--formula phoenix", "zprev"},
      {"--formula 'z^3 - z + c'", "add --start critical"},
      {"--list 0", "--list 0"},
      {"--list 3 --pick 2", "drop one"},
      {"--misiurewicz --stages", "drop one"},
      {"--misiurewicz --magnify 0", "--magnify 0"},
      {"--misiurewicz --center 1,1 --zoom 9", "no Misiurewicz point"},
      {"--stages", "no doubling stage"},
      {"--center 0,1 --zoom 1e9 --stage 50", "the list ends at"},
      {"--sheet sheet.npy", "a sheet is a picture"},
      {"--sheet sheet.png --julia 0,1", "Julia"},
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
  EXPECT_TRUE(std::filesystem::is_empty(shell.folder().path()));
}

}  // namespace
}  // namespace escapade
