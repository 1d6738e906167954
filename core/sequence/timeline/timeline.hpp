// A timeline gives the scene at any time of a zoom or an animation.
#pragma once

#include "sequence/timeline/interpolation.hpp"
#include "sequence/timeline/path.hpp"

namespace escapade {

class Timeline {
 public:
  // One key makes a zoom to it, and more make an animation. Throws InputError for keys that do not agree, and for a
  // motion that contradicts itself.
  Timeline(std::span<const Key> keys, const Motion& motion);

  [[nodiscard]] const Path& path() const { return path_; }
  // Each knot has a scene, with a center, a zoom and a size.
  [[nodiscard]] const Scene& scene_of(std::size_t knot) const { return scenes_[knot]; }
  // The scene has no survey, unless it is that of a key which brought one.
  [[nodiscard]] Scene scene_at(const Pose& pose) const;
  // No frame within the leg has a greater step limit. It is empty where their limits are automatic.
  [[nodiscard]] std::optional<std::uint64_t> greatest_limit(std::size_t leg) const;
  // The text differs between timelines whose scenes do.
  [[nodiscard]] std::string text() const;

 private:
  [[nodiscard]] KeysAround keys_around(std::size_t leg) const;
  [[nodiscard]] std::optional<std::uint64_t> limit_at(const Pose& pose) const;
  void relax_stretch(Framing& framing, const Pose& pose) const;

  std::vector<Scene> keys_;  // An animation shows these as they were given. A zoom has none.
  std::vector<Scene> scenes_;
  Path path_;
  bool opens_on_whole_ = false;
};

}  // namespace escapade
