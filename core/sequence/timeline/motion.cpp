#include "sequence/timeline/motion.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "scene/view.hpp"

namespace escapade {
namespace {

constexpr double draft_fps = 15;
constexpr Size draft_size{480, 270};

constexpr std::array<Named<Ease>, 4> ease_names{
    {{"none", Ease::None}, {"in", Ease::In}, {"out", Ease::Out}, {"both", Ease::Both}}};
constexpr std::array<Named<ColorMotion>, 2> color_motions{{{"fit", ColorMotion::Fit}, {"flow", ColorMotion::Flow}}};

Decimal parse_path_zoom(std::string_view text) {
  Decimal zoom(text);
  if (zoom.to_double() < least_zoom) throw InputError("use a zoom of at least 1e-9; at zoom 1 the view is 4 high");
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

void set_times(Motion& motion, std::string_view text) {
  motion.times.clear();
  for (const std::string_view part : split(text, ',')) motion.times.push_back(parse_real(part, 0, 1e9));
  if (motion.times.front() != 0 || std::ranges::adjacent_find(motion.times, std::greater_equal()) != motion.times.end())
    throw InputError("give seconds that rise from 0, as 0,4,10");
}

}  // namespace

std::span<const Setting<Motion>> motion_settings() {
  static const std::vector<Setting<Motion>> settings{
      setting("frames", "Sequence", &Motion::frames, count_type(1, most_frames),
              "How many frames there are (a second for each doubling)"),
      setting("seconds", "Sequence", &Motion::seconds, real_type("S", 0, 1e9),
              "How long the sequence lasts, in place of --frames"),
      setting("fps", "Sequence", &Motion::fps, ValueType<double>{"N", parse_frame_rate},
              "Frames a second, as 24, 29.97 or 30000/1001 (60)"),
      setting("ease", "Sequence", &Motion::ease, choice_type(ease_names),
              "Gather speed at the start, lose it at the end, or both (none)"),
      setting("hold", "Sequence", &Motion::hold, real_type("SECONDS", 0, 1e9),
              "Spend the last seconds of the sequence at the final view (0)"),
      setting("colors", "Sequence", &Motion::colors, choice_type(color_motions),
              "Fit the palette to each view, or let each point of the plane keep its color (fit)"),
      setting("shutter", "Sequence", &Motion::shutter, real_type("SHARE", 0, 1),
              "Blur motion over this share of a frame's time; film has 0.5 (0)"),
  };
  return settings;
}

std::span<const Setting<Motion>> zoom_settings() {
  static const std::vector<Setting<Motion>> settings{
      setting("from", "Sequence", &Motion::from, or_word<Decimal>("whole", {"Z|whole", parse_path_zoom}),
              "The zoom of the first frame, or the whole set, upright; the last has the scene's (1)"),
      {"key", "Sequence", "FRAME:ZOOM", "Pass through this zoom at this frame; repeatable", add_key_frame},
      setting("spin", "Sequence", &Motion::spin, real_type("DEG", -1e8, 1e8),
              "Turn by this much on the way, ending at the scene's rotation (0)"),
      setting("drift", "Sequence", &Motion::drift, real_type("TURNS", -1e6, 1e6),
              "Move through the palette, ending at the scene's offset (0)"),
  };
  return settings;
}

std::span<const Setting<Motion>> animation_settings() {
  static const std::vector<Setting<Motion>> settings{
      {"times", "Sequence", "T,T,...", "The second at which each scene is shown (so that the speed is steady)",
       set_times},
      {"loop", "Sequence", "", "Go on from the last scene to the first, which is not shown again",
       [](Motion& motion, std::string_view) { motion.loops = true; }},
  };
  return settings;
}

Motion draft_of(Motion motion) {
  const double share = std::min(draft_fps / motion.fps, 1.0);
  const auto thinned = [share](std::uint32_t frame, std::uint32_t least) {
    return std::min(frame, std::max<std::uint32_t>(std::lround(frame * share), least));
  };
  std::ranges::sort(motion.keys, {}, &KeyFrame::frame);
  std::uint32_t latest = 0;
  for (KeyFrame& key : motion.keys) key.frame = latest = thinned(key.frame, latest + 1);
  if (motion.frames) motion.frames = thinned(*motion.frames, latest + 2);
  motion.fps = std::min(draft_fps, motion.fps);
  for (std::size_t i = 1; i < motion.times.size(); ++i)
    motion.times[i] = std::max(motion.times[i], (std::round(motion.times[i - 1] * motion.fps) + 1) / motion.fps);
  motion.shutter = 0;
  return motion;
}

// The sides are even, as video needs.
Scene draft_of(Scene scene) {
  const Size size = view_of(scene.framing).size;
  const double share = std::sqrt(static_cast<double>(draft_size.area()) / static_cast<double>(size.area()));
  const auto side = [share](std::uint32_t full) {
    return 2 * std::max<std::uint32_t>(std::lround(full * share / 2), 1);
  };
  if (share < 1) scene.framing.resize({side(size.width), side(size.height)});
  scene.look.line_width *= std::min(share, 1.0);
  scene.look.samples = 1;
  return scene;
}

}  // namespace escapade
