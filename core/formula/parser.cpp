// Cuts a formula's text into tokens, and parses them by recursive descent.
#include <algorithm>
#include <array>
#include <utility>

#include "base/names.hpp"
#include "formula/tree.hpp"

namespace escapade {
namespace {

struct Token {
  enum class Kind { Number, Word, Sign, End };

  Kind kind = Kind::End;
  std::string text;  // The text is in lower case, and a sign has its plain spelling.
  std::size_t at = 0;
};

// Each sign is given as it is typed, and plainly. Text pasted from a page or a paper has the typographic forms.
constexpr auto spellings = std::to_array<Named<std::string_view>>({
    {"**", "^"},     {"^", "^"},      {"+", "+"},       {"-", "-"},       {"*", "*"},       {"/", "/"},
    {"(", "("},      {")", ")"},      {"=", "="},       {"\u2212", "-"},  {"\u2013", "-"},  {"\u00d7", "*"},
    {"\u00b7", "*"}, {"\u22c5", "*"}, {"\u00b2", "^2"}, {"\u00b3", "^3"}, {"\u03c0", "pi"}, {" ", ""},
    {"\t", ""},      {"\r", ""},      {"\n", ""},       {"\u00a0", ""},
});

constexpr std::string_view decimal_digits = "0123456789";
constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";

std::size_t span_of(std::string_view text, std::string_view allowed) {
  return std::min(text.find_first_not_of(allowed), text.size());
}

// An e belongs to the number only when digits follow it, so that 2exp(z) is a product.
std::size_t number_length(std::string_view text) {
  const std::size_t mantissa = span_of(text, "0123456789._");
  const std::string_view rest = text.substr(mantissa);
  if (!rest.starts_with('e')) return mantissa;
  std::size_t lead = 1;
  for (const std::string_view start : {"e+", "e-", "e\u2212"}) {
    if (rest.starts_with(start)) lead = start.size();
  }
  const std::size_t power = span_of(rest.substr(lead), decimal_digits);
  return power == 0 ? mantissa : mantissa + lead + power;
}

std::string_view advice_on(char stray) {
  switch (stray) {
    case ',': return "a formula has no commas; use a decimal point, and write a complex number as 0.3 + 0.5i";
    case '|': return "bars are not understood; write the modulus as abs(z)";
    case '[':
    case ']':
    case '{':
    case '}': return "only round brackets are understood; use ( and )";
    default: return "this character has no meaning in a formula; the operators are + - * / and ^";
  }
}

// Gives the tokens from byte `start` on, of which the last is End.
std::vector<Token> tokens_of(std::string_view text, std::size_t start) {
  using Kind = Token::Kind;
  const std::string lower = lower_case(text);
  std::vector<Token> tokens;
  for (std::size_t at = start, length = 0; at < lower.size(); at += length) {
    const std::string_view rest = std::string_view(lower).substr(at);
    const bool is_number = rest[0] == '.' || decimal_digits.find(rest[0]) != std::string_view::npos;
    length = is_number ? number_length(rest) : span_of(rest, letters);
    if (length > 0) {
      tokens.push_back({is_number ? Kind::Number : Kind::Word, std::string(rest.substr(0, length)), at});
      continue;
    }
    const auto* sign = std::ranges::find_if(spellings, [&](const auto& row) { return rest.starts_with(row.name); });
    if (sign == spellings.end()) throw ParseError(at, advice_on(rest[0]));
    length = sign->name.size();
    if (sign->value.size() == 1) {
      tokens.push_back({Kind::Sign, std::string(sign->value), at});
    } else {
      for (const Token& part : tokens_of(sign->value, 0)) tokens.push_back({part.kind, part.text, at});
      tokens.pop_back();
    }
  }
  tokens.push_back({Kind::End, "", text.size()});
  return tokens;
}

constexpr auto value_words =
    std::to_array<Named<Term>>({{"z", Term::Z}, {"c", Term::C}, {"i", Term::I}, {"pi", Term::Pi}});
constexpr auto function_words = std::to_array<Named<Term>>({
    {"conj", Term::Conj},
    {"re", Term::Re},
    {"im", Term::Im},
    {"abs", Term::Abs},
    {"exp", Term::Exp},
    {"log", Term::Log},
    {"sqrt", Term::Sqrt},
    {"sin", Term::Sin},
    {"cos", Term::Cos},
    {"sinh", Term::Sinh},
    {"cosh", Term::Cosh},
});

// People expect these words, for which the nearest spelling would be bad advice.
constexpr auto word_advice = std::to_array<Named<std::string_view>>({
    {"e", "write e^z as exp(z)"},
    {"ln", "the natural logarithm is log"},
    {"x", "the real part is re(z)"},
    {"y", "the imaginary part is im(z)"},
    {"tan", "write sin(z)/cos(z)"},
    {"tanh", "write sinh(z)/cosh(z)"},
    {"pow", "write a power as z^3"},
    {"julia", "any formula draws a Julia set with --julia RE,IM"},
});

template <class... Operands>
Tree branch(Term term, std::size_t at, Operands... operands) {
  Tree tree{term, at};
  (tree.operands.push_back(std::move(operands)), ...);
  return tree;
}

class Parser {
 public:
  Parser(std::vector<Token> tokens, std::vector<std::string_view> names)
      : tokens_(std::move(tokens)), names_(std::move(names)) {}

