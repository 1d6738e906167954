// Gives a report as JSON, to which other reports can add.
#pragma once

#include <nlohmann/json.hpp>

#include "render/report.hpp"

namespace escapade {

nlohmann::ordered_json json_of(const Report& report);
// A sum stays a whole number while it fits 64 bits.
nlohmann::ordered_json json_of(StepSum sum);
std::string_view method_name(Method method);
std::string text_of(const nlohmann::ordered_json& json);

}  // namespace escapade
