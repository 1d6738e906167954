// Reads and writes Fraktaler 3's parameters.
#include <algorithm>
#include <array>
#include <cmath>

#include "interop/f3/opcodes.hpp"
#include "interop/formats.hpp"
#include "interop/key_file.hpp"
#include "scene/settings.hpp"
#include "scene/toml.hpp"
#include "scene/view.hpp"

namespace escapade {
namespace {

constexpr Size f3_default_size{1024, 576};
constexpr std::uint64_t f3_default_limit = 1024;
constexpr double f3_default_radius = 625;

struct F3Section {
  std::string_view name;
  std::string_view keys;
};

constexpr auto f3_sections = std::to_array<F3Section>({
    {"", "program version"},
    {"location", "real imag zoom"},
    {"reference", "real imag period"},
    {"bailout",
     "iterations maximum_reference_iterations maximum_perturb_iterations maximum_bla_steps escape_radius "
     "inscape_radius"},
    {"image", "width height subframes subsampling supersampling dpi"},
    {"transform", "reflect rotate stretch_angle stretch_amount exponential_map vertical_flip"},
    {"formula", "abs_x abs_y neg_x neg_y power opcodes"},
    {"colour", "shader uniforms background uses_histogram"},
    {"postprocessing", "brightness contrast gamma exposure"},
});
// These sections say how Fraktaler works, and not what it draws.
constexpr std::array<std::string_view, 4> f3_working_sections{"render", "algorithm", "newton", "opencl"};

bool is_f3_key(const TomlEntry& entry) {
  const auto* const section = std::ranges::find(f3_sections, lower_case(entry.section), &F3Section::name);
  return section != f3_sections.end() && std::ranges::count(split(section->keys, ' '), lower_case(entry.key)) > 0;
}

bool opens_f3_step(const TomlEntry& entry) {
  return entry.section.empty() && entry.is_item && lower_case(entry.key) == "formula";
}

StepForm step_of_block(const KeyFile& block) {
  StepForm step;
  if (!trim(block.text("opcodes").value_or("")).empty()) {
    block.read("opcodes", [&](const std::string& opcodes) { step = step_of_opcodes(opcodes); });
    return step;
  }
  const auto is_on = [&](std::string_view key) { return block.flag(key).value_or(false); };
  step = folded(step, {is_on("abs_x"), is_on("abs_y"), is_on("neg_x"), is_on("neg_y")});
  return raised(step, block.count("power", 1, highest_form_degree).value_or(2));
}

void import_f3_formula(std::span<const TomlEntry> entries, const std::string& name, Scene& scene) {
  std::vector<KeyFile> blocks;
  unsigned line = 0;
  for (const TomlEntry& entry : entries) {
    if (opens_f3_step(entry)) {
      blocks.emplace_back(name);
      line = entry.line;
    } else if (lower_case(entry.section) == "formula") {
      if (blocks.empty()) throw InputError("{}:{}: a step is a block; start it with [[formula]]", name, entry.line);
      blocks.back().add(entry.key, entry.value, entry.line);
    }
  }
  if (blocks.empty()) return;
  std::vector<StepForm> steps(blocks.size());
  std::ranges::transform(blocks, steps.begin(), step_of_block);
  choose_formula(scene,
                 with_context(fmt::format("{}:{}: [[formula]]", name, line), [&] { return formula_of_cycle(steps); }));
}

// Fraktaler ignores a key that it does not know. Such a key is most likely mistyped, and would move the view.
void check_f3_key(const TomlEntry& entry, const std::string& name) {
  const std::string section = lower_case(entry.section);
  if (section.empty() || is_f3_key(entry) || std::ranges::count(f3_working_sections, section) > 0) return;
  const auto* const known = std::ranges::find(f3_sections, section, &F3Section::name);
  if (known == f3_sections.end()) {
    std::vector<std::string_view> sections(f3_working_sections.begin(), f3_working_sections.end());
    for (const F3Section& row : std::span(f3_sections).subspan(1)) sections.push_back(row.name);
    throw InputError("{}:{}: [{}] is not a section of Fraktaler's; {}", name, entry.line, shown(entry.section),
                     suggestion(section, sections, "[{}]", "remove it"));
  }
  if (section != "location" && section != "transform" && section != "formula" && section != "bailout") return;
  throw InputError(
      "{}:{}: {} is not a key of Fraktaler's [{}]; {}", name, entry.line, shown(entry.key), section,
      suggestion(entry.key, split(known->keys, ' '), "{}", "use " + list_choices(split(known->keys, ' '))));
}

// Fraktaler stretches before it rotates, and reflecting reverses the rotation. The flip mirrors the finished picture.
void import_f3_transform(const KeyFile& file, F3Memory& memory, Framing& framing) {
  const bool earlier_reflect = framing.mirror != memory.flipped;
  const bool reflect = file.flag("transform.reflect").value_or(earlier_reflect);
  memory.flipped = file.flag("transform.vertical_flip").value_or(memory.flipped);
  const double rotate =
      file.real("transform.rotate", -1e8, 1e8).value_or(earlier_reflect ? -framing.rotate : framing.rotate);
  const double angle = file.real("transform.stretch_angle", -1e8, 1e8).value_or(framing.stretch_angle - framing.rotate);
  if (const auto amount = file.real("transform.stretch_amount", -2300, 2300))
    framing.stretch = std::exp2(*amount / 100);
  framing.mirror = reflect != memory.flipped;
  framing.rotate = reflect ? -rotate : rotate;
  framing.stretch_angle = angle + framing.rotate;
}

void import_f3_image(const KeyFile& file, F3Memory& memory, Scene& scene) {
  if (file.has_any({"image.width", "image.height", "image.subsampling"})) {
    const Size earlier = scene.framing.size.value_or(f3_default_size);
    const std::uint64_t width = file.count("image.width", 1, longest_side).value_or(earlier.width * memory.subsampling);
    const std::uint64_t height =
        file.count("image.height", 1, longest_side).value_or(earlier.height * memory.subsampling);
    memory.subsampling = file.count("image.subsampling", 1, 1024).value_or(memory.subsampling);
    const auto side = [&](std::uint64_t full) {
      return static_cast<std::uint32_t>(std::clamp<std::uint64_t>(full / memory.subsampling, 1, longest_side));
    };
    scene.framing.resize({side(width), side(height)});
  }
  if (file.has_any({"image.subframes", "image.supersampling"})) {
    const std::uint64_t earlier = scene.look.typical_samples() / (memory.supersampling * memory.supersampling);
    // With 0 subframes, Fraktaler's window adds samples without end.
    const std::uint64_t subframes =
        std::max<std::uint64_t>(1, file.count("image.subframes", 0, 1U << 31).value_or(earlier));
    memory.supersampling = file.count("image.supersampling", 1, 1024).value_or(memory.supersampling);
    scene.look.samples = std::min<std::uint64_t>(subframes * memory.supersampling * memory.supersampling, most_samples);
  }
}

// Fraktaler ignores a real that is written as a whole number.
std::string f3_real(double number) {
  const std::string text = toml_real(number);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string f3_formula_blocks(std::span<const StepForm> steps) {
  std::string blocks;
  for (const StepForm& step : starting_at_zero(steps)) {
    const std::optional<std::string> opcodes = opcodes_of(step);
    if (!opcodes) throw InputError("its opcodes have no sums, no factors but those of rot, and one stored value");
    blocks += fmt::format("\n[[formula]]\nopcodes = {}\n", toml_string(*opcodes));
  }
  return blocks;
}

}  // namespace

bool is_f3_toml(std::string_view text, const SceneSource& source) {
  const std::vector<TomlEntry> entries = toml_entries(text, source.name);
  const auto is_ours = [](const TomlEntry& entry) {
    const std::string key = key_spelling(entry.key);
    if (!entry.section.empty() || opens_f3_step(entry)) return false;
    return key == "format" || key == "survey" || (key != "formula" && std::ranges::count(scene_sections(), key) > 0);
  };
  const auto is_theirs = [](const TomlEntry& entry) {
    if (entry.section.empty()) return opens_f3_step(entry) || (entry.key == "program" && entry.value == "fraktaler-3");
    return entry.key == "filename" ? entry.section == "render" : is_f3_key(entry) && lower_case(entry.key) != "power";
  };
  return std::ranges::any_of(entries, is_theirs) && std::ranges::none_of(entries, is_ours);
}

std::vector<std::string> import_f3(std::string_view text, const SceneSource& source, Import& state) {
  const std::string& name = source.name;
  Scene& scene = state.scene;
  const std::vector<TomlEntry> entries = toml_entries(text, name);
  KeyFile file(name);
  bool has_transform = false;
  for (const TomlEntry& entry : entries) {
    check_f3_key(entry, name);
    const std::string section = lower_case(entry.section);
    if (section.empty() && !entry.is_table && !is_f3_key(entry))
      file.ignore(entry.line, shown(entry.key + "=" + entry.value));
    has_transform = has_transform || section == "transform";
    if (!entry.is_table && section != "formula") file.add(entry.section + "." + entry.key, entry.value, entry.line);
  }
  if (file.flag("transform.exponential_map").value_or(false)) {
    file.refuse("transform.exponential_map", "an exponential map is not supported; set it to false to draw without");
  }
  import_f3_formula(entries, name, scene);

  // Fraktaler leaves its defaults out of a file. The first file, and any with a location, take them for what is unset.
  const bool takes_defaults = state.is_first_file || file.has_any({"location.real", "location.imag", "location.zoom"});
  if (takes_defaults || has_transform) scene.framing = restated(scene.framing);
  if (takes_defaults) {
    scene.framing.center = scene.framing.center.value_or(ExactComplex());
    scene.framing.zoom = scene.framing.zoom.value_or(Decimal("1"));
    scene.framing.size = scene.framing.size.value_or(f3_default_size);
    scene.iteration.max_iter = scene.iteration.max_iter.value_or(f3_default_limit);
    if (!state.f3.has_radius && scene.iteration.bailout == IterationSettings().bailout)
      scene.iteration.bailout = f3_default_radius;
  }
  file.place(scene, "location.real", "location.imag", "location.zoom");
  scene.period = file.hint("reference.period").value_or(scene.period);
  if (has_transform) import_f3_transform(file, state.f3, scene.framing);
  import_f3_image(file, state.f3, scene);
  file.set(scene, "bailout.iterations", "max-iter");
  scene.iteration.bailout = file.real("bailout.escape_radius", 1e-15, 1e15).value_or(scene.iteration.bailout);
  state.f3.has_radius = state.f3.has_radius || file.has("bailout.escape_radius");

  if (!file.text("colour.shader").value_or("").empty()) file.note("the shader is left out");
  if (file.has_any({"postprocessing.brightness", "postprocessing.contrast", "postprocessing.gamma",
                    "postprocessing.exposure"})) {
    file.note("postprocessing is left out");
  }
  return file.warnings();
}

std::string to_f3_toml(const Scene& scene, std::span<const StepForm> steps) {
  const Framing framing = restated(scene.framing);
  const Size size = view_of(framing).size;
  std::string text = "program = \"fraktaler-3\"\n";
  const auto add = [&](std::string_view key, const auto& value) { text += fmt::format("{} = {}\n", key, value); };
  add("location.real", toml_string(framing.center.value().re.text()));
  add("location.imag", toml_string(framing.center.value().im.text()));
  add("location.zoom", toml_string(framing.zoom.value().text()));
  // A pixel that runs out of any of these limits is drawn as interior.
  for (const char* key :
       {"iterations", "maximum_reference_iterations", "maximum_perturb_iterations", "maximum_bla_steps"}) {
    add(fmt::format("bailout.{}", key), scene.iteration.max_iter.value());
  }
  add("bailout.escape_radius", f3_real(scene.iteration.bailout));
  add("image.width", size.width);
  add("image.height", size.height);
  add("image.subframes", scene.look.typical_samples());
  add("transform.reflect", framing.mirror);
  add("transform.rotate", f3_real(framing.mirror ? -framing.rotate : framing.rotate));
  add("transform.stretch_angle", f3_real(framing.stretch_angle - framing.rotate));
  add("transform.stretch_amount", f3_real(100 * std::log2(framing.stretch)));
  return text + f3_formula_blocks(steps);
}

}  // namespace escapade
