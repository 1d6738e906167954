// Reads TOML into a flat list of keys whose values are still text, so that no digit is lost.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace escapade {

struct TomlEntry {
  std::string section;  // Empty at the top of the file.
  std::string key;
  std::string value;  // A boolean is "on" or "off", and commas join the items of an array.
  unsigned line = 0;
  bool is_table = false;  // A section at the top of the file, or a table within one, whose keys are not listed.
  bool is_item = false;   // A table in a list of them, as [[name]] makes. Its keys follow it.
};

constexpr std::string_view plain_lists_only =
    "a list holds only numbers and text; write it as [1, 2], and a section as [view]";

// Takes decoded text. Entries are in the order of their lines.
// Throws InputError, which starts with `name` and the line.
std::vector<TomlEntry> toml_entries(std::string_view text, std::string_view name);

}  // namespace escapade
