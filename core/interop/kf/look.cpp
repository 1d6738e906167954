#include "interop/kf/look.hpp"

#include <algorithm>
#include <cmath>

#include "color/kf_text.hpp"

namespace escapade {
namespace {

// The index is ColorMethod. The methods that go by distance have no curve.
constexpr std::array<std::optional<CountCurve>, 12> kf_color_methods{
    CountCurve::Linear, CountCurve::SquareRoot, CountCurve::CubeRoot,   CountCurve::Log,
    CountCurve::Range,  std::nullopt,           std::nullopt,           std::nullopt,
    std::nullopt,       CountCurve::LogLog,     CountCurve::Arctangent, CountCurve::FourthRoot};

constexpr std::uint64_t kf_distance_linear = 5, kf_distance_plus_count = 6, kf_distance_log = 7, kf_distance_root = 8;
// These are values of Differences. All but the first and the last estimate the length of the slope.
constexpr std::uint64_t kf_traditional = 0, kf_diagonal = 3, kf_analytic = 7;

constexpr auto ignored_kf_keys = std::to_array<KeyDefault>({{"MultiColor", 0, "the waves of MultiColor are left out"},
                                                            {"InvTransition", 0, "InvTransition is ignored"},
                                                            {"TextureEnabled", 0, "the texture is left out"},
                                                            {"UseOpenGL", 0, "the GLSL shader is left out"},
                                                            {"UseSRGB", 0, "UseSRGB is ignored"}});

// Kalles Fraktaler's color scale and method mean something only with a palette of its own kind.
bool has_kf_palette(const Look& look) { return look.palette.blend == Blend::Cosine; }

void read_kf_coloring(KeyFile& file, KfLookMemory& memory, Look& look) {
  if (const auto method = file.count("ColorMethod", 0, kf_color_methods.size() - 1)) {
    const std::optional<CountCurve> curve = kf_color_methods.at(memory.method = *method);
    look.coloring = curve ? Coloring::Count : Coloring::Distance;
    look.count_curve = curve.value_or(CountCurve::Linear);
    if (!curve && memory.imports_as_1_0) look.palette_scale = 1;
  }
  if (const auto offset = file.real("ColorOffset", -1e6, 1e6)) look.palette_offset = *offset / kf_table_entries;
  if (look.coloring != Coloring::Count && memory.imports_as_1_0) return;
  if (const auto divisor = file.real("IterDiv", 1e-12, 1e12)) look.palette_scale = 1 / *divisor;
  look.flat = file.flag("Flat").value_or(look.flat);
  if (look.coloring != Coloring::Count) return;
  if (!file.flag("Smooth").value_or(true) && !look.flat) {
    // Without blending, the color table shows whole counts, provided that each count has an entry of its own.
    look.flat = look.count_curve == CountCurve::Linear && look.palette_scale == 1;
    if (!look.flat) file.note("colors are blended although Smooth is 0");
  }
  const std::uint64_t smoothing =
      file.count(file.has("SmoothingMethod") ? "SmoothingMethod" : "SmoothMethod", 0, 2).value_or(0);
  if (smoothing != 0 && !look.flat) file.note("linear smoothing becomes logarithmic");
}

void read_kf_shading(const KeyFile& file, KfLookMemory& memory) {
  memory.differences = file.count("Differences", 0, kf_analytic).value_or(memory.differences);
  memory.has_slopes = file.flag("Slopes").value_or(memory.has_slopes);
  memory.slope_power = file.real("SlopePower", -1e9, 1e9).value_or(memory.slope_power);
  memory.slope_ratio = std::clamp(file.real("SlopeRatio", -1e9, 1e9).value_or(memory.slope_ratio), 0.0, 100.0);
  memory.slope_angle = file.real("SlopeAngle", -1e9, 1e9).value_or(memory.slope_angle);
  memory.phase_strength = file.real("ColorPhaseStrength", -1e12, 1e12).value_or(memory.phase_strength);
}

// The distance methods color by how steeply the smooth count rises, in a picture that is 640 pixels wide.
std::string kf_distance_value(const KfLookMemory& memory, double divisor) {
  const std::string_view slope =
      memory.differences == kf_analytic ? "1/distance"
      : memory.differences == kf_traditional
          ? "1.414*(abs(slope_x) + abs(slope_y)) + abs(slope_x + slope_y) + abs(slope_x - slope_y)"
          : "2.828427*sqrt(slope_x*slope_x + slope_y*slope_y)";
  const std::string_view curve = memory.method == kf_distance_log ? "log(g + 1)"
                                 : memory.method == kf_distance_root || memory.method == kf_distance_plus_count
                                     ? "sqrt(g)"
                                     : "g";
  const std::string names = fmt::format("g = ({})*width/640; d = min({}, 1024); ", slope, curve);
  return names + (memory.method == kf_distance_plus_count ? fmt::format("mix(mu_turns, d/1024, step(d, {}))", divisor)
                                                          : "d/1024");
}

// The slopes blend sRGB levels towards white where they face the light, and else towards black.
Layer kf_slopes(const KfLookMemory& memory) {
  const std::string_view away =
      memory.differences == kf_analytic ? "cos(2*pi*normal + a)/distance" : "slope_y*sin(a) - slope_x*cos(a)";
  return {.value = fmt::format(
              "power = {}; ratio = {}; angle = {}; a = angle*pi/180; 0.5 - ratio/100*atan(({})*power*width/640)/pi",
              memory.slope_power, memory.slope_ratio, memory.slope_angle, away),
          .source = ColorSource::Gray,
          .blend = BlendMode::HardLight,
          .name = std::string(relief_layer)};
}

std::vector<Layer> kf_layers(const KfLookMemory& memory, const Look& look) {
  std::vector<Layer> layers;
  const bool by_distance = look.coloring == Coloring::Distance;
  const double divisor = 1 / look.palette_scale;
  std::string value = by_distance ? kf_distance_value(memory, divisor) : "curve";
  // The phase is added after the palette's scale has been applied.
  if (memory.phase_strength != 0) {
    value = fmt::format("phase = {}; {} + phase/100*{}*{}", memory.phase_strength, value, divisor,
                        memory.has_triangle ? "kf_triangle" : "fract(arg(z)/(2*pi))");
  }
  if (value != "curve") layers.push_back({.value = value});
  if (memory.has_slopes) layers.push_back(kf_slopes(memory));
  return layers;
}

// Gives the keys that these layers were imported from, by reading their named numbers and trying the few choices.
std::optional<KfLookMemory> memory_of(const Look& look) {
  KfLookMemory memory{.has_slopes = std::ranges::count(look.layers, relief_layer, &Layer::name) > 0};
  const std::map<std::string_view, double*> numbers{{"power", &memory.slope_power},
                                                    {"ratio", &memory.slope_ratio},
                                                    {"angle", &memory.slope_angle},
                                                    {"phase", &memory.phase_strength}};
  for (const Layer& layer : look.layers) {
    for (const std::string_view statement : split(layer.value, ';')) {
      const std::vector<std::string_view> sides = split(statement, '=');
      if (numbers.contains(sides.front())) *numbers.at(sides.front()) = number_in<double>(sides.back()).value_or(0);
    }
  }
  for (const std::uint64_t method : {kf_distance_log, kf_distance_linear, kf_distance_plus_count, kf_distance_root}) {
    for (const std::uint64_t differences : {kf_traditional, kf_diagonal, kf_analytic}) {
      for (const bool has_triangle : {false, true}) {
        std::tie(memory.method, memory.differences, memory.has_triangle) = std::tie(method, differences, has_triangle);
        if (std::ranges::equal(kf_layers(memory, look), look.layers, {}, &Layer::value, &Layer::value)) return memory;
      }
    }
  }
  return std::nullopt;
}

std::string kf_color_list(std::span<const unsigned> colors) {
  std::string list;
  for (const unsigned color : colors) list += fmt::format("{},{},{},", color & 255U, color >> 8 & 255U, color >> 16);
  return list;
}

std::vector<unsigned> kf_keys_of(const Palette& palette) {
  if (palette.blend == Blend::Cosine && palette.places.empty() && palette.keys.size() <= kf_table_entries)
    return palette.keys;
  std::vector<unsigned> keys(kf_table_entries);
  std::ranges::transform(sample_ring(palette, kf_table_entries), keys.begin(), to_srgb);
  return keys;
}

}  // namespace

void import_kf_look(KeyFile& file, KfLookMemory& memory, Look& look) {
  for (const KeyDefault& row : ignored_kf_keys) {
    if (is_unusual(file, row)) file.note(std::string(row.feature));
  }
  memory.has_triangle = file.flag("TriangleInequalityAverage").value_or(memory.has_triangle);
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
  file.read("InteriorColor", [&](const std::string& color) { look.interior = kf_palette(color).keys.front(); });
  if (!file.has_any({"Colors", "ColorMethod", "ColorOffset", "IterDiv", "Flat", "Smooth", "Differences", "Slopes",
                     "SlopePower", "SlopeRatio", "SlopeAngle", "ColorPhaseStrength", "TriangleInequalityAverage"}))
    return;
  read_kf_coloring(file, memory, look);
  read_kf_shading(file, memory);
  if (file.has("Slopes")) {
    const double ratio = file.has("SlopeRatio") ? memory.slope_ratio : 50;
    look.relief = memory.imports_as_1_0 && memory.has_slopes ? ratio / 100 : 0;
  }
  if (!memory.imports_as_1_0) look.layers = kf_layers(memory, look);
  memory.has_made_layers = memory.has_made_layers || !look.layers.empty();
}

std::string kf_look_lines(const Look& look) {
  KfLookMemory memory = memory_of(look).value_or(KfLookMemory{.method = kf_distance_log});
  if (!memory.has_slopes) {
    memory.has_slopes = look.relief > 0;
    memory.slope_ratio = std::round(look.relief * 100);
  }
  // The other colorings are fitted to the picture. A square root suits most depths without that.
  const bool is_count = look.coloring == Coloring::Count;
  const CountCurve curve = is_count ? look.count_curve : CountCurve::SquareRoot;
  const bool is_distance = look.coloring == Coloring::Distance;
  if (!is_distance)
    memory.method = std::ranges::find(kf_color_methods, std::optional(curve)) - kf_color_methods.begin();
  const double divisor = (is_count || is_distance ? 1 : 1.0 / 32) / look.palette_scale;
  return kf_line("IterDiv", std::clamp(divisor, 1e-12, 1e12)) + kf_line("ColorMethod", memory.method) +
         kf_line("Differences", memory.differences) +
         kf_line("ColorOffset",
                 std::lround((look.palette_offset - std::floor(look.palette_offset)) * kf_table_entries)) +
         kf_line("ColorPhaseStrength", memory.phase_strength) +
         kf_line("TriangleInequalityAverage", memory.has_triangle ? 1 : 0) +
         kf_line("Colors", kf_color_list(kf_keys_of(look.palette))) +
         kf_line("InteriorColor", kf_color_list(std::array{look.interior.value_or(0)})) + kf_line("Smooth", 1) +
         kf_line("Flat", (is_count ? look.flat : look.coloring == Coloring::Bands) ? 1 : 0) +
         kf_line("Slopes", memory.has_slopes ? 1 : 0) + kf_line("SlopePower", memory.slope_power) +
         kf_line("SlopeRatio", memory.slope_ratio) + kf_line("SlopeAngle", memory.slope_angle);
}

}  // namespace escapade
