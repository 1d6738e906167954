// A scene, checked and worked out as far as that goes without a device.
#pragma once

#include "scene/scene.hpp"
#include "scene/view.hpp"

namespace escapade {

struct Problem {
  Scene scene;
  View view;

  // The most steps a pixel takes. With --max-iter auto it is known only after the survey.
  [[nodiscard]] std::uint64_t limit() const {
    return scene.iteration.max_iter ? *scene.iteration.max_iter : scene.survey.value().max_iter;
  }
};

// Throws InputError for a scene that cannot be drawn.
Problem problem_of(const Scene& scene);

}  // namespace escapade
