// Reads files of many entries, each `name { key=value ... }`, as Fractint and Ultra Fractal write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/input_file.hpp"

namespace escapade {

struct EntryWord {
  unsigned line = 0;
  std::string key;                   // The key is in lower case.
  std::optional<std::string> value;  // A word without = has no value.
};

struct TextEntry {
  std::string name;
  unsigned line = 0;
  std::vector<EntryWord> words;
  bool is_closed = false;

  // Returns the last word with this key, or null.
  [[nodiscard]] const EntryWord* find(std::string_view key) const;
};

// Lists the entries of decoded text. A ; starts a comment, and a backslash at a line's end joins the next line. Entries
// named `comment` or `frm:NAME` and the like are left out. Text without braces is one entry with no name.
std::vector<TextEntry> text_entries(std::string_view text);

struct ChosenEntry {
  TextEntry entry;
  std::string warning;  // It says how to choose, if none of several entries was named.
};

// Chooses by a name in any letter case, or else by a number from 1, and takes the first entry if `wanted` is empty.
// There must be an entry. Throws InputError, which starts with `file_name`.
ChosenEntry choose_entry(const std::vector<TextEntry>& entries, std::string_view file_name, std::string_view wanted);

struct EntryFile {
  InputFile file;
  std::string path;
  std::string entry;
};

// Opens FILE or FILE#NAME. A file whose own name has a # comes first. Throws InputError, which does not name the file.
EntryFile open_entry_file(const std::string& path);
// Throws InputError if an entry was named, since a file of this format has none.
void refuse_entry(std::string_view file_name, std::string_view entry);

}  // namespace escapade
