// The points of a band, as the kernels are told about them.
#pragma once

#include <optional>
#include <tuple>

#include "device/launch.hpp"
#include "render/plan.hpp"

namespace escapade {

// Where pixels lie: `Grid` in kernels/grid/grid.cl.
struct Grid {
  double left = 0;
  double top = 0;
  Mat2 matrix;
  double rest_x = 0;
  double rest_y = 0;

  // Every pixel at the point of this one.
  [[nodiscard]] Grid collapsed_to(double column, double row) const;
  // Moved to where this sample lies in each pixel. Sample 0 lies in the middle.
  [[nodiscard]] Grid for_sample(std::uint32_t sample) const;
  // One pixel in the middle of each tile.
  [[nodiscard]] Grid coarsened(Size tile) const;
  [[nodiscard]] Reals reals(const Plan& plan) const;
};

// What is a frame's own in a launch.
struct Layer {
  Grid grid;
  std::uint64_t limit = 0;
};

Grid grid_of(const View& view, Band band, const Plan& plan);

// The table of a batch's frames: `Layer` in kernels/grid/access.cl.
struct Layers {
  cl::Buffer table;

  [[nodiscard]] auto arguments() const { return std::tuple(table); }
};

// Where slots find their points.
struct Points {
  Access access = Access::Computed;
  BandOrder order{};
  Reals grid;
  cl::Buffer permutation;
  cl::Buffer offsets;
  std::optional<Layers> layers;

  // In each frame.
  [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(order.band.area()); }
  // ACCESS_PARAMETERS in kernels/grid/access.cl.
  [[nodiscard]] auto arguments() const { return std::tuple(access, order, grid, permutation, offsets, layers); }
};

}  // namespace escapade
