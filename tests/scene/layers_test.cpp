#include <gmock/gmock.h>

#include "interop/load_scene.hpp"
#include "scene/scene_file.hpp"
#include "scene/settings.hpp"
#include "support/scratch_folder.hpp"

namespace escapade {
namespace {

Look look_from(const std::vector<std::string>& texts, const std::map<std::string, std::string>& flags = {}) {
  std::vector<SceneSource> sources;
  sources.reserve(texts.size());
  for (const std::string& text : texts) sources.push_back({"a.toml", text, ""});
  return scene_of(sources, [&](Scene& scene) { check_together(apply_settings(scene_settings(), flags, scene), "--"); })
      .look;
}

std::string refusal_of(const std::string& text, const std::map<std::string, std::string>& flags = {}) {
  try {
    look_from({text}, flags);
  } catch (const InputError& error) {
    return error.what();
  }
  return "it was accepted";
}

TEST(LayerFiles, AMistakeGetsItsLineItsCauseAndACaret) {
  const std::vector<std::tuple<std::string, std::string, std::size_t>> cases{
      {"2*strype", "did you mean stripe?", 2},
      {"mix(rank, 1)", "write mix(a, b, c)", 0},
      {"1 + z", "z is complex", 4},
      {"arg(rank)", "takes only z or multiplier", 0},
      {"0,5*rank", "decimal point", 1},
      {"(rank", "never closed", 0},
      {"rank; 2", "the value ends here", 4},
      {"w = 2", "a value must follow", 5},
      {"rank = 2; 1", "has a meaning already", 0},
      {"light(slope_x, 1)", "no slope of its own", 6},
      {"1e39", "too large", 0},
      {"rank } kernel", "round brackets", 5}};
  for (const auto& [value, cause, column] : cases) {
    EXPECT_THAT(refusal_of("[[layer]]\n[[layer]]\nopacity = '" + value + "'"),
                testing::AllOf(testing::StartsWith("a.toml:3: opacity"), testing::HasSubstr(cause),
                               testing::EndsWith("\n" + value + "\n" + std::string(column, ' ') + "^")));
  }
}

TEST(LayerFiles, TheirLimitsAndTheirKeysAreChecked) {
  std::string many;
  for (std::size_t k = 0; k < most_layers; ++k) many += "[[layer]]\n";
  EXPECT_EQ(look_from({many}).layers.size(), most_layers);
  const std::vector<std::pair<std::string, std::string>> cases{
      {many + "[[layer]]", "at most 16"},
      {"[look]\nlook = 'ink'\n" + many, "at most 16"},
      {"[[layer]]\nvalue = '" + std::string(1001, '1') + "'", "at most 1000 characters"},
      {"[[layer]]\nvalue = 'a = x; 1'", "x is not known"},
      {"[[layer]]\nvalue = 'a = 1+1+1+1; b = a+a+a+a; c = b+b+b+b; c+c+c+c'", "within 400 terms"},
      {"[[layer]]\nvalue = 'slope_x'\nrelief = 1", "no slope of its own"},
      {"[[layer]]\nopacty = 1", "did you mean opacity?"},
      {"[[layer]]\nblend = 'burn'", "choose normal"},
      {"[layer]\nvalue = 1", "start it with [[layer]]"},
      {"[[layers]]\nvalue = 1", "start it with [[layer]]"}};
  for (const auto& [text, cause] : cases) EXPECT_THAT(refusal_of(text), testing::HasSubstr(cause));
  EXPECT_THAT(refusal_of(many, {{"look", "ink"}, {"coloring", "smooth"}}), testing::HasSubstr("only one of them"));
}

TEST(LayerFiles, ALaterSourceReplacesTheLayers) {
  const std::string two = "[[layer]]\nvalue = 1\n[[layer]]\nvalue = 2\n";
  EXPECT_EQ(look_from({two, "[[layer]]\nvalue = 3"}).layers.at(0).value, "3");
  EXPECT_EQ(look_from({two}, {{"palette", "ember"}}).layers.size(), 2U);
  EXPECT_TRUE(look_from({two}, {{"coloring", "bands"}}).layers.empty());
  const Look ink = look_from({}, {{"look", "ink"}});
  EXPECT_EQ(look_from({"[look]\nlook = 'ink'\n" + two}).layers.size(), ink.layers.size() + 2);
  const Look over_another =
      look_from({"[look]\nrelief = 1\nsamples = 9\n" + two}, {{"look", "ink"}, {"line-width", "2"}});
  EXPECT_EQ(std::tuple(over_another.layers.size(), over_another.relief, over_another.samples, over_another.line_width),
            std::tuple(ink.layers.size(), 0, 9U, 2));
}

TEST(LayerFiles, ALookIsTakenFromAFileWithItsPalettesButNotInACircle) {
  const ScratchFolder folder;
  write_file(folder / "own.map", "255 0 0\n0 0 255\n");
  write_file(folder / "mine.toml", "[view]\nzoom = 5\n[[layer]]\npalette = 'own.map'");
  EXPECT_EQ(look_from({}, {{"look", folder / "mine.toml"}}).layers.at(0).palette.keys.size(), 2U);
  write_file(folder / "loop.toml", "[look]\nlook = 'loop.toml'");
  EXPECT_THAT(refusal_of("format = 1", {{"look", folder / "loop.toml"}}), testing::HasSubstr("in a circle"));
}

}  // namespace
}  // namespace escapade
