// The findings of a study as paragraphs, tables and records, and the four forms that they are written in.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <variant>
#include <vector>

namespace escapade {

// The first row is the heading. The first column holds names, and the others figures.
using Table = std::vector<std::vector<std::string>>;

struct Document {
  std::vector<std::variant<std::string, Table>> blocks;  // For people.
  nlohmann::ordered_json data;                           // For programs. Its "rows" are objects with the same keys.
};

std::string as_text(const Document& document);
std::string as_markdown(const Document& document);
std::string as_json(const Document& document);
// The rows' numbers, texts and truth values. No spreadsheet takes one of the texts for a formula.
std::string as_csv(const Document& document);

}  // namespace escapade
