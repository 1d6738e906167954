#include "compare/sheet.hpp"

#include <stb_easy_font.h>
#include <stb_truetype.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "device/small_files.hpp"

namespace escapade {
namespace {

std::string printable(std::string_view text) {
  std::string letters(text);
  std::ranges::replace_if(
      letters, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
  return letters;
}

std::optional<stbtt_fontinfo> open_font(const std::string& bytes) {
  stbtt_fontinfo font{};
  constexpr std::size_t least_bytes = 1024;
  if (bytes.size() < least_bytes) return std::nullopt;
  if (stbtt_InitFont(&font, reinterpret_cast<const unsigned char*>(bytes.data()), 0) == 0) return std::nullopt;
  return font;
}

float advance_of(const stbtt_fontinfo& font, char letter, int height) {
  int advance = 0;
  stbtt_GetCodepointHMetrics(&font, letter, &advance, nullptr);
  return static_cast<float>(advance) * stbtt_ScaleForPixelHeight(&font, static_cast<float>(height));
}

// The pixel font is sharp only at whole scales.
int pixel_font_scale(int height) { return std::max(1, (height + 4) / 11); }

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

void write_pixels(Sheet& sheet, int left, int y, std::string text, const Pen& pen) {
  struct Corner {
    float x, y, z;
    std::uint32_t color;
  };
  constexpr std::size_t most_quads_a_letter = 16;
  std::vector<std::array<Corner, 4>> quads(text.size() * most_quads_a_letter);
  stb_easy_font_spacing(0);
  quads.resize(
      stb_easy_font_print(0, 0, text.data(), nullptr, quads.data(), static_cast<int>(quads.size() * sizeof quads[0])));
  const int scale = pixel_font_scale(pen.height);
  const auto scaled = [&](float length) { return static_cast<int>(length) * scale; };
  for (const auto& quad : quads) {
    sheet.fill({left + scaled(quad[0].x), y + scaled(quad[0].y - 4), scaled(quad[2].x - quad[0].x),
                scaled(quad[2].y - quad[0].y)},
               pen.ink);
  }
}

}  // namespace

std::string system_font() {
  for (const char* name : {"truetype/dejavu/DejaVuSans.ttf", "dejavu-sans-fonts/DejaVuSans.ttf", "TTF/DejaVuSans.ttf",
                           "truetype/liberation/LiberationSans-Regular.ttf"}) {
    const auto bytes = try_read(std::filesystem::path("/usr/share/fonts") / name, 16U << 20);
    if (bytes && open_font(*bytes)) return *bytes;
  }
  return "";
}

Sheet::Sheet(Size size, Ink paper, std::string font) : size_(size), font_(std::move(font)) {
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

int Sheet::width_of(std::string_view text, int height) const {
  std::string letters = printable(text);
  const auto font = open_font(font_);
  if (!font) return stb_easy_font_width(letters.data()) * pixel_font_scale(height);
  float width = 0;
  for (const char letter : letters) width += advance_of(*font, letter, height);
  return static_cast<int>(std::ceil(width));
}

void Sheet::write(int x, int y, std::string_view text, const Pen& pen, Align align) {
  if (align != Align::Left) x -= width_of(text, pen.height) / (align == Align::Center ? 2 : 1);
  if (const auto font = open_font(font_)) return write_outlines(*this, *font, x, y, printable(text), pen);
  write_pixels(*this, x, y, printable(text), pen);
}

void Sheet::send_to(Sink& sink) const {
  sink.begin({size_});
  sink.write({size_.height, colors_, {}});
  sink.finish();
}

}  // namespace escapade
