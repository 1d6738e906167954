// Reads the `Key: value` text of Kalles Fraktaler's locations and palettes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "color/palette.hpp"

namespace escapade {

struct KfEntry {
  unsigned line = 0;
  std::string key;    // The key keeps the file's spelling.
  std::string value;  // The value is trimmed, and may be empty. A shader's escapes are undone.
};

// Lists the entries of decoded text, in order; a key may come twice. Comments and prose are ignored. A line that
// looks like a mistyped entry, or like the rest of a number, throws InputError as "NAME:LINE: cause".
std::vector<KfEntry> kf_entries(std::string_view text, std::string_view name);

// Cuts off a remark, which starts with #, // or ; after a blank.
std::string_view without_remark(std::string_view value);
// Throws InputError for a line that is only numbers, since it may be the rest of a long one. The caller adds the line.
void refuse_stray_number(std::string_view line);

// Reads the value of `Colors`: blue, green and red for each key. Throws InputError; the caller adds the line.
Palette kf_palette(std::string_view colors);

}  // namespace escapade
