// Names an orbit in the cache on disk.
#include <fmt/ranges.h>

#include "reference/orbit.hpp"

namespace escapade {
namespace {

// This number must change with the arithmetic of a step, and with what Tracer::archive lists.
constexpr int orbit_format = 2;

std::string text_of(const Perturbation& perturbation) {
  std::string text;
  for (const PerturbedStep& phase : perturbation.steps) {
    const StepGraph& step = phase.step;
    for (NodeId id = 0; id < step.graph.size(); ++id) {
      const Node& node = step.graph[id];
      text += fmt::format("{} {} {} {};", static_cast<int>(node.op), fmt::join(node.operands, " "), node.input,
                          node.number.text());
    }
    // Digits follow the formula as it is written.
    for (const Subterm& subterm : step.subterms)
      text += fmt::format("{} {};", static_cast<int>(subterm.term), fmt::join(subterm.operands, " "));
    text += fmt::format("{} {} {}\n", step.next.re, step.next.im, fmt::join(phase.columns, " "));
  }
  return text;
}

}  // namespace

std::string orbit_key(const Tracing& tracing, OrbitStart start) {
  const ReferenceRequest& request = tracing.request;
  Archive numbers;
  BigComplex c = tracing.dynamics.c;
  numbers(c, start.z, start.derivative);
  return fmt::format("{} {} {} {} {} {} {} {} {}\n{}{}", ESCAPADE_VERSION, orbit_format, tracing.dynamics.bits,
                     tracing.dynamics.c_moves, request.bailout, request.mantissa_bits(), head_steps_of(request),
                     start.phase, start.is_center, text_of(request.perturbation), numbers.bytes());
}

}  // namespace escapade
