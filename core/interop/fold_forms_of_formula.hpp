// Recognizes in a formula the parts that other programs build theirs from.
#pragma once

#include <vector>

#include "interop/fold_form.hpp"
#include "scene/scene.hpp"

namespace escapade {

// Of the scene's formula. Throws InputError, which names what other programs lack.
std::vector<StepForm> step_forms_of(const Scene& scene);

}  // namespace escapade
