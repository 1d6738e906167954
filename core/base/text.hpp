// Trims, splits, compares and quotes the words that users type. Nothing here depends on the locale.
#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace escapade {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// Views contiguous values as they lie in memory.
template <class Values>
std::string_view bytes_of(const Values& values) {
  return {reinterpret_cast<const char*>(std::data(values)), std::span(values).size_bytes()};
}

// Returns the trimmed parts between separators. Empty parts are kept.
std::vector<std::string_view> split(std::string_view text, char separator);

// Returns the number if it is the whole text, as std::from_chars reads it in an optional base.
template <class Number, class... Base>
std::optional<Number> number_in(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// Puts a backslash before each letter that is among the special ones.
std::string backslashed(std::string_view text, std::string_view special);

// Joins the words as "a, b or c".
std::string list_choices(const std::vector<std::string_view>& words);

// Returns the word with the least edit distance from `text`, if the two have at least two thirds in common.
std::optional<std::string_view> close_word(std::string_view text, const std::vector<std::string_view>& words);
// Asks whether such a word was meant, in a form such as "--{}". Without one it gives the other advice.
std::string suggestion(std::string_view text, const std::vector<std::string_view>& words, std::string_view form,
                       std::string_view other_advice);

// Formats the text for a message: on one line, cut when it is long, and quoted when it is empty or has spaces.
std::string shown(std::string_view text);

}  // namespace escapade
