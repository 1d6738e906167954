// Parses the expressions of layers, which give a real number from a pixel's channels.
#pragma once

#include <span>

#include "formula/parser.hpp"
#include "shared/statistics.h"

namespace escapade {

constexpr std::size_t longest_expression = 1000;  // This counts bytes.
constexpr std::size_t most_expression_terms = 400;

struct LayerWord {
  // A channel is a function of kernels/shade/channels.cl, and so is a function. A Trap and a Curve are those that the
  // look names. A Pair is two statistics as a complex number, of which a Part takes a real one. Light lights a value.
  enum class Kind { Channel, Statistic, Trap, Curve, Pair, Function, Part, Light };
  enum class Needs { Nothing, Derivatives, Neighbors, Attractors };

  std::string_view name;
  Kind kind;
  std::string_view help;
  unsigned arguments = 0;
  Needs needs = Needs::Nothing;
  Statistic statistic{};
};

// A Word of a tree is the row with its index.
std::span<const LayerWord> layer_words();

// Names such as "w = 2*rise;" may come first. A value that `is_lit` must not use slopes. Throws InputError, whose last
// two lines are the text and a caret.
Tree parse_expression(std::string_view text, bool is_lit = false);

}  // namespace escapade
