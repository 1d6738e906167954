// Fraktaler 3's steps, such as "store sqr mul absx add".
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "interop/fold_form.hpp"

namespace escapade {

// Throws InputError.
StepForm step_of_opcodes(std::string_view opcodes);
// Empty when they cannot express the step.
std::optional<std::string> opcodes_of(const StepForm& step);

}  // namespace escapade
