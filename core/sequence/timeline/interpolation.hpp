// Moves the continuous settings of scenes from key to key, all but the center and the zoom.
#pragma once

#include <span>

#include "scene/scene.hpp"

namespace escapade {

// A key is a scene that an animation passes through. Messages call it by its name.
struct Key {
  Scene scene;
  std::string name;
};

// Throws InputError, which names the setting and both keys, unless all that cannot move agrees.
void check_agreement(const Key& one, const Key& other);

// These two tell whether two scenes that agree differ in their orbits, wherever they are viewed, and in their looks.
bool orbits_differ(const Scene& one, const Scene& other);
bool looks_differ(const Scene& one, const Scene& other);

// A leg goes from the second scene to the third. The first and the last are null where the path has no such key.
struct KeysAround {
  std::array<const Scene*, 4> scenes{};
  std::array<double, 4> times{};
  const Scene* last_of_loop = nullptr;  // The leg from this scene closes a loop.
};

// Gives the scene at a time within the leg, with the center, the zoom and the step limit of its start. A setting that
// is equal at both ends is kept exactly. The scenes must agree, and have no extent.
Scene interpolated(const KeysAround& keys, double time);

}  // namespace escapade
