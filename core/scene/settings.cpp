#include "scene/settings.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/names.hpp"

namespace escapade {
namespace {

// Keeps the square of any point finite, even in single precision.
constexpr double farthest = 1e15;

constexpr std::array<Named<bool>, 2> switches{{{"on", true}, {"off", false}}};

Decimal within_reach(const Decimal& coordinate) {
  if (std::abs(coordinate.to_double()) > farthest) throw InputError("keep each coordinate within ±{:g}", farthest);
  return coordinate;
}

ExactComplex parse_point(std::string_view text) {
  const ExactComplex point = parse_complex(text);
  return {within_reach(point.re), within_reach(point.im)};
}

Decimal parse_zoom(std::string_view text) {
  Decimal zoom(text);
  if (zoom.sign() <= 0) throw InputError("use a number above 0; at zoom 1 the view is 4 high");
  if (zoom.to_double() < 1e-9) throw InputError("use a zoom of at least 1e-9");
  return zoom;
}

Extent parse_extent(std::string_view text) {
  const auto parts = split(text, ',');
  if (parts.size() != 4) throw InputError("give the left, right, bottom and top edges, as -2,1,-1,1");
  Extent edges;
  std::ranges::transform(parts, edges.begin(), [](std::string_view part) { return within_reach(Decimal(part)); });
  if (edges[0] == edges[1] || edges[2] == edges[3]) {
    throw InputError("the view has no area; give the left, right, bottom and top edges, as -2,1,-1,1");
  }
  return edges;
}

}  // namespace

std::span<const Setting<Scene>> scene_settings() {
  using Text = std::string_view;
  static const std::vector<Setting<Scene>> settings{
      {"center", "View", "RE,IM", "The point in the middle of the picture (-0.65,0)",
       [](Scene& scene, Text text) { scene.framing.center = parse_point(text); }},
      {"zoom", "View", "Z", "The view is 4/Z high (1.5)",
       [](Scene& scene, Text text) { scene.framing.zoom = parse_zoom(text); }},
      {"rotate", "View", "DEG", "Turns the grid anticlockwise",
       [](Scene& scene, Text text) { scene.framing.rotate = parse_real(text, -1e9, 1e9); }},
      {"extent", "View", "X1,X2,Y1,Y2", "The picture's outer edges, in place of center, zoom and rotation",
       [](Scene& scene, Text text) { scene.framing.extent = parse_extent(text); }},
      {"size", "View", "WxH", "Pixels (1920x1080)",
       [](Scene& scene, Text text) { scene.framing.size = parse_size(text, longest_side); }},
      {"side", "View", "N", "About N² square pixels in the view's shape, in place of a size",
       [](Scene& scene, Text text) { scene.framing.side = parse_count(text, 1, longest_side); }},
      {"max-iter", "Iteration", "N", "The most steps a pixel takes (1000)",
       [](Scene& scene, Text text) { scene.iteration.max_iter = parse_count(text, 1, most_steps); }},
      {"bailout", "Iteration", "R", "An orbit has escaped when |z| > R (2)",
       [](Scene& scene, Text text) { scene.iteration.bailout = parse_real(text, 1 / farthest, farthest); }},
      {"cycles", "Iteration", "on|off", "Stop early inside the set (on)",
       [](Scene& scene, Text text) { scene.iteration.cycles = parse_name(switches, text); }},
  };
  return settings;
}

void check_together(const std::vector<std::string_view>& names) {
  constexpr std::array<std::array<std::string_view, 2>, 4> rivals{
      {{"center", "extent"}, {"zoom", "extent"}, {"rotate", "extent"}, {"size", "side"}}};
  for (const auto& [one, other] : rivals) {
    if (std::ranges::count(names, one) > 0 && std::ranges::count(names, other) > 0) {
      throw InputError("--{} and --{} both place the grid; give only one of them", one, other);
    }
  }
}

}  // namespace escapade
