#include "compare/sheet.hpp"

#include <stb_truetype.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

// core/CMakeLists.txt embeds this TrueType file.
extern "C" const unsigned char escapade_font[];  // NOLINT(modernize-avoid-c-arrays)

namespace escapade {
namespace {

std::string printable(std::string_view text) {
  std::string letters(text);
  std::ranges::replace_if(
      letters, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
  return letters;
}

const stbtt_fontinfo& sheet_font() {
  static const stbtt_fontinfo font = [] {
    stbtt_fontinfo opened{};
    if (stbtt_InitFont(&opened, escapade_font, 0) == 0)
      throw RunError("the built-in font is damaged; build escapade again");
    return opened;
  }();
  return font;
}

float advance_of(const stbtt_fontinfo& font, char letter, int height) {
  int advance = 0;
  stbtt_GetCodepointHMetrics(&font, letter, &advance, nullptr);
  return static_cast<float>(advance) * stbtt_ScaleForPixelHeight(&font, static_cast<float>(height));
}

void write_outlines(Sheet& sheet, const stbtt_fontinfo& font, int left, int y, const std::string& text,
                    const Pen& pen) {
  const float scale = stbtt_ScaleForPixelHeight(&font, static_cast<float>(pen.height));
  const int baseline = y + pen.height * 3 / 10;
  auto x = static_cast<float>(left);
  for (const char letter : text) {
    Box glyph;
    unsigned char* const cover = stbtt_GetCodepointBitmapSubpixel(&font, scale, scale, x - std::floor(x), 0, letter,
                                                                  &glyph.width, &glyph.height, &glyph.left, &glyph.top);
    for (int i = 0; cover != nullptr && i < glyph.width * glyph.height; ++i) {
      const int column = static_cast<int>(std::floor(x)) + glyph.left + i % glyph.width;
      sheet.fill({column, baseline + glyph.top + i / glyph.width, 1, 1}, pen.ink, cover[i] / 255.0);
    }
    stbtt_FreeBitmap(cover, nullptr);
    x += advance_of(font, letter, pen.height);
  }
}

}  // namespace

Sheet::Sheet(Size size, Ink paper) : size_(size) {
  colors_.reserve(paper.size() * size.area());
  for (std::uint64_t i = 0; i < size.area(); ++i) colors_.insert(colors_.end(), paper.begin(), paper.end());
}

void Sheet::fill(Box box, Ink ink, double opacity) {
  const int right = std::min(box.left + box.width, static_cast<int>(size_.width));
  const int bottom = std::min(box.top + box.height, static_cast<int>(size_.height));
  for (int y = std::max(box.top, 0); y < bottom; ++y) {
    for (int x = std::max(box.left, 0); x < right; ++x) {
      std::uint8_t* level = &colors_[ink.size() * (std::size_t{size_.width} * y + x)];
      for (const std::uint8_t wanted : ink) {
        *level = static_cast<std::uint8_t>(std::lround(std::lerp(*level, wanted, opacity)));
        ++level;
      }
    }
  }
}

void Sheet::paste(Box box, std::span<const std::uint8_t> colors) {
  const std::size_t row_bytes = sizeof(Ink) * box.width;
  for (int y = 0; y < box.height; ++y)
    std::ranges::copy(colors.subspan(y * row_bytes, row_bytes),
                      &colors_[sizeof(Ink) * (std::size_t{size_.width} * (box.top + y) + box.left)]);
}

int Sheet::width_of(std::string_view text, int height) {
  float width = 0;
  for (const char letter : printable(text)) width += advance_of(sheet_font(), letter, height);
  return static_cast<int>(std::ceil(width));
}

void Sheet::write(int x, int y, std::string_view text, const Pen& pen, Align align) {
  if (align != Align::Left) x -= width_of(text, pen.height) / (align == Align::Center ? 2 : 1);
  write_outlines(*this, sheet_font(), x, y, printable(text), pen);
}

void Sheet::send_to(Sink& sink) const {
  sink.begin({size_});
  sink.write({size_.height, colors_, {}});
  sink.finish();
}

}  // namespace escapade
