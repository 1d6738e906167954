// Lays out what a study found as a document.
#pragma once

#include "compare/addressing.hpp"
#include "compare/comparison.hpp"
#include "compare/document.hpp"

namespace escapade {

// The stages that make up compute time.
constexpr std::array<Stage, 4> compute_stages{Stage::Grid, Stage::Permute, Stage::Iterate, Stage::Unpermute};

// The picture, the limit and the number of runs, in one line.
std::string conditions_of(const Comparison& comparison);

Document findings_of(const Comparison& comparison);
Document findings_of(const AddressingStudy& study);

}  // namespace escapade
