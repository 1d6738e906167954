// Checks a sequence, and derives all of it that needs no device.
#pragma once

#include <string>

#include "sequence/dive.hpp"
#include "sequence/timeline/timeline.hpp"

namespace escapade {

// A shot is a frame that is ready for a renderer, but for its survey and an automatic limit. It always has a job.
struct Shot {
  Pose pose;
  FrameParams frame;
  Method method = Method::Direct;
  OffsetBound bound;
  std::optional<int> outermost_strip;  // A frame that is resampled shows this strip, and those further in.
};

// Stations are the views that are surveyed, and are numbered in their order. A frame's survey is blended from those of
// the stations around it, and near the station `origin` it turns into that one's.
struct StationPlace {
  int origin = 0;
  int direction = 1;  // The frame lies so many stations from the origin, in this direction.
  double distance = 0;
  double opening = 0;  // This share of the survey is that of `opening_station` instead.

  [[nodiscard]] int station_at(int steps) const { return origin + direction * steps; }
};

// This station is the first frame of a zoom that opens on the whole set.
constexpr int opening_station = -1;

class Sequence {
 public:
  // One key makes a zoom, and more make an animation. Throws InputError for a sequence that cannot be drawn.
  Sequence(std::span<const Key> keys, const Motion& motion, bool reuse);

  [[nodiscard]] const Timeline& timeline() const { return timeline_; }
  [[nodiscard]] const Path& path() const { return timeline_.path(); }
  // A zoom's frames, stations and strips all belong to this dive. In an animation it is that of the deepest key.
  [[nodiscard]] const Dive& dive() const { return dive_; }
  [[nodiscard]] const Job& deepest() const { return *dive_.job(); }
  [[nodiscard]] Size size() const { return deepest().view.size; }
  [[nodiscard]] bool reuses() const { return first_resampled_ < path().frames(); }
  // With reuse, only the frames that open on the whole set are iterated.
  [[nodiscard]] bool is_resampled(std::uint32_t frame) const { return frame >= first_resampled_; }
  [[nodiscard]] ColorMotion colors() const { return colors_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  [[nodiscard]] Shot shot_at(std::uint32_t frame) const;

  // The frames lie among the stations from 0 to this one.
  [[nodiscard]] int last_station() const;
  [[nodiscard]] StationPlace place_of(const Pose& pose) const;
  [[nodiscard]] Batch batch_of_station(int station) const;

  // The digest is 16 hexadecimal digits, which differ between sequences whose frames do.
  [[nodiscard]] std::string digest() const;

 private:
  // The frames of an animation's leg belong to the dive of one end. Where the orbits differ, each frame has its own.
  struct Leg {
    int first_station = 0;
    int stations = 0;
    bool look_moves = false;
    bool is_still = false;
    std::vector<Dive> dives;
  };

  [[nodiscard]] bool is_one_dive() const { return legs_.empty(); }
  void check_keys(std::span<const Key> keys);
  void add_legs(double fps);
  [[nodiscard]] Shot shot_of(const Pose& pose, std::span<const Pose> blurred) const;
  [[nodiscard]] Dive dive_of(const Pose& pose, const Scene& scene, const View& view) const;
  [[nodiscard]] Moment moment_of(const Pose& pose, const Shot& shot) const;

  Timeline timeline_;
  Dive dive_;
  std::vector<Leg> legs_;
  std::uint32_t first_resampled_ = UINT32_MAX;
  double shutter_ = 0;
  ColorMotion colors_ = ColorMotion::Fit;
  std::vector<std::string> warnings_;
};

// These two return the reason, if there is one, why strips cannot serve, and why they cannot or do not pay.
std::optional<std::string> obstacle_to_strips(std::span<const Key> keys, const Motion& motion);
std::optional<std::string> objection_to_strips(std::span<const Key> keys, const Motion& motion);

}  // namespace escapade
