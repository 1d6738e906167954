// Reads Fraktaler 3's parameters into a scene.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "scene/scene.hpp"
#include "scene/toml_entries.hpp"

namespace escapade {

class KeyFile;

// Whether the TOML has a key of Fraktaler's, and no section of escapade's.
bool is_f3_toml(std::span<const TomlEntry> entries);

// Takes files in turn, and remembers what a scene cannot of the earlier ones.
class F3Import {
 public:
  // Fraktaler leaves its defaults out of a file. The first source of all, and any with a location, take them for what
  // nothing has set yet. Returns the file's warning. Throws InputError.
  std::optional<std::string> apply(std::span<const TomlEntry> entries, const std::string& name, bool is_first,
                                   Scene& scene);

 private:
  void import_transform(const KeyFile& file, Framing& framing);
  void import_image(const KeyFile& file, Scene& scene);

  bool has_radius_ = false;
  bool flipped_ = false;
  std::uint64_t subsampling_ = 1;
  std::uint64_t supersampling_ = 1;
};

}  // namespace escapade
