#include "scene/settings.hpp"

#include <algorithm>
#include <cmath>

#include "formula/parser.hpp"
#include "scene/view.hpp"

namespace escapade {
namespace {

using Text = std::string_view;

// Within this bound the square of any point is finite, even in single precision.
constexpr double farthest = 1e15;

constexpr std::array<Named<unsigned>, 2> depths{{{"8", 8}, {"16", 16}}};
constexpr std::array<Named<std::optional<Precision>>, 3> precisions{
    {{"auto", std::nullopt}, {"single", Precision::Single}, {"double", Precision::Double}}};
constexpr std::array<Named<std::optional<Method>>, 3> methods{
    {{"auto", std::nullopt}, {"direct", Method::Direct}, {"perturb", Method::Perturb}}};
constexpr std::array<Named<std::optional<Coloring>>, 7> colorings{{{"smooth", Coloring::Smooth},
                                                                   {"bands", Coloring::Bands},
                                                                   {"histogram", Coloring::Histogram},
                                                                   {"distance", Coloring::Distance},
                                                                   {"period", Coloring::Period},
                                                                   {"count", Coloring::Count},
                                                                   {"roots", Coloring::Roots}}};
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

Decimal checked_coordinate(const Decimal& coordinate) {
  if (std::abs(coordinate.to_double()) > farthest) throw InputError("keep each coordinate within ±{:g}", farthest);
  return coordinate;
}

ExactComplex parse_point(Text text) {
  const ExactComplex point = parse_complex(text);
  return {checked_coordinate(point.re), checked_coordinate(point.im)};
}

Decimal parse_zoom(Text text) {
  Decimal zoom(text);
  if (zoom.sign() <= 0) throw InputError("use a number above 0; at zoom 1 the view is 4 high");
  if (zoom.to_double() < least_zoom) throw InputError("use a zoom of at least 1e-9");
  return zoom;
}

Extent parse_extent(Text text) {
  const auto parts = split(text, ',');
  if (parts.size() != 4) throw InputError("give the left, right, bottom and top edges, as -2,1,-1,1");
  Extent edges;
  std::ranges::transform(parts, edges.begin(), [](std::string_view part) { return checked_coordinate(Decimal(part)); });
  if (edges[0] == edges[1] || edges[2] == edges[3]) {
    throw InputError("the view has no area; give the left, right, bottom and top edges, as -2,1,-1,1");
  }
  return edges;
}

// The setting is empty when it is given as `word`, which leaves it to the program or turns it off.
template <class Value>
ValueType<std::optional<Value>> or_word(Text word, const ValueType<Value>& type) {
  return {type.form,
          [=](Text text) { return lower_case(trim(text)) == word ? std::nullopt : std::optional(type.parse(text)); },
          [=](const std::optional<Value>& value) { return value ? type.print(*value) : std::string(word); }};
}

void set_extent(Framing& framing, Text text) {
  framing = {.extent = parse_extent(text), .size = framing.size, .side = framing.side};
}

void set_size(Framing& framing, Text text) { framing.resize(parse_size(text, longest_side)); }

// A new formula keeps the Julia constant, and those parameters that it uses.
void set_formula(Scene& scene, Text text) {
  if (trim(text).empty()) throw InputError("give a name such as mandelbrot, or an expression such as \"z^3 + c\"");
  if (trim(text) == scene.formula.text) return;
  FormulaChoice formula{std::string(trim(text)), std::nullopt, scene.formula.julia, scene.formula.parameters};
  std::erase_if(formula.parameters, [&](const auto& parameter) { return !formula_has_word(text, parameter.first); });
  choose_formula(scene, std::move(formula));
}

ExactComplex parse_parameter_value(Text text) try {
  const bool is_real = lower_case(text).find_first_of(",ij") == std::string::npos;
  return is_real ? ExactComplex{checked_coordinate(Decimal(text)), {}} : parse_point(text);
} catch (const InputError&) {
  throw InputError("{} is no value; write a real or a complex number within ±{:g}, as -0.5, 0.3,0.1 or 0.3+0.1i",
                   shown(text), farthest);
}

// A file's list of parameters comes joined by commas, and each name follows one of those.
void set_parameters(FormulaChoice& formula, Text text) {
  if (trim(text).empty() || lower_case(trim(text)) == "off") return formula.parameters.clear();
  std::map<std::string, ExactComplex> given;
  for (std::size_t end = text.size(); end != Text::npos; text = text.substr(0, end)) {
    const std::size_t equals = text.rfind('=');
    if (equals == Text::npos || trim(text.substr(equals + 1)).empty())
      throw InputError("give a name and a value, as a=0.5,0.1");
    end = text.rfind(',', equals);
    const std::string name = lower_case(trim(text.substr(0, equals).substr(end + 1)));
    check_name(name);
    given.emplace(name, parse_parameter_value(trim(text.substr(equals + 1))));
  }
  given.merge(formula.parameters);
  formula.parameters = std::move(given);
  if (formula.parameters.size() > most_parameters) throw InputError("give at most {} parameters", most_parameters);
}

Printed print_parameters(const FormulaChoice& formula) {
  std::vector<std::string> all;
  all.reserve(formula.parameters.size());
  for (const auto& [name, value] : formula.parameters) all.push_back(name + "=" + value.text());
  return all.empty() ? Printed() : all;
}

std::string parse_start(Text text) {
  if (trim(text).empty()) throw InputError("give an expression such as 0 or -c/2, or critical");
  return std::string(trim(text));
}

// The square of the least tolerance still fits a float.
double parse_tolerance(Text text) {
  if (Decimal(text).sign() <= 0)
    throw InputError("no step can move z by less than that; use a tolerance above 0, such as 1e-6");
  return parse_real(text, 1e-18, farthest);
}

double parse_relief(Text text) {
  const std::string word = lower_case(trim(text));
  if (word == "on") return 0.6;
  try {
    return word == "off" ? 0 : parse_real(text, 0, 1);
  } catch (const InputError& error) {
    throw InputError("{}; the choices are on, off and a strength such as 0.4", error.what());
  }
}

Printed print_extent(const Framing& framing) {
  if (!framing.extent) return {};
  const auto& [left, right, bottom, top] = *framing.extent;
  return fmt::format("{},{},{},{}", left.text(), right.text(), bottom.text(), top.text());
}

// A file holds the size that results from a side or an extent.
Printed print_size(const Framing& framing) {
  const Size size = view_of(framing).size;
  return fmt::format("{}x{}", size.width, size.height);
}

Printed print_palette(const Look& look) {
  const Palette& palette = look.palette;
  if (!palette.name.empty()) return palette.name;
  std::vector<std::string> colors(palette.keys.size());
  std::ranges::transform(palette.keys, colors.begin(), color_text);
  return colors;
}

// Turns a row of a part's table into a row of the whole's.
template <class Whole, class Part>
Setting<Whole> within(Part Whole::*part, const Setting<Part>& row) {
  const auto parse = [=](Whole& whole, Text text) { row.parse(whole.*part, text); };
  const auto print = [=](const Whole& whole) { return row.print(whole.*part); };
  return {row.name, row.group, row.form, row.help, parse, print, row.affects, row.is_path};
}

// Makes the row of a setting that an extent replaces. Setting it restates the extent, which keeps the rest of the view.
template <class Member, class Value>
Setting<Framing> view_part(Text name, Member Framing::*member, const ValueType<Value>& type, std::string help) {
  Setting<Framing> row = setting(name, "View", member, type, std::move(help), Affects::Reference);
  row.parse = [=](Framing& framing, Text text) { (framing = without_extent(framing)).*member = type.parse(text); };
  row.print = [=](const Framing& framing) { return framing.extent ? Printed() : type.print(framing.*member); };
  return row;
}

std::vector<Setting<Framing>> view_settings() {
  return {
      view_part("center", &Framing::center, or_word<ExactComplex>("auto", {"RE,IM", parse_point, &ExactComplex::text}),
                "The point in the middle of the picture (that of the whole set)"),
      view_part("zoom", &Framing::zoom, or_word<Decimal>("auto", {"Z", parse_zoom, &Decimal::text}),
                "The view is 4/Z high (the whole set)"),
      view_part("rotate", &Framing::rotate, real_type("DEG", -1e9, 1e9), "Turns the grid anticlockwise"),
      view_part("mirror", &Framing::mirror, choice_type(switches),
                "Turns the grid upside down, so that +Im is down (off)"),
      view_part("stretch", &Framing::stretch, real_type("F", 1e-7, 1e7),
                "Lengthens the grid by F in one direction and shortens it across, to undo a skew (1)"),
      view_part("stretch-angle", &Framing::stretch_angle, real_type("DEG", -1e9, 1e9),
                "That direction, anticlockwise from +Re (0)"),
      {"extent", "View", "X1,X2,Y1,Y2", "The picture's outer edges, in place of center, zoom and rotation", set_extent,
       print_extent, Affects::Reference},
      {"size", "View", "WxH", "Pixels (1920x1080)", set_size, print_size, Affects::Reference},
      setting("side", "View", &Framing::side, count_type(1, longest_side),
              "About N² square pixels in the view's shape, in place of a size", Affects::Reference),
  };
}

Setting<Scene> formula_setting() {
  return {
      "formula",
      "Formula",
      "NAME|EXPRESSION",
      list_choices(formula_names()) + R"x(; a step such as "z^3 - z + c"; or steps in turn, as "A; B" (mandelbrot))x",
      set_formula,
      [](const Scene& scene) { return scene.formula.text; },
      Affects::Program};
}

std::vector<Setting<FormulaChoice>> formula_settings() {
  return {
      setting("power", "Formula", &FormulaChoice::power, count_or_auto("N", 2, highest_named_power),
              "The power of a named formula, 2 to 64 (2, or 3 for newton and nova)", Affects::Program),
      setting("julia", "Formula", &FormulaChoice::julia,
              or_word<ExactComplex>("off", {"RE,IM|off", parse_point, &ExactComplex::text}),
              "Draw the Julia set of this constant c (off)", Affects::Program),
      {"param", "Formula", "NAME=VALUE",
       "A complex constant that the formula uses by name; repeatable, and off drops all", set_parameters,
       print_parameters, Affects::Reference},
      setting("start", "Formula", &FormulaChoice::start,
              or_word<std::string>("auto", {"EXPRESSION|critical", parse_start, std::identity()}),
              "The first z, in terms of c and the parameters (the point, or a named formula's own)", Affects::Program),
  };
}

std::vector<Setting<IterationSettings>> iteration_settings() {
  return {
      setting("max-iter", "Iteration", &IterationSettings::max_iter, count_or_auto("N|auto", 1, most_steps),
              "The most steps a pixel takes (auto)", Affects::Reference),
      setting("bailout", "Iteration", &IterationSettings::bailout, real_type("R", 1 / farthest, farthest),
              "An orbit has escaped when |z| > R (2, or a named formula's own)", Affects::Program),
      setting("converge", "Iteration", &IterationSettings::converge,
              or_word<double>("off", {"T|off", parse_tolerance, std::identity()}),
              "An orbit also ends once a step moves z by less than T (off, or a named formula's own)",
              Affects::Program),
      setting("cycles", "Iteration", &IterationSettings::cycles, choice_type(switches),
              "Stop early inside the set (on)", Affects::Program),
      setting("cycle-tolerance", "Iteration", &IterationSettings::cycle_tolerance, real_type("T", 0, 1e-3),
              "How near an orbit must return to count as settled (1e-10)", Affects::Records),
      setting("precision", "Iteration", &IterationSettings::precision, choice_type(precisions),
              "The number type (double where the device has it)", Affects::Program),
      setting("method", "Iteration", &IterationSettings::method, choice_type(methods),
              "Iterate each point, or its distance from a reference (by depth)", Affects::Program),
  };
}

// The look changes no count. It may still ask for channels or samples that earlier records lack.
template <class Member, class Value>
Setting<Look> look_part(Text name, Member Look::*member, const ValueType<Value>& type, std::string help) {
  return setting(name, "Look", member, type, std::move(help), Affects::Colors);
}

std::vector<Setting<Look>> look_settings() {
  auto coloring = choice_type(colorings);
  coloring.print = [](std::optional<Coloring> value) {
    return std::string(name_of(colorings, value.value_or(Coloring::Smooth)));
  };
  return {
      {"palette", "Look", "NAME|HEX,...|FILE",
       fmt::format("{}; hex colors; a .kfp, .map or .ggr file; or a picture ({})",
                   list_choices(names_in(built_in_palettes())), default_palette().name),
       [](Look& look, Text text) { look.palette = parse_palette(text); }, print_palette, Affects::Colors,
       names_palette_file},
      within(&Look::palette, setting("palette-blend", "Look", &Palette::blend, choice_type(blends),
                                     "How colors go from key to key (as the palette has it)", Affects::Colors)),
      look_part("coloring", &Look::coloring, coloring,
                "What picks a pixel's color (smooth, or roots if orbits only converge)"),
      look_part("count-curve", &Look::count_curve, choice_type(count_curves),
                "How --coloring count goes through the palette (linear)"),
      look_part("flat", &Look::flat, choice_type(switches), "Give --coloring count whole counts (off)"),
      look_part("palette-scale", &Look::palette_scale, real_type("S", 1e-12, 1e12),
                "Above 1 the colors change faster (1)"),
      look_part("palette-offset", &Look::palette_offset, real_type("TURNS", -1e3, 1e3),
                "Where in the palette the colors start (0)"),
      look_part("interior", &Look::interior, ValueType<unsigned>{"HEX", parse_color, color_text},
                "The color of the inside (000000)"),
      look_part("relief", &Look::relief, ValueType<double>{"on|off|0..1", parse_relief, std::identity()},
                "Shade the picture as a lit surface; on is 0.6 (off)"),
      look_part("samples", &Look::samples, count_type(1, most_samples), "Samples averaged in each pixel (1)"),
      look_part("depth", &Look::depth, choice_type(depths), "Bits a channel (8)"),
      look_part("dither", &Look::dither, choice_type(switches), "Hide the steps in slow gradients (on)"),
  };
}

}  // namespace

std::span<const Setting<Scene>> scene_settings() {
  static const std::vector<Setting<Scene>> settings = [] {
    std::vector<Setting<Scene>> all;
    for (const auto& row : view_settings()) all.push_back(within(&Scene::framing, row));
    all.push_back(formula_setting());
    for (const auto& row : formula_settings()) all.push_back(within(&Scene::formula, row));
    for (const auto& row : iteration_settings()) all.push_back(within(&Scene::iteration, row));
    for (const auto& row : look_settings()) all.push_back(within(&Scene::look, row));
    return all;
  }();
  return settings;
}

std::vector<std::string> scene_sections() {
  std::vector<std::string> sections;
  for (const Setting<Scene>& row : scene_settings()) {
    if (std::ranges::count(sections, lower_case(row.group)) == 0) sections.push_back(lower_case(row.group));
  }
  return sections;
}

std::string key_spelling(std::string_view name) {
  std::string key = lower_case(name);
  std::ranges::replace(key, '-', '_');
  return key;
}

void check_together(const std::vector<std::string_view>& names, std::string_view prefix) {
  constexpr std::array<std::array<std::string_view, 2>, 7> conflicts{{{"center", "extent"},
                                                                      {"mirror", "extent"},
                                                                      {"stretch", "extent"},
                                                                      {"stretch-angle", "extent"},
                                                                      {"zoom", "extent"},
                                                                      {"rotate", "extent"},
                                                                      {"size", "side"}}};
  for (const auto& [one, other] : conflicts) {
    if (std::ranges::count(names, one) > 0 && std::ranges::count(names, other) > 0) {
      throw InputError("{0}{1} and {0}{2} both place the grid; give only one of them", prefix, one, other);
    }
  }
}

ValueType<std::optional<std::uint64_t>> count_or_auto(std::string form, std::uint64_t least, std::uint64_t most) {
  const auto parse = [=](Text text) {
    try {
      return parse_count(text, least, most);
    } catch (const InputError& error) {
      throw InputError("{}, or auto", error.what());
    }
  };
  return or_word<std::uint64_t>("auto", {std::move(form), parse, std::identity()});
}

}  // namespace escapade
