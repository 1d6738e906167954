#include "scene/scene_file.hpp"

#include <algorithm>
#include <map>

#include "base/digest.hpp"
#include "scene/look_settings.hpp"
#include "scene/settings.hpp"
#include "scene/toml.hpp"

namespace escapade {
namespace {

// The format number rises when a file would mean something else to an earlier release.
constexpr unsigned scene_format = 1;
constexpr std::size_t most_quantiles = 65'536;
constexpr std::string_view layer_section = "layer";

// `spell` writes an item as TOML. A long array takes several lines.
template <class Items, class Spell>
std::string toml_array(const Items& items, const Spell& spell) {
  constexpr std::size_t width = 100;
  std::vector<std::string> values(items.size());
  std::ranges::transform(items, values.begin(), spell);
  std::string line = fmt::format("[{}]", fmt::join(values, ", "));
  if (line.size() <= width) return line;
  std::string lines = "[";
  std::size_t column = width;
  for (const std::string& value : values) {
    if (column + value.size() + 2 > width) {
      lines += "\n ";
      column = 1;
    }
    lines += ' ' + value + ',';
    column += value.size() + 2;
  }
  return lines + "\n]";
}

// Gives the value as TOML, or nothing while another setting stands in for this one.
std::string toml_of(const Printed& value) {
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  if (const auto* count = std::get_if<std::uint64_t>(&value)) return std::to_string(*count);
  if (const auto* number = std::get_if<double>(&value)) return toml_real(*number);
  if (const auto* text = std::get_if<std::string>(&value)) return toml_string(*text);
  const auto* list = std::get_if<std::vector<std::string>>(&value);
  return list != nullptr ? toml_array(*list, toml_string) : "";
}

// Writes a line for each setting of the group that has a value.
template <class Target>
std::string lines_of(std::span<const Setting<Target>> settings, std::string_view group, const Target& target) {
  std::string text;
  for (const Setting<Target>& setting : settings) {
    const std::string value = lower_case(setting.group) == group ? toml_of(setting.print(target)) : "";
    if (!value.empty()) text += fmt::format("{} = {}\n", key_spelling(setting.name), value);
  }
  return text;
}

// A survey holds for any size, so the size is in neither key.
std::string key_of(const Scene& scene, bool of_look) {
  const Scene defaults;
  std::string cache_key;
  for (const Setting<Scene>& setting : scene_settings()) {
    if ((setting.affects == Affects::Colors) != of_look || setting.name == "size") continue;
    const std::string value = toml_of(setting.print(scene));
    if (!value.empty() && value != toml_of(setting.print(defaults)))
      cache_key += fmt::format("{}={}\n", setting.name, value);
  }
  return cache_key;
}

// A file stores this checksum with its survey, which tells when the file has been edited since.
std::string survey_digest(const Scene& scene) { return fmt::format("{:08x}", crc32_of(survey_key(scene))); }

// A place in a file is a section and a key, as key_spelling has them.
using Place = std::pair<std::string, std::string>;

const Place format_place{"", "format"};
const Place digest_place{"survey", "digest"};
const Place surveyed_limit_place{"survey", "max_iter"};
const Place quantiles_place{"survey", "quantiles"};
const Place turns_place{"survey", "turns"};

template <class Target>
Place place_of(const Setting<Target>& setting) {
  return {lower_case(setting.group), key_spelling(setting.name)};
}
Place place_of(const TomlEntry& entry) { return {key_spelling(entry.section), key_spelling(entry.key)}; }

std::vector<Place> known_places() {
  std::vector<Place> places{format_place};
  for (const Setting<Scene>& setting : scene_settings()) places.push_back(place_of(setting));
  places.insert(places.end(), {digest_place, surveyed_limit_place, quantiles_place, turns_place});
  return places;
}

void check_section(const TomlEntry& entry) {
  const std::vector<std::string> of_settings = scene_sections();
  std::vector<std::string_view> sections(of_settings.begin(), of_settings.end());
  sections.emplace_back(quantiles_place.first);
  if (std::ranges::count(sections, key_spelling(entry.key)) > 0) return;
  if (close_word(key_spelling(entry.key), {layer_section}))
    throw InputError("each layer is a table in a list; start it with [[layer]]");
  throw InputError("[{}] is not a section; {}", shown(entry.key),
                   suggestion(entry.key, sections, "[{}]", "use " + list_choices(sections)));
}

void check_key(const TomlEntry& entry) {
  static const std::vector<Place> places = known_places();
  const Place place = place_of(entry);
  if (std::ranges::count(places, place) > 0) {
    if (entry.is_table) throw InputError("{0} takes a value, not a table; write {0} = \"...\"", entry.key);
    return;
  }
  std::vector<std::string_view> keys;
  keys.reserve(places.size());
  for (const Place& known : places) keys.emplace_back(known.second);
  const std::string key(close_word(place.second, keys).value_or(""));
  if (key.empty())
    throw InputError("{} is not a key; `escapade info --zoom 1` prints a scene with its keys", shown(entry.key));
  if (std::ranges::count(places, Place(place.first, key)) > 0) {
    throw InputError("{} is not a key; did you mean {}?", shown(entry.key), key);
  }
  const std::string& section = std::ranges::find(places, key, &Place::second)->first;
  const std::string home = section.empty() ? "at the top of the file" : fmt::format("under [{}]", section);
  if (key == place.second) throw InputError("{} is in the wrong place; put it {}", entry.key, home);
  throw InputError("{} is not a key; did you mean {}, {}?", shown(entry.key), key, home);
}

void check_layer_key(const TomlEntry& entry) {
  std::vector<std::string> keys;
  for (const Setting<Layer>& setting : layer_settings()) keys.push_back(key_spelling(setting.name));
  if (std::ranges::count(keys, key_spelling(entry.key)) > 0 && !entry.is_table) return;
  const std::vector<std::string_view> words(keys.begin(), keys.end());
  throw InputError("{} is not a key of a layer; {}", shown(entry.key),
                   suggestion(key_spelling(entry.key), entry.is_table ? std::vector<std::string_view>() : words, "{}",
                              "use " + list_choices(words)));
}

void check_format(std::string_view text) {
  if (parse_count(text, 1, UINT32_MAX) <= scene_format) return;
  throw InputError("the scene is newer than this release, which reads format {}; update escapade", scene_format);
}

std::vector<double> parse_quantiles(std::string_view text) {
  std::vector<double> quantiles;
  if (text.empty()) return quantiles;
  for (const std::string_view part : split(text, ',')) quantiles.push_back(parse_real(part, -1e18, 1e18));
  if (quantiles.size() > most_quantiles || !std::ranges::is_sorted(quantiles)) {
    throw InputError("these must be at most {} numbers in rising order; delete [survey] to have it taken again",
                     most_quantiles);
  }
  return quantiles;
}

// A SceneFile holds the entries of a file, and has checked that all their keys are known.
class SceneFile {
 public:
  SceneFile(std::span<const TomlEntry> entries, std::string name, std::filesystem::path folder)
      : name_(std::move(name)), folder_(std::move(folder)) {
    if (entries.empty()) throw InputError("{}: the scene is empty; give a file with a setting in it", name_);
    // A newer format may have other keys, so its error comes before any about those.
    for (const TomlEntry& entry : entries) {
      if (place_of(entry) == format_place && !entry.is_table) {
        with_context(spelling_of(entry), [&] { check_format(entry.value); });
      }
    }
    for (const TomlEntry& entry : entries) with_context(line_of(entry), [&] { add(entry); });
  }

