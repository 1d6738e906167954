#include "formula/tokens.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/names.hpp"
#include "formula/tree.hpp"

namespace escapade {
namespace {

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

}  // namespace

std::size_t word_length(std::string_view text) {
  return span_of(text, letters) > 0 ? span_of(text, "abcdefghijklmnopqrstuvwxyz0123456789_") : 0;
}

std::vector<Token> tokens_of(std::string_view text, std::size_t start, bool has_commas) {
  using Kind = Token::Kind;
  const std::string lower = lower_case(text);
  std::vector<Token> tokens;
  for (std::size_t at = start, length = 0; at < lower.size(); at += length) {
    const std::string_view rest = std::string_view(lower).substr(at);
    const bool is_number = rest[0] == '.' || decimal_digits.find(rest[0]) != std::string_view::npos;
    length = is_number ? number_length(rest) : word_length(rest);
    if (length > 0) {
      tokens.push_back({is_number ? Kind::Number : Kind::Word, std::string(rest.substr(0, length)), at});
      continue;
    }
    if (has_commas && rest[0] == ',') {
      length = 1;
      tokens.push_back({Kind::Sign, ",", at});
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

std::string with_caret(std::string_view text, std::size_t at) {
  constexpr std::size_t width = 72;
  std::vector<std::string> characters;
  std::size_t column = 0;
  for (std::size_t k = 0; k < std::min(text.size(), at + 4 * width); ++k) {
    const auto byte = static_cast<unsigned char>(text[k]);
    if ((byte & 0xc0U) != 0x80U || characters.empty()) characters.emplace_back();
    characters.back() += byte < ' ' || byte == 0x7f ? ' ' : text[k];
    if (k <= at) column = characters.size() - 1;
  }
  if (at >= text.size()) column = characters.size();
  const std::size_t last = std::min(characters.size(), std::max(column + width / 2, width));
  const std::size_t first = last - std::min(last, width);
  std::string line = first > 0 ? "..." : "";
  const std::string indent(line.size() + column - first, ' ');
  for (std::size_t k = first; k < last; ++k) line += characters[k];
  return fmt::format("{}{}\n{}^", line, last < characters.size() ? "..." : "", indent);
}

bool has_word(std::string_view text, std::string_view word) try {
  return std::ranges::count(tokens_of(text, 0), word, &Token::text) > 0;
} catch (const ParseError&) {
  return false;
}

NumbersInText numbers_in(std::string_view text) {
  NumbersInText parts{{""}};
  for (const std::string_view statement : split(trim(text), ';')) {
    const std::vector<Token> tokens = tokens_of(statement, 0, true);
    bool follows_value = false;
    double sign = 1;
    for (auto token = tokens.begin(); token->kind != Token::Kind::End; ++token) {
      if (token->kind == Token::Kind::Number) {
        parts.numbers.push_back(std::exchange(sign, 1) * Decimal(token->text).to_double());
        parts.words.emplace_back();
      } else if (token->text == "-" && std::next(token)->kind == Token::Kind::Number) {
        sign = -1;
        if (follows_value) parts.words.back() += " +";
      } else {
        parts.words.back() += ' ' + token->text;
      }
      follows_value = token->kind != Token::Kind::Sign || token->text == ")";
    }
    if (tokens.size() > 1) parts.words.back() += ';';
  }
  if (parts.words.back().ends_with(';')) parts.words.back().pop_back();
  return parts;
}

std::string NumbersInText::spelled() const {
  std::string text = words.front();
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const bool subtracts = numbers[i] < 0 && text.ends_with('+');
    if (subtracts) text.back() = '-';
    text += fmt::format(" {:.7g}{}", subtracts ? -numbers[i] : numbers[i], words[i + 1]);
  }
  return std::string(trim(text));
}

}  // namespace escapade
