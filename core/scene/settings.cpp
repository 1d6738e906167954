#include "scene/settings.hpp"

#include <algorithm>
#include <cmath>

#include "formula/parser.hpp"
#include "scene/look_settings.hpp"
#include "scene/view.hpp"

namespace escapade {
namespace {

using Text = std::string_view;

constexpr std::array<Named<std::optional<Precision>>, 3> precisions{
    {{"auto", std::nullopt}, {"single", Precision::Single}, {"double", Precision::Double}}};
constexpr std::array<Named<std::optional<Method>>, 3> methods{
    {{"auto", std::nullopt}, {"direct", Method::Direct}, {"perturb", Method::Perturb}}};

Decimal checked_coordinate(const Decimal& coordinate) {
  if (std::abs(coordinate.to_double()) > farthest_coordinate)
    throw InputError("keep each coordinate within ±{:g}", farthest_coordinate);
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
                   shown(text), farthest_coordinate);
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
  return parse_real(text, 1e-18, farthest_coordinate);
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

// Makes the row of a setting that an extent replaces. Setting it restates the extent, which keeps the rest of the view.
template <class Member, class Value>
Setting<Framing> view_part(Text name, Member Framing::*member, const ValueType<Value>& type, std::string help) {
  Setting<Framing> row = setting(name, "View", member, type, std::move(help), Affects::Reference);
  row.parse = [=](Framing& framing, Text text) { (framing = without_extent(framing)).*member = type.parse(text); };
  row.print = [=](const Framing& framing) { return framing.extent ? Printed() : type.print(framing.*member); };
  return row;
}

Setting<Framing> stretch_setting() {
  Setting<Framing> row =
      view_part("stretch", &Framing::stretch, real_type("F|auto", 1 / most_stretch, most_stretch),
                "Lengthens the grid by F in one direction and shortens it across; auto undoes the view's skew (1)");
  row.parse = [parse_factor = row.parse](Framing& framing, Text text) {
    const bool is_automatic = lower_case(trim(text)) == "auto";
    try {
      parse_factor(framing, is_automatic ? "1" : text);
    } catch (const InputError& error) {
      throw InputError("{}, or auto", error.what());
    }
    framing.stretch_is_automatic = is_automatic;
  };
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
      stretch_setting(),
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
      setting("power", "Formula", &FormulaChoice::power, count_or_word("N", 2, highest_named_power),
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
      setting("max-iter", "Iteration", &IterationSettings::max_iter, count_or_word("N|auto", 1, most_steps),
              "The most steps a pixel takes (auto)", Affects::Reference),
      setting("bailout", "Iteration", &IterationSettings::bailout,
              real_type("R", 1 / farthest_coordinate, farthest_coordinate),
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
  if (std::ranges::count(names, "look") > 0 && std::ranges::count(names, "coloring") > 0)
    throw InputError("{0}look and {0}coloring both say what picks a pixel's color; give only one of them", prefix);
  for (const auto& [one, other] : conflicts) {
    if (std::ranges::count(names, one) > 0 && std::ranges::count(names, other) > 0) {
      throw InputError("{0}{1} and {0}{2} both place the grid; give only one of them", prefix, one, other);
    }
  }
}

ValueType<std::optional<std::uint64_t>> count_or_word(std::string form, std::uint64_t least, std::uint64_t most,
                                                      std::string_view word) {
  ValueType<std::uint64_t> count = count_type(least, most);
  count.form = std::move(form);
  count.parse = [word, parse = count.parse](Text text) {
    try {
      return parse(text);
    } catch (const InputError& error) {
      throw InputError("{}, or {}", error.what(), word);
    }
  };
  return or_word(word, count);
}

}  // namespace escapade
