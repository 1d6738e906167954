#include "options.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "scene/scene_sources.hpp"
#include "scene/settings.hpp"

namespace escapade {
namespace {

template <class Target>
void add_flags(std::vector<Flag>& flags, std::span<const Setting<Target>> settings) {
  for (const Setting<Target>& setting : settings) {
    flags.push_back({std::string(setting.name), std::string(setting.group), setting.form, std::string(setting.help)});
  }
}

// Returns the names of the settings that were given.
template <class Target>
std::vector<std::string_view> apply_flags(const Arguments& arguments, std::span<const Setting<Target>> settings,
                                          Target& target) {
  std::vector<std::string_view> given;
  for (const Setting<Target>& setting : settings) {
    for (const std::string& value : arguments.all(setting.name)) {
      parse_flag(setting.name, value, [&](std::string_view text) { setting.parse(target, text); });
      given.push_back(setting.name);
    }
  }
  return given;
}

}  // namespace

std::vector<Flag> scene_flags() {
  std::vector<Flag> flags;
  add_flags(flags, scene_settings());
  return flags;
}

std::vector<Flag> drawing_flags(const std::vector<Flag>& more) {
  std::vector<Flag> flags = scene_flags();
  add_flags(flags, execution_settings());
  flags.insert(flags.end(), more.begin(), more.end());
  flags.push_back({"quiet", "Output", "", "Print only warnings and errors", 'q'});
  flags.push_back({"verbose", "Output", "", "Also print what the renderer chose", 'v'});
  return flags;
}

Scene scene_from(const Arguments& arguments) {
  std::vector<SceneSource> sources(arguments.operands.size());
  std::ranges::transform(arguments.operands, sources.begin(), read_scene_source);
  return scene_of(sources,
                  [&](Scene& scene) { check_together(apply_flags(arguments, scene_settings(), scene), "--"); });
}

void check_distinct_outputs(const Arguments& arguments, const std::vector<std::string>& flags,
                            const std::string& implied) {
  const auto identity = [](const std::string& path) {
    std::error_code ignored;
    const std::filesystem::path absolute = std::filesystem::absolute(path == "-" ? "/dev/stdout" : path, ignored);
    // A pipe has no canonical path.
    const std::filesystem::path canonical = std::filesystem::weakly_canonical(absolute, ignored);
    return canonical.empty() ? absolute : canonical;
  };
  std::set<std::filesystem::path> seen{identity(implied)};
  for (const std::string& flag : flags) {
    for (const std::string& path : arguments.all(flag)) {
      const std::filesystem::path file = identity(path);
      if (!file.empty() && file != "/dev/null" && !seen.insert(file).second) {
        throw InputError("--{} {}: another output goes there too; give each its own file", flag, shown(path));
      }
    }
  }
}

Execution execution_from(const Arguments& arguments) {
  Execution execution;
  apply_flags(arguments, execution_settings(), execution);
  return execution;
}

}  // namespace escapade
