#include "formula/tokens.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "formula/tree.hpp"

namespace escapade {
namespace {

struct Spelling {
  std::string_view typed;
  std::string_view plain;
};

// Text pasted from a page or a paper has the typographic forms.
constexpr auto spellings = std::to_array<Spelling>({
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
    const auto* sign =
        std::ranges::find_if(spellings, [&](const Spelling& row) { return rest.starts_with(row.typed); });
    if (sign == spellings.end()) throw ParseError(at, advice_on(rest[0]));
    length = sign->typed.size();
    if (sign->plain.size() == 1) {
      tokens.push_back({Kind::Sign, std::string(sign->plain), at});
    } else {
      for (const Token& part : tokens_of(sign->plain, 0)) tokens.push_back({part.kind, part.text, at});
      tokens.pop_back();
    }
  }
  tokens.push_back({Kind::End, "", text.size()});
  return tokens;
}

}  // namespace escapade
