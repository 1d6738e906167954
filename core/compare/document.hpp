// The findings of a study as paragraphs, tables and records, and the four forms that they are written in.
#pragma once

#include <array>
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

struct Export {
  std::string_view flag;
  std::string_view help;
  std::string (*write)(const Document&);
};

constexpr std::array<Export, 3> document_exports{{{"export-json", "Write every figure as JSON", as_json},
                                                  {"export-csv", "Write the rows as CSV", as_csv},
                                                  {"export-markdown", "Write the tables as Markdown", as_markdown}}};

}  // namespace escapade
