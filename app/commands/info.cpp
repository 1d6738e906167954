// Implements the `info` command, which prints a scene as TOML or in another program's format.
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "interop/formats.hpp"
#include "scene/scene_file.hpp"

namespace escapade {
namespace {

struct SceneFormat {
  std::string_view program;
  std::string (*write)(const Scene&, std::span<const StepForm>) = nullptr;  // It is null for escapade's own format.
};

constexpr std::array<Named<SceneFormat>, 3> scene_formats{
    {{"toml", {}}, {"kfr", {"Kalles Fraktaler", to_kfr}}, {"f3", {"Fraktaler 3", to_f3_toml}}}};

std::string written_for(const SceneFormat& format, const Scene& scene) {
  try {
    return format.write(scene, step_forms_of(scene));
  } catch (const InputError& error) {
    throw InputError("--format: {} cannot draw the formula {}: {}; use --format toml", format.program,
                     shown(scene.formula.text), error.what());
  }
}

// Making the job refuses a scene that cannot be drawn. The scene is printed as it was given.
std::string checked_toml(const Scene& scene) {
  job_of(scene);
  return to_toml(scene);
}

// Other programs need numbers in place of "auto".
std::string exported(const SceneFormat& format, const Arguments& arguments) {
  const Job job = job_of(scene_from(arguments));
  Scene scene = job.scene;
  if (!scene.iteration.max_iter) {
    // An unsupported formula is refused before the expensive survey runs.
    scene.iteration.max_iter = 1;
    written_for(format, scene);
    scene.iteration.max_iter = start_engine(execution_from(arguments).device).limit_of(job, ProgressBar().progress());
  }
  return written_for(format, scene);
}

void run_info(const Arguments& arguments) {
  if (arguments.operands.empty() && arguments.flags.empty())
    throw InputError("no scene is given; name one, as in `escapade info picture.png`");
  const SceneFormat format =
      parse_flag(arguments, "format", "toml", [](std::string_view name) { return parse_name(scene_formats, name); });
  print_data(format.write == nullptr ? checked_toml(scene_from(arguments)) : exported(format, arguments));
}

}  // namespace

Command info_command() {
  std::vector<Flag> flags;
  add_flags(flags, scene_settings());
  flags.push_back({"format", "Output", "toml|kfr|f3", "Write for escapade, Kalles Fraktaler or Fraktaler 3 (toml)"});
  add_flags(flags, execution_settings().first(1));
  flags.push_back(quiet_flag);
  return {"info", "Print the scene of a picture or a file, as TOML or for another program", scene_operand, flags,
          run_info};
}

}  // namespace escapade
