#include <gtest/gtest.h>

#include <clocale>
#include <locale>

#include "interop/load_scene.hpp"
#include "render/stages/program.hpp"
#include "scene/scene_file.hpp"
#include "support/comma_locale.hpp"
#include "support/drawing.hpp"

namespace escapade {
namespace {

// All that the library makes of numbers with fractions, as text.
std::vector<std::string> texts_with_fractions() {
  const Wish wish(
      "formula=z^2+0.25*z+1234.5e-4*c center=-0.75,0.125 zoom=1.5e40 rotate=12.5 bailout=1234.5 "
      "max-iter=12345 palette-scale=0.75");
  const std::string toml = to_toml(wish.scene);
  const Job job = job_of(scene_of(std::array{SceneSource{"scene", toml}}));
  const DeviceInfo& device = test_device().info();
  const Drawing drawing = draw("center=-0.75,0.125 zoom=1.5 size=40x30 palette-scale=0.75");
  Report report{.max_iter = 12345, .total = Milliseconds(1234.5)};
  report.stages[Stage::Iterate] = Milliseconds(0.5);
  return {toml, to_toml(job.scene), iteration_program(job, make_plan(job, {}, device), device).source.text(),
          to_json(report), std::string(drawing.colors.begin(), drawing.colors.end())};
}

TEST(Locale, AProgramThatSetsADecimalCommaGetsTheSameScenesKernelsAndPictures) {
  const std::vector<std::string> usual = texts_with_fractions();
  const CommaLocale locale;
  setenv("LOCPATH", locale.folder().c_str(), 1);
  struct Restorer {
    ~Restorer() {
      std::locale::global(std::locale::classic());
      unsetenv("LOCPATH");
    }
  } const restorer;
  // This calls setlocale too.
  std::locale::global(std::locale(CommaLocale::name));
  ASSERT_EQ(std::strtod("0,5", nullptr), 0.5);
  EXPECT_EQ(texts_with_fractions(), usual);
}

}  // namespace
}  // namespace escapade
