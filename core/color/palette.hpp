// Declares palettes, which are rings of key colors, and parses them as users give them.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "color/oklab.hpp"

namespace escapade {

constexpr std::size_t kf_table_entries = 1024;

// The ring goes from key to key smoothly in Oklab; by half a cosine wave of sRGB levels, through a color
// table, as in Kalles Fraktaler; or in steps.
enum class Blend { Oklab, Cosine, None };

struct Palette {
  std::string name;            // Only a built-in palette has a name.
  std::vector<unsigned> keys;  // Keys are 0xRRGGBB.
  Blend blend = Blend::Oklab;
  std::string file;            // The palette was read from this path, if any. The path is no part of a scene.
  bool is_chosen = true;       // The default palette is not, and gives way to one that suits the coloring.
  std::vector<double> places;  // Each key lies at one of these turns, which never fall. Without any, they lie evenly.
  std::string warning;         // Reading the file may leave a warning, for whoever loads the scene to pass on.

  // Palettes are equal when their colors are, wherever they came from.
  friend bool operator==(const Palette& one, const Palette& other) {
    return one.keys == other.keys && one.blend == other.blend && one.places == other.places;
  }
};

std::span<const Palette> built_in_palettes();
Palette default_palette();
Palette palette_for_roots();

// Gives the palette that runs from its first key at 0 to its last at 1, and does not turn back.
Palette as_ramp(Palette palette);

// Gives `size` colors at even spaces around the ring, starting at the first key.
std::vector<LinearRgb> sample_ring(const Palette& palette, std::size_t size);

// Both parsers throw InputError with the cause and the fix, and the caller adds the flag or the line. A color is #rgb
// or #rrggbb, with or without the #.
unsigned parse_color(std::string_view text);
// A palette is a built-in name, a list of colors, each perhaps with a place as in f80@0.25, or the path of a palette
// file or a picture. FILE#NAME is one entry of a file that has many.
Palette parse_palette(std::string_view text);

// Tells whether parse_palette takes the text for a path, which it does when there is a slash in it, or a dot
// that is not part of a place.
bool names_palette_file(std::string_view text);

// Gives the keys as parse_palette reads them.
std::vector<std::string> key_texts(const Palette& palette);
// Writes a color as "#rrggbb".
std::string color_text(unsigned code);

}  // namespace escapade
