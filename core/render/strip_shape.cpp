#include "render/strip_shape.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.hpp"
#include "numbers/big_float.hpp"

namespace escapade {
namespace {

// A pixel gets so many samples on average when cells are a pixel wide at the corners.
constexpr double samples_for_free = 4;
constexpr double most_strip_points = 1e9;

std::uint32_t whole_tiles(double cells, std::uint32_t tile) {
  return round_up(static_cast<std::uint64_t>(std::ceil(cells)), tile);
}

// Counts the cells along the radius of a strip's outer edge.
double outer_cells_of(Size frame, unsigned samples) {
  return strip_radius(frame) * std::sqrt(std::max(1.0, samples / samples_for_free));
}

}  // namespace

double strip_radius(Size frame) {
  return std::ceil(std::sqrt(1.0 * frame.width * frame.width + 1.0 * frame.height * frame.height) / 2) + 1;
}

double strip_points(Size frame, unsigned samples) {
  const double cells = outer_cells_of(frame, samples);
  return cells * cells * (2 * std::numbers::pi * std::numbers::ln2 * 4 / 3);
}

StripShape::StripShape(Size frame, unsigned samples) : radius_(strip_radius(frame)) {
  const double outer_cells = outer_cells_of(frame, samples);
  if (strip_points(frame, samples) > most_strip_points) {
    throw InputError(
        "--reuse on: a strip for these frames has over {:.0f} million points; lower --size or --samples, or use "
        "--reuse off",
        most_strip_points / 1e6);
  }
  std::uint32_t rays = 0;
  for (int level = 0; level == 0 || std::ldexp(radius_, -level) >= 2; ++level) {
    const double cells = std::ldexp(outer_cells, -level);
    const std::uint32_t columns = whole_tiles(2 * std::numbers::pi * cells, STRIP_TILE_WIDTH);
    const std::uint32_t rows = whole_tiles(std::numbers::ln2 * cells, STRIP_TILE_HEIGHT);
    levels_.push_back({points_, columns, rows, rays});
    points_ += columns * rows;
    rays += columns + rows;
  }
}

std::vector<std::array<double, 2>> StripShape::rays() const {
  std::vector<std::array<double, 2>> rays;
  double outer = radius_;
  for (const Level& level : levels_) {
    const std::size_t first = rays.size();
    for (std::uint32_t column = 0; column < level.columns / 4; ++column) {
      const double angle = 2 * std::numbers::pi * (column + 0.5) / level.columns;
      rays.push_back({exactly(mpfr_cos, angle), exactly(mpfr_sin, angle)});
    }
    for (std::size_t turned = first; rays.size() < first + level.columns; ++turned) {
      rays.push_back({-rays[turned][1], rays[turned][0]});
    }
    for (std::uint32_t row = 0; row < level.rows; ++row) {
      rays.push_back({outer * exactly(mpfr_exp2, -(row + 0.5) / level.rows), 0});
    }
    outer /= 2;
  }
  return rays;
}

}  // namespace escapade
