#include "scene/scene_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>

#include "scene/settings.hpp"
#include "scene/toml_values.hpp"

namespace escapade {
namespace {

// `spell` writes an item as TOML. A long array takes several lines.
template <class Items, class Spell>
std::string toml_array(const Items& items, const Spell& spell) {
  constexpr std::size_t width = 100;
  std::vector<std::string> values(items.size());
  std::ranges::transform(items, values.begin(), spell);
  std::string line = fmt::format("[{}]", fmt::join(values, ", "));
  if (line.size() <= width) return line;
  std::string lines = "[";
  std::size_t column = width;
  for (const std::string& value : values) {
    if (column + value.size() + 2 > width) {
      lines += "\n ";
      column = 1;
    }
    lines += ' ' + value + ',';
    column += value.size() + 2;
  }
  return lines + "\n]";
}

std::string survey_table(const Survey& survey, std::string_view digest) {
  return fmt::format("\n[survey]\ndigest = {}\nmax_iter = {}\nquantiles = {}\n", toml_string(digest), survey.max_iter,
                     toml_array(survey.quantiles, toml_real));
}

// Gives the value as TOML, or nothing while another setting stands in for this one.
std::string toml_of(const Printed& value) {
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  if (const auto* count = std::get_if<std::uint64_t>(&value)) return std::to_string(*count);
  if (const auto* number = std::get_if<double>(&value)) return toml_real(*number);
  if (const auto* text = std::get_if<std::string>(&value)) return toml_string(*text);
  const auto* list = std::get_if<std::vector<std::string>>(&value);
  return list != nullptr ? toml_array(*list, toml_string) : "";
}

std::string key_of(const Scene& scene, bool of_look) {
  const Scene defaults;
  std::string cache_key;
  for (const Setting<Scene>& setting : scene_settings()) {
    if ((setting.affects == Affects::Colors) != of_look || setting.name == "size") continue;
    const std::string value = toml_of(setting.print(scene));
    if (!value.empty() && value != toml_of(setting.print(defaults)))
      cache_key += fmt::format("{}={}\n", setting.name, value);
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
  for (const std::string& section : scene_sections()) {
    text += fmt::format("\n[{}]\n", section);
    for (const Setting<Scene>& setting : scene_settings()) {
      if (lower_case(setting.group) != section) continue;
      const std::string value = toml_of(setting.print(scene));
      if (!value.empty()) text += fmt::format("{} = {}\n", key_spelling(setting.name), value);
    }
  }
  return scene.survey ? text + survey_table(*scene.survey, survey_digest(scene)) : text;
}

}  // namespace escapade
