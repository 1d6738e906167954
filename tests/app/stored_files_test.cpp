// What users stored with release 1.0.0 must open, look the same and resume.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "app/process.hpp"
#include "support/pictures.hpp"

namespace escapade {
namespace {

// A release may round unstable pixels differently, and these views have few of them.
constexpr double unstable_share = 0.01;

class StoredFiles : public testing::Test, public Shell {
 public:
  StoredFiles() { std::filesystem::copy(stored(""), folder().path(), std::filesystem::copy_options::recursive); }

  static std::string stored(const std::string& name) { return ESCAPADE_TESTS_FOLDER "/app/release-1.0.0/" + name; }

  [[nodiscard]] nlohmann::json report_of(const std::string& words) const {
    const Outcome outcome = escapade(words + " --quiet --report report.json");
    if (outcome.code != 0 || !outcome.err.empty()) throw std::runtime_error(words + ": " + outcome.err);
    return nlohmann::json::parse(read_file(folder() / "report.json"));
  }

  void expect_like(const std::string& made, const std::string& original) const {
    EXPECT_LE(share_differing(folder() / made, stored(original)), unstable_share) << original;
  }
};

TEST_F(StoredFiles, PicturesOfEveryColoringLookTheSame) {
  int pictures = 0;
  for (const auto& entry : std::filesystem::directory_iterator(stored("pictures"))) {
    const std::string name = entry.path().filename();
    const nlohmann::json report = report_of("render pictures/" + name + " -o again.png");
    EXPECT_EQ(report.at("method"), name.starts_with("deep") ? "perturb" : "direct");
    expect_like("again.png", "pictures/" + name);
    ++pictures;
  }
  EXPECT_EQ(pictures, 16);
}

TEST_F(StoredFiles, AJpegGivesItsScene) {
  EXPECT_GT(report_of("render valley.jpg -o again.png").at("steps_taken"), 0);
  expect_like("again.png", "valley.png");
}

TEST_F(StoredFiles, AnExrIsColoredAgainWithoutIterating) {
  EXPECT_EQ(report_of("render valley.exr -o again.png").at("steps_taken"), 0);
  expect_like("again.png", "valley.png");
}

TEST_F(StoredFiles, AHalfDoneFrameFolderResumes) {
  const std::string zoom =
      "zoom --center 0,1 --from 1e9 --zoom 1e14 --size 32x18 --frames 6 -o frames/%d.png -o frames/%d.jpg -o "
      "frames/%d.npy";
  ASSERT_EQ(run("rm frames/[145].*").code, 0);
  EXPECT_EQ(escapade(zoom + " --check").out, "1:2\n4:6\n");
  EXPECT_EQ(report_of(zoom).at("frames_rendered"), 3);
  for (const std::string frame : {"frames/1", "frames/4", "frames/5"}) {
    expect_like(frame + ".png", frame + ".png");
    expect_like(frame + ".jpg", frame + ".jpg");
    EXPECT_EQ(read_counts(folder() / (frame + ".npy")), read_counts(stored(frame + ".npy")));
  }
  EXPECT_EQ(escapade(zoom + " --check").code, 0);
}

TEST_F(StoredFiles, FramesOfAnImportedLookResumeInThatLook) {
  const std::string zoom = "zoom slopes.kfr --from 30 --size 32x18 --frames 2 -o imported/%d.png";
  ASSERT_EQ(run("rm imported/1.png").code, 0);
  const Outcome outcome = escapade(zoom);
  EXPECT_TRUE(outcome.code == 0 && outcome.err.find("release 1.0.0") != std::string::npos) << outcome.err;
  expect_like("imported/1.png", "imported/1.png");
  EXPECT_EQ(report_of(zoom + " --force").at("frames_rendered"), 2);
  EXPECT_GT(share_differing(folder() / "imported/1.png", stored("imported/1.png")), 0.5);
}

TEST_F(StoredFiles, DamagedFramesAreFoundThoughTheyHaveNoChecksumOfOurs) {
  for (const std::string extension : {"png", "jpg"}) {
    std::string bytes = read_file(folder() / ("frames/2." + extension));
    write_file(folder() / ("frames/2." + extension), bytes.replace(bytes.size() - 200, 150, 150, '\0'));
    const Outcome check =
        escapade("zoom --center 0,1 --from 1e9 --zoom 1e14 --size 32x18 --frames 6 --check -o frames/%d." + extension);
    EXPECT_EQ(check.out, "2:3\n") << check.err;
  }
}

TEST_F(StoredFiles, AStripFolderResumesWithoutIterating) {
  ASSERT_EQ(run("rm resampled/[13].png").code, 0);
  const nlohmann::json report = report_of(
      "zoom --center -0.16,1.035 --from 30 --zoom 60 --size 32x18 --frames 4 --strips strips -o "
      "resampled/%d.png");
  EXPECT_EQ(report.at("frames_rendered"), 2);
  EXPECT_EQ(report.at("strips_computed"), 0);
  for (const std::string frame : {"resampled/1.png", "resampled/3.png"}) expect_like(frame, frame);
}

}  // namespace
}  // namespace escapade
