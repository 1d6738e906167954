// A zoom sequence, checked and worked out as far as that goes without a device.
#pragma once

#include <string>

#include "render/problem.hpp"
#include "sequence/path.hpp"

namespace escapade {

struct Sequence {
  Scene scene;  // That of the last frame, with a center, a zoom and a size.
  Path path;
  Problem deepest;  // Its reference orbit serves every frame.
  bool reuse = false;

  // 16 hexadecimal digits, which differ between sequences whose frames do.
  [[nodiscard]] std::string digest() const;
};

// Throws InputError for a sequence that cannot be drawn.
Sequence sequence_of(const Scene& scene, const Motion& motion, bool reuse);

}  // namespace escapade
