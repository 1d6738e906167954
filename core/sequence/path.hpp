// Turns the motion that the user asks for into each frame's pose, which depends on the frame's number alone.
#pragma once

#include <string>
#include <vector>

#include "numbers/big_float.hpp"
#include "scene/scene.hpp"

namespace escapade {

constexpr std::uint32_t most_frames = 10'000'000;

enum class Ease { None, In, Out, Both };

// The sequence has this zoom at this frame.
struct KeyFrame {
  std::uint32_t frame = 0;
  Decimal zoom;
};

struct Motion {
  Decimal from{"1"};
  // Both `frames` and `seconds` include the hold. With neither, a doubling takes a second.
  std::optional<std::uint32_t> frames;
  std::optional<double> seconds;
  double fps = 60;
  Ease ease = Ease::None;
  std::vector<KeyFrame> keys;
  double hold = 0;   // The final zoom is held for this many seconds.
  double spin = 0;   // The view rotates anticlockwise by this many degrees, and ends at the scene's rotation.
  double drift = 0;  // The palette moves by this many turns over all frames, and ends at the scene's offset.
};

std::span<const Setting<Motion>> motion_settings();

struct Pose {
  std::uint32_t frame = 0;
  Decimal zoom;
  double depth = 0;     // The zoom is this many doublings short of the path's deepest, so 0 is deepest.
  double rotation = 0;  // These degrees are added to the scene's rotation.
  double drift = 0;     // These turns are added to the scene's palette offset.
};

class Path {
 public:
  // `to` is the scene's zoom. Throws InputError for a motion that contradicts itself.
  Path(const Decimal& to, const Motion& motion);

  [[nodiscard]] std::uint32_t frames() const { return frames_; }
  // Returns the greatest zoom of any frame.
  [[nodiscard]] const Decimal& deepest() const { return knots_[deepest_].zoom; }
  // Returns the most doublings by which a frame falls short of the deepest zoom.
  [[nodiscard]] double greatest_depth() const;
  // Returns the doublings that the path travels, inward and outward together.
  [[nodiscard]] double length() const;
  [[nodiscard]] Pose pose(std::uint32_t frame) const;
  // The text differs between paths whose frames do, and does not depend on how their motions were spelled.
  [[nodiscard]] std::string text() const;

 private:
  // A knot is a zoom that the path passes through: the first, a key or the last.
  struct Knot {
    std::uint32_t frame = 0;
    Decimal zoom;
    BigFloat level;    // The level is the zoom's logarithm to base 2.
    double time = 0;   // The time is time_of(frame).
    double speed = 0;  // The speed counts doublings in a unit of time.
  };

  // Time advances by 1 a frame, and by less within the ramps that ease in and out.
  [[nodiscard]] double time_of(std::uint32_t frame) const;
  [[nodiscard]] double mean_speed(std::size_t leg) const;
  [[nodiscard]] BigFloat level_at(std::size_t leg, double time) const;
  void set_speeds();

  std::uint32_t frames_ = 1;
  std::vector<Knot> knots_;  // The knots ascend by frame. Leg i goes from knot i to the next.
  std::size_t deepest_ = 0;
  double ramp_in_ = 0;  // Both ramps are measured in frames.
  double ramp_out_ = 0;
  double spin_ = 0;
  double drift_ = 0;
};

}  // namespace escapade
