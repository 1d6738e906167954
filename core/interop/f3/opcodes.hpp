// Reads and writes Fraktaler 3's opcodes, such as "store sqr mul absx add".
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "interop/fold_form.hpp"

namespace escapade {

// Throws InputError for an opcode that is unknown or out of place.
StepForm step_of_opcodes(std::string_view opcodes);
// The result is empty when opcodes cannot express the step.
std::optional<std::string> opcodes_of(const StepForm& step);

}  // namespace escapade
