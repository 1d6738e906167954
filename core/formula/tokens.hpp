// Cuts a formula's text into tokens, and points at a place in it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace escapade {

struct Token {
  enum class Kind { Number, Word, Sign, End };

  Kind kind = Kind::End;
  std::string text;  // The text is in lower case, and a sign has its plain spelling.
  std::size_t at = 0;
};

// Gives the tokens from byte `start` on, of which the last is End. Throws ParseError.
std::vector<Token> tokens_of(std::string_view text, std::size_t start, bool has_commas = false);
// Gives the length of the word that opens this text in lower case, or 0. A word starts with a letter.
std::size_t word_length(std::string_view text);

// Shows the text around a byte on one line, and a caret under that byte on the next.
std::string with_caret(std::string_view text, std::size_t at);

// Tells whether the text has this word. Text that cannot be read has none.
bool has_word(std::string_view text, std::string_view word);

// This is an expression's text, taken apart at its numbers. The sign of a number is a part of it.
struct NumbersInText {
  std::vector<std::string> words;  // These lie before, between and after the numbers.
  std::vector<double> numbers;

  // Numbers get the seven digits of a float.
  [[nodiscard]] std::string spelled() const;
};

// The text must be free of mistakes.
NumbersInText numbers_in(std::string_view text);

}  // namespace escapade
