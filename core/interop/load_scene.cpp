#include "interop/load_scene.hpp"

#include <algorithm>

#include "base/input_file.hpp"
#include "base/text_file.hpp"
#include "image/metadata.hpp"
#include "interop/formats.hpp"
#include "scene/scene_file.hpp"

namespace escapade {
namespace {

// A scene has room for an extent and a Julia constant whose numbers all have the most digits.
constexpr std::uint64_t most_scene_bytes = std::uint64_t{8} << 20;

std::optional<std::string> import_own(std::string_view text, const SceneSource& source, Import& state) {
  if (auto alone = apply_toml(text, source.name, source.folder, state.scene)) state.surveyed.push_back(*alone);
  return std::nullopt;
}

struct FileFormat {
  bool (*recognizes)(std::string_view text, const SceneSource& source);
  std::optional<std::string> (*read)(std::string_view text, const SceneSource& source, Import& state);
};

// The first format that recognizes a file reads it. Testing for Fraktaler 3's refuses whatever is not TOML.
constexpr auto file_formats = std::to_array<FileFormat>({
    {is_kf_text, import_kf},
    {is_f3_toml, import_f3},
    {[](std::string_view, const SceneSource&) { return true; }, import_own},
});

Import import_all(Import state, std::span<const SceneSource> sources, const std::function<void(Scene&)>& adjust,
                  const Warn& warn) {
  for (const SceneSource& source : sources) {
    const std::string text = with_context(source.name, [&] { return decode_text(source.toml); });
    const auto recognizes = [&](const FileFormat& format) { return format.recognizes(text, source); };
    const std::optional<std::string> warning =
        std::ranges::find_if(file_formats, recognizes)->read(text, source, state);
    if (warning && warn) warn(*warning);
    state.is_first_file = false;
  }
  if (adjust) adjust(state.scene);
  return state;
}

}  // namespace

SceneSource read_scene_source(const std::string& path) {
  SceneSource source{path == "-" ? "standard input" : path, "", std::filesystem::path(path).parent_path()};
  source.toml = with_context(path.empty() ? shown(path) : source.name, [&] {
    InputFile file(path);
    const std::string magic = file.read(magic_bytes);
    return is_picture(magic) ? carried_scene(file, magic, most_scene_bytes) : magic + file.read_rest(most_scene_bytes);
  });
  return source;
}

Scene scene_of(std::span<const SceneSource> sources, const std::function<void(Scene&)>& adjust, const Warn& warn) {
  Import state = import_all({}, sources, adjust, warn);
  if (state.kf_look.has_made_layers)
    state.scene.look_in_1_0 = import_all({.kf_look = {.imports_as_1_0 = true}}, sources, adjust, {}).scene.look;
  for (const Scene& alone : state.surveyed) {
    if (survey_key(alone) == survey_key(state.scene)) state.scene.survey = alone.survey;
  }
  return with_usual_look(std::move(state.scene));
}

}  // namespace escapade
