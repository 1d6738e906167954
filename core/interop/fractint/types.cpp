// Turns those of Fractint's types that escapade can draw into formulas.
#include <algorithm>
#include <array>
#include <cmath>

#include "base/names.hpp"
#include "interop/fractint/entry.hpp"

namespace escapade {
namespace {

using Params = std::array<Decimal, 5>;

std::string complex_expression(const Decimal& re, const Decimal& im) {
  return im.sign() == 0 ? re.text() : fmt::format("{}{}{}i", re.text(), im.sign() < 0 ? "" : "+", im.text());
}

FormulaChoice power_formula(const Decimal& re, const Decimal& im) {
  const auto whole = number_in<unsigned>(re.text()).value_or(0);
  if (im.sign() != 0 || whole < 2 || whole > highest_named_power)
    return {fmt::format("z^({}) + c", complex_expression(re, im))};
  return {"mandelbrot", whole == 2 ? std::nullopt : std::optional(whole)};
}

FormulaChoice square_step(const Params& /*params*/) { return {}; }
FormulaChoice fourth_power_step(const Params& /*params*/) { return {"mandelbrot", 4}; }
FormulaChoice power_step(const Params& params) { return power_formula(params[2], params[3]); }
FormulaChoice self_power_step(const Params& params) {
  return {fmt::format("z^z + z^({}) + c", std::trunc(params[2].to_double()))};
}
FormulaChoice lambda_step(const Params& /*params*/) { return {"lambda"}; }
FormulaChoice magnet_step(const Params& /*params*/) { return {"magnet"}; }
FormulaChoice magnet2_step(const Params& /*params*/) { return {"magnet2"}; }

// Fractint takes a degree from -2 to 1 as 0, which is the usual Phoenix.
void check_phoenix_degree(const Decimal& degree) {
  if (degree.to_double() >= 2 || degree.to_double() <= -3)
    throw InputError("a Phoenix of another degree than 0 is not supported");
}

// The type phoenix has the two real constants of its step as the parts of one complex number.
FormulaChoice real_phoenix_step(const Params& params) {
  check_phoenix_degree(params[2]);
  return {"z^2 + re(c) + im(c)*zprev"};
}

FormulaChoice phoenix_step(const Params& params) {
  check_phoenix_degree(params[4]);
  FormulaChoice formula{"phoenix"};
  formula.parameters["p"] = {params[2], params[3]};
  return formula;
}

FormulaChoice newton_method_step(const Params& params) {
  return {"newton", static_cast<unsigned>(parse_count(params[0].text(), 2, highest_named_power))};
}

// The first two parameters are the constant of a Julia set, or are added to the first z, or are the step's own.
enum class FirstParams { Constant, StartOffset, OfStep };

struct FractintType {
  std::string_view name;
  FormulaChoice (*step)(const Params&) = nullptr;
  FirstParams first = FirstParams::StartOffset;
  std::string_view params = "0";  // This member and those below are the type's defaults.
  std::string_view corners = "-2/2/-1.5/1.5";
  std::string_view start = "c";
  double bailout = 4;  // Fractint's bailout is the square of the radius.
};

constexpr std::string_view mandelbrot_corners = "-2.5/1.5/-1.5/1.5";

constexpr auto fractint_types = std::to_array<FractintType>({
    {"mandel", square_step, FirstParams::StartOffset, "0", mandelbrot_corners},
    {"julia", square_step, FirstParams::Constant, "0.3/0.6"},
    {"mandel4", fourth_power_step},
    {"julia4", fourth_power_step, FirstParams::Constant, "0.6/0.55"},
    {"manzpower", power_step, FirstParams::StartOffset, "0/0/2"},
    {"julzpower", power_step, FirstParams::Constant, "0.3/0.6/2"},
    {"manzzpwr", self_power_step, FirstParams::StartOffset, "0/0/2", mandelbrot_corners},
    {"julzzpwr", self_power_step, FirstParams::Constant, "-0.3/0.3/2"},
    {"mandellambda", lambda_step, FirstParams::StartOffset, "0", "-3/5/-3/3", "0.5"},
    {"lambda", lambda_step, FirstParams::Constant, "0.85/0.6"},
    {"magnet1m", magnet_step, FirstParams::StartOffset, "0", "-4/4/-3/3", "0", 100},
    {"magnet1j", magnet_step, FirstParams::Constant, "0", "-8/8/-6/6", "", 100},
    {"magnet2m", magnet2_step, FirstParams::StartOffset, "0", "-1.5/3.7/-1.95/1.95", "0", 100},
    {"magnet2j", magnet2_step, FirstParams::Constant, "0", "-8/8/-6/6", "", 100},
    {"mandphoenix", real_phoenix_step, FirstParams::StartOffset, "0", mandelbrot_corners},
    {"phoenix", real_phoenix_step, FirstParams::Constant, "0.56667/-0.5"},
    {"mandphoenixclx", phoenix_step, FirstParams::StartOffset, "0/0/0.5", mandelbrot_corners},
    {"phoenixcplx", phoenix_step, FirstParams::Constant, "0.2/0/0.3"},
    {"newton", newton_method_step, FirstParams::OfStep, "3"},
    {"newtbasin", newton_method_step, FirstParams::OfStep, "3"},
});

const FractintType& fractint_type_of(const KeyFile& file) {
  const std::string name = lower_case(file.text("type").value_or("mandel"));
  const auto* const type = std::ranges::find(fractint_types, name, &FractintType::name);
  if (type != fractint_types.end()) return *type;
  if (name == "formula") {
    file.refuse("type", fmt::format("this Fractint entry has a formula of its own, {}, and Fractint's formula language "
                                    "is not read; to draw it, change the type to mandel and give the step as --formula",
                                    shown(file.text("formulaname").value_or(""))));
  }
  file.refuse("type",
              fmt::format("of Fractint's types, escapade draws only {}", list_choices(names_in(fractint_types))));
}

// Returns the first z, unless it is the formula's own.
std::optional<std::string> fractint_start(const KeyFile& file, const FractintType& type, const Params& params) {
  std::string start(type.start);
  file.read("initorbit", [&](const std::string& text) {
    if (is_listed(lower_case(text), "p*")) {
      start = "c";
    } else {
      const std::vector<Decimal> point = fractint_numbers(text, 2, 2);
      start = complex_expression(point[0], point[1]);
    }
  });
  const std::string offset = complex_expression(params[0], params[1]);
  if (offset == "0") return start == type.start ? std::nullopt : std::optional(start);
  // Under the colorings from The Beauty of Fractals, the parameters are the whole of the first z.
  const bool starts_at_offset = (type.step == square_step || type.step == fourth_power_step) &&
                                is_listed(lower_case(file.text("inside").value_or("")), "bof6*") &&
                                !is_listed(lower_case(file.text("nobof").value_or("")), "y*");
  return starts_at_offset ? offset : fmt::format("{} + ({})", start, offset);
}

void set_fractint_formula(const FractintType& type, const Params& params, Scene& scene) {
  choose_formula(scene, type.step(params));
  if (type.first == FirstParams::Constant) set_as_flag(scene, "julia", ExactComplex{params[0], params[1]}.text());
  // The table of settings keeps a parameter within its limits.
  for (const auto& [name, value] : std::map(scene.formula.parameters))
    set_as_flag(scene, "param", name + "=" + value.text());
  make_formula(scene.formula);
}

}  // namespace

std::string_view import_fractint_formula(const KeyFile& file, Scene& scene) {
  const FractintType& type = fractint_type_of(file);
  Params params;
  const auto use_params = [&](std::string_view text) {
    std::vector<Decimal> given = fractint_numbers(text, 1, 10);
    given.resize(params.size());
    std::ranges::copy(given, params.begin());
    set_fractint_formula(type, params, scene);
  };
  use_params(type.params);
  file.read("params", use_params);
  if (type.first == FirstParams::StartOffset) scene.formula.start = fractint_start(file, type, params);
  const double bailout = file.real("bailout", 0, 1e30).value_or(0);
  if (type.first != FirstParams::OfStep) scene.iteration.bailout = std::sqrt(bailout >= 1 ? bailout : type.bailout);
  return type.corners;
}

}  // namespace escapade
