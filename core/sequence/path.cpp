// Only MPFR and the four IEEE operations shape a path, so that every machine of a cluster gets the same bits.
#include "sequence/path.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace escapade {
namespace {

constexpr std::array<Named<Ease>, 4> ease_names{
    {{"none", Ease::None}, {"in", Ease::In}, {"out", Ease::Out}, {"both", Ease::Both}}};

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

// A level takes up to 22 bits before the point, and 20 digits of a zoom take 67 after it.
constexpr mpfr_prec_t level_bits = 120;
constexpr int zoom_digits = 20;

// A ramp takes this share of the moving frames, so that two of them raise the top speed by a ninth.
constexpr double ramp_share = 0.1;
constexpr double longest_ramp_seconds = 3;

BigFloat level_of_zoom(const Decimal& zoom) { return applied(mpfr_log2, BigFloat(zoom, level_bits)); }

Decimal zoom_of_level(const BigFloat& level) { return to_decimal(applied(mpfr_exp2, level), zoom_digits); }

double doublings_between(const BigFloat& from, const BigFloat& to) { return (to - from).to_double(); }

struct FrameCounts {
  std::uint32_t moving = 0;
  std::uint32_t held = 0;
};

FrameCounts count_frames(const Decimal& to, const Motion& motion) {
  if (motion.frames && motion.seconds) {
    throw InputError("--frames and --seconds both give the length; give only one of them");
  }
  const double held = std::round(motion.hold * motion.fps);
  double all = 0;
  if (motion.frames) {
    all = *motion.frames;
  } else if (motion.seconds) {
    all = std::round(*motion.seconds * motion.fps);
  } else if (motion.keys.empty()) {
    const double doublings = std::abs(doublings_between(level_of_zoom(motion.from), level_of_zoom(to)));
    all = std::ceil(std::max(doublings, 1.0) * motion.fps) + 1 + held;
  } else {
    throw InputError("--key needs the length of the sequence; give --frames or --seconds");
  }
  if (all < 1 || all > most_frames) {
    throw InputError("at --fps {:g} the sequence has {:.0f} frames; give --frames or --seconds for 1 to {}", motion.fps,
                     all, most_frames);
  }
  if (held > 0 && all < held + 2) {
    throw InputError("--hold {:g} takes {:.0f} frames of {:.0f}, and the zoom needs 2; shorten it, or add frames",
                     motion.hold, held, all);
  }
  return {static_cast<std::uint32_t>(all - held), static_cast<std::uint32_t>(held)};
}

// Lists the keys by rising frame, with one added for each end. A path of a single frame has only the last.
std::vector<KeyFrame> keys_and_ends(const Decimal& to, const Motion& motion, std::uint32_t last) {
  std::vector<KeyFrame> keys = motion.keys;
  for (const KeyFrame& key : keys) {
    if (key.frame > 0 && key.frame < last) continue;
    throw InputError("--key {}:{}: the zoom moves from frame 0 to frame {}; choose a frame between those", key.frame,
                     key.zoom.text(), last);
  }
  if (last > 0) keys.push_back({0, motion.from});
  keys.push_back({last, to});
  std::ranges::sort(keys, {}, &KeyFrame::frame);
  if (const auto twin = std::ranges::adjacent_find(keys, {}, &KeyFrame::frame); twin != keys.end()) {
    throw InputError("--key: frame {} has two keys; give only one of them", twin->frame);
  }
  return keys;
}

// Gives the time that passes in the first `frames` of a ramp, over which the speed rises from 0 to 1 as 3s² - 2s³.
double time_in_ramp(double frames, double ramp) {
  const double share = frames / ramp;
  return frames * share * share * (1 - share / 2);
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

Path::Path(const Decimal& to, const Motion& motion) {
  const FrameCounts counts = count_frames(to, motion);
  const std::uint32_t last = counts.moving - 1;
  frames_ = counts.moving + counts.held;
  if (last > 0) {
    const double ramp = std::min(ramp_share * last, longest_ramp_seconds * motion.fps);
    if (motion.ease == Ease::In || motion.ease == Ease::Both) ramp_in_ = ramp;
    if (motion.ease == Ease::Out || motion.ease == Ease::Both) ramp_out_ = ramp;
    spin_ = motion.spin;
    drift_ = motion.drift;
  }
  for (const KeyFrame& key : keys_and_ends(to, motion, last)) {
    knots_.push_back({key.frame, key.zoom, level_of_zoom(key.zoom)});
  }
  for (std::size_t i = 0; i < knots_.size(); ++i) {
    knots_[i].time = time_of(knots_[i].frame);
    if (doublings_between(knots_[deepest_].level, knots_[i].level) >= 0) deepest_ = i;
  }
  if (last > 0) set_speeds();
}

double Path::greatest_depth() const {
  double depth = 0;
  for (const Knot& knot : knots_) depth = std::max(depth, doublings_between(knot.level, knots_[deepest_].level));
  return depth;
}

double Path::length() const {
  double doublings = 0;
  for (std::size_t leg = 0; leg + 1 < knots_.size(); ++leg)
    doublings += std::abs(doublings_between(knots_[leg].level, knots_[leg + 1].level));
  return doublings;
}

double Path::time_of(std::uint32_t frame) const {
  const double left = knots_.back().frame - frame;
  if (frame < ramp_in_) return time_in_ramp(frame, ramp_in_);
  if (left < ramp_out_) return knots_.back().frame - (ramp_in_ + ramp_out_) / 2 - time_in_ramp(left, ramp_out_);
  return frame - ramp_in_ / 2;
}

double Path::mean_speed(std::size_t leg) const {
  return doublings_between(knots_[leg].level, knots_[leg + 1].level) / (knots_[leg + 1].time - knots_[leg].time);
}

// A weighted harmonic mean is below three times either leg's mean speed, which keeps a cubic from overshooting.
void Path::set_speeds() {
  knots_.front().speed = mean_speed(0);
  knots_.back().speed = mean_speed(knots_.size() - 2);
  for (std::size_t i = 1; i + 1 < knots_.size(); ++i) {
    const double before = mean_speed(i - 1);
    const double after = mean_speed(i);
    if (before * after <= 0) continue;
    const double weight = (1 + (knots_[i + 1].time - knots_[i].time) / (knots_[i + 1].time - knots_[i - 1].time)) / 3;
    knots_[i].speed = 1 / (weight / before + (1 - weight) / after);
  }
}

// The cubic Hermite curve is a straight line plus a bend. Without keys the bend is exactly 0, and so costs no digit.
BigFloat Path::level_at(std::size_t leg, double time) const {
  const Knot& start = knots_[leg];
  const Knot& end = knots_[leg + 1];
  const double span = end.time - start.time;
  const double passed = time - start.time;
  const double share = passed / span;
  const double mean = mean_speed(leg);
  const double bend = (1 - share) * ((start.speed / mean - 1) * (1 - share) - (end.speed / mean - 1) * share);
  return (end.level - start.level) * std::clamp(passed + passed * bend, 0.0, span) / span + start.level;
}

Pose Path::pose(std::uint32_t frame) const {
  const std::uint32_t moved = std::min(frame, knots_.back().frame);
  const auto next = std::ranges::lower_bound(knots_, moved, {}, &Knot::frame);
  const auto leg = static_cast<std::size_t>(next - knots_.begin()) - 1;
  const double time = time_of(moved);
  const bool at_knot = next->frame == moved || mean_speed(leg) == 0;
  const BigFloat level = at_knot ? next->level : level_at(leg, time);

  Pose pose{frame};
  pose.zoom = at_knot ? next->zoom : zoom_of_level(level);
  pose.depth = std::max(0.0, doublings_between(level, knots_[deepest_].level));
  // Subtracting leaves 0 at the end, where multiplying would leave -0.
  if (spin_ != 0) pose.rotation = spin_ * (time / knots_.back().time) - spin_;
  if (drift_ != 0) pose.drift = drift_ * (frame / (frames_ - 1.0)) - drift_;
  return pose;
}

std::string Path::text() const {
  std::string text =
      fmt::format("frames {}, ramps {} {}, spin {}, drift {}, zooms", frames_, ramp_in_, ramp_out_, spin_, drift_);
  for (const Knot& knot : knots_) text += fmt::format(" {}:{}", knot.frame, knot.zoom.text());
  return text;
}

}  // namespace escapade
