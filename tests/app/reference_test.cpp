#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "app/process.hpp"

namespace escapade {
namespace {

// The runs share the suite's programs, but each test has a center of its own, so that no earlier run has its orbit.
class References : public ::testing::Test, public Shell {
 protected:
  [[nodiscard]] std::string render(const std::string& zoom, const std::string& words) const {
    const std::size_t own = std::hash<std::string>()(folder().path());
    return fmt::format("\"$ESCAPADE\" render -q --center -1.9{},0 --zoom {} --max-iter 1e6 --size 12x9 {}", own, zoom,
                       words);
  }
  [[nodiscard]] nlohmann::json report_of(const std::string& line) const {
    const Outcome outcome = run(line + " --report report.json");
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    return nlohmann::json::parse(read_file(folder() / "report.json"));
  }
  [[nodiscard]] std::string file(const std::string& name) const { return read_file(folder() / name); }
};

TEST_F(References, ServeAnotherLookAndSizeFromTheCacheUnlessItIsOff) {
  const nlohmann::json first = report_of(render("1e9000", "-o first.npy"));
  EXPECT_EQ(first["reference_cached"], false);
  EXPECT_GT(first["reference_steps"], 30'000);
  EXPECT_GT(first["reference_bytes"], 32 * first["reference_steps"].get<int>());
  const std::string other = "--palette ember --size 24x18 ";
  EXPECT_EQ(report_of(render("1e9000", other + "-o kept.png"))["reference_cached"], true);
  EXPECT_EQ(report_of(render("1e9000", other + "-o fresh.png --reference-cache off"))["reference_cached"], false);
  EXPECT_TRUE(file("kept.png") == file("fresh.png"));
}

TEST_F(References, AreSharedByEightProcessesSomeOfWhichAreKilled) {
  ASSERT_EQ(run(render("1e6000", "-o fresh.npy --reference-cache off")).code, 0);
  const Outcome outcome =
      run(fmt::format("for k in 1 2 3 4 5 6 7 8; do timeout -s KILL 0.$((k % 4 * 2 + 1)) {} & {} & done; wait",
                      render("1e6000", "-o killed$k.npy"), render("1e6000", "-o $k.npy")));
  for (int k = 1; k <= 8; ++k) EXPECT_TRUE(file(fmt::format("{}.npy", k)) == file("fresh.npy")) << outcome.err;
  EXPECT_EQ(report_of(render("1e6000", "-o last.npy"))["reference_cached"], true);
  EXPECT_TRUE(file("last.npy") == file("fresh.npy"));
}

TEST_F(References, GiveThePicturesAndTheMinibrotsOfTheCpuOnTheDevice) {
  for (const char* place : {"cpu", "device"}) {
    const std::string flags = fmt::format("--reference {0} --reference-cache off --max-iter 9000 -o {0}.png", place);
    EXPECT_EQ(report_of(render("1e1500", flags))["method"], "perturb");
    const Outcome found = escapade(fmt::format("find -q --center 0,1 --zoom 1e800 --reference {0} >{0}.toml", place));
    EXPECT_EQ(found.code, 0) << found.err;
  }
  EXPECT_TRUE(file("cpu.png") == file("device.png"));
  EXPECT_EQ(file("cpu.toml"), file("device.toml"));
}

TEST_F(References, NeedADeviceInFindOnlyWhenItIsAskedFor) {
  const std::string find = "find -q --center -2,0 --zoom 1e4000 --part 0 ";
  EXPECT_EQ(without_opencl(find).code, 0);
  const Outcome asked = without_opencl(find + "--reference device");
  EXPECT_EQ(asked.code, 1);
  EXPECT_THAT(asked.err, testing::HasSubstr("no OpenCL device"));
  const Outcome misspelled = without_opencl("render --reference gpu");
  EXPECT_EQ(misspelled.code, 2);
  EXPECT_THAT(misspelled.err, testing::HasSubstr("device"));
}

}  // namespace
}  // namespace escapade
