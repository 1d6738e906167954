#include "reference/steppers/digit_program.hpp"

#include <numeric>

namespace escapade {
namespace {

// A factor is a multiple of the finest, and those of a sum add up to at most the greatest weight. The columns of a sum
// then fit a double, even when each factor is made whole by moving its digits one place down.
constexpr double finest_factor = 0x1p-8;
constexpr double greatest_weight = 32;
constexpr double largest_digit_value = 1 << 17;

bool is_whole(double value) { return value == std::rint(value); }

bool is_small_factor(const BigFloat& number) {
  const double value = number.to_double();
  return mpfr_cmp_d(number.get(), value) == 0 && is_whole(value / finest_factor) &&
         std::abs(value) <= greatest_weight / 2;
}

double weight_of(const auto& sum) {
  return std::accumulate(sum.begin(), sum.end(), 0.0,
                         [](double all, const auto& one) { return all + std::abs(one.factor); });
}

double weight_of_value(const auto& value) { return std::max(weight_of(value.re), weight_of(value.im)); }

// Gives a·first + b·second.
template <class Sum>
Sum combined(double a, const Sum& first, double b = 0, const Sum& second = {}) {
  Sum sum;
  for (const auto& [factor, part] : {std::pair(a, &first), std::pair(b, &second)}) {
    for (auto summand : *part) {
      summand.factor *= factor;
      if (factor != 0) sum.push_back(summand);
    }
  }
  return sum;
}

}  // namespace

DigitProgram::DigitProgram(const PhaseProgram& phase, double radius, ComplexDigits& z, Squarer& squarer)
    : phase_(phase),
      squarer_(squarer),
      z_(z),
      zero_(registers_.emplace_back(z.format())),
      sums_(registers_.emplace_back(z.format())),
      radius_(radius) {
  for (const Subterm& subterm : phase.step.subterms) values_.push_back(value_of(subterm));
  if (!add_to_last_square(values_.back())) write(z_, values_.back());
}

DigitProgram::Value DigitProgram::value_of(const Subterm& subterm) {
  const auto is_fixed = [&](const Subterm& some) {
    return !phase_.moves[some.value.re] && !phase_.moves[some.value.im];
  };
  const auto number = [&](const Subterm& some) {
    return BigComplex{phase_.values[some.value.re], phase_.values[some.value.im]};
  };
  if (is_fixed(subterm)) return constant(number(subterm));
  if (subterm.term == Term::Z) return value_in(z_, radius_);
  const Subterm& first = phase_.step.subterms[subterm.operands[0]];
  const Subterm& second = phase_.step.subterms[subterm.operands[1]];
  const Value& a = values_[subterm.operands[0]];
  const Value& b = values_[subterm.operands[1]];
  switch (subterm.term) {
    case Term::Add: return added(a, b);
    case Term::Sub: return added(a, negated(b));
    case Term::Neg: return negated(a);
    case Term::Conj: return {a.re, combined(-1, a.im), a.bound};
    case Term::Re: return {a.re, {}, a.bound};
    case Term::Im: return {a.im, {}, a.bound};
    case Term::Abs:
      is_valid_ &= first.value.re == Graph::zero || first.value.im == Graph::zero;
      return absolute({first.value.im == Graph::zero ? a.re : a.im, {}, a.bound});
    case Term::Mul:
      if (is_fixed(first) || is_fixed(second))
        return is_fixed(first) ? times_constant(b, number(first)) : times_constant(a, number(second));
      return first.value == second.value ? power(subterm.operands[0], 2) : product(a, b);
    case Term::Div:
      is_valid_ &= is_fixed(second);
      return times_constant(
          a, rounded_to({big_of(1), BigFloat()}, phase_.values[phase_.step.z.re].bits()) / number(second));
    default: break;
  }
  const double exponent = subterm.exponent.value_or(0);
  is_valid_ &= exponent >= 1 && is_whole(exponent);
  return is_valid_ ? power(subterm.operands[0], static_cast<unsigned>(exponent)) : a;
}

DigitProgram::Value DigitProgram::negated(const Value& a) { return {combined(-1, a.re), combined(-1, a.im), a.bound}; }

DigitProgram::Value DigitProgram::constant(const BigComplex& number) {
  const double length = length_of(number);
  if (!(length <= largest_digit_value)) return {{}, {}, INFINITY};
  return value_in(registers_.emplace_back(z_.format(), number), length);
}

DigitProgram::Value DigitProgram::added(Value a, Value b) {
  for (Value* value : {&a, &b}) {
    if (weight_of_value(a) + weight_of_value(b) <= greatest_weight) break;
    *value = value_in(digits_of(*value), value->bound);
  }
  return {combined(1, a.re, 1, b.re), combined(1, a.im, 1, b.im), a.bound + b.bound};
}

DigitProgram::Value DigitProgram::times_constant(Value a, const BigComplex& factor) {
  if (!is_small_factor(factor.re) || !is_small_factor(factor.im)) return product(a, constant(factor));
  const double x = factor.re.to_double();
  const double y = factor.im.to_double();
  const auto is_too_fine = [&](const Summand& summand) {
    return !is_whole(summand.factor * x / finest_factor) || !is_whole(summand.factor * y / finest_factor);
  };
  if (weight_of_value(a) * (std::abs(x) + std::abs(y)) > greatest_weight || std::ranges::any_of(a.re, is_too_fine) ||
      std::ranges::any_of(a.im, is_too_fine)) {
    a = value_in(digits_of(a), a.bound);
  }
  return {combined(x, a.re, -y, a.im), combined(y, a.re, x, a.im), a.bound * std::hypot(x, y)};
}

DigitProgram::Value DigitProgram::product(const Value& a, const Value& b) {
  const Value sum = square(added(a, b));
  const Value gap = square(added(a, negated(b)));
  return {combined(0.25, sum.re, -0.25, gap.re), combined(0.25, sum.im, -0.25, gap.im), a.bound * b.bound};
}

DigitProgram::Value DigitProgram::power(std::size_t base, unsigned exponent) {
  if (exponent == 1) return values_[base];
  const ComplexNode node = phase_.step.subterms[base].value;
  const std::tuple key(node.re, node.im, exponent);
  if (!powers_.contains(key))
    powers_.emplace(
        key, exponent % 2 == 0 ? square(power(base, exponent / 2)) : product(power(base, exponent - 1), values_[base]));
  return powers_.at(key);
}

DigitProgram::Value DigitProgram::square(const Value& a) {
  is_valid_ &= a.bound * a.bound <= largest_digit_value;
  const ComplexDigits& from = digits_of(a);
  ComplexDigits& to = registers_.emplace_back(z_.format());
  operations_.emplace_back([this, &from, &to] { squarer_.square_and_add(to, from, zero_); });
  last_square_ = {&from, &to, operations_.size()};
  return value_in(to, a.bound * a.bound);
}

// The first digit that is not 0 outweighs all the others.
DigitProgram::Value DigitProgram::absolute(const Value& a) {
  const Digits* const digits = a.re.size() == 1 && std::abs(a.re[0].factor) == 1 ? a.re[0].digits : &digits_of(a).re;
  double* const sign = &signs_.emplace_back();
  operations_.emplace_back([digits, sign] { *sign = std::copysign(1, digits->data()[digits->leading_zeros()]); });
  return {{{digits, 1, sign}}, {}, a.bound};
}

// Most steps end by adding something to a square, and then one set of carries serves both.
bool DigitProgram::add_to_last_square(Value next) {
  const ComplexDigits* const to = last_square_.to;
  if (to == nullptr || last_square_.operations != operations_.size()) return false;
  for (const auto& [sum, digits] : {std::pair(&next.re, &to->re), std::pair(&next.im, &to->im)}) {
    const auto square = std::ranges::find(*sum, Summand{digits});
    if (square == sum->end()) return false;
    sum->erase(square);
    if (std::ranges::any_of(*sum,
                            [&](const Summand& other) { return other.digits == &to->re || other.digits == &to->im; }))
      return false;
  }
  is_valid_ &= next.bound <= largest_digit_value;
  operations_.pop_back();
  operations_.emplace_back(
      [this, &from = *last_square_.from, &rest = digits_of(next)] { squarer_.square_and_add(z_, from, rest); });
  return true;
}

const ComplexDigits& DigitProgram::digits_of(const Value& a) {
  const auto holds_it = [&](const ComplexDigits& digits) {
    return a.re == Sum{{&digits.re}} && a.im == Sum{{&digits.im}};
  };
  if (holds_it(z_)) return z_;
  if (const auto known = std::ranges::find_if(registers_, holds_it); known != registers_.end()) return *known;
  write(registers_.emplace_back(z_.format()), a);
  return registers_.back();
}

void DigitProgram::write(ComplexDigits& to, const Value& a) {
  is_valid_ &= a.bound <= largest_digit_value;
  const auto needs_carries = [](const Sum& sum) {
    return sum.size() > 1 || (sum.size() == 1 && std::abs(sum[0].factor) != 1);
  };
  const bool carries = &to == &z_ || needs_carries(a.re) || needs_carries(a.im);
  const double base = power_of_two(z_.format().digit_bits);
  for (const auto& [sum, part] : {std::pair(a.re, &ComplexDigits::re), std::pair(a.im, &ComplexDigits::im)}) {
    Digits& out = (carries ? sums_ : to).*part;
    const Digits* start = &zero_.re;
    for (const Summand& summand : sum.empty() ? Sum{{&zero_.re}} : sum) {
      const bool moves_down = !is_whole(summand.factor);
      operations_.emplace_back([&out, start, summand, moves_down, base] {
        const double factor = summand.factor * (moves_down ? base : 1) * (summand.sign != nullptr ? *summand.sign : 1);
        add_multiple(out, *start, summand.digits->data() - (moves_down ? 1 : 0), factor);
      });
      start = &out;
    }
  }
  if (carries) operations_.emplace_back([this, &to] { carry_columns(to, sums_); });
}

}  // namespace escapade
