// Numbers as people type them, kept exact until they are needed.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/setting.hpp"
#include "base/size.hpp"

namespace escapade {

// A decimal number of any length and magnitude.
class Decimal {
 public:
  static constexpr std::size_t most_digits = 1'000'000;
  static constexpr std::int64_t largest_exponent = 1'000'000;

  Decimal() = default;
  // Takes a sign, a point, an exponent or a power of ten as in 1.2 x 10^11, underscores between digits, and spaces
  // between groups of digits, in any locale and with typographic signs and spaces. Throws InputError.
  explicit Decimal(std::string_view text);

  // Gives the shortest usual spelling. Equal numbers have equal texts.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] double to_double() const;

  [[nodiscard]] int sign() const { return digits_.empty() ? 0 : (negative_ ? -1 : 1); }
  // The value is digits · 10^exponent. The digits have no zeros at either end.
  [[nodiscard]] const std::string& digits() const { return digits_; }
  [[nodiscard]] std::int64_t exponent() const { return exponent_; }

  friend bool operator==(const Decimal&, const Decimal&) = default;

 private:
  bool negative_ = false;
  std::string digits_;
  std::int64_t exponent_ = 0;
};

struct ExactComplex {
  Decimal re;
  Decimal im;

  [[nodiscard]] std::string text() const { return re.text() + "," + im.text(); }
  friend bool operator==(const ExactComplex&, const ExactComplex&) = default;
};

// These throw InputError with the cause and the fix. The caller adds the flag or the line.
std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most);
double parse_real(std::string_view text, double least, double most);
// A point is "RE,IM" or "RE+IMi".
ExactComplex parse_complex(std::string_view text);
// A size is "WxH".
Size parse_size(std::string_view text, std::uint32_t longest_side);

// Replaces typographic dashes, spaces, multiplication signs and superscripts with their ASCII forms, and trims.
std::string with_ascii_signs(std::string_view text);

// These are the types of settings that take a number within a range. The form stands for the number in the help.
ValueType<std::uint64_t> count_type(std::uint64_t least, std::uint64_t most);
ValueType<double> real_type(std::string form, double least, double most);

}  // namespace escapade
