// Draws boxes and text on an RGB picture in memory.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "image/sink.hpp"

namespace escapade {

using Ink = std::array<std::uint8_t, 3>;  // The levels are sRGB.

struct Box {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
};

enum class Align { Left, Center, Right };

struct Pen {
  Ink ink{};
  int height = 20;  // A line of text is this many pixels high.
};

class Sheet {
 public:
  Sheet(Size size, Ink paper);

  // The box is clipped to the sheet.
  void fill(Box box, Ink ink, double opacity = 1);
  // Copies rows of 8-bit RGB into a box that lies within the sheet.
  void paste(Box box, std::span<const std::uint8_t> colors);
  // `y` is the middle of the line. Bytes other than printable ASCII show as '?'.
  void write(int x, int y, std::string_view text, const Pen& pen, Align align = Align::Left);
  [[nodiscard]] static int width_of(std::string_view text, int height);

  // Leaves the sink finished, but not committed.
  void send_to(Sink& sink) const;

 private:
  Size size_;
  std::vector<std::uint8_t> colors_;
};

}  // namespace escapade
