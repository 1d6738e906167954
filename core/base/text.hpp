// Trims, splits, compares and quotes the words that users type. Nothing here depends on the locale.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace escapade {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// Returns the trimmed parts between separators. Empty parts are kept.
std::vector<std::string_view> split(std::string_view text, char separator);

// Joins the words as "a, b or c".
std::string list_choices(const std::vector<std::string_view>& words);

// Returns the word with the least edit distance from `text`, relative to their lengths. `words` must not be empty.
std::string_view nearest_word(std::string_view text, const std::vector<std::string_view>& words);

// Formats the text for a message: on one line, cut when it is long, and quoted when it is empty or has spaces.
std::string shown(std::string_view text);

}  // namespace escapade
