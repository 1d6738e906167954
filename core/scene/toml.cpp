#include "scene/toml.hpp"

#include <toml++/toml.h>
#include <zlib.h>

#include <algorithm>
#include <map>

#include "scene/settings.hpp"

namespace escapade {
namespace {

// The format number rises when a file would mean something else to an earlier release.
constexpr unsigned scene_format = 1;
constexpr std::size_t most_quantiles = 65'536;
constexpr std::string_view plain_lists_only =
    "a list holds only numbers and text; write it as [1, 2], and a section as [view]";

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
std::string survey_digest(const Scene& scene) {
  const std::string cache_key = survey_key(scene);
  return fmt::format("{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(cache_key.data()), cache_key.size()));
}

// Gives the length of the string that `text` starts with.
std::size_t string_length(std::string_view text) {
  const char quote = text[0];
  const std::string fence(text.starts_with(std::string(3, quote)) ? 3 : 1, quote);
  std::size_t at = fence.size();
  while (at < text.size() && !text.substr(at).starts_with(fence)) at += quote == '"' && text[at] == '\\' ? 2 : 1;
  // A string of several lines may end in quotes of its own.
  return std::min(text.size(), fence.size() == 1 ? at + 1 : text.find_first_not_of(quote, at));
}

// Gives the length of the string, the comment or the single letter that `text` starts with.
std::size_t token_length(std::string_view text) {
  if (text[0] == '#') return text.find('\n');
  return text[0] == '"' || text[0] == '\'' ? string_length(text) : 1;
}

bool starts_number(char letter) { return std::string_view("0123456789+-.").find(letter) != std::string_view::npos; }

// Outside brackets a number runs to the end of its line, which lets 1920x1080 and -0.75,0.1 go bare as well.
std::string_view number_ends(int depth) { return depth > 0 ? ",]}#\r\n" : "#\r\n"; }

// toml++ rounds a number to a double, and refuses a long or a huge one, so each bare number is put in quotes first.
std::string with_numbers_quoted(std::string_view text, std::string_view name) {
  // toml++ recurses once for each dot in a key.
  constexpr unsigned most_dots = 1000;
  std::string quoted;
  char before = '\n';  // `before` is the last letter that is neither blank nor in a comment.
  int depth = 0;
  unsigned dots = 0;
  while (!text.empty()) {
    const char letter = text[0];
    const bool opens_value = before == '=' || (depth > 0 && (before == '[' || before == ','));
    const bool is_number = opens_value && starts_number(letter);
    const std::size_t length = is_number ? text.find_first_of(number_ends(depth)) : token_length(text);
    const std::string_view token = text.substr(0, length);
    quoted += is_number ? toml_string(trim(token)) : token;
    text.remove_prefix(token.size());

    if (letter == '[' || letter == '{') ++depth;
    if (letter == ']' || letter == '}') --depth;
    if (letter != '#' && !trim(token).empty()) before = letter;
    if (letter == '.' && !is_number && ++dots > most_dots) {
      throw InputError("{}: this is not a scene; give a TOML file, or a picture that escapade wrote", name);
    }
  }
  return quoted;
}

// toml++ says only what it expected, so this function adds the fix.
std::string_view advice_for(const toml::parse_error& error) {
  const std::string cause = lower_case(error.description());
  const auto says = [&](std::string_view words) { return cause.find(words) != std::string::npos; };
  if (says("utf-8")) return "a scene is a TOML file saved as UTF-8, or a picture that escapade wrote";
  if (says("redefine")) return "give each key and section once";
  if (says("escape sequence") || says("unicode scalar")) return "put a path that has backslashes in 'single quotes'";
  return R"(write a line as key = "value", with text and colors in straight quotes)";
}

std::string text_of(const toml::node& node, std::string_view name, bool is_item = false) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* truth = node.as_boolean()) return truth->get() ? "on" : "off";
  // Only inf and nan get here unquoted.
  if (const auto* number = node.as_floating_point()) return toml_real(number->get());
  if (is_item || !node.is_array()) throw InputError("{}:{}: {}", name, node.source().begin.line, plain_lists_only);
  std::string items;
  for (const toml::node& item : *node.as_array()) items += text_of(item, name, true) + ',';
  if (!items.empty()) items.pop_back();
  return items;
}

void add_entries(std::vector<TomlEntry>& entries, const toml::table& table, std::string_view section, bool is_top,
                 std::string_view name) {
  for (const auto& [key, node] : table) {
    if (node.is_array_of_tables()) {
      for (const toml::node& item : *node.as_array()) {
        entries.push_back({std::string(section), std::string(key.str()), "", item.source().begin.line, true, true});
        if (is_top) add_entries(entries, *item.as_table(), key.str(), false, name);
      }
      continue;
    }
    entries.push_back({std::string(section), std::string(key.str()), node.is_table() ? "" : text_of(node, name),
                       key.source().begin.line, node.is_table()});
    if (is_top && node.is_table()) add_entries(entries, *node.as_table(), key.str(), false, name);
  }
}

// A place in a file is a section and a key, as key_spelling has them.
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
  const std::string& section = std::ranges::find(places, key, &Place::second)->first;
  const std::string home = section.empty() ? "at the top of the file" : fmt::format("under [{}]", section);
  if (key == place.second) throw InputError("{} is in the wrong place; put it {}", entry.key, home);
  throw InputError("{} is not a key; did you mean {}, {}?", shown(entry.key), key, home);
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

