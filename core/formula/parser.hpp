// Parses the statements of a formula's text into trees.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "formula/tokens.hpp"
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

// Throws InputError unless the text, which is in lower case, can name a parameter.
void check_name(std::string_view text);

}  // namespace escapade
