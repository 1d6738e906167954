// A zoom sequence, checked and worked out as far as that goes without a device.
#pragma once

#include <string>

#include "render/batch.hpp"
#include "render/job.hpp"
#include "sequence/path.hpp"

namespace escapade {

struct Sequence {
  Scene scene;  // This is the last frame's scene, with a center, a zoom and a size.
  Path path;
  Job deepest;  // Its reference orbit serves every frame.
  bool reuse = false;
  // Frames nearer than this depth are perturbed for their orbits' sake, even if their pixels are large.
  int least_direct_depth = 0;

  [[nodiscard]] Method method_at(double depth, const View& view) const;
  // The frame has no survey yet, and under --max-iter auto no limit.
  [[nodiscard]] FrameParams frame_at(const Pose& pose) const;
  // Gives the scene from which `render` would draw that frame.
  [[nodiscard]] Scene scene_at(const Pose& pose, const std::optional<Survey>& survey) const;
  // Gives the deepest view, zoomed out by so many doublings.
  [[nodiscard]] View view_at(int depth) const;
  // The bound covers that view at any rotation, and the strip that is laid over it.
  [[nodiscard]] OffsetBound bound_at(int depth) const;
  // Makes a batch of that view alone, whose points are as far apart as the pixels at `method_depth`.
  [[nodiscard]] Batch batch_at(int depth, int method_depth, std::uint64_t limit = 0) const;

  // The digest is 16 hexadecimal digits, which differ between sequences whose frames do.
  [[nodiscard]] std::string digest() const;
};

// Says why strips would cost more than iterating each frame, in time or in memory, if they would.
std::optional<std::string> objection_to_strips(const Scene& scene, const Motion& motion);

// Throws InputError for a sequence that cannot be drawn.
Sequence sequence_of(const Scene& scene, const Motion& motion, bool reuse);

}  // namespace escapade
