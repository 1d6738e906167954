#include "sequence/motion.hpp"

#include <array>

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

void add_key_frame(Motion& motion, std::string_view text) {
  const auto parts = split(text, ':');
  if (parts.size() != 2) throw InputError("give a frame and its zoom, as 600:1e12");
  const auto frame = static_cast<std::uint32_t>(parse_count(parts[0], 0, most_frames));
  motion.keys.push_back({frame, parse_path_zoom(parts[1])});
}

}  // namespace

std::span<const Setting<Motion>> motion_settings() {
  static const std::vector<Setting<Motion>> settings{
      setting("from", "Sequence", &Motion::from, ValueType<Decimal>{"Z", parse_path_zoom},
              "The zoom of the first frame; the last has the scene's (1)"),
      setting("frames", "Sequence", &Motion::frames, count_type(1, most_frames),
              "How many frames there are (a second for each doubling)"),
      setting("seconds", "Sequence", &Motion::seconds, real_type("S", 0, 1e9),
              "How long the sequence lasts, in place of --frames"),
      setting("fps", "Sequence", &Motion::fps, ValueType<double>{"N", parse_frame_rate},
              "Frames a second, as 24, 29.97 or 30000/1001 (60)"),
      setting("ease", "Sequence", &Motion::ease, choice_type(ease_names),
              "Gather speed at the start, lose it at the end, or both (none)"),
      {"key", "Sequence", "FRAME:ZOOM", "Pass through this zoom at this frame; repeatable", add_key_frame},
      setting("hold", "Sequence", &Motion::hold, real_type("SECONDS", 0, 1e9),
              "Spend the last seconds of the sequence at the final zoom (0)"),
      setting("spin", "Sequence", &Motion::spin, real_type("DEG", -1e8, 1e8),
              "Turn by this much on the way, ending at the scene's rotation (0)"),
      setting("drift", "Sequence", &Motion::drift, real_type("TURNS", -1e6, 1e6),
              "Move through the palette, ending at the scene's offset (0)"),
  };
  return settings;
}

}  // namespace escapade
