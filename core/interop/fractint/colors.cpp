// Turns the colors of a Fractint entry into a look, in which each count has one key of the palette.
#include <algorithm>
#include <cmath>

#include "color/entry_palettes.hpp"
#include "color/palette_file.hpp"
#include "interop/fractint/entry.hpp"

namespace escapade {
namespace {

constexpr std::size_t small_palette_size = 16;
constexpr unsigned padding_gray = level_of_six_bits(40) * 0x010101;

// An entry names its map as on its author's disk, so the map is looked for beside the entry's file.
std::optional<Palette> named_map(KeyFile& file, const std::filesystem::path& folder, std::string_view path) {
  std::filesystem::path name = path.substr(path.find_last_of("/\\:") + 1);
  name.replace_extension(lower_case(name.extension().string()) == ".map" ? name.extension() : ".map");
  try {
    // The dot keeps a name from meaning standard input.
    return palette_of_file(folder / "." / name);
  } catch (const InputError&) {
    file.note(
        fmt::format("its colors are in {}, which cannot be read; give that file as --palette", shown(name.string())));
    return std::nullopt;
  }
}

// A value above 0 asks for a logarithm, -1 for Fractint's older one, and a value below that for a square root.
std::int64_t log_map_of(const KeyFile& file) {
  const std::string word = lower_case(file.text("logmap").value_or("no"));
  if (is_listed(word, "y* n* o*")) return word[0] == 'y' ? 1 : word[0] == 'o' ? -1 : 0;
  return std::llround(std::trunc(file.real("logmap", -1e15, 1e15).value_or(0)));
}

// Gives the number that picks a count's color, as an expression. A logmap spreads the counts from its size up to the
// step limit over the palette, and never skips a key.
std::string color_number(const KeyFile& file, std::int64_t limit, std::size_t keys) {
  const std::int64_t map = log_map_of(file);
  if (map == 0 || limit < 3) return "count";
  const std::int64_t least = std::abs(map) > 1 ? std::min(std::abs(map), limit - 2) : 0;
  const auto shared = static_cast<double>(keys - (least > 0 ? 2 : 1));
  const auto counts = static_cast<double>(limit - least);
  if (map == -1) return fmt::format("floor({:.9g}*log(max(count, 1))) + 1", shared / std::log(counts));
  if (map < 0)
    return fmt::format("min(count - {0}, floor({1:.9g}*sqrt(count - {0}))) + 1", least, shared / std::sqrt(counts));
  // Releases before 20.02 start one key later.
  const bool starts_later = least > 0 && file.hint("reset").value_or(2002) < 2002;
  return fmt::format("min(count - {}, floor({:.9g}*log(max(count - {}, 1))) + 1)", least - (starts_later ? 1 : 0),
                     shared / std::log(counts), least);
}

void note_other_colorings(KeyFile& file, const Scene& scene) {
  for (const std::string_view key :
       {"outside", "decomp", "biomorph", "potential", "distest", "ranges", "finattract", "logmode"}) {
    const std::string value = lower_case(file.text(key).value_or("no"));
    if (!is_listed(value, "n no iter -1 fly table") && (value != "0" || key == "outside" || key == "biomorph"))
      file.note(fmt::format("{}={} is ignored", key, shown(value)));
  }
  if (scene.iteration.converge) file.note("orbits that converge end by another test");
}

unsigned inside_color(KeyFile& file, const std::vector<unsigned>& keys, std::uint64_t limit) {
  const std::string inside = lower_case(file.text("inside").value_or("1"));
  if (const auto number = number_in<std::size_t>(inside)) return keys[*number % keys.size()];
  if (is_listed(inside, "maxiter -1"))
    return log_map_of(file) != 0 ? keys.back() : keys[(limit - 1) % (keys.size() - 1) + 1];
  file.note(fmt::format("inside={} becomes one color", shown(inside)));
  return keys.front();
}

}  // namespace

void import_fractint_look(KeyFile& file, const std::filesystem::path& folder, Scene& scene) {
  std::optional<Palette> palette;
  file.read("map", [&](const std::string& path) { palette = named_map(file, folder, path); });
  file.read("colors", [&](const std::string& colors) {
    palette = colors.starts_with('@') ? named_map(file, folder, colors.substr(1)) : fractint_palette(colors);
  });
  note_other_colorings(file, scene);
  if (!palette) {
    file.erase("inside");
    file.erase("logmap");
    return;
  }
  std::vector<unsigned>& keys = palette->keys;
  keys.resize(keys.size() == small_palette_size ? keys.size() : fractint_palette_size, padding_gray);
  const std::uint64_t limit = scene.iteration.max_iter.value();
  Look& look = scene.look;
  look.interior = inside_color(file, keys, limit);
  look.coloring = Coloring::None;
  look.palette_scale = 1;
  look.palette_offset = 0;
  // The counts go round all keys but the first.
  look.layers = {{.value = fmt::format("n = max({0}, 1); (n - {1}*floor((n - 0.5)/{1}) + 0.5)/{2}",
                                       color_number(file, static_cast<std::int64_t>(limit), keys.size()),
                                       keys.size() - 1, keys.size())}};
  look.palette = std::move(*palette);
}

}  // namespace escapade
