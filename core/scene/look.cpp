// Expresses the colorings, the relief and the lines as layers.
#include "scene/look.hpp"

namespace escapade {
namespace {

Layer solid(unsigned color, std::string opacity = "", BlendMode blend = BlendMode::Normal) {
  return {
      .source = ColorSource::OwnPalette, .palette = {.keys = {color}}, .opacity = std::move(opacity), .blend = blend};
}

Layer on_palette(std::string value, std::string opacity = "", Region region = Region::Outside) {
  return {.value = std::move(value), .opacity = std::move(opacity), .region = region};
}

// The hue follows the distance in picture heights, so that it is the same at any size, and the outline follows it in
// pixels. Among dense filaments every distance is a tiny part of a pixel, so both use its logarithm, and level off.
Layer distance_layer() {
  return on_palette("n = log2(1 + height/(3*max(distance, 1e-20))); 0.8*n/sqrt(n*n + 150)",
                    "d = log2(1 + 0.25/max(distance, 1e-20))/7; 1/(d*d*d + 1)");
}

// The exterior is slate gray, so that only the interior has colors. The ends of a palette are too dark to tell apart.
std::vector<Layer> period_layers() {
  return {solid(0x070a14), solid(0xced7e7, "h = max(fitted, 0); cube = h*h*h; cube/(0.4 + cube)"),
          on_palette("0.12 + 0.72*period_turns", "period", Region::Inside)};
}

// A basin is deep in color around its attractor, and pales towards its boundary, where counts are high. Shadows tend to
// a dark blue, since a hue that is only dimmed turns muddy.
std::vector<Layer> root_layers(bool infinity_attracts) {
  constexpr unsigned pale = 0xfffcf3;
  const std::string light = "r = clamp(rank, 0, 1); h = max(rise/spread, 0); l = 0.5*r*r + 0.5*h*h/(3 + h*h); ";
  return {infinity_attracts ? on_palette("fitted") : solid(pale), solid(0x07071c, "converged"),
          on_palette("root", light + "converged*1.45*l*sqrt(l)"), solid(pale, light + "q = l*l*l*l; converged*q*q")};
}

// The count gives a view its large shapes, and the statistic bends and shades those.
std::vector<Layer> average_layers(std::string_view average, double contrast) {
  const std::string wave = fmt::format("w = ({} - 0.5)*{}; ", average, contrast);
  return {on_palette(wave + "0.12 + fitted + 0.2*w")};
}

std::vector<Layer> coloring_layers(const Look& look, bool infinity_attracts) {
  switch (look.coloring.value_or(Coloring::Smooth)) {
    case Coloring::Smooth: return {on_palette("fitted")};
    case Coloring::Bands: return {on_palette("fit(rise - fraction + 0.5)"), solid(0, "0.25*odd")};
    // Most of a picture has little detail, so the bright colors are kept for its highest ranks.
    case Coloring::Histogram: return {on_palette("cube = rank*rank*rank; 0.28*rank + 0.48*cube*cube")};
    case Coloring::Distance: return {distance_layer()};
    case Coloring::Period: return period_layers();
    case Coloring::Count: return {on_palette("curve")};
    case Coloring::Roots: return root_layers(infinity_attracts);
    case Coloring::Stripe: return average_layers("stripe", 4);
    case Coloring::Triangle: return average_layers("triangle", 4);
    case Coloring::Trap: return {on_palette("0.5*exp(-6*trap) + 0.5*fitted")};
    case Coloring::None: break;
  }
  return {};
}

}  // namespace

std::string count_value(CountCurve curve) {
  switch (curve) {
    case CountCurve::Linear: return "mu_turns";
    case CountCurve::SquareRoot: return "sqrt(mu)/1024";
    case CountCurve::CubeRoot: return "mu^(1/3)/1024";
    case CountCurve::FourthRoot: return "sqrt(sqrt(mu))/1024";
    case CountCurve::Log: return "log(max(mu, 1))/1024";
    case CountCurve::LogLog: return "log(1 + log(1 + mu))/1024";
    case CountCurve::Arctangent: return "atan(mu)/1024";
    case CountCurve::Range: break;
  }
  return "mu_range";
}

std::vector<Layer> all_layers(const Look& look, bool infinity_attracts) {
  std::vector<Layer> layers = coloring_layers(look, infinity_attracts);
  layers.insert(layers.end(), look.layers.begin(), look.layers.end());
  if (look.relief > 0)
    layers.push_back({.value = "lit", .opacity = fmt::format("{}", look.relief), .blend = BlendMode::Light});
  // The opacity is the share of a pixel that a straight line covers.
  if (look.line_width > 0)
    layers.push_back(solid(look.line_color, fmt::format("w = {}; min(w, w/2 + 0.5 - distance)", look.line_width)));
  return layers;
}

}  // namespace escapade
