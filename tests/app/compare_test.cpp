#include <gmock/gmock.h>
#include <stb_image.h>

#include <nlohmann/json.hpp>

#include "app/process.hpp"

namespace escapade {
namespace {

TEST(Compare, RefusesBadInputBeforeOpeningADevice) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"--order linear,spiral", "--order spiral"},
      {"--order linear,", "--order \"\""},
      {"--order linear,missing.npy", "missing.npy"},
      {"--order linear --tile 4x4,4", "--tile 4:"},
      {"--runs 0", "--runs 0"},
      {"--warmup -1", "--warmup -1"},
      {"--plot a.npy", "ends in .png"},
      {"--export-json a --export-csv a", "its own file"},
      {"--export-json a.json --export-csv missing/a.csv", "--export-csv: cannot write"},
      {"--addressing --plot a.png", "--plot does not apply"},
      {"--addressing --order sorted", "--order sorted"},
      {"--addressing --size 20000x20000", "4 GiB"}};
  const Shell shell;
  for (const auto& [words, complaint] : cases) {
    const Outcome outcome = shell.without_opencl("compare " + words);
    EXPECT_EQ(outcome.code, 2) << words;
    EXPECT_THAT(outcome.err, testing::HasSubstr(complaint));
  }
  EXPECT_THAT(shell.folder().names(), testing::IsEmpty());
}

TEST(Compare, PrintsATableAndWritesEveryExport) {
  const Shell shell;
  const Outcome outcome = shell.escapade(
      "compare --size 64x48 --order linear,shuffled --access packed,indirect --runs 2 --warmup 0 "
      "--export-json a.json --export-csv a.csv --export-markdown a.md --plot a.png");
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  const auto json = nlohmann::json::parse(read_file(shell.folder() / "a.json"));
  ASSERT_EQ(json["rows"].size(), 4U);
  EXPECT_EQ(json["cycles"], false);
  EXPECT_THAT(outcome.out, testing::EndsWith(json["verdict"].back().get<std::string>() + "\n"));

  const auto& last = json["rows"][3];
  EXPECT_EQ(last["order"], "shuffled");
  EXPECT_EQ(last["schedule"], "static");
  EXPECT_EQ(last["access"], "indirect");
  EXPECT_EQ(last["identical"], true);
  EXPECT_EQ(last["baseline"], 2);
  EXPECT_EQ(last["times_ms"].size(), 2U);
  EXPECT_GT(last["download_ms"], 0);
  EXPECT_LT(last["lanes_busy"], json["rows"][2]["lanes_busy"]);

  EXPECT_THAT(read_file(shell.folder() / "a.csv"), testing::HasSubstr("\nshuffled,static,indirect,tuned,"));
  EXPECT_THAT(read_file(shell.folder() / "a.md"), testing::HasSubstr("| shuffled, indirect |"));
  int width = 0;
  int height = 0;
  stbi_uc* const pixels = stbi_load((shell.folder() / "a.png").c_str(), &width, &height, nullptr, 3);
  EXPECT_NE(pixels, nullptr);
  stbi_image_free(pixels);
}

TEST(Compare, LeavesStandardOutputToAnExportThatAsksForIt) {
  const Outcome outcome = Shell().escapade("compare --size 1x1 --center 3,0 --order linear --runs 1 --export-json -");
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(nlohmann::json::parse(outcome.out)["rows"][0]["steps_taken"], 0);
  EXPECT_THAT(outcome.err, testing::HasSubstr("median ms"));
}

}  // namespace
}  // namespace escapade
