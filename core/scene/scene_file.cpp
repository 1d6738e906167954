#include "scene/scene_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>

#include "scene/settings.hpp"
#include "scene/toml_values.hpp"

namespace escapade {
namespace {

std::string survey_table(const Survey& survey, std::string_view digest) {
  std::vector<std::string> quantiles(survey.quantiles.size());
  std::ranges::transform(survey.quantiles, quantiles.begin(), toml_real);
  return fmt::format("\n[survey]\ndigest = {}\nmax_iter = {}\nquantiles = {}\n", toml_string(digest), survey.max_iter,
                     toml_array(quantiles));
}

std::string key_of(const Scene& scene, bool of_look) {
  const Scene defaults;
  std::string cache_key;
  for (const Setting<Scene>& setting : scene_settings()) {
    if ((setting.section == "look") != of_look || setting.name == "size") continue;
    const std::string value = setting.print(scene);
    if (!value.empty() && value != setting.print(defaults)) cache_key += fmt::format("{}={}\n", setting.name, value);
  }
  return cache_key;
}

}  // namespace

std::string survey_key(const Scene& scene) { return key_of(scene, false); }
std::string look_key(const Scene& scene) { return key_of(scene, true); }

std::string survey_digest(const Scene& scene) {
  const std::string cache_key = survey_key(scene);
  return fmt::format("{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(cache_key.data()), cache_key.size()));
}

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
  return scene.survey ? text + survey_table(*scene.survey, survey_digest(scene)) : text;
}

}  // namespace escapade
