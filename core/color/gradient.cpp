// Samples GIMP's gradient files into palettes.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "color/palette_file.hpp"

namespace escapade {
namespace {

constexpr std::size_t gradient_keys = 1024;
// Positions are written with six decimals, and by other programs with fewer.
constexpr double position_slack = 1e-3;

// The values of these enums are those in the file.
enum class Easing { Linear, Curved, Sine, RisingArc, FallingArc, Step };
enum class ColorModel { Rgb, RisingHue, FallingHue };
enum class Paint { Fixed, Foreground, ClearForeground, Background, ClearBackground };

// The channels are sRGB levels, or hue, saturation and value, and then opacity. All run from 0 to 1.
using Channels = std::array<double, 4>;

struct Segment {
  double left = 0, middle = 0, right = 0;
  Channels from{}, to{};
  Easing easing = Easing::Linear;
  ColorModel model = ColorModel::Rgb;
};

// Reads the numbers that start a line. Old releases of GIMP write a decimal comma in some locales.
std::vector<double> leading_numbers(std::string_view text) {
  std::string line(text);
  std::ranges::replace(line, ',', '.');
  std::ranges::replace(line, '\t', ' ');
  std::vector<double> numbers;
  for (const std::string_view word : split(line, ' ')) {
    if (word.empty()) continue;
    const auto number = number_in<double>(word);
    if (!number || !std::isfinite(*number)) break;
    numbers.push_back(*number);
  }
  return numbers;
}

template <class Choice>
Choice numbered_choice(double number, Choice last, std::string_view what) {
  if (number < 0 || number > static_cast<int>(last) || number != std::floor(number)) {
    throw InputError("the {} is {}; use a whole number from 0 to {}", what, number, static_cast<int>(last));
  }
  return static_cast<Choice>(static_cast<int>(number));
}

// GIMP starts with a black foreground and a white background.
Channels end_color(std::span<const double> given, double kind) {
  const Paint paint = numbered_choice(kind, Paint::ClearBackground, "type of an end's color");
  const double level = paint >= Paint::Background ? 1 : 0;
  Channels color{level, level, level, paint == Paint::Foreground || paint == Paint::Background ? 1.0 : 0.0};
  if (paint == Paint::Fixed) {
    std::ranges::transform(given, color.begin(), [](double part) { return std::clamp(part, 0.0, 1.0); });
  }
  return color;
}

Segment segment_of(std::string_view line, double start) {
  const std::vector<double> numbers = leading_numbers(line);
  if (numbers.size() < 13) {
    throw InputError("column {} is not a number; a segment has 3 positions, 2 RGBA colors, a blend and a color model",
                     numbers.size() + 1);
  }
  const bool has_paints = numbers.size() >= 15;
  const Segment segment{numbers[0],
                        numbers[1],
                        numbers[2],
                        end_color(std::span(numbers).subspan(3, 4), has_paints ? numbers[13] : 0),
                        end_color(std::span(numbers).subspan(7, 4), has_paints ? numbers[14] : 0),
                        numbered_choice(numbers[11], Easing::Step, "blend"),
                        numbered_choice(numbers[12], ColorModel::FallingHue, "color model")};
  if (std::abs(segment.left - start) > position_slack) {
    throw InputError("the segment starts at {}; start it at {}, so that the segments run from 0 to 1", segment.left,
                     start);
  }
  if (segment.middle < segment.left - position_slack || segment.right < segment.middle - position_slack ||
      segment.right > 1 + position_slack) {
    throw InputError("the positions are {}, {} and {}; give left, middle and right in rising order, from 0 to 1",
                     segment.left, segment.middle, segment.right);
  }
  return segment;
}

std::vector<Segment> segments_of(std::string_view text, std::string_view name) {
  const std::vector<TextLine> lines = uncommented_lines(text);
  if (lines.empty()) throw InputError("the file is empty; give a gradient that GIMP saved");
  std::size_t at = 0;
  const auto next_line = [&] {
    if (at + 1 == lines.size()) throw InputError("the gradient ends early; use another copy of it");
    return lines[++at].text;
  };
  try {
    if (!starts_as_gradient(text)) throw InputError("this is not a gradient, whose first line is GIMP Gradient");
    if (lower_case(next_line()).starts_with("name")) next_line();
    const std::vector<double> count = leading_numbers(lines[at].text);
    if (count.size() != 1 || count[0] < 1) {
      throw InputError("{} is not a count; write the number of segments here", shown(lines[at].text));
    }
    std::vector<Segment> segments;
    while (static_cast<double>(segments.size()) < count[0]) {
      segments.push_back(segment_of(next_line(), segments.empty() ? 0 : segments.back().right));
    }
    if (segments.back().right < 1 - position_slack) {
      throw InputError("the last segment ends at {}; end it at 1, or correct the count", segments.back().right);
    }
    return segments;
  } catch (const InputError& error) {
    throw InputError("{}:{}: {}", name, lines[at].number, error.what());
  }
}

// Gives the share of the way from the segment's first color to its second.
double progress_at(const Segment& segment, double position) {
  constexpr double least = 1e-10;
  const double width = std::max(segment.right - segment.left, least);
  const double t = std::clamp((position - segment.left) / width, 0.0, 1.0);
  const double middle = std::clamp((segment.middle - segment.left) / width, least, 1 - least);
  const double linear = t <= middle ? t / middle / 2 : 1 - (1 - t) / (1 - middle) / 2;
  switch (segment.easing) {
    case Easing::Linear: break;
    case Easing::Curved: return std::pow(t, std::log(0.5) / std::log(middle));
    case Easing::Sine: return (1 - std::cos(std::numbers::pi * linear)) / 2;
    case Easing::RisingArc: return std::sqrt(linear * (2 - linear));
    case Easing::FallingArc: return 1 - std::sqrt(1 - linear * linear);
    case Easing::Step: return t >= middle ? 1 : 0;
  }
  return linear;
}

Channels hsv_of(const Channels& color) {
  const auto [red, green, blue, opacity] = color;
  const auto [low, high] = std::minmax({red, green, blue});
  const double chroma = high - low;
  if (chroma == 0) return {0, 0, high, opacity};
  const double sixths = high == red     ? (green - blue) / chroma
                        : high == green ? 2 + (blue - red) / chroma
                                        : 4 + (red - green) / chroma;
  return {(sixths < 0 ? sixths + 6 : sixths) / 6, chroma / high, high, opacity};
}

// The hue may be up to a turn out of range.
Channels rgb_of(const Channels& hsv) {
  const auto level = [&](double own_hue) {
    const double sixths_away = 6 * std::abs(std::remainder(hsv[0] - own_hue, 1.0));
    return hsv[2] * (1 - hsv[1] * std::clamp(sixths_away - 1, 0.0, 1.0));
  };
  return {level(0), level(1.0 / 3), level(2.0 / 3), hsv[3]};
}

unsigned key_at(const Segment& segment, double position) {
  const bool by_hue = segment.model != ColorModel::Rgb;
  Channels color = by_hue ? hsv_of(segment.from) : segment.from;
  Channels to = by_hue ? hsv_of(segment.to) : segment.to;
  // Between equal hues the color goes a whole turn.
  if (segment.model == ColorModel::RisingHue && to[0] <= color[0]) to[0] += 1;
  if (segment.model == ColorModel::FallingHue && to[0] >= color[0]) to[0] -= 1;
  const double progress = progress_at(segment, position);
  for (std::size_t i = 0; i < color.size(); ++i) color[i] = std::lerp(color[i], to[i], progress);
  if (by_hue) color = rgb_of(color);
  unsigned key = 0;
  for (std::size_t i = 0; i < 3; ++i) key = key << 8 | static_cast<unsigned>(std::lround(255 * color[i] * color[3]));
  return key;
}

}  // namespace

bool starts_as_gradient(std::string_view text) {
  const std::vector<TextLine> lines = uncommented_lines(text);
  return !lines.empty() && lower_case(lines.front().text).starts_with("gimp gradient");
}

Palette gradient_palette(std::string_view text, std::string_view name) {
  const std::vector<Segment> segments = segments_of(text, name);
  Palette palette;
  std::size_t at = 0;
  for (std::size_t key = 0; key < gradient_keys; ++key) {
    const double position = static_cast<double>(key) / gradient_keys;
    while (at + 1 < segments.size() && position >= segments[at].right) ++at;
    palette.keys.push_back(key_at(segments[at], position));
  }
  return palette;
}

}  // namespace escapade
