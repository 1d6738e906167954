// The `Key: value` text of Kalles Fraktaler's locations and palettes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "color/palette.hpp"

namespace escapade {

struct KfEntry {
  unsigned line = 0;
  std::string key;    // As the file spells it.
  std::string value;  // Trimmed, and may be empty. A shader's escapes are undone.
};

// The entries of decoded text, in order; a key may come twice. Comments and lines of prose are passed over. A line that
// looks like a mistyped entry, or like the rest of a number, throws InputError as "NAME:LINE: cause".
std::vector<KfEntry> kf_entries(std::string_view text, std::string_view name);

// From the value of `Colors`: blue, green and red for each key. Throws InputError; the caller adds the line.
Palette kf_palette(std::string_view colors);

}  // namespace escapade
