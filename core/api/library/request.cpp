#include "api/library/request.hpp"

#include "interop/load_scene.hpp"
#include "minibrot/skew.hpp"
#include "scene/settings.hpp"

namespace escapade {

void check_setting_names(const RenderRequest& request, std::string_view command, std::vector<std::string_view> more) {
  for (const auto& setting : scene_settings()) more.push_back(setting.name);
  for (const auto& setting : execution_settings()) more.push_back(setting.name);
  for (const auto& [name, value] : request.settings) {
    if (name == "device") throw InputError("device is not a setting of a request; give it to the Renderer");
    if (std::ranges::count(more, name) > 0) continue;
    throw InputError(
        "{} is not a setting; {}", shown(name),
        suggestion(
            name, more, "{}",
            fmt::format("the settings are the flags of `escapade {} --help`, but for those of outputs", command)));
  }
}

Scene requested_scene(const RenderRequest& request, const Warn& warn, const Progress& progress) {
  std::vector<SceneSource> sources(request.files.size());
  std::ranges::transform(request.files, sources.begin(), read_scene_source);
  if (!request.scene.empty()) sources.push_back({"scene", request.scene, {}});
  const auto apply = [&](Scene& scene) {
    check_together(apply_settings(scene_settings(), request.settings, scene, warn), "");
  };
  return with_stretch_resolved(scene_of(sources, apply, warn), progress);
}

}  // namespace escapade
