// Reads the entries of any TOML file, and spells values as TOML.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace escapade {

constexpr std::string_view plain_lists_only =
    "a list holds only numbers and text; write it as [1, 2], and a section as [view]";

// An entry is one key of a TOML file. Its value is still text, so that no digit is lost.
struct TomlEntry {
  std::string section;  // The section is empty at the top of the file.
  std::string key;
  std::string value;  // A boolean is "on" or "off", and commas join the items of an array.
  unsigned line = 0;
  bool is_table = false;  // The key names a section, or a table within one, whose own keys are not listed.
  bool is_item = false;   // The key names a table in a list of them, as [[name]] makes. Its own keys follow it.
};

// Takes decoded text, and throws InputError, which starts with `name` and the line.
// The entries come in the order of their lines.
std::vector<TomlEntry> toml_entries(std::string_view text, std::string_view name);

std::string toml_string(std::string_view text);
// Gives the fewest digits that read back as the same double.
std::string toml_real(double number);

}  // namespace escapade
