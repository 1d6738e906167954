#include "scene/scene_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "scene/settings.hpp"
#include "scene/toml_values.hpp"

namespace escapade {
namespace {

std::string survey_table(const Survey& survey) {
  std::vector<std::string> quantiles(survey.quantiles.size());
  std::ranges::transform(survey.quantiles, quantiles.begin(), toml_real);
  return fmt::format("\n[survey]\nmax_iter = {}\nquantiles = {}\n", survey.max_iter, toml_array(quantiles));
}

}  // namespace

std::string to_toml(const Scene& scene) {
  std::string text = fmt::format("format = {}\n", scene_format);
  for (const std::string_view section : scene_sections()) {
    text += fmt::format("\n[{}]\n", section);
    for (const Setting<Scene>& setting : scene_settings()) {
      if (setting.section != section) continue;
      const std::string value = setting.print(scene);
      if (!value.empty()) text += fmt::format("{} = {}\n", key_spelling(setting.name), value);
    }
  }
  return scene.survey ? text + survey_table(*scene.survey) : text;
}

}  // namespace escapade
