#include "compare/document.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "render/report.hpp"

namespace escapade {
namespace {

// A name of a file or a device may hold control characters, which become spaces.
std::string escaped(std::string_view text, std::string_view special) {
  std::string safe = backslashed(text, special);
  std::ranges::replace_if(
      safe, [](unsigned char letter) { return letter < ' '; }, ' ');
  return safe;
}

Table padded(Table table, std::string_view special) {
  for (std::size_t column = 0; column < table.front().size(); ++column) {
    std::size_t width = 0;
    for (auto& row : table) {
      row[column] = escaped(row[column], special);
      width = std::max(width, row[column].size());
    }
    for (auto& row : table) {
      row[column] = column == 0 ? fmt::format("{:<{}}", row[column], width) : fmt::format("{:>{}}", row[column], width);
    }
  }
  return table;
}

std::string text_table(const Table& table, std::string_view special) {
  std::string text;
  for (const auto& row : padded(table, special)) text += fmt::format("{}\n", fmt::join(row, "  "));
  return text;
}

std::string markdown_table(const Table& table, std::string_view special) {
  Table rows = padded(table, special);
  std::vector<std::string> rule;
  for (const std::string& heading : rows.front()) {
    rule.push_back(std::string(std::max<std::size_t>(heading.size(), 2) - 1, '-') + (rule.empty() ? "-" : ":"));
  }
  rows.insert(rows.begin() + 1, rule);
  std::string text;
  for (const auto& row : rows) text += fmt::format("| {} |\n", fmt::join(row, " | "));
  return text;
}

std::string blocks_of(const Document& document, std::string_view special,
                      std::string (*write_table)(const Table&, std::string_view)) {
  std::string text;
  for (const auto& block : document.blocks) {
    if (!text.empty()) text += '\n';
    const Table* const table = std::get_if<Table>(&block);
    text += table != nullptr ? write_table(*table, special) : escaped(std::get<std::string>(block), special) + "\n";
  }
  return text;
}

std::string csv_field(const nlohmann::ordered_json& value) {
  if (value.is_null()) return "";
  if (!value.is_string()) return value.dump();
  std::string text = value;
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

std::string as_text(const Document& document) { return blocks_of(document, "", text_table); }

std::string as_markdown(const Document& document) { return blocks_of(document, "\\`*_[]<>|&~", markdown_table); }

std::string as_json(const Document& document) { return text_of(document.data); }

std::string as_csv(const Document& document) {
  std::string text;
  for (const auto& row : document.data.at("rows")) {
    std::vector<std::string> keys;
    std::vector<std::string> fields;
    for (const auto& [key, value] : row.items()) {
      if (value.is_structured()) continue;
      keys.push_back(key);
      fields.push_back(csv_field(value));
    }
    if (text.empty()) text = fmt::format("{}\n", fmt::join(keys, ","));
    text += fmt::format("{}\n", fmt::join(fields, ","));
  }
  return text;
}

}  // namespace escapade