  void apply_to(Scene& scene) const {
    std::map<std::string_view, std::string> given;
    std::map<std::string_view, const TomlEntry*> origins;
    for (const Setting<Scene>& setting : scene_settings()) {
      const TomlEntry* const entry = origins[setting.name] = find(place_of(setting));
      if (entry == nullptr) continue;
      const bool is_path = setting.is_path != nullptr && setting.is_path(entry->value);
      given[setting.name] = is_path ? (folder_ / entry->value).string() : entry->value;
    }
    // A message shows a key and a path as the file has them. A conflict is reported at the second setting's line.
    std::vector<std::string_view> names;
    apply_settings(scene_settings(), given, scene, [&](std::string_view name, std::string_view) {
      names.push_back(name);
      with_context(line_of(*origins[name]), [&] { check_together(names, ""); });
      return spelling_of(*origins[name]);
    });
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

}  // namespace

std::string to_toml(const Scene& scene) {
  std::string text = fmt::format("format = {}\n", scene_format);
  for (const std::string& section : scene_sections()) {
    text += fmt::format("\n[{}]\n", section);
    for (const Setting<Scene>& setting : scene_settings()) {
      if (lower_case(setting.group) != section) continue;
      const std::string value = toml_of(setting.print(scene));
      if (!value.empty()) text += fmt::format("{} = {}\n", key_spelling(setting.name), value);
    }
  }
  if (!scene.survey) return text;
  return text + fmt::format("\n[survey]\ndigest = {}\nmax_iter = {}\nquantiles = {}\n",
                            toml_string(survey_digest(scene)), scene.survey->max_iter,
                            toml_array(scene.survey->quantiles, toml_real));
}

std::string survey_key(const Scene& scene) { return key_of(scene, false); }
std::string look_key(const Scene& scene) { return key_of(scene, true); }

std::vector<TomlEntry> toml_entries(std::string_view text, std::string_view name) {
  std::vector<TomlEntry> entries;
  try {
    add_entries(entries, toml::parse(with_numbers_quoted(text, name)), "", true, name);
  } catch (const toml::parse_error& error) {
    throw InputError("{}:{}: {}; {}", name, error.source().begin.line, error.description(), advice_for(error));
  }
  std::ranges::stable_sort(entries, {}, &TomlEntry::line);
  return entries;
}

std::optional<Scene> apply_toml(std::string_view text, const std::string& name, const std::filesystem::path& folder,
                                Scene& scene) {
  const SceneFile file(toml_entries(text, name), name, folder);
  file.apply_to(scene);
  return file.surveyed_scene();
}

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : backslashed(text, "\"\\")) {
    const auto code = static_cast<unsigned char>(letter);
    quoted += code < ' ' || code == 0x7f ? fmt::format("\\u{:04x}", code) : std::string(1, letter);
  }
  return quoted + '"';
}

// A scene file's reader keeps no sign on zero.
std::string toml_real(double number) { return fmt::format("{}", number == 0 ? 0.0 : number); }

}  // namespace escapade
