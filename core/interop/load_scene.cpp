#include "interop/load_scene.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "base/error.hpp"
#include "base/input_file.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "image/metadata.hpp"
#include "interop/f3/import.hpp"
#include "interop/kf/import.hpp"
#include "scene/scene_file.hpp"
#include "scene/settings.hpp"
#include "scene/toml_entries.hpp"

namespace escapade {
namespace {

// Room for an extent and a Julia constant whose numbers all have the most digits.
constexpr std::uint64_t most_scene_bytes = std::uint64_t{8} << 20;
constexpr std::size_t most_quantiles = 65'536;

// A section and a key, as key_spelling has them.
using Place = std::pair<std::string, std::string>;

const Place format_place{"", "format"};
const Place digest_place{"survey", "digest"};
const Place surveyed_limit_place{"survey", "max_iter"};
const Place quantiles_place{"survey", "quantiles"};

Place place_of(const Setting<Scene>& setting) { return {lower_case(setting.group), key_spelling(setting.name)}; }
Place place_of(const TomlEntry& entry) { return {key_spelling(entry.section), key_spelling(entry.key)}; }

std::vector<Place> known_places() {
  std::vector<Place> places{format_place};
  for (const Setting<Scene>& setting : scene_settings()) places.push_back(place_of(setting));
  places.insert(places.end(), {digest_place, surveyed_limit_place, quantiles_place});
  return places;
}

std::string whereabouts(const Place& place) {
  return place.first.empty() ? "at the top of the file" : fmt::format("under [{}]", place.first);
}

void check_section(const TomlEntry& entry) {
  const std::vector<std::string> of_settings = scene_sections();
  std::vector<std::string_view> sections(of_settings.begin(), of_settings.end());
  sections.emplace_back(quantiles_place.first);
  if (std::ranges::count(sections, key_spelling(entry.key)) > 0) return;
  throw InputError("[{}] is not a section; did you mean [{}]?", shown(entry.key), nearest_word(entry.key, sections));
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
  const std::string key(nearest_word(place.second, keys));
  if (std::ranges::count(places, Place(place.first, key)) > 0) {
    throw InputError("{} is not a key; did you mean {}?", shown(entry.key), key);
  }
  const std::string home = whereabouts(*std::ranges::find(places, key, &Place::second));
  if (key == place.second) throw InputError("{} is in the wrong place; put it {}", entry.key, home);
  throw InputError("{} is not a key; did you mean {}, {}?", shown(entry.key), key, home);
}

void check_format(std::string_view text) {
  if (parse_count(text, 1, std::numeric_limits<std::uint32_t>::max()) <= scene_format) return;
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

// A source whose keys are all known.
class CheckedSource {
 public:
  CheckedSource(const SceneSource& source, std::span<const TomlEntry> entries)
      : name_(source.name), folder_(source.folder) {
    if (entries.empty()) throw InputError("{}: the scene is empty; give a file with a setting in it", name_);
    // A newer format may have other keys, so it is the first thing to tell.
    for (const TomlEntry& entry : entries) {
      if (place_of(entry) == format_place && !entry.is_table) {
        with_context(spelling_of(entry), [&] { check_format(entry.value); });
      }
    }
    for (const TomlEntry& entry : entries) with_context(line_of(entry), [&] { add(entry); });
  }

  void apply_to(Scene& scene) const {
    std::map<std::string_view, std::string> given;
    std::map<std::string_view, const TomlEntry*> origins;
    for (const Setting<Scene>& setting : scene_settings()) {
      const TomlEntry* const entry = origins[setting.name] = find(place_of(setting));
      if (entry == nullptr) continue;
      const bool is_path = setting.is_path != nullptr && setting.is_path(entry->value);
      given[setting.name] = is_path ? (folder_ / entry->value).string() : entry->value;
    }
    // A message shows a key and a path as the file has them. Rivals are refused at the line of the second.
    std::vector<std::string_view> names;
    apply_settings(scene_settings(), given, scene, [&](std::string_view name, std::string_view) {
      names.push_back(name);
      with_context(line_of(*origins[name]), [&] { check_together(names, ""); });
      return spelling_of(*origins[name]);
    });
  }

  // The scene of this source alone, if it holds a survey that still describes it.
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
    return survey;
  }

  void add(const TomlEntry& entry) {
    if (entry.is_item) throw InputError("{}", plain_lists_only);
    if (entry.is_table && entry.section.empty()) return check_section(entry);
    check_key(entry);
    const auto [earlier, is_new] = entries_.emplace(place_of(entry), entry);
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
  std::map<Place, TomlEntry> entries_;
};

std::string decoded(const SceneSource& source) {
  try {
    return decode_text(source.toml);
  } catch (const InputError& error) {
    throw InputError("{}: {}", source.name, error.what());
  }
}

}  // namespace

SceneSource read_scene_source(const std::string& path) {
  SceneSource source{path == "-" ? "standard input" : path, "", std::filesystem::path(path).parent_path()};
  try {
    InputFile file(path);
    const std::string magic = file.read(magic_bytes);
    source.toml =
        is_picture(magic) ? carried_scene(file, magic, most_scene_bytes) : magic + file.read_rest(most_scene_bytes);
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.empty() ? shown(path) : source.name, error.what());
  }
  return source;
}

Scene scene_of(std::span<const SceneSource> sources, const std::function<void(Scene&)>& adjust,
               const std::function<void(std::string_view)>& warn) {
  Scene scene;
  std::vector<Scene> surveyed;
  KfImport kf;
  F3Import f3;
  for (const SceneSource& source : sources) {
    const std::string text = decoded(source);
    std::optional<std::string> warning;
    if (is_kf_text(text, source.name)) {
      warning = kf.apply(text, source.name, scene);
    } else if (const std::vector<TomlEntry> entries = toml_entries(text, source.name); is_f3_toml(entries)) {
      warning = f3.apply(entries, source.name, &source == sources.data(), scene);
    } else {
      const CheckedSource checked(source, entries);
      checked.apply_to(scene);
      if (auto alone = checked.surveyed_scene()) surveyed.push_back(std::move(*alone));
    }
    if (warning && warn) warn(*warning);
  }
  if (adjust) adjust(scene);
  for (const Scene& alone : surveyed) {
    if (survey_key(alone) == survey_key(scene)) scene.survey = alone.survey;
  }
  return scene;
}

}  // namespace escapade
