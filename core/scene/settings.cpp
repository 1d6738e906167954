#include "scene/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/names.hpp"
#include "color/palette_input.hpp"
#include "scene/toml_values.hpp"
#include "scene/view.hpp"

namespace escapade {
namespace {

// Keeps the square of any point finite, even in single precision.
constexpr double farthest = 1e15;

constexpr std::array<Named<bool>, 2> switches{{{"on", true}, {"off", false}}};
constexpr std::array<Named<unsigned>, 2> depths{{{"8", 8}, {"16", 16}}};
constexpr std::array<Named<std::optional<Precision>>, 3> precisions{
    {{"auto", std::nullopt}, {"single", Precision::Single}, {"double", Precision::Double}}};
constexpr std::array<Named<std::optional<Method>>, 3> methods{
    {{"auto", std::nullopt}, {"direct", Method::Direct}, {"perturb", Method::Perturb}}};
constexpr std::array<Named<Coloring>, 6> colorings{{{"smooth", Coloring::Smooth},
                                                    {"bands", Coloring::Bands},
                                                    {"histogram", Coloring::Histogram},
                                                    {"distance", Coloring::Distance},
                                                    {"period", Coloring::Period},
                                                    {"count", Coloring::Count}}};
constexpr std::array<Named<CountCurve>, 8> count_curves{{{"linear", CountCurve::Linear},
                                                         {"sqrt", CountCurve::SquareRoot},
                                                         {"cbrt", CountCurve::CubeRoot},
                                                         {"root4", CountCurve::FourthRoot},
                                                         {"log", CountCurve::Log},
                                                         {"loglog", CountCurve::LogLog},
                                                         {"atan", CountCurve::Arctangent},
                                                         {"range", CountCurve::Range}}};
constexpr std::array<Named<Blend>, 3> blends{
    {{"oklab", Blend::Oklab}, {"cosine", Blend::Cosine}, {"none", Blend::None}}};

Decimal within_reach(const Decimal& coordinate) {
  if (std::abs(coordinate.to_double()) > farthest) throw InputError("keep each coordinate within ±{:g}", farthest);
  return coordinate;
}

ExactComplex parse_point(std::string_view text) {
  const ExactComplex point = parse_complex(text);
  return {within_reach(point.re), within_reach(point.im)};
}

Decimal parse_zoom(std::string_view text) {
  Decimal zoom(text);
  if (zoom.sign() <= 0) throw InputError("use a number above 0; at zoom 1 the view is 4 high");
  if (zoom.to_double() < 1e-9) throw InputError("use a zoom of at least 1e-9");
  return zoom;
}

Extent parse_extent(std::string_view text) {
  const auto parts = split(text, ',');
  if (parts.size() != 4) throw InputError("give the left, right, bottom and top edges, as -2,1,-1,1");
  Extent edges;
  std::ranges::transform(parts, edges.begin(), [](std::string_view part) { return within_reach(Decimal(part)); });
  if (edges[0] == edges[1] || edges[2] == edges[3]) {
    throw InputError("the view has no area; give the left, right, bottom and top edges, as -2,1,-1,1");
  }
  return edges;
}

// A setting that is empty while it is left to the program.
template <class Parse>
auto unless_word(std::string_view word, std::string_view text, const Parse& parse)
    -> std::optional<decltype(parse(text))> {
  if (lower_case(trim(text)) == word) return std::nullopt;
  return parse(text);
}

std::optional<std::uint64_t> parse_count_or_auto(std::string_view text, std::uint64_t least, std::uint64_t most) {
  try {
    return unless_word("auto", text, [&](std::string_view count) { return parse_count(count, least, most); });
  } catch (const InputError& error) {
    throw InputError("{}, or auto", error.what());
  }
}

// Changing a part of a view keeps the rest of it, even when an extent gave it.
Framing& centered(Scene& scene) { return scene.framing = without_extent(scene.framing); }

void set_extent(Scene& scene, std::string_view text) {
  scene.framing = {.extent = parse_extent(text), .size = scene.framing.size, .side = scene.framing.side};
}

void set_size(Scene& scene, std::string_view text) {
  scene.framing.size = parse_size(text, longest_side);
  scene.framing.side.reset();
}

void set_formula(Scene& scene, std::string_view text) {
  if (trim(text).empty()) throw InputError("give a name such as mandelbrot, or an expression such as \"z^3 + c\"");
  if (trim(text) != scene.formula.text) scene.formula.power.reset();
  scene.formula.text = trim(text);
}

double parse_relief(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "on") return 0.6;
  try {
    return word == "off" ? 0 : parse_real(text, 0, 1);
  } catch (const InputError& error) {
    throw InputError("{}; the choices are on, off and a strength such as 0.4", error.what());
  }
}

std::string print_switch(bool on) { return on ? "true" : "false"; }

template <class Exact>
std::string print_exact(const std::optional<Exact>& number, std::string_view otherwise) {
  return number ? toml_string(number->text()) : toml_string(otherwise);
}

template <class Count>
std::string print_count(const std::optional<Count>& count) {
  return count ? std::to_string(*count) : toml_string("auto");
}

std::string print_extent(const Scene& scene) {
  if (!scene.framing.extent) return "";
  const auto& [left, right, bottom, top] = *scene.framing.extent;
  return toml_string(fmt::format("{},{},{},{}", left.text(), right.text(), bottom.text(), top.text()));
}

std::string print_size(const Scene& scene) {
  const Size size = view_of(scene.framing).size;
  return toml_string(fmt::format("{}x{}", size.width, size.height));
}

std::string print_palette(const Scene& scene) {
  const Palette& palette = scene.look.palette;
  if (!palette.name.empty()) return toml_string(palette.name);
  std::vector<std::string> colors(palette.keys.size());
  std::ranges::transform(palette.keys, colors.begin(), [](unsigned key) { return toml_string(color_text(key)); });
  return toml_array(colors);
}

template <class Table>
std::string choices_of(const Table& table) {
  return fmt::format("{}", fmt::join(names_in(table), "|"));
}

using Text = std::string_view;
using SceneSettings = std::vector<Setting<Scene>>;

SceneSettings view_settings() {
  return {
      {"center", "View", "RE,IM", "The point in the middle of the picture (that of the whole set)",
       [](Scene& scene, Text text) { centered(scene).center = unless_word("auto", text, parse_point); }, "view",
       [](const Scene& scene) { return scene.framing.extent ? "" : print_exact(scene.framing.center, "auto"); }},
      {"zoom", "View", "Z", "The view is 4/Z high (the whole set)",
       [](Scene& scene, Text text) { centered(scene).zoom = unless_word("auto", text, parse_zoom); }, "view",
       [](const Scene& scene) { return scene.framing.extent ? "" : print_exact(scene.framing.zoom, "auto"); }},
      {"rotate", "View", "DEG", "Turns the grid anticlockwise",
       [](Scene& scene, Text text) { centered(scene).rotate = parse_real(text, -1e9, 1e9); }, "view",
       [](const Scene& scene) { return scene.framing.extent ? "" : toml_real(scene.framing.rotate); }},
      {"mirror", "View", "on|off", "Turns the grid upside down, so that +Im is down (off)",
       [](Scene& scene, Text text) { centered(scene).mirror = parse_name(switches, text); }, "view",
       [](const Scene& scene) { return scene.framing.extent ? "" : print_switch(scene.framing.mirror); }},
      {"stretch", "View", "F", "Lengthens the grid by F in one direction and shortens it across, to undo a skew (1)",
       [](Scene& scene, Text text) { centered(scene).stretch = parse_real(text, 1e-7, 1e7); }, "view",
       [](const Scene& scene) { return scene.framing.extent ? "" : toml_real(scene.framing.stretch); }},
      {"stretch-angle", "View", "DEG", "That direction, anticlockwise from +Re (0)",
       [](Scene& scene, Text text) { centered(scene).stretch_angle = parse_real(text, -1e9, 1e9); }, "view",
       [](const Scene& scene) { return scene.framing.extent ? "" : toml_real(scene.framing.stretch_angle); }},
      {"extent", "View", "X1,X2,Y1,Y2", "The picture's outer edges, in place of center, zoom and rotation", set_extent,
       "view", print_extent},
      {"size", "View", "WxH", "Pixels (1920x1080)", set_size, "view", print_size},
      // A file gets the size that this comes to.
      {"side", "View", "N", "About N² square pixels in the view's shape, in place of a size",
       [](Scene& scene, Text text) { scene.framing.side = parse_count(text, 1, longest_side); }, "view",
       [](const Scene&) { return std::string(); }},
  };
}

SceneSettings formula_settings() {
  return {
      {"formula", "Formula", "NAME|EXPRESSION",
       R"x(a step such as "z^3 - z + c"; or steps in turn, as "A; B" (mandelbrot))x", set_formula, "formula",
       [](const Scene& scene) { return toml_string(scene.formula.text); }},
      {"power", "Formula", "N", "The power of a named formula, 2 to 64 (2)",
       [](Scene& scene, Text text) { scene.formula.power = parse_count_or_auto(text, 2, 64); }, "formula",
       [](const Scene& scene) { return print_count(scene.formula.power); }},
      {"julia", "Formula", "RE,IM|off", "Draw the Julia set of this constant c (off)",
       [](Scene& scene, Text text) { scene.formula.julia = unless_word("off", text, parse_point); }, "formula",
       [](const Scene& scene) { return print_exact(scene.formula.julia, "off"); }},
  };
}

SceneSettings iteration_settings() {
  return {
      {"max-iter", "Iteration", "N|auto", "The most steps a pixel takes (auto)",
       [](Scene& scene, Text text) { scene.iteration.max_iter = parse_count_or_auto(text, 1, most_steps); },
       "iteration", [](const Scene& scene) { return print_count(scene.iteration.max_iter); }},
      {"bailout", "Iteration", "R", "An orbit has escaped when |z| > R (2)",
       [](Scene& scene, Text text) { scene.iteration.bailout = parse_real(text, 1 / farthest, farthest); }, "iteration",
       [](const Scene& scene) { return toml_real(scene.iteration.bailout); }},
      {"cycles", "Iteration", "on|off", "Stop early inside the set (on)",
       [](Scene& scene, Text text) { scene.iteration.cycles = parse_name(switches, text); }, "iteration",
       [](const Scene& scene) { return print_switch(scene.iteration.cycles); }},
      {"cycle-tolerance", "Iteration", "T", "How near an orbit must return to count as settled (1e-10)",
       [](Scene& scene, Text text) { scene.iteration.cycle_tolerance = parse_real(text, 0, 1e-3); }, "iteration",
       [](const Scene& scene) { return toml_real(scene.iteration.cycle_tolerance); }},
      {"precision", "Iteration", choices_of(precisions), "The number type (double where the device has it)",
       [](Scene& scene, Text text) { scene.iteration.precision = parse_name(precisions, text); }, "iteration",
       [](const Scene& scene) { return toml_string(name_of(precisions, scene.iteration.precision)); }},
      {"method", "Iteration", choices_of(methods), "Iterate each point, or its distance from a reference (by depth)",
       [](Scene& scene, Text text) { scene.iteration.method = parse_name(methods, text); }, "iteration",
       [](const Scene& scene) { return toml_string(name_of(methods, scene.iteration.method)); }},
  };
}

SceneSettings look_settings() {
  static const std::string palette_help =
      fmt::format("{}; hex colors; a .kfp, .map or .ggr file; or a picture ({})",
                  list_choices(names_in(built_in_palettes())), default_palette().name);
  return {
      {"palette", "Look", "NAME|HEX,...|FILE", palette_help,
       [](Scene& scene, Text text) { scene.look.palette = parse_palette(text); }, "look", print_palette,
       names_palette_file},
      {"palette-blend", "Look", choices_of(blends), "How colors go from key to key (as the palette has it)",
       [](Scene& scene, Text text) { scene.look.palette.blend = parse_name(blends, text); }, "look",
       [](const Scene& scene) { return toml_string(name_of(blends, scene.look.palette.blend)); }},
      {"coloring", "Look", choices_of(colorings), "What picks a pixel's color (smooth)",
       [](Scene& scene, Text text) { scene.look.coloring = parse_name(colorings, text); }, "look",
       [](const Scene& scene) { return toml_string(name_of(colorings, scene.look.coloring)); }},
      {"count-curve", "Look", choices_of(count_curves), "How --coloring count goes through the palette (linear)",
       [](Scene& scene, Text text) { scene.look.count_curve = parse_name(count_curves, text); }, "look",
       [](const Scene& scene) { return toml_string(name_of(count_curves, scene.look.count_curve)); }},
      {"flat", "Look", "on|off", "Give --coloring count whole counts (off)",
       [](Scene& scene, Text text) { scene.look.flat = parse_name(switches, text); }, "look",
       [](const Scene& scene) { return print_switch(scene.look.flat); }},
      {"palette-scale", "Look", "S", "Above 1 the colors change faster (1)",
       [](Scene& scene, Text text) { scene.look.palette_scale = parse_real(text, 1e-12, 1e12); }, "look",
       [](const Scene& scene) { return toml_real(scene.look.palette_scale); }},
      {"palette-offset", "Look", "TURNS", "Where in the palette the colors start (0)",
       [](Scene& scene, Text text) { scene.look.palette_offset = parse_real(text, -1e3, 1e3); }, "look",
       [](const Scene& scene) { return toml_real(scene.look.palette_offset); }},
      {"interior", "Look", "HEX", "The color of the inside (000000)",
       [](Scene& scene, Text text) { scene.look.interior = parse_color(text); }, "look",
       [](const Scene& scene) { return toml_string(color_text(scene.look.interior)); }},
      {"relief", "Look", "on|off|0..1", "Shade the picture as a lit surface; on is 0.6 (off)",
       [](Scene& scene, Text text) { scene.look.relief = parse_relief(text); }, "look",
       [](const Scene& scene) { return toml_real(scene.look.relief); }},
      {"samples", "Look", "N", "Samples averaged in each pixel (1)",
       [](Scene& scene, Text text) { scene.look.samples = parse_count(text, 1, most_samples); }, "look",
       [](const Scene& scene) { return std::to_string(scene.look.samples); }},
      {"depth", "Look", choices_of(depths), "Bits a channel (8)",
       [](Scene& scene, Text text) { scene.look.depth = parse_name(depths, text); }, "look",
       [](const Scene& scene) { return std::to_string(scene.look.depth); }},
      {"dither", "Look", "on|off", "Hide the steps in slow gradients (on)",
       [](Scene& scene, Text text) { scene.look.dither = parse_name(switches, text); }, "look",
       [](const Scene& scene) { return print_switch(scene.look.dither); }},
  };
}

}  // namespace

