#include "numbers/decimal.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

struct Respelling {
  std::string_view ascii;
  std::string_view signs;  // Spaces separate the signs.
};

// Text that is pasted from a web page or a paper has these signs. The last ones are invisible.
constexpr auto respellings = std::to_array<Respelling>({{"-", "\u2212 \u2010 \u2011 \u2012 \u2013 \u2014"},
                                                        {" ", "\u00a0 \u2002 \u2003 \u2007 \u2009 \u200a \u202f"},
                                                        {"x", "\u00d7"},
                                                        {"*", "\u00b7 \u22c5"},
                                                        {"", "\u00ad \u200b \u200e \u2060 \ufeff"}});
constexpr std::string_view superscripts =
    "\u2070 \u00b9 \u00b2 \u00b3 \u2074 \u2075 \u2076 \u2077 \u2078 \u2079 \u207a \u207b";

// Removes the first of the words that the text starts with, and returns its index. Spaces separate the words.
std::optional<std::size_t> take_any(std::string_view& text, std::string_view words) {
  for (std::size_t index = 0; !words.empty(); ++index) {
    const std::string_view word = words.substr(0, words.find(' '));
    if (text.starts_with(word)) {
      text.remove_prefix(word.size());
      return index;
    }
    words.remove_prefix(std::min(word.size() + 1, words.size()));
  }
  return std::nullopt;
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

bool starts_with_group(std::string_view text) { return text.size() > 1 && text[0] == ' ' && is_digit(text[1]); }

// Before the point, groups have three digits, and the first may be shorter. Other spacing may be two numbers.
std::string take_whole_part(std::string_view& text) {
  std::string digits = take_digits(text);
  if (digits.empty() || digits.size() > 3) return digits;
  while (starts_with_group(text)) {
    std::string_view rest = text.substr(1);
    const std::string group = take_digits(rest);
    if (group.size() != 3) break;
    digits += group;
    text = rest;
  }
  return digits;
}

// After the point, groups have one length of at least three digits, and the last may be shorter.
std::string take_fraction(std::string_view& text) {
  std::string digits = take_digits(text);
  const std::size_t length = digits.size();
  while (length >= 3 && digits.size() % length == 0 && starts_with_group(text)) {
    std::string_view rest = text.substr(1);
    const std::string group = take_digits(rest);
    if (group.size() > length) break;
    digits += group;
    text = rest;
  }
  return digits;
}

// Reads the whole text as the power in e5, x 10^5 or *10**(-5).
std::optional<std::int64_t> power_of_ten_in(std::string_view text) {
  text = trim(text);
  if (!take_any(text, "e E")) {
    for (const std::string_view words : {"x X *", "10", "^ **"}) {
      if (!take_any(text, words)) return std::nullopt;
      text = trim(text);
    }
    if ((text.starts_with('(') && text.ends_with(')')) || (text.starts_with('{') && text.ends_with('}')))
      text = text.substr(1, text.size() - 2);
  }
  const bool downward = take_sign(text);
  const std::string digits = take_digits(text);
  if (digits.empty() || !text.empty()) return std::nullopt;
  std::int64_t power = 0;
  for (const char digit : digits) power = std::min(power * 10 + (digit - '0'), 1000 * Decimal::largest_exponent);
  return downward ? -power : power;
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
    if ((text[at] == '+' || text[at] == '-') && std::string_view("e^*({").find(text[at - 1]) == std::string_view::npos)
      return at;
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

// Names both readings of a count such as 50.000, whose point many countries put between thousands.
std::optional<std::string> thousands_warning(std::string_view text) {
  const std::string typed = with_ascii_signs(text);
  std::string_view rest = typed;
  take_sign(rest);
  const std::string whole = take_digits(rest);
  if (rest != ".000" || whole.empty() || whole.size() > 3 || whole[0] == '0') return std::nullopt;
  return fmt::format("{0} is read as {1}, and not as {1}000; write the one that you mean without a point", typed,
                     whole);
}

}  // namespace

std::string with_ascii_signs(std::string_view text) {
  std::string ascii;
  for (bool was_raised = false; !text.empty();) {
    const bool is_ascii = static_cast<unsigned char>(text[0]) < 0x80;
    const std::optional<std::size_t> raised = is_ascii ? std::nullopt : take_any(text, superscripts);
    const auto takes = [&](const Respelling& row) { return take_any(text, row.signs).has_value(); };
    if (raised) {
      ascii.append(was_raised ? "" : "^") += std::string_view("0123456789+-")[*raised];
    } else if (const auto* row = is_ascii ? respellings.end() : std::ranges::find_if(respellings, takes);
               row != respellings.end()) {
      ascii += row->ascii;
    } else {
      ascii += text[0];
      text.remove_prefix(1);
    }
    was_raised = raised.has_value();
  }
  return std::string(trim(ascii));
}

Decimal::Decimal(std::string_view text) {
  const std::string ascii = with_ascii_signs(text);
  std::string_view rest = ascii;
  negative_ = take_sign(rest);
  if (const auto power = rest.starts_with("10") ? power_of_ten_in("x" + std::string(rest)) : std::nullopt) {
    digits_ = "1";
    exponent_ = *power;
  } else {
    digits_ = take_whole_part(rest);
    const std::string fraction = take_any(rest, ".") ? take_fraction(rest) : "";
    digits_ += fraction;
    const std::optional<std::int64_t> scale = rest.empty() ? 0 : power_of_ten_in(rest);
    if (digits_.empty() || !scale) reject_number(ascii);
    exponent_ = *scale - std::ssize(fraction);
  }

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
  if (std::ranges::count(text, '.') > 1) throw InputError("write a whole number without points, as 1000000");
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
  std::string lower = lower_case(with_ascii_signs(text));
  if (lower.starts_with('(') && lower.ends_with(')')) lower = lower.substr(1, lower.size() - 2);
  const auto parts = split(lower, ',');
  if (parts.size() == 2 && !parts[0].empty() && !parts[1].empty()) return {Decimal(parts[0]), Decimal(parts[1])};
  if (parts.size() == 1 && (parts[0].ends_with('i') || parts[0].ends_with('j'))) {
    return parse_sum(parts[0].substr(0, parts[0].size() - 1));
  }
  throw InputError("give a real and an imaginary part with decimal points, as -0.75,0.1 or -0.75+0.1i");
}

Size parse_size(std::string_view text, std::uint32_t longest_side) {
  const std::string lower = lower_case(with_ascii_signs(text));
  const auto parts = split(lower, 'x');
  if (parts.size() != 2 || parts[0].empty() || parts[1].empty()) {
    throw InputError("write width and height as 1920x1080");
  }
  return {static_cast<std::uint32_t>(parse_count(parts[0], 1, longest_side)),
          static_cast<std::uint32_t>(parse_count(parts[1], 1, longest_side))};
}

ValueType<std::uint64_t> count_type(std::uint64_t least, std::uint64_t most) {
  return {"N", [=](std::string_view text) { return parse_count(text, least, most); }, std::identity(),
          thousands_warning};
}

ValueType<double> real_type(std::string form, double least, double most) {
  return {std::move(form), [=](std::string_view text) { return parse_real(text, least, most); }, std::identity()};
}

}  // namespace escapade
