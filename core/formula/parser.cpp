// Parses a formula's tokens by recursive descent.
#include "formula/parser.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/names.hpp"

namespace escapade {
namespace {

constexpr auto value_words = std::to_array<Named<Term>>(
    {{"z", Term::Z}, {"c", Term::C}, {"pixel", Term::C}, {"zprev", Term::Previous}, {"i", Term::I}, {"pi", Term::Pi}});
constexpr auto function_words = std::to_array<Named<Term>>({
    {"conj", Term::Conj},
    {"re", Term::Re},
    {"im", Term::Im},
    {"abs", Term::Abs},
    {"arg", Term::Arg},
    {"exp", Term::Exp},
    {"log", Term::Log},
    {"sqrt", Term::Sqrt},
    {"sin", Term::Sin},
    {"cos", Term::Cos},
    {"tan", Term::Tan},
    {"sinh", Term::Sinh},
    {"cosh", Term::Cosh},
    {"tanh", Term::Tanh},
});

// People expect these words, for which the nearest spelling would be bad advice.
constexpr auto word_advice = std::to_array<Named<std::string_view>>({
    {"e", "write e^z as exp(z)"},
    {"ln", "the natural logarithm is log"},
    {"x", "the real part is re(z)"},
    {"y", "the imaginary part is im(z)"},
    {"pow", "write a power as z^3"},
    {"julia", "any formula draws a Julia set with --julia RE,IM"},
});

std::vector<std::string_view> own_words() {
  std::vector<std::string_view> words = names_in(function_words);
  for (const auto& row : value_words) words.push_back(row.name);
  words.emplace_back("newton");
  return words;
}

class Parser {
 public:
  Parser(std::vector<Token> tokens, Scope& scope) : tokens_(std::move(tokens)), scope_(scope) {}

  std::optional<Tree> statement() {
    const Token& first = tokens_[0];
    const bool assigns = first.kind == Token::Kind::Word && tokens_[1].text == "=";
    const bool defines = assigns && (first.text != "z" || !is_formula());
    if (defines && std::ranges::count(known_words(), first.text) > 0)
      throw ParseError(first.at, fmt::format("{} has a meaning already; choose another name", shown(first.text)));
    next_ = assigns ? 2 : 0;
    Tree tree = sum();
    if (peek().kind != Token::Kind::End) reject_leftover();
    if (!defines) return tree;
    scope_.bindings[first.text] = {std::move(tree), true, first.at};
    return std::nullopt;
  }

 private:
  // After / and ^ people disagree on what 2z binds to.
  enum class Place { Free, Tight };

  [[nodiscard]] bool is_formula() const { return scope_.vocabulary.empty(); }
  [[nodiscard]] std::vector<std::string_view> known_words() const {
    std::vector<std::string_view> words = is_formula() ? own_words() : names_in(scope_.vocabulary);
    for (const auto& [name, binding] : scope_.bindings) words.emplace_back(name);
    return words;
  }

  [[nodiscard]] const Token& peek() const { return tokens_[next_]; }
  [[nodiscard]] bool sees(std::string_view text) const { return peek().text == text; }
  const Token& take() { return tokens_[next_++]; }

  Tree sum() {
    Tree tree = product();
    while (sees("+") || sees("-")) {
      const Token& sign = take();
      tree = branch(sign.text == "+" ? Term::Add : Term::Sub, sign.at, std::move(tree), product());
    }
    return tree;
  }

  Tree product() {
    Tree tree = factor(Place::Free);
    while (sees("*") || sees("/")) {
      const Token& sign = take();
      const bool divides = sign.text == "/";
      tree = branch(divides ? Term::Div : Term::Mul, sign.at, std::move(tree),
                    factor(divides ? Place::Tight : Place::Free));
    }
    return tree;
  }

  // Every recursion passes through here, so this is where the nesting is limited.
  Tree factor(Place place) {
    if (depth_++ > deepest_nesting) {
      throw ParseError(peek().at,
                       fmt::format("the formula is nested too deeply; use at most {} levels", deepest_nesting));
    }
    Tree tree = sees("-") || sees("+") ? signed_factor(place) : power(place);
    --depth_;
    return tree;
  }

  Tree signed_factor(Place place) {
    const Token& sign = take();
    return sign.text == "+" ? factor(place) : branch(Term::Neg, sign.at, factor(place));
  }

  Tree power(Place place) {
    const bool after_number = peek().kind == Token::Kind::Number;
    Tree tree = atom();
    if (sees("^")) {
      const std::size_t at = take().at;
      return branch(Term::Pow, at, std::move(tree), factor(Place::Tight));
    }
    if (!after_number || (peek().kind != Token::Kind::Word && !sees("("))) return tree;
    const std::size_t at = peek().at;
    if (place == Place::Tight && !sees("i")) {
      throw ParseError(at, "after / or ^ this product can be read in two ways; write * or add brackets");
    }
    return branch(Term::Mul, at, std::move(tree), factor(place));
  }

