// Small operations on the ASCII words that users type. None depends on the locale.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace escapade {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// The trimmed parts between separators. Empty parts are kept.
std::vector<std::string_view> split(std::string_view text, char separator);

// "a, b or c".
std::string list_choices(const std::vector<std::string_view>& words);

// The word that takes the fewest edits to reach from `text`. There must be one.
std::string_view nearest_word(std::string_view text, const std::vector<std::string_view>& words);

// The text as a message shows it: quoted when it is empty or has spaces, on one line, and cut when it is long.
std::string shown(std::string_view text);

}  // namespace escapade
