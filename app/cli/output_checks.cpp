#include "cli/output_checks.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/error.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "interop/load_scene.hpp"

namespace escapade {
namespace {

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

bool is_among(const std::string& path, const std::vector<std::string>& inputs) {
  return std::ranges::any_of(inputs, [&](const std::string& input) {
    std::error_code absent;
    return std::filesystem::equivalent(path, input == "-" ? "/dev/stdin" : input, absent);
  });
}

// Returns the files other than scenes that the command reads.
std::vector<std::string> other_inputs(const Arguments& arguments, const Scene& scene) {
  std::vector<std::string> inputs = arguments.all("palette");
  inputs.push_back(scene.look.palette.file);
  inputs.push_back(arguments.last("look").value_or(""));
  inputs.push_back(arguments.last("audio").value_or(""));
  for (const Layer& layer : scene.look.layers) inputs.push_back(layer.palette.file);
  for (const std::string& orders : arguments.all("order")) {
    inputs.push_back(orders);
    for (const std::string_view order : split(orders, ',')) inputs.emplace_back(order);
  }
  return inputs;
}

// A scene with an error in it does not load, so the file's extension counts as well.
bool could_be_input(const std::string& path) {
  constexpr std::array extensions{".toml", ".kfr", ".kfp", ".map", ".ggr", ".gpl",  ".ugr", ".par",
                                  ".ini",  ".fdn", ".npy", ".npz", ".jpg", ".jpeg", ".exr"};
  if (std::ranges::any_of(extensions, [&](const char* extension) { return lower_case(path).ends_with(extension); }))
    return true;
  try {
    scene_of(std::array{read_scene_source(path)});
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

void check_keeps_scenes(const Arguments& arguments, const std::string& path) {
  if (!is_stream(path) && is_among(path, arguments.operands))
    throw InputError("--output {}: this run reads that file, and would replace it; name another", shown(path));
}

void check_outputs(const Arguments& arguments, const Scene& scene, const std::vector<std::string>& flags,
                   const std::string& implied) {
  check_distinct_outputs(arguments, flags, implied);
  for (const std::string& flag : flags) {
    const bool is_side_output = flag != "output";
    for (const std::string& path : arguments.all(flag)) {
      std::error_code absent;
      if (is_stream(path) || !std::filesystem::is_regular_file(path, absent)) continue;
      if (is_among(path, other_inputs(arguments, scene)) || (is_side_output && is_among(path, arguments.operands)))
        throw InputError("--{} {}: this run reads that file, and would replace it; name another", flag, shown(path));
      if (is_side_output && could_be_input(path)) {
        throw InputError(
            "--{0} {1}: that would replace a scene, a palette or another input; give --{0} a file of its own, or "
            "delete that one",
            flag, shown(path));
      }
    }
  }
}

}  // namespace escapade
