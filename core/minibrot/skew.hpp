// Works out the stretch that undoes a view's skew, from the Jacobian of its center's orbit.
#pragma once

#include "base/progress.hpp"
#include "numbers/mat2.hpp"
#include "scene/scene.hpp"

namespace escapade {

// These are a framing's stretch and its angle.
struct Stretch {
  double factor = 1;
  double degrees = 0;
};

// Gives the stretch that follows a rotation or a reflection in a matrix, to as many digits as a picture can show.
Stretch stretch_of(const Mat2& matrix);

// Gives the scene with the stretch under which its patterns are round. The center, the zoom and the rotation stay. It
// serves every formula and Julia sets, and throws InputError only for an invalid scene.
Scene unskewed(const Scene& scene, const Progress& progress = {});

// Gives the scene with numbers in place of a stretch of `auto`.
inline Scene with_stretch_resolved(const Scene& scene, const Progress& progress) {
  return scene.framing.stretch_is_automatic ? unskewed(scene, progress) : scene;
}

}  // namespace escapade
