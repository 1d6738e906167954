// Compresses the entries of a long orbit to waypoints, by Zhuoran's method. kernels/shared/tail.h has the terms.
#pragma once

#include <string>
#include <vector>

#include "formula/traits.hpp"
#include "reference/floatexp_array.hpp"
#include "reference/steppers/stepper.hpp"
#include "shared/tail.h"

namespace escapade {

struct Tail {
  std::uint64_t entries = 0;
  FloatExpArray waypoints;           // Each is a whole entry.
  std::vector<std::uint8_t> places;  // Each waypoint has this place in its stretch.
  // Each stretch starts with this waypoint, and in this phase.
  std::vector<std::uint64_t> first_waypoints;
  std::vector<std::uint8_t> phases;

  [[nodiscard]] std::uint64_t bytes() const;
  void add_waypoint(std::span<const FloatExp> entry, std::size_t phase);
  // Keeps the entries up to the first of this stretch.
  void end_at(std::uint64_t stretch, unsigned columns);
  // Adds another orbit's tail, and fills its last stretch with zeros.
  void append(Tail other, unsigned columns);
  void archive(Archive& archive) { archive(entries, waypoints, places, first_waypoints, phases); }
};

// The shadow's step in one phase has the inputs x, y, cx, cy, the parts of the phase's critical points, and then the
// values that depend only on parameters.
struct ShadowStep {
  Graph graph;
  std::vector<NodeId> outputs;                // These are the entry's columns, and then the parts of the next z.
  std::vector<std::pair<NodeId, Node>> work;  // These operations lead to them.
  std::vector<NodeId> inputs;
  std::vector<double> values;  // Each node has one. The constants' are set.
};

// Lists the inputs from cx on, for each phase in turn.
std::vector<FloatExp> shadow_constants(const Perturbation& perturbation, const Dynamics& dynamics);

// Defines this function, which writes the outputs. `constants` are those of all phases.
//   void shadow_step(int phase, real x, real y, global const floatexp* constants, real* outputs);
// Nothing is fused, since a device's fma may round twice.
std::string emit_shadow_step(const Perturbation& perturbation, Precision precision);

class Compressor {
 public:
  Compressor(const Perturbation& perturbation, const Dynamics& dynamics, const FormulaTraits& traits,
             Precision precision);

  // `rounded` is the entry's Z. An entry that `must_be_exact` becomes a waypoint, as does any that the shadow misses.
  void add(Tail& tail, const FloatExp* entry, std::complex<double> rounded, std::size_t phase, bool must_be_exact);
  void archive(Archive& archive) { archive(z_, bias_); }

 private:
  [[nodiscard]] bool is_close(double error, double size) const;
  [[nodiscard]] bool gives_z(const FloatExp* entry, std::complex<double> rounded) const;
  [[nodiscard]] bool gives_other_columns(const ShadowStep& step, const FloatExp* entry) const;
  [[nodiscard]] std::complex<double> bias_after(std::complex<double> rounded) const;
  void take_step(ShadowStep& step);

  std::vector<ShadowStep> steps_;
  unsigned columns_;
  unsigned paired_columns_;  // In so many, two parts need only be accurate beside the larger.
  bool has_shadow_;          // Without a shadow, every entry is a waypoint.
  bool is_single_, is_double_square_;
  double tolerance_, least_value_;
  std::complex<double> z_;
  std::complex<double> bias_;  // This is the sum of the relative errors of Z.
};

}  // namespace escapade