  // The file's layers replace any earlier ones, but lie over those of a look that it names.
  void apply_to(Scene& scene) const {
    apply(scene_settings(), entries_, scene, scene.warner());
    std::vector<Layer>& layers = scene.look.layers;
    if (!layers_.empty() && find({"look", "look"}) == nullptr) layers.clear();
    for (const Entries& entries : layers_) apply(layer_settings(), entries, layers.emplace_back(), scene.warner());
    if (layers.size() > most_layers)
      throw InputError("{}: with those of its look there are too many layers; use at most {}", name_, most_layers);
  }

  [[nodiscard]] std::optional<Scene> surveyed_scene() const {
    // GCC 12 destroys members twice when a designated initializer throws.
    Scene alone;
    alone.survey = survey();
    if (!alone.survey) return std::nullopt;
    apply_to(alone);
    const TomlEntry* const digest = find(digest_place);
    if (digest != nullptr && digest->value != survey_digest(alone)) return std::nullopt;
    return alone;
  }

 private:
  using Entries = std::map<Place, TomlEntry>;

  template <class Target>
  void apply(std::span<const Setting<Target>> settings, const Entries& entries, Target& target,
             const Warn& warn) const {
    std::map<std::string_view, std::string> given;
    std::map<std::string_view, const TomlEntry*> origins;
    for (const Setting<Target>& setting : settings) {
      const auto found = entries.find(place_of(setting));
      if (found == entries.end()) continue;
      const TomlEntry& entry = *(origins[setting.name] = &found->second);
      const bool is_path = setting.is_path != nullptr && setting.is_path(entry.value);
      given[setting.name] = is_path ? (folder_ / entry.value).string() : entry.value;
    }
    // A message shows a key and a path as the file has them. A conflict is reported at the second setting's line.
    std::vector<std::string_view> names;
    apply_settings(settings, given, target, warn, [&](std::string_view name, std::string_view) {
      names.push_back(name);
      with_context(line_of(*origins[name]), [&] { check_together(names, ""); });
      return spelling_of(*origins[name]);
    });
  }

