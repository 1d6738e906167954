// Evaluates a rational function's graph in floatexps.
#pragma once

#include "formula/graph.hpp"
#include "numbers/floatexp.hpp"

namespace escapade {

class RoughGraph {
 public:
  RoughGraph(Graph graph, std::vector<NodeId> outputs);

  [[nodiscard]] std::size_t operations() const { return operations_.size(); }

  // `inputs` has an item for each index that the outputs use.
  void evaluate(std::span<const FloatExp> inputs);
  [[nodiscard]] FloatExp output(std::size_t index) const { return values_[outputs_[index]]; }
  // Gives an output and the next as one number.
  [[nodiscard]] ComplexExp complex_output(std::size_t index) const {
    return complex_of(output(index), output(index + 1));
  }

 private:
  Graph graph_;
  std::vector<NodeId> outputs_, inputs_, operations_;
  std::vector<FloatExp> values_;
};

// Splits a complex number into the two inputs that hold it.
inline void set_inputs(FloatExp* inputs, ComplexExp z) {
  inputs[0] = floatexp_of(z.re, z.exponent);
  inputs[1] = floatexp_of(z.im, z.exponent);
}

}  // namespace escapade
