// Declares a look: all the settings that turn records into colors.
#pragma once

#include <array>
#include <complex>
#include <optional>

#include "base/names.hpp"
#include "color/palette.hpp"
#include "shared/statistics.h"

namespace escapade {

constexpr unsigned most_samples = 4096;
constexpr std::size_t most_layers = 16;

enum class Coloring { Smooth, Bands, Histogram, Distance, Period, Count, Roots, Stripe, Triangle, Trap, None };

// The count coloring is at palette_scale · curve(μ) / 1024 + palette_offset turns, whatever the survey found. μ is
// n − log_p(ln |z_n| / ln bailout), where n is the count, plus 1 if z starts at the point. `Range` takes the survey's
// counts to 0..1024.
enum class CountCurve { Linear, SquareRoot, CubeRoot, FourthRoot, Log, LogLog, Arctangent, Range };

enum class Region { Outside, Inside, Both };

// Under Light a layer has no color, and its value says how brightly the layers under it are lit.
enum class BlendMode { Normal, Multiply, Screen, Add, Darken, Lighten, Difference, Overlay, HardLight, Light };
constexpr auto blend_mode_names = std::to_array<Named<BlendMode>>({{"normal", BlendMode::Normal},
                                                                   {"multiply", BlendMode::Multiply},
                                                                   {"screen", BlendMode::Screen},
                                                                   {"add", BlendMode::Add},
                                                                   {"darken", BlendMode::Darken},
                                                                   {"lighten", BlendMode::Lighten},
                                                                   {"difference", BlendMode::Difference},
                                                                   {"overlay", BlendMode::Overlay},
                                                                   {"hard-light", BlendMode::HardLight},
                                                                   {"light", BlendMode::Light}});

// A layer's colors come from the look's palette, from one of its own, or from its value as a level of gray.
enum class ColorSource { LookPalette, OwnPalette, Gray };

// The texts are expressions over the channels.
struct Layer {
  std::string value = "fitted";
  ColorSource source = ColorSource::LookPalette;
  Palette palette;
  std::string opacity;  // Without one the layer is opaque.
  Region region = Region::Outside;
  BlendMode blend = BlendMode::Normal;
  bool repeats = true;  // Otherwise the palette is a ramp from 0 to 1, and values beyond take its ends.
  std::string relief;   // With one, the layer is lit as a surface that is its value times so many pixels high.
  std::string name;
};

// A later --relief replaces a layer of this name.
constexpr std::string_view relief_layer = "relief";

// These settings change the orbit statistics, and so the records.
struct StatisticSettings {
  std::optional<std::uint64_t> last_steps = 16;  // About so many steps count. Without a number all do.
  std::uint64_t stripes = 5;
  std::complex<double> trap_center;
  double trap_radius = 0.5;
  double trap_angle = 0;

  friend bool operator==(const StatisticSettings&, const StatisticSettings&) = default;
};

struct Light {
  double azimuth = 135;  // The angles are in degrees, anticlockwise from the picture's right and up from its plane.
  double elevation = 54.5;
};

struct Look {
  Palette palette = default_palette();
  std::optional<Coloring> coloring;  // The default is smooth, unless with_usual_look chooses another.
  CountCurve count_curve = CountCurve::Linear;
  bool flat = false;                     // The count coloring drops the fraction of the smooth count.
  double palette_scale = 1;              // A scale above 1 makes the colors change faster.
  double palette_offset = 0;             // The offset counts turns through the palette.
  std::optional<unsigned> interior = 0;  // The layers lie over this color, as 0xRRGGBB, or else over nothing.
  std::vector<Layer> layers;             // These lie over the coloring, from the lowest up.
  double relief = 0;                     // The shading has this strength, from 0 to 1.
  Light light;
  double highlights = 0.35;
  double line_width = 0;  // The set is outlined so many pixels wide.
  unsigned line_color = 0;
  Statistic trap = Statistic::CrossTrap;
  StatisticSettings statistics;
  std::optional<std::uint64_t> samples = 1;  // Without a number, each pixel gets as many as it needs.
  unsigned depth = 8;                        // A channel has this many bits.
  bool dither = true;

  [[nodiscard]] bool is_transparent() const { return !interior; }
  // Strips cannot give more points to some pixels, and costs are estimated before any is known.
  [[nodiscard]] unsigned typical_samples() const { return samples.value_or(4); }
};

// Gives the expression of the count coloring.
std::string count_value(CountCurve curve);
// Gives all that a look draws as layers, from the lowest up. Where `infinity_attracts`, orbits that escape have a
// basin.
std::vector<Layer> all_layers(const Look& look, bool infinity_attracts);

}  // namespace escapade
