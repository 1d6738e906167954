// A row of a table of settings. Flags, help and files all come from such tables.
#pragma once

#include <string>
#include <string_view>

namespace escapade {

template <class Target>
struct Setting {
  std::string_view name;   // The flag is --name.
  std::string_view group;  // The heading in the help.
  std::string form;        // What a value looks like.
  std::string_view help;
  // Throws InputError with the cause and the fix. The caller adds the flag or the line.
  void (*parse)(Target&, std::string_view);

  // The rest is for settings that files hold.
  std::string_view section = {};
  // A TOML value that `parse` reads back, or nothing while another setting stands in for this one.
  std::string (*print)(const Target&) = nullptr;
  // Whether a value is a path, which a file gives relative to itself.
  bool (*is_path)(std::string_view) = nullptr;
};

}  // namespace escapade
