#include "explore/shell.hpp"

#include "scene/look_settings.hpp"
#include "scene/scene_file.hpp"
#include "scene/settings.hpp"

namespace escapade {
namespace {

std::string as_argument(std::string_view text) {
  const auto is_plain = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') ||
           std::string_view("+,-.").find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  return word + "'";
}

Scene with_built_in_look(std::string_view name) {
  Scene scene;
  apply_settings(scene_settings(), std::array{std::pair(std::string_view("look"), name)}, scene);
  return scene;
}

// The flags apply in the order of their table, so each is needed only if those before it have left another value.
std::optional<std::string> flags_for(const Scene& scene) {
  Scene built;
  std::string flags;
  for (const Setting<Scene>& row : scene_settings()) {
    const std::string value =
        row.name == "look" ? std::string(built_in_name_of(scene.look)) : text_of(row.print(scene));
    if (value.empty() || value == text_of(row.print(built))) continue;
    row.parse(built, value);
    flags += fmt::format(" --{} {}", row.name, as_argument(value));
  }
  return to_toml(with_usual_look(built)) == to_toml(scene) ? std::optional(flags) : std::nullopt;
}

}  // namespace

std::string_view built_in_name_of(const Look& look) {
  static const std::vector<Named<std::string>> layers = [] {
    std::vector<Named<std::string>> all;
    for (const EmbeddedFile& file : look_files())
      all.push_back({file.name, layer_tables(with_built_in_look(file.name).look)});
    return all;
  }();
  const auto found = std::ranges::find(layers, layer_tables(look), &Named<std::string>::value);
  return found == layers.end() ? "" : found->name;
}

std::string shell_command(std::string_view command, Scene scene) {
  scene.survey.reset();
  if (const auto flags = flags_for(scene)) return fmt::format("escapade {}{}", command, *flags);
  return fmt::format("printf %s {} | escapade {} -", as_argument(to_toml(scene)), command);
}

}  // namespace escapade
