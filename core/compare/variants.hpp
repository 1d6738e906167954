// Spells out the executions that lists of settings stand for, and names them.
#pragma once

#include <map>
#include <vector>

#include "render/execution.hpp"

namespace escapade {

// The settings that take a list. Rows come in this nesting, the last changing fastest.
constexpr std::array<std::string_view, 6> listed_settings{"kernel", "group-size", "schedule",
                                                          "access", "order",      "tile"};
constexpr std::size_t most_variants = 256;

// A setting's name, and its values with commas between them.
using Lists = std::map<std::string, std::string, std::less<>>;

// Every combination, once. Without a list, a setting is `base`'s, except that the orders are all the built-in ones,
// the schedule is static and the access packed. Throws InputError.
std::vector<Execution> variants_of(const Execution& base, Lists lists);

// Tells whether two variants agree in the listed settings.
bool same_variant(const Execution& one, const Execution& other);

// For each variant its order, and whatever else tells it from the others: "tiled 8x4, compact".
std::vector<std::string> labels_of(const std::vector<Execution>& variants);

}  // namespace escapade
