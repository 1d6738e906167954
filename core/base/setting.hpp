// Declares tables of typed settings, from which flags, help, scene files and the library's settings all come.
#pragma once

#include <fmt/ranges.h>

#include <functional>
#include <span>
#include <variant>

#include "base/names.hpp"

namespace escapade {

// The first stage that must run again when a setting changes. A setting that is no part of a scene affects nothing.
enum class Affects { Nothing, Program, Reference, Records, Colors };

// A value as a file holds it. It is empty while another setting stands in for this one.
using Printed = std::variant<std::monostate, bool, std::uint64_t, double, std::string, std::vector<std::string>>;

// Spells a value as its flag takes it.
inline std::string text_of(const Printed& value) {
  return std::visit(
      []<class Value>(const Value& held) -> std::string {
        if constexpr (std::is_same_v<Value, std::monostate>)
          return "";
        else if constexpr (std::is_same_v<Value, bool>)
          return std::string(name_of(switches, held));
        else if constexpr (std::is_same_v<Value, std::vector<std::string>>)
          return fmt::format("{}", fmt::join(held, ","));
        else
          return fmt::format("{}", held);
      },
      value);
}

// Gives a warning for a valid spelling that has a second reading.
using Ambiguity = std::optional<std::string> (*)(std::string_view);

template <class Target>
struct Setting {
  std::string_view name;   // The flag is --name.
  std::string_view group;  // The heading in the help, and in lower case the section of a scene file.
  std::string form;        // What a value looks like.
  std::string help;
  // The parser throws InputError with the cause and the fix, and apply_settings adds the flag or the line.
  std::function<void(Target&, std::string_view)> parse;
  std::function<Printed(const Target&)> print = [](const Target&) { return Printed(); };
  Affects affects = Affects::Nothing;
  // This tells whether a value is a path, which a file gives relative to itself.
  bool (*is_path)(std::string_view) = nullptr;
  Ambiguity ambiguity = nullptr;

  void apply(Target& target, std::string_view text, const Warn& warn) const {
    parse(target, text);
    if (const auto warning = ambiguity != nullptr ? ambiguity(text) : std::nullopt; warning && warn)
      warn(fmt::format("{} {}", name, *warning));
  }
};

// How the values of one type are spelled. numbers/decimal.hpp has the types of numbers.
template <class Value>
struct ValueType {
  std::string form;
  std::function<Value(std::string_view)> parse;
  std::function<Printed(const Value&)> print = [](const Value&) { return Printed(); };
  Ambiguity ambiguity = nullptr;
};

// The values are those of a table of names, which must outlive the type.
template <class Table>
auto choice_type(const Table& table) {
  using Value = decltype(Table::value_type::value);
  const auto print = [&table](Value value) -> Printed {
    if constexpr (std::is_same_v<Value, unsigned>) return std::uint64_t{value};
    if constexpr (std::is_same_v<Value, bool>) return value;
    return std::string(name_of(table, value));
  };
  return ValueType<Value>{fmt::format("{}", fmt::join(names_in(table), "|")),
                          [&table](std::string_view text) { return parse_name(table, text); }, print};
}

// Makes the row of a setting that is one member of its target.
template <class Target, class Member, class Value>
Setting<Target> setting(std::string_view name, std::string_view group, Member Target::*member,
                        const ValueType<Value>& type, std::string help, Affects affects = Affects::Nothing) {
  Setting<Target> row{name, group, type.form, std::move(help)};
  row.parse = [=](Target& target, std::string_view text) { target.*member = type.parse(text); };
  // A member that can be empty is printed only by a type that has a word for that.
  if constexpr (std::is_convertible_v<Member, Value>) {
    row.print = [=](const Target& target) { return type.print(target.*member); };
  }
  row.affects = affects;
  row.ambiguity = type.ambiguity;
  return row;
}

// The setting is empty when it is given as `word`, which leaves it to the program or turns it off.
template <class Value>
ValueType<std::optional<Value>> or_word(std::string_view word, const ValueType<Value>& type) {
  return {type.form,
          [=](std::string_view text) {
            return lower_case(trim(text)) == word ? std::nullopt : std::optional(type.parse(text));
          },
          [=](const std::optional<Value>& value) { return value ? type.print(*value) : std::string(word); },
          type.ambiguity};
}

// Turns a row of a part's table into a row of the whole's.
template <class Whole, class Part>
Setting<Whole> within(Part Whole::*part, const Setting<Part>& row) {
  const auto parse = [=](Whole& whole, std::string_view text) { row.parse(whole.*part, text); };
  const auto print = [=](const Whole& whole) { return row.print(whole.*part); };
  return {row.name, row.group, row.form, row.help, parse, print, row.affects, row.is_path, row.ambiguity};
}

inline std::string as_assignment(std::string_view name, std::string_view value) {
  return fmt::format("{} = {}", name, shown(value));
}

// Applies those pairs of a name and a value that the table has, in the table's order, and returns their names.
// `spelling` is called before each pair is parsed, and gives it as the user wrote it, for the start of an InputError.
template <class Target, class Pairs>
std::vector<std::string_view> apply_settings(
    std::span<const Setting<Target>> table, const Pairs& given, Target& target, const Warn& warn = {},
    const std::function<std::string(std::string_view name, std::string_view value)>& spelling = as_assignment) {
  std::vector<std::string_view> applied;
  for (const Setting<Target>& row : table) {
    for (const auto& pair : given) {
      if (pair.first != row.name) continue;
      with_context(spelling(row.name, pair.second), [&] { row.apply(target, pair.second, warn); });
      applied.push_back(row.name);
    }
  }
  return applied;
}

}  // namespace escapade
