// Spells values as TOML.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace escapade {

std::string toml_string(std::string_view text);
// The fewest digits that read back as the same double.
std::string toml_real(double number);

}  // namespace escapade
