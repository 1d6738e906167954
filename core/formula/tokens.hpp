// Cuts a formula's text into numbers, words and signs.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace escapade {

struct Token {
  enum class Kind { Number, Word, Sign, End };

  Kind kind = Kind::End;
  std::string text;  // In lower case, and a sign in its plain spelling.
  std::size_t at = 0;
};

// The tokens from byte `start` on. The last one is End. Throws Mistake.
std::vector<Token> tokens_of(std::string_view text, std::size_t start);

}  // namespace escapade
