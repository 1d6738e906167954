// Presents a study's results as sentences, as a document and as a plot.
#pragma once

#include "compare/addressing.hpp"
#include "compare/comparison.hpp"
#include "compare/document.hpp"
#include "compare/sheet.hpp"

namespace escapade {

inline std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

// Returns one line with the picture's size, the step limit and the number of runs.
std::string conditions_of(const Comparison& comparison);
// Says which row is fastest. Then, for each baseline, it says why the shuffled row differs, or without one the row that
// differs most.
std::vector<std::string> verdict_of(const Comparison& comparison);

Document findings_of(const Comparison& comparison);
Document findings_of(const AddressingStudy& study);

// Draws a bar for each row, and maps of where lanes idle. The comparison must have been made with maps.
Sheet plot_of(const Comparison& comparison);
// Draws one map alone, on a scale that ends at so many idle steps.
Sheet idle_picture_of(const IdleMap& map, double most);

}  // namespace escapade
