// Handles the tables that name an enum's values, from which parsing, help and reports all come.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace escapade {

template <class Value>
struct Named {
  std::string_view name;
  Value value;
};

template <class Table>
std::vector<std::string_view> names_in(const Table& table) {
  std::vector<std::string_view> names;
  names.reserve(table.size());
  for (const auto& row : table) names.push_back(row.name);
  return names;
}

template <class Table, class Value>
std::string_view name_of(const Table& table, Value value) {
  for (const auto& row : table) {
    if (row.value == value) return row.name;
  }
  throw std::logic_error("a value is missing from its table of names");
}

// Accepts a name in any letter case. The InputError for an unknown name lists the choices.
template <class Table>
auto parse_name(const Table& table, std::string_view text) {
  const std::string name = lower_case(trim(text));
  for (const auto& row : table) {
    if (row.name == name) return row.value;
  }
  throw InputError("choose {}", list_choices(names_in(table)));
}

// Returns the row whose name is the path's extension, in any letter case, or null.
template <class Table>
const auto* row_for_extension(const Table& table, std::string_view path) {
  const auto found = std::ranges::find_if(table, [&](const auto& row) { return lower_case(path).ends_with(row.name); });
  return found == table.end() ? nullptr : &*found;
}

constexpr std::array<Named<bool>, 2> switches{{{"on", true}, {"off", false}}};

}  // namespace escapade
