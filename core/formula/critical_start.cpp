#include "formula/critical_start.hpp"

#include <complex>

#include "formula/evaluate.hpp"
#include "formula/lower.hpp"
#include "numbers/floatexp.hpp"

namespace escapade {
namespace {

constexpr mpfr_prec_t search_bits = 192;
// Numbers that agree to so many bits in the search are taken to be equal.
constexpr mpfr_prec_t search_agreement = 48;

bool is_below(const BigComplex& z, mpfr_prec_t bits) {
  return mpfr_number_p(z.re.get()) && mpfr_number_p(z.im.get()) && complex_of(z).exponent < -bits;
}

BigComplex big_at(std::complex<double> z, mpfr_prec_t bits) {
  return rounded_to({big_of(z.real()), big_of(z.imag())}, bits);
}

// A critical point is followed through three values of c that lie close together. No formula makes them special.
constexpr std::complex<double> c_spacing = 0x1p-10;
BigComplex sample_c(int number, mpfr_prec_t bits) {
  return big_at(std::complex(0x1.2788cp-1, 0x1.d4f97p-1) + c_spacing * static_cast<double>(number), bits);
}

class CriticalPoints {
 public:
  explicit CriticalPoints(const Tree& tree) : step_(graph_of(tree)) {
    const auto derivative = [&](ComplexNode of, NodeId x, NodeId y) {
      const std::vector<NodeId> parts = tangents(step_.graph, std::array{of.re, of.im}, std::array{x, y});
      return ComplexNode{parts[0], parts[1]};
    };
    by_x_ = derivative(step_.next, Graph::one, Graph::zero);
    by_y_ = derivative(step_.next, Graph::zero, Graph::one);
    second_ = derivative(by_x_, Graph::one, Graph::zero);
    third_ = derivative(second_, Graph::one, Graph::zero);
  }

  // The orbit of a critical point that is also a fixed point would be the same at every pixel.
  [[nodiscard]] bool is_free_critical_point(const BigComplex& z) const {
    const Values at = values_at(z, sample_c(0, search_bits));
    return is_below(at(by_x_), search_agreement) && is_below(at(by_y_), search_agreement) &&
           is_below(at(step_.next), -search_agreement) && !is_below(at(step_.next) - z, search_agreement / 2);
  }

  // Schröder's method finds a root of the derivative quickly, even a multiple one. It needs a holomorphic step.
  [[nodiscard]] std::optional<BigComplex> from(BigComplex z, const BigComplex& c) const {
    for (int round = 0; round < 40; ++round) {
      const Values at = values_at(z, c);
      const BigComplex first = at(by_x_);
      if (is_below(first, c.re.bits() - 16)) return z;
      const BigComplex change = first * at(second_) / (at(second_) * at(second_) - first * at(third_));
      z = z - change;
      if (!is_below(z, -12)) break;
      if (is_below(change, c.re.bits() / 2)) return z;
    }
    return std::nullopt;
  }

 private:
  struct Values {
    std::vector<BigFloat> all;
    BigComplex operator()(ComplexNode node) const { return {all[node.re], all[node.im]}; }
  };

  [[nodiscard]] Values values_at(const BigComplex& z, const BigComplex& c) const {
    return {evaluate(step_.graph, std::array{z.re, z.im, c.re, c.im, BigFloat(), BigFloat()}, c.re.bits())};
  }

  StepGraph step_;
  ComplexNode by_x_, by_y_, second_, third_;
};

// The critical point to this power is constant + slope·c.
struct PowerLaw {
  int power = 1;
  BigComplex constant, slope;
};

BigComplex to_power(const BigComplex& z, int power) {
  if (power < 0) return to_power(big_at(1, z.re.bits()) / z, -power);
  return power == 1 ? z : to_power(z, power - 1) * z;
}

std::optional<PowerLaw> law_of(const CriticalPoints& points, const BigComplex& near, mpfr_prec_t bits) {
  std::vector<BigComplex> samples;
  for (int number = 0; number < 3; ++number) {
    std::optional<BigComplex> point = points.from(rounded_to(near, bits), sample_c(number, bits));
    if (!point) return std::nullopt;
    samples.push_back(std::move(*point));
  }
  for (const int power : {1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6, 7, -7, 8, -8}) {
    const auto at = [&](int number) { return to_power(samples[number], power); };
    if (!is_below(at(0) + at(2) - at(1) - at(1), search_agreement + 16)) continue;
    const BigComplex slope = (at(1) - at(0)) / big_at(c_spacing, bits);
    return PowerLaw{power, at(0) - slope * sample_c(0, bits), slope};
  }
  return std::nullopt;
}

// The simplest law comes first, then the point nearest to 0, and then the one farthest to the right.
std::optional<BigComplex> simplest_point(const CriticalPoints& points) {
  std::optional<BigComplex> best;
  std::tuple<bool, int, float, float, float> best_rank;
  std::vector<BigComplex> seen;
  for (int seed = 0; seed < 16; ++seed) {
    const BigComplex guess = big_at(std::polar(0.25 * std::pow(1.2, seed), 2.4 * seed), search_bits);
    const std::optional<BigComplex> point = points.from(guess, sample_c(0, search_bits));
    const auto is_it = [&](const BigComplex& other) { return is_below(other - *point, search_agreement / 2); };
    if (!point || std::ranges::any_of(seen, is_it)) continue;
    seen.push_back(*point);
    const auto law = points.is_free_critical_point(*point) ? law_of(points, *point, search_bits) : std::nullopt;
    if (!law) continue;
    const decltype(best_rank) rank(!is_below(law->slope, search_agreement), std::abs(law->power), length_of(*point),
                                   -point->re.to_double(), -point->im.to_double());
    if (!best || rank < best_rank) std::tie(best, best_rank) = std::tuple(point, rank);
  }
  return best;
}

Tree number_tree(const Decimal& value) { return {Term::Number, 0, {}, value}; }

}  // namespace

std::optional<Tree> critical_start(const Tree& step, unsigned first_parameter, std::int64_t bits) {
  const CriticalPoints points(step);
  if (points.is_free_critical_point(big_at(0, search_bits))) return number_tree({});
  const std::optional<BigComplex> point = simplest_point(points);
  // A multiple root comes out with only some of the bits.
  const std::optional<PowerLaw> law = point ? law_of(points, *point, 4 * bits + 64) : std::nullopt;
  if (!law) return std::nullopt;

  const auto places = static_cast<std::int64_t>(static_cast<double>(bits) * std::log10(2.0)) + 1;
  const auto rounded = [&](const BigComplex& z) {
    return ExactComplex{to_places(z.re, places), to_places(z.im, places)};
  };
  const auto tree_of = [&](const ExactComplex& z) {
    if (step.mentions(Term::Parameter)) return parameter_tree(first_parameter++, z);
    return branch(Term::Add, 0, number_tree(z.re), branch(Term::Mul, 0, Tree{Term::I}, number_tree(z.im)));
  };
  Tree tree = tree_of(rounded(law->constant));
  if (const ExactComplex slope = rounded(law->slope); slope != ExactComplex())
    tree = branch(Term::Add, 0, std::move(tree), branch(Term::Mul, 0, tree_of(slope), Tree{Term::C}));
  if (law->power == 1) return tree;
  Tree exponent = branch(Term::Div, 0, number_tree(Decimal("1")), number_tree(Decimal(std::to_string(law->power))));
  return branch(Term::Pow, 0, std::move(tree), std::move(exponent));
}

}  // namespace escapade
