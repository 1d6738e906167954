#include "interop/kf/formulas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

struct KfTypeRow {
  std::string_view name;
  unsigned highest_power;
  Folding before;  // The power is taken between the two folds.
  Folding after;
};

// The index is FractalType.
constexpr auto kf_types = std::to_array<KfTypeRow>({
    {"Mandelbrot", highest_form_degree, {}, {}},
    {"Burning Ship", 5, {.abs_x = true, .abs_y = true}, {}},
    {"Buffalo", 5, {}, {.abs_x = true, .abs_y = true}},
    {"Celtic", 5, {}, {.abs_x = true}},
    {"Mandelbar", 5, {.neg_y = true}, {}},
    {"Mandelbar Celtic", 2, {.neg_y = true}, {.abs_x = true}},
    {"Perpendicular Mandelbrot", 2, {.abs_x = true, .neg_y = true}, {}},
    {"Perpendicular Burning Ship", 2, {.abs_y = true, .neg_y = true}, {}},
    {"Perpendicular Celtic", 2, {.abs_x = true, .neg_y = true}, {.abs_x = true}},
    {"Perpendicular Buffalo", 2, {.abs_y = true, .neg_y = true}, {.abs_x = true}},
});
constexpr unsigned mandelbar_type = 4;

struct KfFamily {
  unsigned last_type;
  std::string_view name;
};

constexpr auto kf_families = std::to_array<KfFamily>({{14, "a cubic Burning Ship variant"},
                                                      {26, "a 4th-power Burning Ship variant"},
                                                      {32, "a 5th-power Burning Ship variant"},
                                                      {33, "SimonBrot 4th"},
                                                      {39, "a 4th-power Quasi Perpendicular or Heart"},
                                                      {40, "SimonBrot 6th"},
                                                      {41, "HPDZ Buffalo"},
                                                      {50, "TheRedshiftRider {}"},
                                                      {51, "SimonBrot2 4th"},
                                                      {53, "General Quadratic"},
                                                      {68, "Mothbrot"},
                                                      {70, "General Abs Quadratic"}});

// An operator is factor · fold(z)^power. A line of a hybrid joins two of them, and feeds the next line.
struct KfOperator {
  Folding fold;
  unsigned power = 1;
  std::complex<double> factor = 1;

  [[nodiscard]] StepForm of(const StepForm& z) const { return scaled(raised(folded(z, fold), power), factor); }
  [[nodiscard]] std::string text() const {
    return fmt::format("{:d},{:d},{:d},{:d},{},{},{}", fold.abs_x, fold.abs_y, fold.neg_x, fold.neg_y, power,
                       factor.real(), factor.imag());
  }
};

constexpr KfOperator no_operator{{}, 0, 0};
constexpr std::array line_modes{StepForm::Kind::Sum, StepForm::Kind::Difference, StepForm::Kind::Product};
constexpr std::size_t most_hybrid_bytes = 8192;
constexpr std::size_t most_hybrid_steps = 1024;

KfOperator read_operator(std::string_view text) {
  const std::vector<std::string_view> items = split(text, ',');
  if (items.size() != 7) throw InputError("{} is not an operator; give its seven numbers", shown(text));
  if (items[4].starts_with('-'))
    throw InputError("hybrids with negative powers are not supported; type it as --formula");
  const auto flag = [&](std::size_t at) { return parse_count(items[at], 0, 1) == 1; };
  KfOperator op;
  op.fold = {flag(0), flag(1), flag(2), flag(3)};
  op.power = static_cast<unsigned>(parse_count(items[4], 0, highest_form_degree));
  op.factor = {parse_real(items[5], -1e15, 1e15), parse_real(items[6], -1e15, 1e15)};
  return op;
}

StepForm after_line(std::string_view line, const StepForm& z) {
  const std::vector<std::string_view> parts = split(line, ';');
  if (parts.size() != 3) throw InputError("{} is not a line of a hybrid; write OPERATOR;OPERATOR;MODE", shown(line));
  const KfOperator one = read_operator(parts[0]);
  const KfOperator two = read_operator(parts[1]);
  const std::uint64_t mode = parse_count(parts[2], 0, 3);
  if (mode == 3) throw InputError("hybrids that divide are not supported; type it as --formula");
  const StepForm::Kind kind = line_modes.at(mode);
  const auto uses_z = [](const KfOperator& op) { return op.power > 0 && op.factor != 0.0; };
  if (uses_z(one) && uses_z(two)) return joined(kind, one.of(z), two.of(z));
  const KfOperator& variable = uses_z(one) ? one : two;
  const std::complex<double> constant = uses_z(one) ? two.factor : one.factor;
  if (!uses_z(variable) || (constant == 0.0) == (kind == StepForm::Kind::Product)) {
    throw InputError("hybrids with a constant term are not supported, since their orbits do not start at c");
  }
  if (kind == StepForm::Kind::Product) return scaled(variable.of(z), constant);
  return scaled(variable.of(z), kind == StepForm::Kind::Difference && !uses_z(one) ? -1 : 1);
}

struct Reading {
  KfOperator op;
  const StepForm* input = nullptr;
};

// Lists the ways to read the form as an operator on an inner form. Each absorbs one more level than the one before.
std::vector<Reading> readings_of(const StepForm& form) {
  std::vector<Reading> readings{{{}, &form}};
  for (const StepForm::Kind kind : {StepForm::Kind::Scale, StepForm::Kind::Power, StepForm::Kind::Fold}) {
    Reading next = readings.back();
    if (next.input->kind != kind) continue;
    if (kind == StepForm::Kind::Scale) next.op.factor = next.input->factor;
    if (kind == StepForm::Kind::Power) next.op.power = next.input->power;
    if (kind == StepForm::Kind::Fold) next.op.fold = next.input->fold;
    next.input = next.input->parts.data();
    readings.push_back(next);
  }
  return readings;
}

