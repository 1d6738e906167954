#include "sequence/motion.hpp"

#include <array>

#include "base/names.hpp"

namespace escapade {
namespace {

constexpr std::array<Named<Ease>, 4> ease_names{
    {{"none", Ease::None}, {"in", Ease::In}, {"out", Ease::Out}, {"both", Ease::Both}}};

Decimal parse_path_zoom(std::string_view text) {
  Decimal zoom(text);
  if (zoom.to_double() < 1e-9) throw InputError("use a zoom of at least 1e-9; at zoom 1 the view is 4 high");
  return zoom;
}

double parse_frame_rate(std::string_view text) {
  const auto parts = split(text, '/');
  const double rate = Decimal(parts[0]).to_double() / (parts.size() > 1 ? Decimal(parts[1]).to_double() : 1);
  const bool in_range = rate >= 0.01 && rate <= 1000;
  if (parts.size() > 2 || !in_range) throw InputError("use a rate from 0.01 to 1000, as 60, 29.97 or 30000/1001");
  return rate;
}

KeyFrame parse_key_frame(std::string_view text) {
  const auto parts = split(text, ':');
  if (parts.size() != 2) throw InputError("give a frame and its zoom, as 600:1e12");
  const auto frame = static_cast<std::uint32_t>(parse_count(parts[0], 0, most_frames));
  return {frame, parse_path_zoom(parts[1])};
}

}  // namespace

std::span<const Setting<Motion>> motion_settings() {
  using Text = std::string_view;
  static const std::vector<Setting<Motion>> settings{
      {"from", "Sequence", "Z", "The zoom of the first frame; the last has the scene's (1)",
       [](Motion& motion, Text text) { motion.from = parse_path_zoom(text); }},
      {"frames", "Sequence", "N", "How many frames there are (a second for each doubling)",
       [](Motion& motion, Text text) { motion.frames = parse_count(text, 1, most_frames); }},
      {"seconds", "Sequence", "S", "How long the sequence lasts, in place of --frames",
       [](Motion& motion, Text text) { motion.seconds = parse_real(text, 0, 1e9); }},
      {"fps", "Sequence", "N", "Frames a second, as 24, 29.97 or 30000/1001 (60)",
       [](Motion& motion, Text text) { motion.fps = parse_frame_rate(text); }},
      {"ease", "Sequence", "none|in|out|both", "Gather speed at the start, lose it at the end, or both (none)",
       [](Motion& motion, Text text) { motion.ease = parse_name(ease_names, text); }},
      {"key", "Sequence", "FRAME:ZOOM", "Pass through this zoom at this frame; repeatable",
       [](Motion& motion, Text text) { motion.keys.push_back(parse_key_frame(text)); }},
      {"hold", "Sequence", "SECONDS", "Spend the last seconds of the sequence at the final zoom (0)",
       [](Motion& motion, Text text) { motion.hold = parse_real(text, 0, 1e9); }},
      {"spin", "Sequence", "DEG", "Turn by this much on the way, ending at the scene's rotation (0)",
       [](Motion& motion, Text text) { motion.spin = parse_real(text, -1e8, 1e8); }},
      {"drift", "Sequence", "TURNS", "Move through the palette, ending at the scene's offset (0)",
       [](Motion& motion, Text text) { motion.drift = parse_real(text, -1e6, 1e6); }},
  };
  return settings;
}

}  // namespace escapade
