// Reads and writes Kalles Fraktaler's locations.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "base/text_file.hpp"
#include "color/kf_text.hpp"
#include "interop/formats.hpp"
#include "interop/key_file.hpp"
#include "interop/kf/formulas.hpp"
#include "interop/kf/look.hpp"
#include "scene/toml.hpp"
#include "scene/view.hpp"

namespace escapade {
namespace {

constexpr double kf_usual_radius = 10'000;

// These keys mark a file as Kalles Fraktaler's, and one that has none of them sets nothing.
constexpr auto main_kf_keys =
    std::to_array<std::string_view>({"Re", "Im", "Zoom", "Iterations", "FractalType", "Power", "HybridFormula",
                                     "Colors", "IterDiv", "ColorMethod", "ColorOffset", "RotateAngle", "StretchAmount",
                                     "ImagPointsUp", "SmoothMethod", "BailoutRadiusPreset", "ImageWidth"});

constexpr auto unsupported_kf_keys = std::to_array<KeyDefault>({{"real", 1, "a weight in the bailout test"},
                                                                {"imag", 1, "a weight in the bailout test"},
                                                                {"ExponentialMap", 0, "an exponential map"}});

void refuse_other_shapes(const KeyFile& file) {
  for (const KeyDefault& row : unsupported_kf_keys) {
    if (!is_unusual(file, row)) continue;
    if (row.usual == 1 && !file.has_any({"Re", "Im"}))
      file.refuse(row.key, "to Kalles Fraktaler that is a weight in the bailout test; write the center as Re: and Im:");
    file.refuse(row.key, fmt::format("{} is not supported; set it to {} to draw without", row.feature, row.usual));
  }
  const std::uint64_t norm = file.count("BailoutNormPreset", 0, 3).value_or(1);
  if (norm == 1 || (norm == 3 && !is_unusual(file, {"BailoutNormCustom", 2, ""}))) return;
  file.refuse("BailoutNormPreset", "only the 2-norm is supported in the bailout test; set it to 1 to draw with that");
}

// Returns the degree of the scene's formula, as far as it is known.
unsigned import_kf_formula(const KeyFile& file, FormulaChoice& formula) {
  if (file.flag("UseHybridFormula").value_or(false) && !file.text("HybridFormula").value_or("").empty()) {
    unsigned degree = 2;
    file.read("HybridFormula", [&](const std::string& hybrid) {
      const std::vector<StepForm> steps = steps_of_hybrid(hybrid);
      formula = formula_of_cycle(steps);
      degree = std::max(2U, degree_of(steps[0]));
    });
    return degree;
  }
  KfType type = kf_type_of(formula).value_or(KfType());
  if (!file.has_any({"FractalType", "Power"})) return type.power;
  type.type = file.count("FractalType", 0, 1'000'000).value_or(type.type);
  file.read("FractalType", [&](const std::string&) { check_kf_type(type.type); });
  type.power = file.count("Power", 2, highest_form_degree).value_or(type.power);
  file.read(file.has("Power") ? "Power" : "FractalType",
            [&](const std::string&) { formula = formula_of_cycle({step_of(type)}); });
  return type.power;
}

// An imported cycle is turned by one step, which takes a seed of 0 to c. Any other seed has that step still to come.
void import_kf_seed(const KeyFile& file, FormulaChoice& formula) {
  ExactComplex seed;
  file.read("SeedR", [&](const std::string& text) { seed.re = Decimal(text); });
  file.read("SeedI", [&](const std::string& text) { seed.im = Decimal(text); });
  const bool has_seed = seed != ExactComplex();
  if (!file.has_any({"SeedR", "SeedI"})) return;
  if (has_seed != formula.start.has_value()) {
    std::vector<std::string_view> steps = split(formula.text, ';');
    std::ranges::rotate(steps, has_seed ? steps.end() - 1 : steps.begin() + 1);
    formula.text = fmt::format("{}", fmt::join(steps, "; "));
  }
  const std::string start = fmt::format("{}{}{}i", seed.re.text(), seed.im.sign() < 0 ? "" : "+", seed.im.text());
  formula.start = has_seed ? std::optional(start) : std::nullopt;
}

std::optional<double> kf_radius(const KeyFile& file, unsigned degree) {
  std::optional<std::uint64_t> preset = file.count("BailoutRadiusPreset", 0, 3);
  if (!preset) preset = file.count("SmoothMethod", 0, 2);
  if (!preset) return std::nullopt;
  if (*preset == 3) return file.real("BailoutRadiusCustom", 1e-15, 1e15).value_or(2);
  return std::array{kf_usual_radius, 2.0, std::exp2(1.0 / (degree - 1))}.at(*preset);
}

// With +Im down, Kalles Fraktaler's angles are escapade's. It flips the picture last, which reverses both angles.
void import_kf_transform(const KeyFile& file, Framing& framing) {
  const double earlier_sign = framing.mirror ? 1 : -1;
  const bool keeps_side = !file.has_any({"Re", "Im", "Zoom"}) && !framing.mirror;
  framing.mirror = !file.flag("ImagPointsUp").value_or(keeps_side);
  const double sign = framing.mirror ? 1 : -1;
  double rotate = earlier_sign * framing.rotate;
  if (const auto radians = file.real("Rotate", -1e6, 1e6)) rotate = -*radians * 180 / std::numbers::pi;
  framing.rotate = sign * file.real("RotateAngle", -1e9, 1e9).value_or(rotate);
  framing.stretch_angle = sign * file.real("StretchAngle", -1e9, 1e9).value_or(earlier_sign * framing.stretch_angle);
  if (const auto amount = file.real("StretchAmount", -23, 23)) framing.stretch = std::exp2(*amount);
}

void import_kf_view(KeyFile& file, Scene& scene) {
  if (file.has_any({"Re", "Im", "Zoom", "Rotate", "RotateAngle", "StretchAngle", "StretchAmount", "ImagPointsUp"})) {
    scene.framing = restated(scene.framing);
    file.place(scene, "Re", "Im", "Zoom");
    scene.period = file.hint("Period").value_or(scene.period);
    import_kf_transform(file, scene.framing);
  }
  if (is_unusual(file, {"Ratio", 360, ""})) file.note("Ratio is ignored, so pixels are square");
  file.resize(scene, "ImageWidth", "ImageHeight");
}

// Kalles Fraktaler ignores what it does not know. Of that, this notes the mistyped keys and the lines about the view.
void ignore_other_kf_lines(std::string_view text, std::span<const KfEntry> entries, KeyFile& file) {
  std::vector<std::string_view> absent{"zoom", "iterations", "rotateangle"};
  std::erase_if(absent, [&](std::string_view key) { return file.has(key); });
  for (const LabelledValue& item : labelled_values(text)) {
    const auto next = std::ranges::upper_bound(entries, item.line, {}, &KfEntry::line);
    if (next != entries.begin() && next[-1].key == "GLSL") continue;
    if (is_listed(lower_case(item.label), "re im zoom iterations power real imag rotate stretchangle slopeangle"))
      continue;
    if (may_move_view(item) || (has_digit(item.value) && close_word(item.label, absent)))
      file.ignore(item.line, item.text);
  }
}

bool has_extension(std::string_view name, std::string_view extension) { return lower_case(name).ends_with(extension); }

bool has_kf_name(const SceneSource& source) {
  return has_extension(source.name, ".kfr") || has_extension(source.name, ".kfp");
}

std::string kf_formula_lines(std::span<const StepForm> steps) {
  if (const auto type = steps.size() == 1 ? kf_type_of(steps[0]) : std::nullopt) {
    return kf_line("FractalType", type->type) + kf_line("Power", type->power) + kf_line("UseHybridFormula", 0);
  }
  const std::optional<std::string> hybrid = hybrid_of(starting_at_zero(steps));
  if (!hybrid) throw InputError("its sums and products join only two powers of one value");
  return kf_line("UseHybridFormula", 1) + kf_line("HybridFormula", *hybrid);
}

}  // namespace

bool is_kf_text(std::string_view text, const SceneSource& source) {
  const bool is_named_so = has_kf_name(source);
  for (const TextLine& line : filled_lines(text)) {
    const std::size_t mark = line.text.find_first_of(":=#");
    if (mark == std::string_view::npos || line.text[mark] == '#') continue;
    // An = typed for a colon does not turn a .kfr or .kfp file into TOML.
    const std::string_view key = trim(line.text.substr(0, mark));
    const bool is_main_key = std::ranges::count(main_kf_keys, key) > 0;
    if (line.text[mark] == '=' && key.find(' ') == std::string_view::npos) return is_named_so && is_main_key;
    if (line.text[mark] == ':' && (is_main_key || is_named_so)) return true;
  }
  return is_named_so;
}

bool needs_kf_reader(std::string_view text, std::span<const LabelledValue> items, const SceneSource& source) {
  const auto has_key = [&](std::string_view keys) {
    return std::ranges::any_of(
        items, [&](const LabelledValue& item) { return item.mark == ':' && is_listed(item.label, keys); });
  };
  const auto is_only_kfs = [](const LabelledValue& item) {
    return item.mark == ':' && item.role == LabelRole::Unknown && std::ranges::count(main_kf_keys, item.label) > 0;
  };
  // The other labels of a formula only get a warning from this reader, and so does a second center.
  std::set<LabelRole> given{LabelRole::Unknown, LabelRole::Formula, LabelRole::Julia, LabelRole::Power};
  for (const LabelledValue& item : items) {
    if (!item.is_plain || !is_listed(lower_case(item.label), "re im zoom iterations")) continue;
    given.insert({item.role, item.role == LabelRole::Re ? LabelRole::Center : item.role});
  }
  const auto is_given = [&](const LabelledValue& item) { return given.contains(item.role); };
  return is_kf_text(text, source) &&
         (has_kf_name(source) || std::ranges::any_of(items, is_only_kfs) || std::ranges::all_of(items, is_given) ||
          (has_key("Re Im") && has_key("real imag Rotate StretchAngle SeedR SeedI")));
}

std::vector<std::string> import_kf(std::string_view text, const SceneSource& source, Import& state) {
  const std::string& name = source.name;
  Scene& scene = state.scene;
  KeyFile file(name);
  const std::vector<KfEntry> entries = kf_entries(text, name);
  for (const KfEntry& entry : entries) file.add(entry.key, entry.value, entry.line);
  if (std::ranges::none_of(main_kf_keys, [&](std::string_view key) { return file.has(key); })) {
    throw InputError("{}: it has no location, formula or colors; give a file with lines such as Zoom: 1E10", name);
  }
  if (!has_extension(name, ".kfp")) {
    FormulaChoice formula = scene.formula;
    const unsigned degree = import_kf_formula(file, formula);
    import_kf_seed(file, formula);
    choose_formula(scene, std::move(formula));
    refuse_other_shapes(file);
    import_kf_view(file, scene);
    file.set(scene, "Iterations", "max-iter");
    ignore_other_kf_lines(text, entries, file);
    std::optional<double> radius = kf_radius(file, degree);
    // The colors were chosen for the counts that Kalles Fraktaler's default radius gives.
    if (!radius && !state.has_kf_radius && file.has("Colors") &&
        scene.iteration.bailout == IterationSettings().bailout) {
      radius = kf_usual_radius;
    }
    state.has_kf_radius = state.has_kf_radius || radius;
    scene.iteration.bailout = radius.value_or(scene.iteration.bailout);
  }
  import_kf_look(file, state.kf_look, scene.look);
  return file.warnings();
}

std::string to_kfr(const Scene& scene, std::span<const StepForm> steps) {
  const Framing framing = restated(scene.framing);
  const double sign = framing.mirror ? 1 : -1;
  return kf_line("Re", framing.center.value().re.text()) + kf_line("Im", framing.center.value().im.text()) +
         kf_line("Zoom", framing.zoom.value().text()) + kf_line("Iterations", scene.iteration.max_iter.value()) +
         kf_line("ImagPointsUp", framing.mirror ? 0 : 1) + kf_line("RotateAngle", toml_real(sign * framing.rotate)) +
         kf_line("StretchAngle", toml_real(sign * framing.stretch_angle)) +
         kf_line("StretchAmount", std::log2(framing.stretch)) + kf_formula_lines(steps) +
         kf_line("SmoothingMethod", 0) + kf_line("BailoutRadiusPreset", 3) +
         kf_line("BailoutRadiusCustom", scene.iteration.bailout) + kf_look_lines(scene.look);
}

}  // namespace escapade
