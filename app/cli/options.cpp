#include "cli/options.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "color/palette_file.hpp"
#include "interop/load_scene.hpp"
#include "minibrot/skew.hpp"

namespace escapade {

std::vector<Flag> drawing_flags(const std::vector<Flag>& more) {
  std::vector<Flag> flags;
  add_flags(flags, scene_settings());
  add_flags(flags, execution_settings());
  flags.insert(flags.end(), more.begin(), more.end());
  flags.push_back(quiet_flag);
  flags.push_back({"verbose", "Output", "", "Also print what the renderer chose", 'v'});
  return flags;
}

Scene scene_from(const Arguments& arguments) {
  for (const std::string& path : arguments.operands) {
    if (is_palette_file_name(path))
      throw InputError("{0} is a palette and not a scene; give it as --palette {0}", shown(path));
  }
  std::vector<SceneSource> sources(arguments.operands.size());
  std::ranges::transform(arguments.operands, sources.begin(), read_scene_source);
  const auto apply = [&](Scene& scene) { check_together(apply_flags(arguments, scene_settings(), scene), "--"); };
  const Scene scene = scene_of(sources, apply, log_warning);
  return with_stretch_resolved(scene, ProgressBar().progress());
}

Execution execution_from(const Arguments& arguments) {
  Execution execution;
  apply_flags(arguments, execution_settings(), execution);
  return execution;
}

Engine& start_engine(const std::string& device) {
  static Engine engine(device, log_warning, note_compiling);
  return engine;
}

}  // namespace escapade
