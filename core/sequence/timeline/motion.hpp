// Declares the motion of a sequence, as the user states it.
#pragma once

#include <vector>

#include "scene/scene.hpp"

namespace escapade {

constexpr std::uint32_t most_frames = 10'000'000;

enum class Ease { None, In, Out, Both };

// Fitted colors suit each view. Flowing ones stay with the points of the plane.
enum class ColorMotion { Fit, Flow };

// A zoom has this zoom at this frame.
struct KeyFrame {
  std::uint32_t frame = 0;
  Decimal zoom;
};

struct Motion {
  std::optional<Decimal> from = Decimal("1");  // Without a first zoom, a zoom opens on the whole set.
  // Both `frames` and `seconds` include the hold. With neither, a doubling takes a second.
  std::optional<std::uint32_t> frames;
  std::optional<double> seconds;
  double fps = 60;
  Ease ease = Ease::None;
  std::vector<KeyFrame> keys;
  double hold = 0;            // The last view is held for this many seconds.
  double spin = 0;            // The view rotates anticlockwise by this many degrees, and ends at the scene's rotation.
  double drift = 0;           // The palette moves by this many turns over all frames, and ends at the scene's offset.
  std::vector<double> times;  // An animation passes its scenes at these seconds, if there are any.
  bool loops = false;
  double shutter = 0;  // A frame is exposed for this share of the time between frames.
  ColorMotion colors = ColorMotion::Fit;
};

// These are the settings of all sequences, those of zooms alone, and those of animations alone.
std::span<const Setting<Motion>> motion_settings();
std::span<const Setting<Motion>> zoom_settings();
std::span<const Setting<Motion>> animation_settings();

// These two make a sequence a draft, which has the same timing in fewer and smaller frames.
Motion draft_of(Motion motion);
Scene draft_of(Scene scene);

}  // namespace escapade
