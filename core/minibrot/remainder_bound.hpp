// Bounds the Taylor remainder of a polynomial step, term by term.
#pragma once

#include "formula/lower.hpp"
#include "minibrot/rough_graph.hpp"

namespace escapade {

class RemainderBound {
 public:
  // Gives nothing unless every term of the step is a polynomial, perhaps with folds.
  static std::optional<RemainderBound> of(const StepGraph& step);

  // Bounds how far the step is from linear, while z stays within `extent` and c within `radius`. Every fold is taken to
  // stay on its side.
  FloatExp at(ComplexExp z, ComplexExp c, FloatExp extent, FloatExp radius);

 private:
  // A term moves by at most its linear part and its remainder.
  struct Move {
    FloatExp linear;
    FloatExp remainder;
  };

  RemainderBound(const StepGraph& step, std::vector<NodeId> values);
  [[nodiscard]] Move move_of(const Subterm& subterm) const;
  [[nodiscard]] FloatExp size_of(std::size_t place) const { return length_of(values_.complex_output(2 * place)); }

  std::vector<Subterm> subterms_;
  std::vector<std::size_t> moving_;  // These subterms are not constant.
  RoughGraph values_;
  std::vector<Move> moves_;
};

}  // namespace escapade
