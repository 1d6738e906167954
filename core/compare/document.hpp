// Holds a study's paragraphs, tables and records, and writes them as text, Markdown, JSON or CSV.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <variant>
#include <vector>

namespace escapade {

// The first row is the heading. The first column holds names, and the others figures.
using Table = std::vector<std::vector<std::string>>;

struct Document {
  std::vector<std::variant<std::string, Table>> blocks;  // Text and Markdown show these paragraphs and tables.
  nlohmann::ordered_json data;                           // The data's "rows" are objects with the same keys.
};

std::string as_text(const Document& document);
std::string as_markdown(const Document& document);
std::string as_json(const Document& document);
// Writes the rows' scalar fields. Strings are escaped so that no spreadsheet takes one for a formula.
std::string as_csv(const Document& document);

}  // namespace escapade
