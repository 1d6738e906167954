// Reads and writes Kalles Fraktaler's locations.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/text_file.hpp"
#include "color/kf_text.hpp"
#include "interop/formats.hpp"
#include "interop/key_file.hpp"
#include "interop/kf/formulas.hpp"
#include "scene/toml.hpp"
#include "scene/view.hpp"

namespace escapade {
namespace {

constexpr double kf_usual_radius = 10'000;
constexpr double any_kf_number = 1e300;

// The index is ColorMethod. The methods that go by distance have no curve.
constexpr std::array<std::optional<CountCurve>, 12> kf_color_methods{
    CountCurve::Linear, CountCurve::SquareRoot, CountCurve::CubeRoot,   CountCurve::Log,
    CountCurve::Range,  std::nullopt,           std::nullopt,           std::nullopt,
    std::nullopt,       CountCurve::LogLog,     CountCurve::Arctangent, CountCurve::FourthRoot};

// These keys mark a file as Kalles Fraktaler's, and one that has none of them sets nothing.
constexpr auto main_kf_keys =
    std::to_array<std::string_view>({"Re", "Im", "Zoom", "Iterations", "FractalType", "Power", "HybridFormula",
                                     "Colors", "IterDiv", "ColorMethod", "ColorOffset", "RotateAngle", "StretchAmount",
                                     "ImagPointsUp", "SmoothMethod", "BailoutRadiusPreset", "ImageWidth"});

struct KeyDefault {
  std::string_view key;
  double usual;
  std::string_view feature;
};

constexpr auto unsupported_kf_keys = std::to_array<KeyDefault>({{"real", 1, "a weight in the bailout test"},
                                                                {"imag", 1, "a weight in the bailout test"},
                                                                {"ExponentialMap", 0, "an exponential map"}});

constexpr auto ignored_kf_keys =
    std::to_array<KeyDefault>({{"MultiColor", 0, "the waves of MultiColor are left out"},
                               {"ColorPhaseStrength", 0, "ColorPhaseStrength is left out"},
                               {"TriangleInequalityAverage", 0, "TriangleInequalityAverage is left out"},
                               {"InvTransition", 0, "InvTransition is ignored"},
                               {"TextureEnabled", 0, "the texture is left out"},
                               {"UseOpenGL", 0, "the GLSL shader is left out"},
                               {"UseSRGB", 0, "UseSRGB is ignored"}});

bool is_unusual(const KeyFile& file, const KeyDefault& row) {
  return file.real(row.key, -any_kf_number, any_kf_number).value_or(row.usual) != row.usual;
}

void refuse_other_shapes(const KeyFile& file) {
  for (const KeyDefault& row : unsupported_kf_keys) {
    if (!is_unusual(file, row)) continue;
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
  const auto width = file.count("ImageWidth", 1, longest_side);
  const auto height = file.count("ImageHeight", 1, longest_side);
  if (width && height) scene.framing.resize({static_cast<std::uint32_t>(*width), static_cast<std::uint32_t>(*height)});
}

void import_kf_coloring(KeyFile& file, Look& look) {
  if (const auto method = file.count("ColorMethod", 0, kf_color_methods.size() - 1)) {
    const std::optional<CountCurve> curve = kf_color_methods.at(*method);
    look.coloring = curve ? Coloring::Count : Coloring::Distance;
    look.count_curve = curve.value_or(CountCurve::Linear);
    if (!curve) {
      look.palette_scale = 1;
      file.note(fmt::format("ColorMethod {} becomes --coloring distance", *method));
    }
  }
  if (const auto offset = file.real("ColorOffset", -1e6, 1e6)) look.palette_offset = *offset / kf_table_entries;
  if (look.coloring != Coloring::Count) return;
  if (const auto divisor = file.real("IterDiv", 1e-12, 1e12)) look.palette_scale = 1 / *divisor;
  look.flat = file.flag("Flat").value_or(look.flat);
  if (!file.flag("Smooth").value_or(true) && !look.flat) {
    // Without blending, the color table shows whole counts, provided that each count has an entry of its own.
    look.flat = look.count_curve == CountCurve::Linear && look.palette_scale == 1;
    if (!look.flat) file.note("colors are blended although Smooth is 0");
  }
  const std::uint64_t smoothing =
      file.count(file.has("SmoothingMethod") ? "SmoothingMethod" : "SmoothMethod", 0, 2).value_or(0);
  if (smoothing != 0 && !look.flat) file.note("linear smoothing becomes logarithmic");
}

// Kalles Fraktaler's color scale and method mean something only with a palette of its own kind.
bool has_kf_palette(const Look& look) { return look.palette.blend == Blend::Cosine; }

void import_kf_look(KeyFile& file, Look& look) {
  for (const KeyDefault& row : ignored_kf_keys) {
    if (is_unusual(file, row)) file.note(std::string(row.feature));
  }
  if (!file.text("Colors").value_or("").empty()) {
    if (!has_kf_palette(look) || (look.coloring != Coloring::Count && look.coloring != Coloring::Distance)) {
      look.coloring = Coloring::Count;
      look.count_curve = CountCurve::Linear;
      look.palette_scale = 1;
      look.palette_offset = 0;
    }
    file.read("Colors", [&](const std::string& colors) { look.palette = kf_palette(colors); });
  }
  if (!has_kf_palette(look)) return;
  import_kf_coloring(file, look);
  file.read("InteriorColor", [&](const std::string& color) { look.interior = kf_palette(color).keys.front(); });
  if (const auto slopes = file.flag("Slopes")) {
    look.relief = *slopes ? std::clamp(file.real("SlopeRatio", -1e9, 1e9).value_or(50) / 100, 0.0, 1.0) : 0;
    if (*slopes) file.note("Slopes become --relief");
  }
}

bool has_extension(std::string_view name, std::string_view extension) { return lower_case(name).ends_with(extension); }

template <class Value>
std::string kf_line(std::string_view key, const Value& value) {
  return fmt::format("{}: {}\r\n", key, value);
}

std::string kf_color_list(std::span<const unsigned> colors) {
  std::string list;
  for (const unsigned color : colors) list += fmt::format("{},{},{},", color & 255U, color >> 8 & 255U, color >> 16);
  return list;
}

std::vector<unsigned> kf_keys_of(const Palette& palette) {
  if (palette.blend == Blend::Cosine && palette.keys.size() <= kf_table_entries) return palette.keys;
  std::vector<unsigned> keys(kf_table_entries);
  std::ranges::transform(sample_ring(palette, kf_table_entries), keys.begin(), to_srgb);
  return keys;
}

std::string kf_look_lines(const Look& look) {
  constexpr std::ptrdiff_t distance_method = 7;
  // The other colorings are fitted to the picture. A square root suits most depths without that.
  const bool is_count = look.coloring == Coloring::Count;
  const CountCurve curve = is_count ? look.count_curve : CountCurve::SquareRoot;
  const bool is_distance = look.coloring == Coloring::Distance;
  const std::ptrdiff_t method =
      is_distance ? distance_method
                  : std::ranges::find(kf_color_methods, std::optional(curve)) - kf_color_methods.begin();
  const double divisor = (is_count || is_distance ? 1 : 1.0 / 32) / look.palette_scale;
  return kf_line("IterDiv", std::clamp(divisor, 1e-12, 1e12)) + kf_line("ColorMethod", method) +
         kf_line("ColorOffset",
                 std::lround((look.palette_offset - std::floor(look.palette_offset)) * kf_table_entries)) +
         kf_line("Colors", kf_color_list(kf_keys_of(look.palette))) +
         kf_line("InteriorColor", kf_color_list(std::array{look.interior})) + kf_line("Smooth", 1) +
         kf_line("Flat", (is_count ? look.flat : look.coloring == Coloring::Bands) ? 1 : 0) +
         kf_line("Slopes", look.relief > 0 ? 1 : 0) + kf_line("SlopePower", 50) +
         kf_line("SlopeRatio", std::lround(look.relief * 100));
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
  const bool is_named_so = has_extension(source.name, ".kfr") || has_extension(source.name, ".kfp");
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

std::optional<std::string> import_kf(std::string_view text, const SceneSource& source, Import& state) {
  const std::string& name = source.name;
  Scene& scene = state.scene;
  KeyFile file(name);
  for (const KfEntry& entry : kf_entries(text, name)) file.add(entry.key, entry.value, entry.line);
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
    if (const auto limit = file.count("Iterations", 1, most_steps)) scene.iteration.max_iter = limit;
    std::optional<double> radius = kf_radius(file, degree);
    // The colors were chosen for the counts that Kalles Fraktaler's default radius gives.
    if (!radius && !state.has_kf_radius && file.has("Colors") &&
        scene.iteration.bailout == IterationSettings().bailout) {
      radius = kf_usual_radius;
    }
    state.has_kf_radius = state.has_kf_radius || radius;
    scene.iteration.bailout = radius.value_or(scene.iteration.bailout);
  }
  import_kf_look(file, scene.look);
  return file.warning();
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
