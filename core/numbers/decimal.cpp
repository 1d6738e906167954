#include "numbers/decimal.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Text pasted from a web page often has the typographic minus.
std::string with_ascii_minus(std::string_view text) {
  constexpr std::string_view minus = "\u2212";
  std::string ascii(text);
  for (auto at = ascii.find(minus); at != std::string::npos; at = ascii.find(minus, at)) {
    ascii.replace(at, minus.size(), "-");
  }
  return ascii;
}

bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::string take_digits(std::string_view& text) {
  std::string digits;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (is_digit(text[0])) {
      digits += text[0];
    } else if (text[0] != '_' || digits.empty() || text.size() < 2 || !is_digit(text[1])) {
      break;
    }
  }
  return digits;
}

[[noreturn]] void reject_number(std::string_view text) {
  const std::string word = lower_case(text);
  if (word.empty()) throw InputError("the number is missing; write one such as 12, 0.5 or 1e6");
  if (word.find("nan") != std::string::npos || word.find("inf") != std::string::npos) {
    throw InputError("the number must be finite; write one such as 12, 0.5 or 1e6");
  }
  if (word.find(',') != std::string::npos) throw InputError("use a decimal point, and no commas in a number");
  throw InputError("{} is not a number; write one such as 12, 0.5 or 1e6", shown(text));
}

// Finds where the imaginary part of "1e-3-2e-5" starts.
std::size_t last_sign(std::string_view text) {
  for (std::size_t at = text.size(); at-- > 1;) {
    if ((text[at] == '+' || text[at] == '-') && text[at - 1] != 'e') return at;
  }
  return 0;
}

ExactComplex parse_sum(std::string_view text) {
  const std::size_t at = last_sign(text);
  std::string_view rest = trim(text.substr(at));
  const bool negative = take_sign(rest);
  rest = trim(rest);
  if (rest.ends_with('*')) rest.remove_suffix(1);
  return {at == 0 ? Decimal() : Decimal(text.substr(0, at)),
          Decimal((negative ? "-" : "") + std::string(rest.empty() ? "1" : rest))};
}

}  // namespace

Decimal::Decimal(std::string_view text) {
  const std::string ascii = with_ascii_minus(trim(text));
  std::string_view rest = ascii;
  negative_ = take_sign(rest);
  digits_ = take_digits(rest);
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    const std::string fraction = take_digits(rest);
    digits_ += fraction;
    exponent_ = -std::ssize(fraction);
  }
  if (digits_.empty()) reject_number(ascii);
  if (rest.starts_with('e') || rest.starts_with('E')) {
    rest.remove_prefix(1);
    const bool downward = take_sign(rest);
    const std::string digits = take_digits(rest);
    if (digits.empty()) reject_number(ascii);
    std::int64_t power = 0;
    for (const char digit : digits) power = std::min(power * 10 + (digit - '0'), 1000 * largest_exponent);
    exponent_ += downward ? -power : power;
  }
  if (!rest.empty()) reject_number(ascii);

  const std::size_t kept = digits_.find_last_not_of('0') + 1;
  exponent_ += static_cast<std::int64_t>(digits_.size() - kept);
  digits_.resize(kept);
  digits_.erase(0, digits_.find_first_not_of('0'));
  if (digits_.empty()) *this = Decimal();
  if (digits_.size() > most_digits) throw InputError("the number is too long; use at most {} digits", most_digits);
  if (std::abs(exponent_ + std::ssize(digits_) - 1) > largest_exponent) {
    throw InputError("the number is out of range; keep it between 1e-{0} and 1e{0}", largest_exponent);
  }
}

std::string Decimal::text() const {
  if (digits_.empty()) return "0";
  const std::string sign = negative_ ? "-" : "";
  const std::int64_t point = exponent_ + std::ssize(digits_);
  if (point < -4 || exponent_ > 5) {
    return fmt::format("{}{}{}{}e{}", sign, digits_[0], digits_.size() > 1 ? "." : "", digits_.substr(1), point - 1);
  }
  if (exponent_ >= 0) return sign + digits_ + std::string(exponent_, '0');
  if (point <= 0) return sign + "0." + std::string(-point, '0') + digits_;
  return sign + digits_.substr(0, point) + "." + digits_.substr(point);
}

double Decimal::to_double() const {
  if (const auto value = number_in<double>(text())) return *value;
  return sign() * (exponent_ + std::ssize(digits_) > 0 ? HUGE_VAL : 0.0);
}

std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most) {
  if (text.find(',') != std::string_view::npos) throw InputError("write a whole number without commas, as 1000000");
  const Decimal number(text);
  if (number.sign() >= 0 && number.exponent() >= 0 && number.exponent() < 20) {
    const auto count = number_in<std::uint64_t>("0" + number.digits() + std::string(number.exponent(), '0'));
    if (count && *count >= least && *count <= most) return *count;
  }
  throw InputError("use a whole number from {} to {}", least, most);
}

double parse_real(std::string_view text, double least, double most) {
  const double value = Decimal(text).to_double();
  if (value < least || value > most) throw InputError("use a number from {:g} to {:g}", least, most);
  return value;
}

ExactComplex parse_complex(std::string_view text) {
  std::string lower = lower_case(with_ascii_minus(trim(text)));
  if (lower.starts_with('(') && lower.ends_with(')')) lower = lower.substr(1, lower.size() - 2);
  const auto parts = split(lower, ',');
  if (parts.size() == 2 && !parts[0].empty() && !parts[1].empty()) return {Decimal(parts[0]), Decimal(parts[1])};
  if (parts.size() == 1 && (parts[0].ends_with('i') || parts[0].ends_with('j'))) {
    return parse_sum(parts[0].substr(0, parts[0].size() - 1));
  }
  throw InputError("give a real and an imaginary part with decimal points, as -0.75,0.1 or -0.75+0.1i");
}

Size parse_size(std::string_view text, std::uint32_t longest_side) {
  std::string lower = lower_case(text);
  constexpr std::string_view times = "\u00d7";
  if (const auto at = lower.find(times); at != std::string::npos) lower.replace(at, times.size(), "x");
  const auto parts = split(lower, 'x');
  if (parts.size() != 2 || parts[0].empty() || parts[1].empty()) {
    throw InputError("write width and height as 1920x1080");
  }
  return {static_cast<std::uint32_t>(parse_count(parts[0], 1, longest_side)),
          static_cast<std::uint32_t>(parse_count(parts[1], 1, longest_side))};
}

ValueType<std::uint64_t> count_type(std::uint64_t least, std::uint64_t most) {
  return {"N", [=](std::string_view text) { return parse_count(text, least, most); }, std::identity()};
}

ValueType<double> real_type(std::string form, double least, double most) {
  return {std::move(form), [=](std::string_view text) { return parse_real(text, least, most); }, std::identity()};
}

}  // namespace escapade
