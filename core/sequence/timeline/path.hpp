// Turns the motion that the user asks for into each frame's pose, which depends on the frame's number alone.
#pragma once

#include <string>
#include <vector>

#include "sequence/timeline/flight.hpp"
#include "sequence/timeline/motion.hpp"

namespace escapade {

struct Pose {
  double frame = 0;     // Under motion blur this has a fraction.
  std::size_t leg = 0;  // Leg i goes from knot i to the next.
  double time = 0;
  std::optional<std::size_t> knot;  // The pose is at this knot, if at any.
  std::size_t anchor = 0;  // The center of this knot of the leg is in view, or nearly, and its zoom is the greater.
  std::optional<BigComplex> shift;  // The center lies so far from the anchor's.
  Decimal zoom;
  double depth = 0;     // The zoom is this many doublings short of the path's deepest, so 0 is deepest.
  double rotation = 0;  // These degrees are added to the scene's rotation.
  double drift = 0;     // These turns are added to the scene's palette offset.
};

// A knot is a place that the path passes through. The last knot of a loop repeats the first.
struct Knot {
  std::uint32_t frame = 0;
  Place place;
  double time = 0;     // Time advances by 1 a frame, and by less within the ramps that ease in and out.
  double speed = 0;    // The speed counts doublings in a unit of time, along the headings of the legs.
  Heading velocity{};  // Where those differ, the camera rounds the corner.
};

class Path {
 public:
  // Makes a zoom, whose first knot is `whole` if the motion has no first zoom. Both constructors throw InputError for a
  // motion that contradicts itself.
  Path(const Place& whole, const Place& to, const Motion& motion);
  // Makes an animation through two or more places.
  Path(std::vector<Place> places, const Motion& motion);

  [[nodiscard]] std::uint32_t frames() const { return frames_; }
  [[nodiscard]] bool loops() const { return loops_; }
  [[nodiscard]] const std::vector<Knot>& knots() const { return knots_; }
  [[nodiscard]] const std::vector<Flight>& legs() const { return legs_; }
  // Returns the knot with the greatest zoom.
  [[nodiscard]] std::size_t deepest() const { return deepest_; }
  // Returns the most doublings by which a knot falls short of that.
  [[nodiscard]] double greatest_depth() const;
  // Returns the doublings that the path travels, inward and outward together.
  [[nodiscard]] double length() const;
  [[nodiscard]] Pose pose(double frame) const;
  // This pose has no frame, and so no drift.
  [[nodiscard]] Pose pose_at(std::size_t leg, double time) const;
  // Returns the share of its leg's time that lies before the pose.
  [[nodiscard]] double share_of_leg(const Pose& pose) const {
    return (pose.time - knots_[pose.leg].time) / span_of(pose.leg);
  }
  // The text differs between paths whose frames do, given the centers of their knots. It does not depend on how their
  // motions were spelled.
  [[nodiscard]] std::string text() const;

 private:
  void lay_out(const Motion& motion);
  void set_speed(std::size_t knot, std::size_t leg_before);
  [[nodiscard]] double time_of(double frame) const;
  [[nodiscard]] double span_of(std::size_t leg) const { return knots_[leg + 1].time - knots_[leg].time; }
  [[nodiscard]] double mean_speed(std::size_t leg) const { return legs_[leg].length() / span_of(leg); }
  [[nodiscard]] Camera camera_at(std::size_t leg, double time) const;

  std::uint32_t frames_ = 1;
  std::vector<Knot> knots_;  // The knots ascend by frame.
  std::vector<Flight> legs_;
  std::size_t deepest_ = 0;
  BigFloat deepest_level_;
  bool loops_ = false;
  double ramp_in_ = 0;  // All ramps are measured in frames.
  double ramp_out_ = 0;
  double leg_ramp_ = 0;  // A leg changes its speed within so long of a knot. A zoom takes the whole leg, and has 0.
  double spin_ = 0;
  double drift_ = 0;
};

}  // namespace escapade
