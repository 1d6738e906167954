// Checks a zoom sequence, and derives all of it that needs no device.
#pragma once

#include <string>

#include "render/batch.hpp"
#include "render/job.hpp"
#include "sequence/path.hpp"

namespace escapade {

struct Sequence {
  Scene scene;  // The scene is that of the last frame, with a center, a zoom and a size.
  Path path;
  Job deepest;  // The deepest frame's reference orbit serves every frame.
  bool reuse = false;
  // Frames of a lesser depth use perturbation because their orbits need it, even if their pixels are large.
  int least_direct_depth = 0;

  [[nodiscard]] Method method_at(double depth, const View& view) const;
  // The returned frame has no survey yet, and under --max-iter auto no limit.
  [[nodiscard]] FrameParams frame_at(const Pose& pose) const;
  // Returns the scene from which `render` would draw the frame.
  [[nodiscard]] Scene scene_at(const Pose& pose, const std::optional<Survey>& survey) const;
  // Returns the deepest view, zoomed out by `depth` doublings.
  [[nodiscard]] View view_at(int depth) const;
  // The bound covers view_at(depth) at any rotation, and the strip of that depth.
  [[nodiscard]] OffsetBound bound_at(int depth) const;
  // Makes a batch of view_at(depth) alone, with the method that suits the pixel spacing at `method_depth`.
  [[nodiscard]] Batch batch_at(int depth, int method_depth, std::uint64_t limit = 0) const;

  // The digest is 16 hexadecimal digits, which differ between sequences whose frames do.
  [[nodiscard]] std::string digest() const;
};

// Returns the reason, if there is one, why strips cost more time or memory than iterating each frame.
std::optional<std::string> objection_to_strips(const Scene& scene, const Motion& motion);

// Throws InputError for a sequence that cannot be drawn.
Sequence sequence_of(const Scene& scene, const Motion& motion, bool reuse);

}  // namespace escapade
