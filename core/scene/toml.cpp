#include "scene/toml.hpp"

#include <toml++/toml.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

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

}  // namespace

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