  Tree atom() {
    if (peek().kind == Token::Kind::Number) return number(take());
    if (peek().kind == Token::Kind::Word) return word(take());
    if (sees("(")) return bracketed();
    throw ParseError(peek().at, fmt::format("a value is missing here; write {}, a number or a function",
                                            is_formula() ? "z, c" : "a channel"));
  }

  Tree bracketed() {
    const std::size_t opening = take().at;
    Tree tree = sum();
    close_bracket(opening);
    return tree;
  }

  void close_bracket(std::size_t opening) {
    if (peek().kind == Token::Kind::End) throw ParseError(opening, "this bracket is never closed; add a )");
    if (!sees(")")) reject_leftover();
    take();
  }

  static Tree number(const Token& token) {
    try {
      return {Term::Number, token.at, {}, Decimal(token.text)};
    } catch (const InputError& error) {
      throw ParseError(token.at, error.what());
    }
  }

  Tree word(const Token& token) {
    if (is_formula()) return formula_word(token);
    const auto found = std::ranges::find(scope_.vocabulary, token.text, &Word::name);
    if (found == scope_.vocabulary.end()) return bound_word(token);
    Tree tree{Term::Word, token.at, {}, {}, static_cast<unsigned>(found - scope_.vocabulary.begin())};
    if (found->arguments == 0) return tree;
    const std::size_t opening = peek().at;
    if (sees("(")) {
      do {
        take();
        tree.operands.push_back(sum());
      } while (sees(","));
      close_bracket(opening);
    }
    if (tree.operands.size() == found->arguments) return tree;
    const std::string values = found->arguments == 1 ? "a value" : fmt::format("{} values", found->arguments);
    throw ParseError(token.at, fmt::format("{} takes {} in brackets; write {}", token.text, values, found->usage()));
  }

  Tree formula_word(const Token& token) {
    for (const auto& row : value_words) {
      if (row.name == token.text) return {row.value, token.at};
    }
    for (const auto& row : function_words) {
      if (row.name == token.text) return branch(row.value, token.at, argument_of(token));
    }
    if (token.text == "newton") return newton_step(argument_of(token), token.at, scope_.budget);
    return bound_word(token);
  }

  Tree bound_word(const Token& token) {
    const auto binding = scope_.bindings.find(token.text);
    if (binding == scope_.bindings.end())
      throw ParseError(token.at,
                       fmt::format("{} is not known here; {}", shown(token.text), advice_on_word(token.text)));
    binding->second.is_used = true;
    Tree tree = scope_.budget.copy(binding->second.value, token.at);
    if (!binding->second.is_local) tree.at = token.at;
    return tree;
  }

  Tree argument_of(const Token& function) {
    if (!sees("(")) throw ParseError(peek().at, fmt::format("{0} needs brackets; write {0}(z)", function.text));
    return bracketed();
  }

  [[nodiscard]] std::string advice_on_word(std::string_view text) const {
    std::vector<std::string_view> words = known_words();
    if (!is_formula()) return suggestion(text, words, "{}", "`escapade help layers` lists the names");
    for (const auto& row : word_advice) {
      if (row.name == text) return std::string(row.value);
    }
    words.insert(words.end(), scope_.formula_names.begin(), scope_.formula_names.end());
    const std::optional<std::string_view> close = text.size() < 3 ? std::nullopt : close_word(text, words);
    if (close == text) return "a formula's name is a whole step, so write it alone or type its expression";
    if (close) return fmt::format("did you mean {}?", *close);
    if (sees("(") || (text.size() > 2 && tokens_.size() == 2)) return "`escapade help formulas` lists the names";
    const bool is_product = text.size() == 2 && text.find_first_not_of("zci0123456789") == std::string_view::npos;
    return is_product ? "write * between factors, and ^ before an exponent"
                      : fmt::format("give it a value, as in --param {}=0.5,0.1", shown(text));
  }

  [[noreturn]] void reject_leftover() const {
    if (sees(")")) throw ParseError(peek().at, "this bracket closes nothing; remove it or add a (");
    if (sees(",")) throw ParseError(peek().at, "a comma goes only between a function's values; use a decimal point");
    if (sees("=")) throw ParseError(peek().at, "only one name may come before an =; write it as w = z^2; w + c");
    throw ParseError(peek().at, "an operator is missing here; write * for a product");
  }

  std::vector<Token> tokens_;
  Scope& scope_;
  std::size_t next_ = 0;
  unsigned depth_ = 0;
};

}  // namespace

std::optional<Tree> parse_statement(std::string_view text, std::size_t start, Scope& scope) {
  return Parser(tokens_of(text, start, !scope.vocabulary.empty()), scope).statement();
}

Tree parse_step(std::string_view text) {
  Scope scope;
  return parse_statement(text, 0, scope).value();
}

void check_name(std::string_view text) {
  if (text.empty() || word_length(text) != text.size())
    throw InputError("{} is not a name; use a letter, and then letters, digits or _", shown(text));
  if (text == "c") throw InputError("c is the point; --julia RE,IM makes it a constant");
  if (std::ranges::count(own_words(), text) > 0)
    throw InputError("{} has a meaning already; choose another name", text);
}

}  // namespace escapade
