// Random expressions, each made together with its value by the standard library, and a graph's value to compare.
#pragma once

#include <fmt/format.h>

#include <complex>
#include <numbers>
#include <optional>
#include <random>
#include <string>

#include "formula/evaluate.hpp"
#include "formula/formula.hpp"
#include "formula/lower.hpp"

namespace escapade {

using Complex = std::complex<long double>;

struct Expression {
  std::string text;
  Complex value;
};

// These named formulas are a fold or a power of z, plus c.
inline std::vector<std::string_view> names_that_add_c() {
  std::vector<std::string_view> names = formula_names();
  std::erase_if(names, [](std::string_view name) { return usual_rule_of(name) != StoppingRule(); });
  return names;
}

// Expressions at one point. They keep clear of zeros, overflow and the branch cut, where rounding would decide.
class Expressions {
 public:
  explicit Expressions(unsigned seed) : random_(seed), z_(point()), c_(point()) {}

  [[nodiscard]] Complex z() const { return z_; }
  [[nodiscard]] Complex c() const { return c_; }
  // Floats hold it exactly, and it is large enough to serve as a term.
  Complex point() {
    const Complex drawn{(below(4096) - 2047.5L) / 1024, (below(4096) - 2047.5L) / 1024};
    return std::abs(drawn) > 0.1L ? drawn : point();
  }

  Expression step(unsigned depth) {
    for (;;) {
      Expression made = any(depth);
      if (made.text.find('z') != std::string::npos) return made;
    }
  }

 private:
  unsigned below(unsigned count) { return random_() % count; }
  static bool near_cut(Complex w) { return w.real() < 0 && std::abs(w.imag()) < 0.01L; }

  Expression any(unsigned depth) {
    for (;;) {
      std::optional<Expression> made;
      if (depth == 0) {
        made = leaf();
      } else {
        const Expression first = any(depth - 1);
        made = below(5) < 2 ? unary(first) : binary(first, any(below(depth)));
      }
      if (made && std::abs(made->value) > 0.05L && std::abs(made->value) < 20) return *made;
    }
  }

  Expression leaf() {
    const unsigned tenths = below(30);
    switch (below(10)) {
      case 0: return {"i", {0, 1}};
      case 1: return {"pi", std::numbers::pi_v<long double>};
      case 2: return {fmt::format("{}.{}", tenths / 10, tenths % 10), tenths / 10.0L};
      case 3: return {"2", 2};
      case 4:
      case 5: return {"c", c_};
      default: return {"z", z_};
    }
  }

  std::optional<Expression> unary(const Expression& a) {
    const auto call = [&](const char* name, Complex value) { return Expression{name + ("(" + a.text + ")"), value}; };
    const Complex w = a.value;
    const unsigned choice = below(15);
    if (choice < 2 && near_cut(w)) return std::nullopt;
    switch (choice) {
      case 0: return call("log", std::log(w));
      case 1: return call("sqrt", std::sqrt(w));
      case 2: return call("-", -w);
      case 3: return call("conj", std::conj(w));
      case 4: return call("re", w.real());
      case 5: return call("im", w.imag());
      case 6: return call("abs", std::abs(w));
      case 7: return call("exp", std::exp(w));
      case 8: return call("sin", std::sin(w));
      case 9: return call("cos", std::cos(w));
      case 10: return call("sinh", std::sinh(w));
      case 11: return call("cosh", std::cosh(w));
      default: {
        const int exponent = static_cast<int>(below(11)) - 3;
        return Expression{fmt::format("({})^{}", a.text, exponent), std::pow(w, exponent)};
      }
    }
  }

  std::optional<Expression> binary(const Expression& a, const Expression& b) {
    const auto join = [&](char sign, Complex value) {
      return Expression{fmt::format("({}){}({})", a.text, sign, b.text), value};
    };
    switch (below(8)) {
      case 0: return near_cut(a.value) ? std::optional<Expression>() : join('^', std::pow(a.value, b.value));
      case 1: return join('/', a.value / b.value);
      case 2:
      case 3: return join('*', a.value * b.value);
      case 4:
      case 5: return join('-', a.value - b.value);
      default: return join('+', a.value + b.value);
    }
  }

  std::mt19937 random_;
  Complex z_;
  Complex c_;
};

inline std::vector<BigFloat> big_parts(std::initializer_list<Complex> numbers) {
  std::vector<BigFloat> parts;
  for (const Complex number : numbers) {
    for (const long double part : {number.real(), number.imag()}) {
      mpfr_set_ld(parts.emplace_back().get(), part, MPFR_RNDN);
    }
  }
  return parts;
}

inline Complex value_at(const Graph& graph, ComplexNode node, std::initializer_list<Complex> inputs) {
  const std::vector<BigFloat> values = evaluate(graph, big_parts(inputs), 128);
  return {mpfr_get_ld(values[node.re].get(), MPFR_RNDN), mpfr_get_ld(values[node.im].get(), MPFR_RNDN)};
}

inline Complex value_at(const std::string& text, Complex z, Complex c) {
  const StepGraph step = graph_of(make_formula({text}).steps.at(0));
  return value_at(step.graph, step.next, {z, c});
}

// The step's derivative along (dz, dc), as a central difference.
inline Complex difference_at(const std::string& text, Complex z, Complex c, Complex dz, Complex dc) {
  constexpr long double h = 0x1p-28L;
  return (value_at(text, z + h * dz, c + h * dc) - value_at(text, z - h * dz, c - h * dc)) / (2 * h);
}

inline long double error_of(Complex found, Complex expected) {
  return std::abs(found - expected) / (1 + std::abs(expected));
}

}  // namespace escapade
