#include "interop/labelled_lines.hpp"

#include <algorithm>
#include <array>

#include "base/names.hpp"
#include "base/text_file.hpp"
#include "color/kf_text.hpp"
#include "formula/formula.hpp"
#include "numbers/decimal.hpp"

namespace escapade {
namespace {

constexpr std::string_view decimal_digits = "0123456789";
constexpr std::size_t npos = std::string_view::npos;

// A label matches by its letters alone, so "Re(c)" is "rec", and "Centre X" is "centerx".
constexpr auto usual_labels = std::to_array<Named<LabelRole>>({
    {"re real x rec realpart realaxis realcoordinate centerre centerreal centerx recenter realcenter xcenter",
     LabelRole::Re},
    {"im imag imaginary y imc imagpart imaginarypart imaginaryaxis imaginarycoordinate centerim centerimag "
     "centerimaginary centery imcenter imagcenter ycenter",
     LabelRole::Im},
    {"center location position coordinates", LabelRole::Center},
    {"zoom zoomfactor magnification magn mag", LabelRole::Zoom},
    {"iterations iteration iter iters maxiter maxiters maxiterations maximumiterations iterationlimit",
     LabelRole::Iterations},
    {"formula fractal", LabelRole::Formula},
    {"power", LabelRole::Power},
    {"julia", LabelRole::Julia},
});

// These words have no one meaning, or no one unit.
constexpr std::string_view view_words =
    "zoom magnification scale size radius diameter width height depth rotation rotated angle center julia";

std::vector<std::string> words_of_label(std::string_view label) {
  std::string letters = lower_case(label);
  std::ranges::replace_if(
      letters, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
  std::vector<std::string> words;
  for (const std::string_view word : split(letters, ' ')) {
    if (!word.empty()) words.emplace_back(word == "centre" ? "center" : word);
  }
  return words;
}

LabelRole role_of(std::string_view label) {
  if (has_digit(label)) return LabelRole::Unknown;
  std::string letters;
  for (const std::string& word : words_of_label(label)) letters += word;
  for (const auto& [labels, role] : usual_labels) {
    if (std::ranges::count(split(labels, ' '), letters) > 0) return role;
  }
  return LabelRole::Unknown;
}

std::string_view stripped(std::string_view text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
  return text.substr(0, text.find_last_not_of(letters) + 1);
}

std::string_view bare_value(std::string_view value, LabelRole role) {
  value = stripped(value, " \t\"'`*,;");
  const std::string_view units = role == LabelRole::Im ? "ij" : role == LabelRole::Zoom ? "xX" : "";
  return stripped(value, fmt::format("{} ", units));
}

// Finds where the value ends and the next label starts, in text such as "-0.75, Im = 0.1" or "Re = -0.75".
std::size_t next_label(std::string_view rest) {
  const std::string_view before_mark = rest.substr(0, rest.find_first_of(":="));
  if (before_mark.size() == rest.size()) return npos;
  const std::size_t last_digit = before_mark.find_last_of(decimal_digits);
  return last_digit == npos ? 0 : before_mark.find_first_of(" \t,;", last_digit);
}

// Takes the label and its mark. Without a mark, the label ends at the last letter before the first digit.
std::pair<std::string_view, char> take_label(std::string_view& rest) {
  std::size_t end = rest.find_first_of(":=");
  const char mark = end == npos ? ' ' : rest[end];
  if (end == npos) end = rest.substr(0, rest.find_first_of(decimal_digits)).find_last_not_of(" \t+-.(") + 1;
  if (mark == ' ' && end > 0 && rest.substr(end).starts_with(". ")) ++end;
  const std::string_view label = stripped(rest.substr(0, end), " \t,;");
  rest.remove_prefix(mark == ' ' ? end : end + 1);
  return {label, mark};
}

void add_labelled_values(const TextLine& line, std::vector<LabelledValue>& items) {
  const std::string ascii = with_ascii_signs(line.text);
  std::string_view rest = without_remark(ascii);
  if (rest.starts_with('{')) rest = stripped(rest, "{}");
  for (const std::size_t length = rest.size(); !rest.empty();) {
    const std::string text = shown(rest.size() == length ? line.text : stripped(rest, " \t,;"));
    const auto [label, mark] = take_label(rest);
    const LabelRole role = mark == ' ' && !has_digit(rest) ? LabelRole::Unknown : role_of(label);
    const bool takes_all = role == LabelRole::Unknown || role == LabelRole::Formula;
    const std::string_view value = rest.substr(0, takes_all ? npos : next_label(rest));
    rest.remove_prefix(value.size());
    const std::string_view bare = bare_value(value, role);
    // A value may have the line after its label to itself.
    if (label.empty() && !items.empty() && items.back().role != LabelRole::Unknown && items.back().value.empty()) {
      items.back().value = bare_value(value, items.back().role);
      items.back().is_plain = false;
      continue;
    }
    const bool is_plain = mark == ':' && line.text.starts_with(label) && rest.empty() && bare == trim(value);
    items.push_back({line.number, text, std::string(label), mark, std::string(bare), role, is_plain});
  }
}

// A point without a label needs a decimal point, since "-0,75" may be one number.
bool is_bare_point(const LabelledValue& item) {
  if (!item.label.empty() || item.value.find('.') == npos) return false;
  try {
    parse_complex(item.value);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::vector<LabelledValue> labelled_values(std::string_view text) {
  std::vector<LabelledValue> items;
  for (const TextLine& line : uncommented_lines(text)) add_labelled_values(line, items);
  // Only the first line is surely not the rest of a number.
  if (!items.empty() && is_bare_point(items.front()) && std::ranges::none_of(items, gives_center)) {
    items.front().label = "center";
    items.front().mark = ':';
    items.front().role = LabelRole::Center;
  }
  return items;
}

bool gives_center(const LabelledValue& item) {
  return (item.role == LabelRole::Re || item.role == LabelRole::Im || item.role == LabelRole::Center) &&
         has_digit(item.value);
}

bool has_digit(std::string_view text) { return text.find_first_of(decimal_digits) != npos; }

bool may_move_view(const LabelledValue& item) {
  if (item.role != LabelRole::Unknown) return !item.value.empty();
  const NamedFormula* const formula = find_named(item.value.empty() ? item.label : item.value);
  if (formula != nullptr && formula->name != FormulaChoice().text) return true;
  const auto is_view_word = [](const std::string& word) {
    return std::ranges::count(split(view_words, ' '), word) > 0;
  };
  return has_digit(item.value) && std::ranges::any_of(words_of_label(item.label), is_view_word);
}

}  // namespace escapade
