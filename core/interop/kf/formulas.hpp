// Reads and writes Kalles Fraktaler's formulas: the numbered types, and the text of its hybrids.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "interop/fold_form.hpp"

namespace escapade {

struct KfType {
  unsigned type = 0;
  unsigned power = 2;
};

// These three functions throw InputError, which names what is not supported.
void check_kf_type(unsigned type);
StepForm step_of(KfType type);  // The type must have passed check_kf_type.
// The steps start with the one that is taken from z = 0.
std::vector<StepForm> steps_of_hybrid(std::string_view hybrid);

// The results are empty when Kalles Fraktaler has no such type or hybrid.
std::optional<KfType> kf_type_of(const StepForm& step);
std::optional<KfType> kf_type_of(const FormulaChoice& imported);
std::optional<std::string> hybrid_of(std::span<const StepForm> from_zero);

}  // namespace escapade
