#include "interop/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "interop/f3/opcodes.hpp"
#include "interop/kf/colors.hpp"
#include "interop/kf/formulas.hpp"
#include "scene/toml_values.hpp"
#include "scene/view.hpp"

namespace escapade {
namespace {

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
  constexpr auto entries = static_cast<std::size_t>(kf_table_entries);
  if (palette.blend == Blend::Cosine && palette.keys.size() <= entries) return palette.keys;
  std::vector<unsigned> keys(entries);
  std::ranges::transform(sample_ring(palette, entries), keys.begin(), to_srgb);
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
  if (!hybrid) {
    throw InputError("its sums and products join only two powers of one value");
  }
  return kf_line("UseHybridFormula", 1) + kf_line("HybridFormula", *hybrid);
}

// Fraktaler passes over a real that is written as a whole number.
std::string f3_real(double number) {
  const std::string text = toml_real(number);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string f3_formula_blocks(std::span<const StepForm> steps) {
  std::string blocks;
  for (const StepForm& step : starting_at_zero(steps)) {
    const std::optional<std::string> opcodes = opcodes_of(step);
    if (!opcodes) {
      throw InputError("its opcodes have no sums, no factors but those of rot, and one stored value");
    }
    blocks += fmt::format("\n[[formula]]\nopcodes = {}\n", toml_string(*opcodes));
  }
  return blocks;
}

}  // namespace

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

std::string to_f3_toml(const Scene& scene, std::span<const StepForm> steps) {
  const Framing framing = restated(scene.framing);
  const Size size = view_of(framing).size;
  std::string text = "program = \"fraktaler-3\"\n";
  const auto add = [&](std::string_view key, const auto& value) { text += fmt::format("{} = {}\n", key, value); };
  add("location.real", toml_string(framing.center.value().re.text()));
  add("location.imag", toml_string(framing.center.value().im.text()));
  add("location.zoom", toml_string(framing.zoom.value().text()));
  // A pixel that runs out of any of these is drawn as interior.
  for (const char* key :
       {"iterations", "maximum_reference_iterations", "maximum_perturb_iterations", "maximum_bla_steps"}) {
    add(fmt::format("bailout.{}", key), scene.iteration.max_iter.value());
  }
  add("bailout.escape_radius", f3_real(scene.iteration.bailout));
  add("image.width", size.width);
  add("image.height", size.height);
  add("image.subframes", scene.look.samples);
  add("transform.reflect", framing.mirror);
  add("transform.rotate", f3_real(framing.mirror ? -framing.rotate : framing.rotate));
  add("transform.stretch_angle", f3_real(framing.stretch_angle - framing.rotate));
  add("transform.stretch_amount", f3_real(100 * std::log2(framing.stretch)));
  return text + f3_formula_blocks(steps);
}

}  // namespace escapade