std::span<const Setting<Scene>> scene_settings() {
  static const SceneSettings settings = [] {
    SceneSettings all;
    for (const SceneSettings& part : {view_settings(), formula_settings(), iteration_settings(), look_settings()}) {
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }();
  return settings;
}

std::vector<std::string_view> scene_sections() {
  std::vector<std::string_view> sections;
  for (const Setting<Scene>& setting : scene_settings()) {
    if (std::ranges::count(sections, setting.section) == 0) sections.push_back(setting.section);
  }
  return sections;
}

std::string key_spelling(std::string_view name) {
  std::string key = lower_case(name);
  std::ranges::replace(key, '-', '_');
  return key;
}

void check_together(const std::vector<std::string_view>& names, std::string_view prefix) {
  constexpr std::array<std::array<std::string_view, 2>, 7> rivals{{{"center", "extent"},
                                                                   {"mirror", "extent"},
                                                                   {"stretch", "extent"},
                                                                   {"stretch-angle", "extent"},
                                                                   {"zoom", "extent"},
                                                                   {"rotate", "extent"},
                                                                   {"size", "side"}}};
  for (const auto& [one, other] : rivals) {
    if (std::ranges::count(names, one) > 0 && std::ranges::count(names, other) > 0) {
      throw InputError("{0}{1} and {0}{2} both place the grid; give only one of them", prefix, one, other);
    }
  }
}

}  // namespace escapade
