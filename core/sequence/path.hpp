// Where each frame of a sequence lies. All of it depends on the frame's number alone.
#pragma once

#include <string>

#include "scene/scene.hpp"
#include "sequence/motion.hpp"

namespace escapade {

struct Pose {
  Decimal zoom;
  double depth = 0;  // Doublings by which the zoom falls short of the path's deepest; never negative.
  double turn = 0;   // Degrees to add to the scene's rotation.
  double drift = 0;  // Turns to add to the scene's palette offset.
};

class Path {
 public:
  // `to` is the scene's zoom. Throws InputError for a motion that contradicts itself.
  Path(const Decimal& to, const Motion& motion);

  [[nodiscard]] std::uint32_t frames() const;
  // The greatest zoom of any frame, and the least.
  [[nodiscard]] const Decimal& deepest() const;
  [[nodiscard]] const Decimal& shallowest() const;
  [[nodiscard]] Pose pose(std::uint32_t frame) const;
  // Equal for two paths when, and only when, their frames are.
  [[nodiscard]] std::string text() const;
};

// zoom / 2^doublings, to 20 digits, and `zoom` itself for 0.
Decimal zoomed_out(const Decimal& zoom, double doublings);

}  // namespace escapade
