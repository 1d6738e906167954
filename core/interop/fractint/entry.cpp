// Reads an entry of a Fractint .par file.
#include "interop/fractint/entry.hpp"

#include <algorithm>

#include "color/entry_text.hpp"
#include "interop/formats.hpp"

namespace escapade {
namespace {

constexpr std::uint64_t fractint_default_limit = 150;

// These keys say how Fractint works, or matter only to settings that are refused or noted.
constexpr std::string_view harmless_fractint_keys =
    "reset float screencoords orbitcorners orbitdrawmode orbitinterval polyphony periodicity symmetry mathtolerance "
    "sound hertz cyclerange cyclelimit proximity fillcolor "
    "function formulafile formulaname rseed showdot showorbit orbitdelay savename savetime video batch overwrite "
    "comment maxcolorres recordcolors nobof aspectdrift olddemmcolors";

bool is_fractint_entry(const TextEntry& entry) {
  return std::ranges::any_of(entry.words, [](const EntryWord& word) {
    return word.key == "reset" || (word.value && is_listed(word.key, "type center-mag corners"));
  });
}

// As in Fractint, a later word replaces an earlier one, and there is one way to give the view.
KeyFile keys_of_entry(const TextEntry& entry, const std::string& name) {
  KeyFile file(name);
  for (const EntryWord& word : entry.words) {
    if (!word.value && word.key != "reset") {
      throw InputError("{}:{}: {} has no value; write key=value without spaces, and end a line that goes on with \\",
                       name, word.line, shown(word.key));
    }
    const bool is_view = word.key == "corners" || word.key == "center-mag";
    if (is_view && word.value->empty()) continue;
    if (is_view) file.erase(word.key == "corners" ? "center-mag" : "corners");
    file.erase(word.key);
    file.add(word.key, word.value.value_or(""), word.line);
  }
  return file;
}

void refuse_other_fractint_shapes(const KeyFile& file) {
  if (lower_case(file.text("bailoutest").value_or("mod")) != "mod")
    file.refuse("bailoutest", "only mod is supported; delete it to draw with that");
  if (!is_listed(lower_case(file.text("3d").value_or("no")), "n*"))
    file.refuse("3d", "3D is not supported; delete it to draw without");
  if (is_listed(lower_case(file.text("passes").value_or("")), "o*"))
    file.refuse("passes", "drawing orbits is not supported; delete it to draw the set");
  file.read("invert", [](const std::string& text) {
    if (fractint_numbers(text, 1, 3).front().sign() != 0)
      throw InputError("inversion is not supported; delete it to draw without");
  });
}

std::vector<std::string> import_fractint_entry(const TextEntry& entry, const SceneSource& source, Scene& scene) {
  KeyFile file = keys_of_entry(entry, source.name);
  const std::string_view default_corners = import_fractint_formula(file, scene);
  refuse_other_fractint_shapes(file);
  import_fractint_corners(default_corners, scene);
  file.read("corners", [&](const std::string& text) { import_fractint_corners(text, scene); });
  file.read("center-mag", [&](const std::string& text) { import_fractint_center(text, scene); });
  scene.iteration.max_iter = fractint_default_limit;
  file.set(scene, "maxiter", "max-iter");
  if (!scene.iteration.max_iter) file.refuse("maxiter", "use a whole number");
  import_fractint_look(file, source.folder, scene);
  file.ignore_unread(harmless_fractint_keys);
  return file.warnings();
}

}  // namespace

std::vector<Decimal> fractint_numbers(std::string_view text, std::size_t least, std::size_t most) {
  if (text.ends_with('/')) text.remove_suffix(1);
  const std::vector<std::string_view> parts = split(text, '/');
  if (parts.size() < least || parts.size() > most)
    throw InputError("give {} to {} numbers, with / between them", least, most);
  return {parts.begin(), parts.end()};
}

// In TOML, a brace comes after an equals sign, and no key is one of Fractint's.
bool is_fractint_text(std::string_view text, const SceneSource& /*source*/) {
  const auto is_whole_entry = [](const TextEntry& entry) {
    const bool has_view = entry.find("center-mag") != nullptr || entry.find("corners") != nullptr;
    return is_fractint_entry(entry) && (entry.name.empty() ? has_view : entry.name.find('=') == std::string::npos);
  };
  return std::ranges::any_of(text_entries(text), is_whole_entry);
}

std::vector<std::string> import_fractint(std::string_view text, const SceneSource& source, Import& state) {
  std::vector<TextEntry> entries = text_entries(text);
  std::erase_if(entries, std::not_fn(is_fractint_entry));
  const ChosenEntry chosen = choose_entry(entries, source.name, source.entry);
  try {
    std::vector<std::string> warnings = import_fractint_entry(chosen.entry, source, state.scene);
    if (!chosen.warning.empty()) warnings.insert(warnings.begin(), chosen.warning);
    return warnings;
  } catch (const InputError& error) {
    if (chosen.warning.empty()) throw;
    throw InputError("{}\n{}", error.what(), chosen.warning);
  }
}

}  // namespace escapade
