// Reads and writes the keys of Kalles Fraktaler's files that give a look.
#pragma once

#include "interop/key_file.hpp"

namespace escapade {

// A look holds these keys only as layers, and a later file may change one of them. The defaults are the program's
// for a file that lacks them.
struct KfLookMemory {
  std::uint64_t method = 0;
  std::uint64_t differences = 0;
  bool has_slopes = false;
  double slope_power = 50, slope_ratio = 20, slope_angle = 45;
  double phase_strength = 0;
  bool has_triangle = false;
  bool has_made_layers = false;
  bool imports_as_1_0 = false;  // Release 1.0.0 made --coloring distance and --relief of these keys, and no layers.
};

struct KeyDefault {
  std::string_view key;
  double usual;
  std::string_view feature;
};

inline bool is_unusual(const KeyFile& file, const KeyDefault& row) {
  constexpr double any_number = 1e300;
  return file.real(row.key, -any_number, any_number).value_or(row.usual) != row.usual;
}

template <class Value>
std::string kf_line(std::string_view key, const Value& value) {
  return fmt::format("{}: {}\r\n", key, value);
}

void import_kf_look(KeyFile& file, KfLookMemory& memory, Look& look);
std::string kf_look_lines(const Look& look);

}  // namespace escapade
