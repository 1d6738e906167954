#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace escapade {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < to.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i] ? 0 : 2);
      diagonal = std::exchange(row[i + 1], std::min({replaced, row[i] + 1, row[i + 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(trim(text.substr(0, end)));
    text.remove_prefix(end + 1);
  }
  parts.push_back(trim(text));
  return parts;
}

std::string backslashed(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

std::string list_choices(const std::vector<std::string_view>& words) {
  std::string list;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i > 0) list += i + 1 == words.size() ? " or " : ", ";
    list += words[i];
  }
  return list;
}

std::optional<std::string_view> close_word(std::string_view text, const std::vector<std::string_view>& words) {
  const std::string typed = lower_case(text.substr(0, 100));
  const auto unlikeness = [&](std::string_view word) {
    return static_cast<double>(edit_distance(typed, word)) / static_cast<double>(typed.size() + word.size());
  };
  const auto nearest = std::ranges::min_element(words, {}, unlikeness);
  return nearest != words.end() && unlikeness(*nearest) < 0.34 ? std::optional(*nearest) : std::nullopt;
}

std::string suggestion(std::string_view text, const std::vector<std::string_view>& words, std::string_view form,
                       std::string_view other_advice) {
  const std::optional<std::string_view> word = close_word(text, words);
  return word ? fmt::format("did you mean {}?", fmt::format(fmt::runtime(form), *word)) : std::string(other_advice);
}

std::string shown(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::size_t end = std::min(text.size(), longest);
  // A cut must not fall inside a UTF-8 character.
  while (end > 0 && end < text.size() && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80U) --end;
  std::string line(text.substr(0, end));
  std::ranges::replace_if(
      line, [](unsigned char letter) { return letter < ' '; }, ' ');
  if (text.size() > longest) line += "...";
  return line.empty() || line.find(' ') != std::string::npos ? '"' + line + '"' : line;
}

}  // namespace escapade
