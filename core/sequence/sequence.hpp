// A zoom sequence, checked and worked out as far as that goes without a device.
#pragma once

#include <string>

#include "render/stages/bla_table.hpp"
#include "sequence/path.hpp"

namespace escapade {

// A frame, ready to draw but for its survey.
struct Shot {
  std::uint32_t number = 0;
  Pose pose;
  View view;
  Method method = Method::Direct;
  std::optional<Survey> survey;
};

struct Sequence {
  Scene scene;  // That of the last frame, with a center, a zoom and a size.
  Path path;
  Job deepest;  // Its reference orbit serves every frame.
  bool reuse = false;
  // Frames nearer than this depth are perturbed for their orbits' sake, even if their pixels are large.
  int least_direct_depth = 0;

  [[nodiscard]] Method method_at(double depth, const View& view) const;
  [[nodiscard]] Shot shot(std::uint32_t frame) const;
  [[nodiscard]] double palette_offset_at(const Pose& pose) const;
  // What `render` would draw as that frame.
  [[nodiscard]] Scene scene_of(const Shot& shot) const;
  // The deepest view, zoomed out by so many doublings.
  [[nodiscard]] View view_at(int depth) const;
  // Covers that view at any rotation, and the strip that is laid over it.
  [[nodiscard]] Reach reach_at(int depth) const;

  // 16 hexadecimal digits, which differ between sequences whose frames do.
  [[nodiscard]] std::string digest() const;
};

// Why strips would cost more than iterating each frame, in time or in memory; nothing if they would not.
std::optional<std::string> objection_to_strips(const Scene& scene, const Motion& motion);

// Throws InputError for a sequence that cannot be drawn.
Sequence sequence_of(const Scene& scene, const Motion& motion, bool reuse);

}  // namespace escapade
