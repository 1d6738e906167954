// A scene, checked and worked out as far as that goes without a device.
#pragma once

#include "scene/scene.hpp"
#include "scene/view.hpp"

namespace escapade {

struct Problem {
  Scene scene;
  View view;
};

// Throws InputError for a scene that cannot be drawn.
Problem problem_of(const Scene& scene);

}  // namespace escapade
