#include "interop/f3/opcodes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "base/error.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

constexpr std::size_t most_opcodes = 200;
constexpr int most_rot_turns = 2;

// Fraktaler computes the factor in single precision, and its deep views exist only for exactly that factor.
std::complex<double> rot_factor(float degrees) {
  const double radians = degrees * std::numbers::pi_v<float> / 180.0F;
  const volatile auto cosine = static_cast<float>(std::cos(radians));  // GCC 12's vectoriser drops the rounding.
  const volatile auto sine = static_cast<float>(std::sin(radians));
  return {cosine, sine};
}

// Gives the rot opcode of the shortest text that yields exactly this factor.
std::optional<std::string> rot_opcode(std::complex<double> factor) {
  std::optional<std::string> best;
  for (int turns = -most_rot_turns; turns <= most_rot_turns; ++turns) {
    auto degrees = static_cast<float>(std::arg(factor) * 180 / std::numbers::pi + 360 * turns);
    for (int step = 0; step < 4; ++step) degrees = std::nextafter(degrees, -HUGE_VALF);
    for (int step = 0; step <= 8; ++step, degrees = std::nextafter(degrees, HUGE_VALF)) {
      const std::string opcode = fmt::format("rot{{{}}} ", degrees);
      if (rot_factor(degrees) == factor && (!best || opcode.size() < best->size())) best = opcode;
    }
  }
  return best;
}

// Runs of folds, and of squares and products, become one fold or power. What is stored stays a part of the step.
class OpcodeMachine {
 public:
  void run(std::string_view opcode) {
    if (opcode == "store") {
      stored_ = z_;
    } else if (opcode == "sqr") {
      z_ = is_open(StepForm::Kind::Power) ? raised(z_.parts[0], 2 * z_.power) : raised(z_, 2);
    } else if (opcode == "mul") {
      multiply();
    } else if (opcode == "absx" || opcode == "absy" || opcode == "negx" || opcode == "negy") {
      fold(opcode.starts_with("abs"), opcode.ends_with('x'));
    } else if (opcode.starts_with("rot{") && opcode.ends_with('}')) {
      const double degrees =
          parse_real(opcode.substr(4, opcode.size() - 5), -360 * most_rot_turns, 360 * most_rot_turns);
      z_ = scaled(z_, rot_factor(static_cast<float>(degrees)));
    } else {
      throw InputError("{} does not fit here; use store, sqr, mul, absx, absy, negx, negy or rot{{DEGREES}}, then add",
                       shown(opcode));
    }
  }

  [[nodiscard]] const StepForm& z() const { return z_; }

 private:
  [[nodiscard]] bool is_open(StepForm::Kind kind) const { return z_.kind == kind && z_ != stored_; }

  void multiply() {
    if (is_open(StepForm::Kind::Power) && z_.parts[0] == stored_) {
      z_ = raised(stored_, z_.power + 1);
    } else {
      z_ = z_ == stored_ ? raised(z_, 2) : joined(StepForm::Kind::Product, z_, stored_);
    }
  }

  void fold(bool absolute, bool of_x) {
    const bool merges = is_open(StepForm::Kind::Fold);
    Folding fold = merges ? z_.fold : Folding{};
    bool& negated = of_x ? fold.neg_x : fold.neg_y;
    negated = !absolute && !negated;
    if (absolute) (of_x ? fold.abs_x : fold.abs_y) = true;
    z_ = folded(merges ? z_.parts[0] : z_, fold);
  }

  StepForm z_;
  StepForm stored_;
};

// The base must be stored already, unless the power is a power of two.
std::string power_opcodes(unsigned power) {
  return power == 1 ? "" : power_opcodes(power / 2) + (power % 2 == 0 ? "sqr " : "sqr mul ");
}

// Gives the opcodes of a form's outermost operation, if that has one operand and needs nothing stored.
std::optional<std::string> outer_opcodes(const StepForm& form) {
  if (form.kind == StepForm::Kind::Scale) return form.factor == -1.0 ? "negx negy " : rot_opcode(form.factor);
  if (form.kind == StepForm::Kind::Power && std::has_single_bit(form.power)) return power_opcodes(form.power);
  if (form.kind != StepForm::Kind::Fold) return std::nullopt;
  const auto [abs_x, abs_y, neg_x, neg_y] = form.fold;
  return fmt::format("{}{}{}{}", abs_x ? "absx " : "", abs_y ? "absy " : "", neg_x ? "negx " : "",
                     neg_y ? "negy " : "");
}

std::optional<std::string> in_turn(const std::optional<std::string>& first, const std::optional<std::string>& second) {
  return first && second ? std::optional(*first + *second) : std::nullopt;
}

// Gives the opcodes that take z from `stored` to `form` without storing anything else.
std::optional<std::string> opcodes_from(const StepForm& stored, const StepForm& form) {
  if (form == stored) return "";
  if (form.kind == StepForm::Kind::Z) return std::nullopt;
  if (form.kind == StepForm::Kind::Power && form.parts[0] == stored) return power_opcodes(form.power);
  if (form.kind != StepForm::Kind::Product) return in_turn(opcodes_from(stored, form.parts[0]), outer_opcodes(form));
  if (std::ranges::count(form.parts, stored) == 0) return std::nullopt;
  return in_turn(opcodes_from(stored, form.parts[form.parts[1] == stored ? 0 : 1]), "mul ");
}

std::optional<std::string> opcodes_from_z(const StepForm& form) {
  if (form.kind == StepForm::Kind::Z) return "";
  if (const auto outer = outer_opcodes(form)) return in_turn(opcodes_from_z(form.parts[0]), outer);
  if (form.kind != StepForm::Kind::Power && form.kind != StepForm::Kind::Product) return std::nullopt;
  for (const StepForm& stored : form.parts) {
    if (const auto rest = opcodes_from(stored, form)) return in_turn(opcodes_from_z(stored), "store " + *rest);
  }
  return std::nullopt;
}

}  // namespace

StepForm step_of_opcodes(std::string_view opcodes) {
  std::string spaced = lower_case(opcodes);
  std::ranges::replace_if(
      spaced, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  std::vector<std::string_view> words = split(spaced, ' ');
  std::erase(words, "");
  if (words.size() > most_opcodes) throw InputError("use at most {} opcodes in a step", most_opcodes);
  if (words.empty() || words.back() != "add") throw InputError("end the opcodes with add");
  words.pop_back();
  OpcodeMachine machine;
  for (const std::string_view word : words) machine.run(word);
  return machine.z();
}

std::optional<std::string> opcodes_of(const StepForm& step) { return in_turn(opcodes_from_z(step), "add"); }

}  // namespace escapade
