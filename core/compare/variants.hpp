// Expands lists of settings into the executions that they stand for, and labels those.
#pragma once

#include <map>
#include <vector>

#include "compare/statistics.hpp"
#include "render/execution.hpp"

namespace escapade {

// These settings take a list. Rows are nested in this order, so the last setting changes fastest.
constexpr std::array<std::string_view, 6> listed_settings{"kernel", "group-size", "schedule",
                                                          "access", "order",      "tile"};
constexpr std::size_t most_variants = 256;

// Maps a setting's name to its comma-separated values.
using Lists = std::map<std::string, std::string, std::less<>>;

// Returns every combination once. A setting without a list comes from `base`, except that the orders are all the
// built-in ones, the schedule is static and the access packed. Throws InputError.
std::vector<Execution> variants_of(const Execution& base, Lists lists);

std::span<const Setting<Repeats>> repeat_settings();

// Tells whether two variants agree in the listed settings.
bool same_variant(const Execution& one, const Execution& other);

// Labels each variant with its order and whatever else distinguishes it, as in "tiled 8x4, compact".
std::vector<std::string> labels_of(const std::vector<Execution>& variants);

}  // namespace escapade
