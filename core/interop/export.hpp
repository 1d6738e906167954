// Writes a scene as another program's file.
#pragma once

#include <span>
#include <string>

#include "interop/fold_form.hpp"
#include "scene/scene.hpp"

namespace escapade {

// The scene has a center, a zoom or an extent, and a step limit; `steps` are its formula's. Both functions throw
// InputError when the other program cannot draw that formula.
std::string to_kfr(const Scene& scene, std::span<const StepForm> steps);
std::string to_f3_toml(const Scene& scene, std::span<const StepForm> steps);

}  // namespace escapade