std::optional<std::string> lines_of(const StepForm& form) {
  const auto with_line = [](const Reading& one, const KfOperator& two, std::ptrdiff_t mode) {
    const std::optional<std::string> before = one.input->kind == StepForm::Kind::Z ? "" : lines_of(*one.input);
    return before ? fmt::format("{}|{};{};{}", *before, one.op.text(), two.text(), mode) : before;
  };
  if (form.parts.size() < 2) return with_line(readings_of(form).back(), no_operator, 0);
  const std::ptrdiff_t mode = std::ranges::find(line_modes, form.kind) - line_modes.begin();
  for (const Reading& one : readings_of(form.parts[0])) {
    for (const Reading& two : readings_of(form.parts[1])) {
      if (*one.input == *two.input) return with_line(one, two.op, mode);
    }
  }
  return std::nullopt;
}

template <class Test>
std::optional<KfType> first_kf_type(unsigned power, const Test& matches) {
  for (unsigned type = 0; type < kf_types.size(); ++type) {
    if (power >= 2 && power <= kf_types[type].highest_power && matches(step_of({type, power}))) return {{type, power}};
  }
  return std::nullopt;
}

}  // namespace

void check_kf_type(unsigned type) {
  if (type < kf_types.size()) return;
  const auto* const family = std::ranges::lower_bound(kf_families, type, {}, &KfFamily::last_type);
  constexpr unsigned first_redshift_rider = 42;
  const std::string name = family == kf_families.end()
                               ? "this formula"
                               : fmt::format(fmt::runtime(family->name), type + 1 - first_redshift_rider);
  throw InputError("{} is not supported, only types 0 to {}; delete the line, and type the step as --formula", name,
                   kf_types.size() - 1);
}

StepForm step_of(KfType type) {
  const KfTypeRow& row = kf_types.at(type.type);
  if (type.power < 2 || type.power > row.highest_power) {
    throw InputError("Kalles Fraktaler's {} has no power {}; use {}", row.name, type.power,
                     row.highest_power == 2 ? "2" : fmt::format("2 to {}", row.highest_power));
  }
  // Kalles Fraktaler's cubic Mandelbar has the opposite sign from the textbook's.
  const bool negated = type.type == mandelbar_type && type.power == 3;
  return folded(raised(folded({}, row.before), type.power),
                negated ? Folding{.neg_x = true, .neg_y = true} : row.after);
}

std::vector<StepForm> steps_of_hybrid(std::string_view hybrid) {
  if (hybrid.size() > most_hybrid_bytes) throw InputError("use a hybrid of at most {} characters", most_hybrid_bytes);
  const std::vector<std::string_view> stanzas = split(hybrid, '/');
  if (stanzas.size() < 2) throw InputError("write a hybrid as LOOP_START/STANZA/STANZA...");
  const std::uint64_t loop_start = parse_count(stanzas[0], 0, stanzas.size() - 2);
  std::vector<StepForm> steps;
  std::size_t lead_in = 0;
  for (std::size_t k = 1; k < stanzas.size(); ++k) {
    if (k - 1 == loop_start) lead_in = steps.size();
    const std::vector<std::string_view> lines = split(stanzas[k], '|');
    if (lines.size() < 2) throw InputError("write a stanza as REPEATS|LINE|LINE...");
    const std::uint64_t repeats = parse_count(lines[0], 1, most_steps);
    if (repeats > most_hybrid_steps - steps.size()) throw InputError("the cycle is too long; use fewer repeats");
    steps.insert(steps.end(), repeats,
                 std::accumulate(lines.begin() + 1, lines.end(), StepForm(),
                                 [](const StepForm& z, std::string_view line) { return after_line(line, z); }));
  }
  // Every step takes 0 to c, so the first step does not matter. Others before the loop must fit its pattern.
  const std::size_t loop = steps.size() - lead_in;
  for (std::size_t k = 1; k < lead_in; ++k) {
    if (steps[k] != steps[k + loop]) {
      throw InputError("hybrids with steps before their loop are not supported; start the loop at the first stanza");
    }
  }
  if (lead_in > 0) steps[0] = steps[loop];
  steps.resize(loop);
  return steps;
}

std::optional<KfType> kf_type_of(const StepForm& step) {
  return first_kf_type(degree_of(step), [&](const StepForm& other) { return other == step; });
}

std::optional<KfType> kf_type_of(const FormulaChoice& imported) {
  for (const unsigned power : {imported.power.value_or(2), 3U}) {
    const auto matches = [&](const StepForm& step) { return formula_of_cycle({step}).text == imported.text; };
    if (const auto type = first_kf_type(power, matches)) return type;
  }
  return std::nullopt;
}

std::optional<std::string> hybrid_of(std::span<const StepForm> from_zero) {
  std::string hybrid = "0";
  for (auto step = from_zero.begin(); step != from_zero.end();) {
    const auto end = std::find_if(step, from_zero.end(), [&](const StepForm& next) { return next != *step; });
    const std::optional<std::string> lines = lines_of(*step);
    if (!lines) return std::nullopt;
    hybrid += fmt::format("/{}{}", end - step, *lines);
    step = end;
  }
  return hybrid;
}

}  // namespace escapade
