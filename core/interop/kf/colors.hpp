// Kalles Fraktaler's color methods, as escapade's colorings.
#pragma once

#include <array>
#include <optional>

#include "scene/scene.hpp"

namespace escapade {

constexpr double kf_table_entries = 1024;

// By ColorMethod. Those that go by distance have no curve.
constexpr std::array<std::optional<CountCurve>, 12> kf_color_methods{
    CountCurve::Linear, CountCurve::SquareRoot, CountCurve::CubeRoot,   CountCurve::Log,
    CountCurve::Range,  std::nullopt,           std::nullopt,           std::nullopt,
    std::nullopt,       CountCurve::LogLog,     CountCurve::Arctangent, CountCurve::FourthRoot};

}  // namespace escapade
