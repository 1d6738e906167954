#include "scene/expression.hpp"

#include "base/text.hpp"

namespace escapade {
namespace {

using Kind = LayerWord::Kind;
using Needs = LayerWord::Needs;

constexpr LayerWord channel_word(std::string_view name, std::string_view help, Needs needs = Needs::Nothing) {
  return {name, Kind::Channel, help, 0, needs};
}
constexpr LayerWord statistic_word(std::string_view name, Statistic statistic, std::string_view help,
                                   Kind kind = Kind::Statistic) {
  return {name, kind, help, 0, Needs::Nothing, statistic};
}

constexpr auto words_of_layers = std::to_array<LayerWord>({
    channel_word("fitted", "The smooth count, fitted to the view; about 0 to 1"),
    channel_word("rank", "The share of the picture that has a lower count"),
    channel_word("count", "The steps before the orbit ended"),
    channel_word("fraction", "What makes the count smooth"),
    channel_word("smooth", "count + fraction, to seven digits"),
    channel_word("rise", "The smooth count above the view's lowest"),
    channel_word("spread", "The view's median rise"),
    channel_word("odd", "1 where the count is odd, else 0"),
    channel_word("mu", "The smooth count of Kalles Fraktaler; whole under --flat"),
    channel_word("mu_turns", "mu / 1024 less whole turns of the palette, at full precision"),
    channel_word("mu_range", "mu, with the view's counts stretched over 0 to 1"),
    {"curve", Kind::Curve, "The value of --coloring count, under --count-curve"},
    channel_word("slope_x", "How much the smooth count rises in a pixel to the right", Needs::Neighbors),
    channel_word("slope_y", "The same upwards", Needs::Neighbors),
    channel_word("distance", "The distance to the set, in pixels", Needs::Derivatives),
    channel_word("normal", "The direction away from the set, in turns", Needs::Derivatives),
    channel_word("lit", "The light on the distance's slope, 0 to 1", Needs::Derivatives),
    statistic_word("stripe", Statistic::Stripe, "The stripe average, 0 to 1"),
    statistic_word("triangle", Statistic::Triangle, "The triangle inequality average, 0 to 1"),
    statistic_word("curvature", Statistic::Curvature, "The curvature average, 0 to 1"),
    statistic_word("kf_triangle", Statistic::KfTriangle, "Kalles Fraktaler's triangle average, over all steps"),
    {"trap", Kind::Trap, "The trap that --trap names"},
    statistic_word("point_trap", Statistic::PointTrap, "How near the orbit came to the trap's center, 0 to 1"),
    statistic_word("line_trap", Statistic::LineTrap, "The same for the line through it"),
    statistic_word("cross_trap", Statistic::CrossTrap, "The same for that line and the one across it"),
    statistic_word("circle_trap", Statistic::CircleTrap, "The same for the circle around it"),
    statistic_word("z", Statistic::FinalX, "The final z, which is complex", Kind::Pair),
    channel_word("converged", "1 where the orbit has converged, else 0"),
    channel_word("root", "A hue in turns for the point converged to", Needs::Attractors),
    channel_word("period", "Inside, the cycle's period, or 0 if none was found"),
    channel_word("period_turns", "A hue in turns for the period"),
    statistic_word("multiplier", Statistic::MultiplierX, "Inside, the cycle's multiplier, which is complex",
                   Kind::Pair),
    statistic_word("interior_distance", Statistic::InteriorDistance,
                   "Inside, an estimate of the distance to the edge, in pixels"),
    channel_word("width", "The picture's width in pixels"),
    channel_word("height", "Its height"),
    channel_word("pi", "3.14159..."),
    {"light", Kind::Light, "The light on a surface that is a times b pixels high, 0 to 1", 2, Needs::Neighbors},
    {"fit", Kind::Function, "What fitted is for a rise of a", 1},
    {"re", Kind::Part, "The real part of z or multiplier", 1},
    {"im", Kind::Part, "Its imaginary part", 1},
    {"arg", Kind::Part, "Its angle, from -pi to pi", 1},
    {"abs", Kind::Part, "Its modulus, or the size of a real number", 1},
    {"min", Kind::Function, "The lesser", 2},
    {"max", Kind::Function, "The greater", 2},
    {"clamp", Kind::Function, "a, kept between b and c", 3},
    {"mix", Kind::Function, "a where c is 0, and b where it is 1", 3},
    {"step", Kind::Function, "0 where b is under a, else 1", 2},
    {"smoothstep", Kind::Function, "0 where c is at a, rising smoothly to 1 at b", 3},
    {"floor", Kind::Function, "The whole part", 1},
    {"fract", Kind::Function, "The rest, 0 to 1", 1},
    {"sqrt", Kind::Function, "The square root, or 0", 1},
    {"exp", Kind::Function, "The exponential", 1},
    {"log", Kind::Function, "The natural logarithm", 1},
    {"log2", Kind::Function, "The logarithm to base 2", 1},
    {"sin", Kind::Function, "The sine of radians", 1},
    {"cos", Kind::Function, "The cosine", 1},
    {"atan", Kind::Function, "The arctangent", 1},
    {"tanh", Kind::Function, "The hyperbolic tangent, -1 to 1", 1},
});

bool is_word_of_kind(const Tree& tree, Kind kind) {
  return tree.term == Term::Word && words_of_layers.at(tree.index).kind == kind;
}

// Throws ParseError for what the parser allows and a layer cannot compute. Returns the number of terms.
std::size_t checked_terms(const Tree& tree, bool is_lit) {
  constexpr double largest_number = 1e38;
  if (tree.term == Term::Number && tree.number.to_double() > largest_number)
    throw ParseError(tree.at, "this number is too large; keep it under 1e38");
  if (tree.term == Term::Word) {
    const LayerWord& word = words_of_layers.at(tree.index);
    if (word.kind == Kind::Pair)
      throw ParseError(tree.at, fmt::format("{0} is complex; write re({0}), im({0}), abs({0}) or arg({0})", word.name));
    if (word.kind == Kind::Part && is_word_of_kind(tree.operands[0], Kind::Pair)) return 2;
    if (word.kind == Kind::Part && word.name != "abs")
      throw ParseError(tree.at, fmt::format("{0} takes only z or multiplier; write {0}(z)", word.name));
    if (is_lit && word.needs == Needs::Neighbors)
      throw ParseError(tree.at, "a slope has no slope of its own; light a value without light, slope_x or slope_y");
  }
  std::size_t terms = 1;
  for (const Tree& operand : tree.operands)
    terms += checked_terms(operand, is_lit || (is_word_of_kind(tree, Kind::Light) && &operand == tree.operands.data()));
  return terms;
}

Tree expression_in(std::string_view text, bool is_lit) {
  if (text.size() > longest_expression)
    throw ParseError(longest_expression,
                     fmt::format("this is too long; use at most {} characters", longest_expression));
  Scope scope;
  for (const LayerWord& word : words_of_layers) scope.vocabulary.push_back({word.name, word.arguments});
  if (text.ends_with(';')) text.remove_suffix(1);
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(';', start), text.size());
    std::optional<Tree> tree = parse_statement(text.substr(0, end), start, scope);
    if (!tree) continue;
    if (end < text.size())
      throw ParseError(end, "the value ends here; only names may come before it, as in w = 2*rise; w*w");
    if (checked_terms(*tree, is_lit) > most_expression_terms) {
      throw ParseError(start, fmt::format("this is too large when its names are written out; keep it within {} terms",
                                          most_expression_terms));
    }
    return std::move(*tree);
  }
  throw ParseError(text.size(), "a value must follow the names, as in w = 2*rise; w*w");
}

}  // namespace

std::span<const LayerWord> layer_words() { return words_of_layers; }

Tree parse_expression(std::string_view text, bool is_lit) {
  try {
    return expression_in(trim(text), is_lit);
  } catch (const ParseError& error) {
    throw InputError("{}\n{}", error.what(), with_caret(trim(text), error.at()));
  }
}

}  // namespace escapade
