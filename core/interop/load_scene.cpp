#include "interop/load_scene.hpp"

#include <algorithm>
#include <utility>

#include "base/input_file.hpp"
#include "base/text_file.hpp"
#include "color/entry_text.hpp"
#include "image/metadata.hpp"
#include "interop/formats.hpp"
#include "scene/scene_file.hpp"

namespace escapade {
namespace {

// A scene has room for an extent and a Julia constant whose numbers all have the most digits.
constexpr std::uint64_t most_scene_bytes = std::uint64_t{8} << 20;

std::vector<std::string> import_own(std::string_view text, const SceneSource& source, Import& state) {
  if (auto alone = apply_toml(text, source.name, source.folder, state.scene)) state.surveyed.push_back(*alone);
  return {};
}

struct FileFormat {
  bool (*recognizes)(std::string_view text, const SceneSource& source);
  std::vector<std::string> (*read)(std::string_view text, const SceneSource& source, Import& state);
  bool has_entries = false;
};

// The first format that recognizes a file reads it. A scene that escapade wrote is known at once. Testing for Fraktaler
// 3's refuses whatever is not TOML.
constexpr auto file_formats = std::to_array<FileFormat>({
    {[](std::string_view text, const SceneSource&) { return text.starts_with("format = "); }, import_own},
    {is_fractint_text, import_fractint, true},
    {is_location_text, import_location},
    {is_kf_text, import_kf},
    {is_f3_toml, import_f3},
    {[](std::string_view, const SceneSource&) { return true; }, import_own},
});

std::vector<std::string> import_source(const SceneSource& source, Import& state) {
  std::string text;
  try {
    text = source.is_decoded ? source.toml : with_context(source.name, [&] { return decode_text(source.toml); });
    const FileFormat& format =
        *std::ranges::find_if(file_formats, [&](const FileFormat& row) { return row.recognizes(text, source); });
    if (!format.has_entries) refuse_entry(source.name, source.entry);
    return format.read(text, source, state);
  } catch (const InputError&) {
    refuse_other_format(text, source);
    throw;
  }
}

// Moves the warnings that settings have left in the scene to the list. Those about a value get the prefix.
void take_warnings(Scene& scene, std::string_view prefix, std::vector<std::string>& warnings) {
  for (const std::string& warning : std::exchange(scene.warnings, {}))
    warnings.push_back(std::string(prefix) + warning);
  const auto take = [&](Palette& palette) {
    if (!palette.warning.empty()) warnings.push_back(std::exchange(palette.warning, ""));
  };
  take(scene.look.palette);
  for (Layer& layer : scene.look.layers) take(layer.palette);
}

Import import_all(Import state, std::span<const SceneSource> sources, const std::function<void(Scene&)>& adjust,
                  const Warn& warn) {
  const auto pass_on = [&](std::vector<std::string> warnings, std::string_view prefix) {
    take_warnings(state.scene, prefix, warnings);
    if (warn) std::ranges::for_each(warnings, warn);
  };
  for (const SceneSource& source : sources) {
    pass_on(import_source(source, state), source.name + ": ");
    state.is_first_file = false;
  }
  if (adjust) adjust(state.scene);
  pass_on({}, "");
  return state;
}

}  // namespace

SceneSource scene_source_in(InputFile file, const std::string& name) {
  return with_context(name, [&] {
    const std::string magic = file.read(magic_bytes);
    return SceneSource{name, is_picture(magic) ? carried_scene(file, magic, most_scene_bytes)
                                               : magic + file.read_rest(most_scene_bytes)};
  });
}

SceneSource read_scene_source(const std::string& path) {
  const auto name_for = [](const std::string& file) { return file == "-" ? "standard input" : file; };
  EntryFile opened = with_context(path.empty() ? shown(path) : name_for(path), [&] { return open_entry_file(path); });
  SceneSource source = scene_source_in(std::move(opened.file), name_for(opened.path));
  source.folder = std::filesystem::path(opened.path).parent_path();
  source.entry = opened.entry;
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
