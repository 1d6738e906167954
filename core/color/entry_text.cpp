#include "color/entry_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"

namespace escapade {
namespace {

// Finds the first of the letters that is outside double quotes, or else gives the text's size.
std::size_t find_unquoted(std::string_view text, std::string_view letters) {
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    is_quoted = is_quoted != (text[at] == '"');
    if (!is_quoted && letters.find(text[at]) != std::string_view::npos) return at;
  }
  return text.size();
}

struct JoinedLine {
  unsigned number = 0;
  std::string text;
};

std::vector<JoinedLine> joined_lines(std::string_view text) {
  std::vector<JoinedLine> lines;
  bool continues = false;
  for (const auto& [number, whole] : uncommented_lines(text)) {
    std::string_view line = trim(whole.substr(0, find_unquoted(whole, ";")));
    if (!continues) lines.push_back({number, ""});
    continues = line.ends_with('\\');
    line.remove_suffix(continues ? 1 : 0);
    lines.back().text += line;
  }
  return lines;
}

// Takes words up to the closing brace or the end of the line.
void take_words(std::string_view& line, unsigned number, TextEntry& entry) {
  while (!line.empty() && !entry.is_closed) {
    const std::string_view word = line.substr(0, find_unquoted(line, " \t}"));
    entry.is_closed = line.substr(word.size()).starts_with('}');
    line.remove_prefix(std::min(word.size() + 1, line.size()));
    if (word.empty()) continue;
    const std::size_t equals = word.find('=');
    entry.words.push_back({number, lower_case(word.substr(0, equals))});
    if (equals != std::string_view::npos) entry.words.back().value = word.substr(equals + 1);
  }
}

bool is_other_entry(const TextEntry& entry) {
  const std::string name = lower_case(entry.name);
  return name == "comment" || name.starts_with("frm:") || name.starts_with("ifs:") || name.starts_with("lsys:");
}

std::string some_names(const std::vector<TextEntry>& entries) {
  constexpr std::size_t most_shown = 6;
  std::vector<std::string> names;
  for (const TextEntry& entry : std::span(entries).first(std::min(entries.size(), most_shown)))
    names.push_back(shown(entry.name));
  return fmt::format("{}{}", fmt::join(names, ", "), entries.size() > most_shown ? ", ..." : "");
}

const TextEntry& entry_named(const std::vector<TextEntry>& entries, std::string_view wanted) {
  std::vector<std::string> names(entries.size());
  std::ranges::transform(entries, names.begin(), [](const TextEntry& entry) { return lower_case(entry.name); });
  const auto named = std::ranges::find(names, lower_case(trim(wanted)));
  if (named != names.end()) return entries[named - names.begin()];
  const std::size_t number = number_in<std::size_t>(wanted).value_or(0);
  if (number >= 1 && number <= entries.size()) return entries[number - 1];
  throw InputError(
      "it has no entry {}; {}", shown(wanted),
      suggestion(wanted, {names.begin(), names.end()}, "{}",
                 fmt::format("give a number up to {}, or a name: {}", entries.size(), some_names(entries))));
}

}  // namespace

const EntryWord* TextEntry::find(std::string_view key) const {
  const auto found = std::ranges::find(words.rbegin(), words.rend(), key, &EntryWord::key);
  return found == words.rend() ? nullptr : &*found;
}

std::vector<TextEntry> text_entries(std::string_view text) {
  const std::vector<JoinedLine> lines = joined_lines(text);
  const bool has_braces =
      std::ranges::any_of(lines, [](const JoinedLine& line) { return line.text.find('{') != std::string::npos; });
  std::vector<TextEntry> entries(has_braces || lines.empty() ? 0 : 1, TextEntry{.line = 1});
  std::string_view before;  // A name may have a line to itself.
  for (const auto& [number, whole] : lines) {
    for (std::string_view line = whole; !line.empty();) {
      const std::size_t brace = find_unquoted(line, "{}");
      if (line.substr(brace).starts_with('{')) {
        const std::string_view name = trim(line.substr(0, brace));
        entries.push_back({std::string(name.empty() ? before : name), number});
        before = {};
        line.remove_prefix(brace + 1);
      } else if (entries.empty() || entries.back().is_closed) {
        before = std::exchange(line, {});
      } else {
        take_words(line, number, entries.back());
      }
    }
  }
  if (!has_braces && !entries.empty()) entries.back().is_closed = true;
  std::erase_if(entries, is_other_entry);
  return entries;
}

ChosenEntry choose_entry(const std::vector<TextEntry>& entries, std::string_view file_name, std::string_view wanted) {
  ChosenEntry chosen{wanted.empty() ? entries.front()
                                    : with_context(file_name, [&] { return entry_named(entries, wanted); })};
  if (!chosen.entry.is_closed) {
    throw InputError("{}:{}: the entry {} has no closing brace; copy all of it, up to its }}", file_name,
                     chosen.entry.line, shown(chosen.entry.name));
  }
  if (wanted.empty() && entries.size() > 1) {
    chosen.warning = fmt::format("{0}: this is the first of {1} entries ({2}); choose one as {0}#NAME", file_name,
                                 entries.size(), some_names(entries));
  }
  return chosen;
}

EntryFile open_entry_file(const std::string& path) try {
  return {InputFile(path), path, ""};
} catch (const InputError&) {
  const std::size_t mark = path.rfind('#');
  if (mark == std::string::npos || path.size() > PATH_MAX) throw;
  EntryFile opened = open_entry_file(path.substr(0, mark));
  opened.entry = path.substr(opened.path.size() + 1);
  return opened;
}

void refuse_entry(std::string_view file_name, std::string_view entry) {
  if (!entry.empty())
    throw InputError("{}: only .par and .ugr files have entries; leave out #{}", file_name, shown(entry));
}

}  // namespace escapade
