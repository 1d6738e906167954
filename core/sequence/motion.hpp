// How a sequence moves towards its scene, as the user states it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/setting.hpp"
#include "numbers/decimal.hpp"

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
  std::optional<std::uint32_t> frames;  // With the hold, like the next. With neither, a doubling takes a second.
  std::optional<double> seconds;
  double fps = 60;
  Ease ease = Ease::None;
  std::vector<KeyFrame> keys;
  double hold = 0;   // Seconds at the final zoom.
  double spin = 0;   // Degrees anticlockwise over the whole zoom, which ends at the scene's own rotation.
  double drift = 0;  // Turns through the palette over all frames, which end at the scene's own offset.
};

std::span<const Setting<Motion>> motion_settings();

}  // namespace escapade