  [[nodiscard]] std::optional<Survey> survey() const {
    const TomlEntry* const limit = find(surveyed_limit_place);
    const TomlEntry* const quantiles = find(quantiles_place);
    if (limit == nullptr && quantiles == nullptr) return std::nullopt;
    if (limit == nullptr || quantiles == nullptr) {
      throw InputError("{}:{}: [survey] needs max_iter and quantiles; delete it to have it taken again", name_,
                       (limit != nullptr ? limit : quantiles)->line);
    }
    Survey survey;
    survey.max_iter = with_context(spelling_of(*limit), [&] { return parse_count(limit->value, 1, most_steps); });
    survey.quantiles = with_context(spelling_of(*quantiles), [&] { return parse_quantiles(quantiles->value); });
    if (const TomlEntry* const turns = find(turns_place))
      survey.turns = with_context(spelling_of(*turns), [&] { return parse_real(turns->value, 0, 1e9); });
    return survey;
  }

  void add(const TomlEntry& entry) {
    if (entry.is_item && place_of(entry) == Place("", layer_section)) {
      if (layers_.size() == most_layers) throw InputError("there are too many layers; use at most {}", most_layers);
      layers_.emplace_back();
      return;
    }
    if (entry.is_table && entry.section.empty() &&
        (!entry.is_item || close_word(key_spelling(entry.key), {layer_section})))
      return check_section(entry);
    if (entry.is_item) throw InputError("{}", plain_lists_only);
    const bool is_of_layer = place_of(entry).first == layer_section && !layers_.empty();
    is_of_layer ? check_layer_key(entry) : check_key(entry);
    const auto [earlier, is_new] = (is_of_layer ? layers_.back() : entries_).emplace(place_of(entry), entry);
    if (!is_new) throw InputError("{} is on line {} too; keep one of them", entry.key, earlier->second.line);
  }

  [[nodiscard]] const TomlEntry* find(const Place& place) const {
    const auto found = entries_.find(place);
    return found == entries_.end() ? nullptr : &found->second;
  }

  [[nodiscard]] std::string line_of(const TomlEntry& entry) const { return fmt::format("{}:{}", name_, entry.line); }
  [[nodiscard]] std::string spelling_of(const TomlEntry& entry) const {
    return line_of(entry) + ": " + as_assignment(entry.key, entry.value);
  }

  std::string name_;
  std::filesystem::path folder_;
  Entries entries_;
  std::vector<Entries> layers_;
};

}  // namespace

std::string layer_tables(const Look& look) {
  std::string text;
  for (const Layer& layer : look.layers) text += "\n[[layer]]\n" + lines_of(layer_settings(), layer_section, layer);
  return text;
}

std::string to_toml(const Scene& scene) {
  std::string text = fmt::format("format = {}\n", scene_format);
  for (const std::string& section : scene_sections())
    text += fmt::format("\n[{}]\n{}", section, lines_of(scene_settings(), section, scene));
  text += layer_tables(scene.look);
  if (!scene.survey) return text;
  text += fmt::format("\n[survey]\ndigest = {}\nmax_iter = {}\nquantiles = {}\n", toml_string(survey_digest(scene)),
                      scene.survey->max_iter, toml_array(scene.survey->quantiles, toml_real));
  return scene.survey->turns > 0 ? fmt::format("{}turns = {}\n", text, toml_real(scene.survey->turns)) : text;
}

std::string survey_key(const Scene& scene) { return key_of(scene, false); }
std::string look_key(const Scene& scene) { return key_of(scene, true) + layer_tables(scene.look); }
std::string statistics_key(const Scene& scene) {
  return lines_of<StatisticSettings>(statistic_settings(), "look", scene.look.statistics);
}

std::optional<Scene> apply_toml(std::string_view text, const std::string& name, const std::filesystem::path& folder,
                                Scene& scene) {
  const SceneFile file(toml_entries(text, name), name, folder);
  file.apply_to(scene);
  return file.surveyed_scene();
}

}  // namespace escapade
