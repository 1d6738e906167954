// Parses the statements of a formula's text into trees.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "formula/tree.hpp"

namespace escapade {

constexpr unsigned deepest_nesting = 64;

// A name stands for a parameter, or for an expression that a statement has defined.
struct Binding {
  Tree value;
  bool is_local = false;
  std::size_t at = 0;  // A local name is defined at this byte.
  bool is_used = false;
};

// A word without arguments is a value, and any other is a function.
struct Word {
  std::string_view name;
  unsigned arguments = 0;  // There are at most three.

  [[nodiscard]] std::string usage() const {
    return arguments == 0 ? std::string(name)
                          : fmt::format("{}({})", name, std::string_view("a, b, c").substr(0, 3 * arguments - 2));
  }
};

struct Scope {
  std::vector<Word> vocabulary;  // If there are any, these words replace all those of formulas.
  std::map<std::string, Binding> bindings;
  std::vector<std::string_view> formula_names;  // These are offered for a misspelled word.
  TermBudget budget;
};

// These parse the text from byte `start` to its end, and throw ParseError. A statement such as "w = z^2" adds a local
// name to the scope, and gives no tree. Any other is an expression.
std::optional<Tree> parse_statement(std::string_view text, std::size_t start, Scope& scope);
Tree parse_step(std::string_view text);

// Shows the text around a byte on one line, and a caret under that byte on the next.
std::string with_caret(std::string_view text, std::size_t at);

// Throws InputError unless the text, which is in lower case, can name a parameter.
void check_name(std::string_view text);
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