  Tree step() {
    if (tokens_[0].text == "z" && tokens_[1].text == "=") next_ = 2;
    Tree tree = sum();
    if (peek().kind != Token::Kind::End) reject_leftover();
    return tree;
  }

 private:
  // After / and ^ people disagree on what 2z binds to.
  enum class Place { Free, Tight };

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
    throw ParseError(peek().at, "a value is missing here; write z, c, a number or a function");
  }

  Tree bracketed() {
    const std::size_t opening = take().at;
    Tree tree = sum();
    if (peek().kind == Token::Kind::End) throw ParseError(opening, "this bracket is never closed; add a )");
    if (!sees(")")) reject_leftover();
    take();
    return tree;
  }

  static Tree number(const Token& token) {
    try {
      return {Term::Number, token.at, {}, Decimal(token.text)};
    } catch (const InputError& error) {
      throw ParseError(token.at, error.what());
    }
  }

  Tree word(const Token& token) {
    for (const auto& row : value_words) {
      if (row.name == token.text) return {row.value, token.at};
    }
    for (const auto& row : function_words) {
      if (row.name != token.text) continue;
      if (!sees("(")) throw ParseError(peek().at, fmt::format("{0} needs brackets; write {0}(z)", row.name));
      return branch(row.value, token.at, bracketed());
    }
    throw ParseError(token.at, fmt::format("{} is not known here; {}", shown(token.text), advice_on_word(token.text)));
  }

  [[nodiscard]] std::string advice_on_word(std::string_view text) const {
    for (const auto& row : word_advice) {
      if (row.name == text) return std::string(row.value);
    }
    if (text.size() < 3) return "use z, c, i or pi, with * between them";
    std::vector<std::string_view> words = names_in(function_words);
    words.insert(words.end(), names_.begin(), names_.end());
    const std::string_view nearest = nearest_word(text, words);
    if (nearest == text) return "a formula's name is a whole step, so write it alone or type its expression";
    return fmt::format("did you mean {}?", nearest);
  }

  [[noreturn]] void reject_leftover() const {
    if (sees(")")) throw ParseError(peek().at, "this bracket closes nothing; remove it or add a (");
    if (sees("=")) throw ParseError(peek().at, "only \"z =\" may come before the expression; write it as z^2 + c");
    throw ParseError(peek().at, "an operator is missing here; write * for a product");
  }

  std::vector<Token> tokens_;
  std::vector<std::string_view> names_;
  std::size_t next_ = 0;
  unsigned depth_ = 0;
};

}  // namespace

Tree parse_step(std::string_view text, std::size_t start, const std::vector<std::string_view>& names) {
  return Parser(tokens_of(text, start), names).step();
}

}  // namespace escapade
