// Iterates a formula on the host in doubles, and models the errors that a given precision would make.
#pragma once

#include <complex>
#include <random>

#include "formula/formula.hpp"
#include "formula/lower.hpp"
#include "scene/view.hpp"

namespace escapade {

// The first two channels of a value are its derivatives by the pixel's column and row. Each of the others is a sample
// of its error, to first order, in which every rounding has a random sign.
constexpr std::size_t pixel_channels = 2;
constexpr std::size_t error_channels = 6;
using Sensitivities = std::array<double, pixel_channels + error_channels>;

struct Traced {
  double value = 0;
  Sensitivities channels{};
};

class TracedOrbit {
 public:
  TracedOrbit(const Formula& formula, Precision precision);

  // The offset is in pixels from the view's center.
  void start(const View& view, double across, double up);
  void start(std::complex<double> point) { start({Traced{point.real()}, Traced{point.imag()}}); }
  void step();

  [[nodiscard]] std::complex<double> z() const { return {z_[0].value, z_[1].value}; }
  // Gives the length of the last step.
  [[nodiscard]] double move() const {
    return std::sqrt(std::norm(z() - std::complex(previous_[0].value, previous_[1].value)));
  }
  [[nodiscard]] bool is_in_first_phase() const { return phase_ == 0; }
  // These two tell how far the orbit is from those of the neighboring pixels, and from the true one.
  [[nodiscard]] double spread() const;
  [[nodiscard]] double error() const;
  [[nodiscard]] double typical_error() const { return typical_error_; }

 private:
  using Parts = std::array<Traced, 2>;
  struct Phase {
    StepGraph step;
    std::vector<NodeId> work;
    std::vector<Traced> values;
  };

  void start(const Parts& point);
  void apply(Phase& phase);
  [[nodiscard]] Traced constant(BigFloat exact) const;
  [[nodiscard]] Phase phase_of(StepGraph step) const;
  Traced evaluated(const Graph& graph, NodeId id, const std::vector<Traced>& values);
  void add_rounding(Traced& traced);

  Precision precision_;
  double typical_error_;  // One rounding makes this error, relative to its result.
  std::vector<Phase> phases_;
  std::optional<Phase> start_;
  std::optional<Parts> julia_;
  std::linear_congruential_engine<std::uint32_t, 1664525, 1013904223, 0> random_;
  std::array<Sensitivities, 256> signs_{};
  Parts z_, c_, previous_;
  std::size_t phase_ = 0;
};

}  // namespace escapade
