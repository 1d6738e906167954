// Only MPFR and the four IEEE operations shape a path, so that every machine of a cluster gets the same bits.
#include "sequence/timeline/path.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sequence/timeline/spline.hpp"

namespace escapade {
namespace {

// A ramp takes this share of the moving frames, so that two of them raise the top speed by a ninth.
constexpr double ramp_share = 0.1;
constexpr double longest_ramp_seconds = 3;

constexpr double leg_ramp_seconds = 1.5;
// A leg of an animation counts for at least so many doublings, which gives other settings the time to move.
constexpr double shortest_leg = 4;

struct FrameCounts {
  std::uint32_t moving = 0;
  std::uint32_t held = 0;
};

FrameCounts count_frames(double usual_seconds, const Motion& motion) {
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
    const double usual =
        motion.times.empty() ? std::ceil(usual_seconds * motion.fps) : std::round(usual_seconds * motion.fps);
    all = usual + (motion.loops ? 0 : 1) + held;
  } else {
    throw InputError("--key needs the length of the sequence; give --frames or --seconds");
  }
  if (all < 1 || all > most_frames) {
    throw InputError("at --fps {:g} the sequence has {:.0f} frames; give --frames or --seconds for 1 to {}", motion.fps,
                     all, most_frames);
  }
  if (held > 0 && all < held + 2) {
    throw InputError("--hold {:g} takes {:.0f} frames of {:.0f}, and the motion needs 2; shorten it, or add frames",
                     motion.hold, held, all);
  }
  return {static_cast<std::uint32_t>(all - held), static_cast<std::uint32_t>(held)};
}

// Lists the knots of a zoom by rising frame. A path of a single frame has only the last.
std::vector<Knot> knots_of_zoom(const Place& from, const Place& to, const Motion& motion, std::uint32_t last) {
  std::vector<Knot> knots;
  for (const KeyFrame& key : motion.keys) {
    if (key.frame == 0 || key.frame >= last) {
      throw InputError("--key {}:{}: the zoom moves from frame 0 to frame {}; choose a frame between those", key.frame,
                       key.zoom.text(), last);
    }
    knots.push_back({key.frame, {to.center, key.zoom}});
  }
  if (last > 0) knots.push_back({0, from});
  knots.push_back({last, to});
  std::ranges::sort(knots, {}, &Knot::frame);
  if (const auto twin = std::ranges::adjacent_find(knots, {}, &Knot::frame); twin != knots.end()) {
    throw InputError("--key: frame {} has two keys; give only one of them", twin->frame);
  }
  return knots;
}

// Gives the seconds at which an animation passes its knots, unless its length is given and says otherwise.
std::vector<double> usual_times(std::span<const Place> places, const Motion& motion) {
  const std::size_t scenes = places.size() - (motion.loops ? 1 : 0);
  std::vector<double> times = motion.times;
  if (!times.empty() && times.size() != scenes && times.size() != places.size()) {
    throw InputError("--times: there are {} scenes; give one time for each{}", scenes,
                     motion.loops ? ", and perhaps one more for the end of the loop" : "");
  }
  if (times.size() == scenes && motion.loops)
    times.push_back(times.back() / static_cast<double>(scenes - 1) + times.back());
  if (times.empty()) times.push_back(0);
  for (std::size_t leg = times.size() - 1; leg + 1 < places.size(); ++leg)
    times.push_back(times.back() + std::max(Flight(places[leg], places[leg + 1]).length(), shortest_leg));
  return times;
}

// Each knot lies on a frame, so that its scene is shown exactly. A path that ends before frame `last` is held.
std::vector<std::uint32_t> frames_of_knots(std::span<const double> times, const Motion& motion, std::uint32_t last) {
  const std::size_t legs = times.size() - 1;
  if (last < legs) {
    throw InputError("{} scenes need a frame each; give more --frames or --seconds",
                     times.size() - (motion.loops ? 1 : 0));
  }
  std::vector<std::uint32_t> frames;
  for (std::size_t i = 0; i <= legs; ++i) {
    // The end of the last frame may be given for its start.
    const double asked = i < motion.times.size() ? std::round(times[i] * motion.fps) : last;
    if (asked > last + 1) {
      throw InputError(
          "--times: second {:g} lies past the end of the motion, at {:g}; leave out --frames and --seconds", times[i],
          last / motion.fps);
    }
    const double steady =
        static_cast<double>(i) + std::round(times[i] / times.back() * static_cast<double>(last - legs));
    frames.push_back(static_cast<std::uint32_t>(motion.times.empty() ? steady : std::min<double>(asked, last)));
    if (motion.loops && i == legs && frames[i] == frames[i - 1])
      throw InputError("--times: no time is left for the loop to return to the first scene; make it longer");
    if (i > 0 && frames[i] == frames[i - 1])
      throw InputError("--times: two scenes fall on frame {}; move them apart, or raise --fps or the length",
                       frames[i]);
  }
  return frames;
}

// Gives the time that passes in the first `frames` of a ramp, over which the speed rises from 0 to 1 as 3s² - 2s³.
double time_in_ramp(double frames, double ramp) {
  const double share = frames / ramp;
  return frames * share * share * (1 - share / 2);
}

// This is steady_time for a speed that changes only within a ramp at either end.
double steady_time_with_ramps(double passed, double span, double start_speed, double end_speed, double ramp) {
  const double cruise = (span - (start_speed + end_speed) * ramp / 2) / (span - ramp);
  const double early = std::min(passed, ramp);
  return cruise * passed + (start_speed - cruise) * (early - time_in_ramp(early, ramp)) +
         (end_speed - cruise) * time_in_ramp(std::max(passed - (span - ramp), 0.0), ramp);
}

double dot(const Heading& a, const Heading& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

}  // namespace

Path::Path(const Place& whole, const Place& to, const Motion& motion) {
  const Place from = motion.from ? Place{to.center, *motion.from} : whole;
  const FrameCounts counts = count_frames(std::max(Flight(from, to).length(), 1.0), motion);
  frames_ = counts.moving + counts.held;
  knots_ = knots_of_zoom(from, to, motion, counts.moving - 1);
  lay_out(motion);
}

Path::Path(std::vector<Place> places, const Motion& motion)
    : loops_(motion.loops), leg_ramp_(leg_ramp_seconds * motion.fps) {
  if (loops_) places.push_back(places.front());
  const std::vector<double> times = usual_times(places, motion);
  const FrameCounts counts = count_frames(times.back(), motion);
  frames_ = counts.moving + counts.held;
  const std::vector<std::uint32_t> frames = frames_of_knots(times, motion, counts.moving - (loops_ ? 0 : 1));
  for (std::size_t i = 0; i < places.size(); ++i) knots_.push_back({frames[i], std::move(places[i])});
  lay_out(motion);
}

void Path::lay_out(const Motion& motion) {
  if (const std::uint32_t last = knots_.back().frame; last > 0) {
    const double ramp = std::min(ramp_share * last, longest_ramp_seconds * motion.fps);
    if (motion.ease == Ease::In || motion.ease == Ease::Both) ramp_in_ = ramp;
    if (motion.ease == Ease::Out || motion.ease == Ease::Both) ramp_out_ = ramp;
    spin_ = motion.spin;
    drift_ = motion.drift;
  }
  for (std::size_t i = 0; i < knots_.size(); ++i) {
    knots_[i].time = time_of(knots_[i].frame);
    if (i > 0) legs_.emplace_back(knots_[i - 1].place, knots_[i].place);
    BigFloat level = level_of_zoom(knots_[i].place.zoom);
    if (i > 0 && mpfr_less_p(level.get(), deepest_level_.get()) != 0) continue;
    deepest_ = i;
    deepest_level_ = std::move(level);
  }
  if (legs_.empty()) return;
  for (std::size_t i = 1; i < legs_.size(); ++i) set_speed(i, i - 1);
  if (loops_) set_speed(0, legs_.size() - 1);
  const auto set_end = [&](Knot& knot, std::size_t leg, bool at_end) {
    knot.speed = loops_ ? knots_.front().speed : mean_speed(leg);
    const Heading heading = legs_[leg].heading(at_end);
    for (std::size_t axis = 0; axis < heading.size(); ++axis)
      knot.velocity.at(axis) = loops_ ? knots_.front().velocity.at(axis) : knot.speed * heading.at(axis);
  };
  set_end(knots_.front(), 0, false);
  set_end(knots_.back(), legs_.size() - 1, true);
}

// The camera takes the mean of the two headings, so it slows for a corner, and stops where it turns back.
void Path::set_speed(std::size_t knot, std::size_t leg_before) {
  const Heading in = legs_[leg_before].heading(true);
  const Heading out = legs_[knot].heading(false);
  const double before = knot > 0 ? knots_[leg_before].time : -span_of(leg_before);
  const double speed =
      knot_speed(mean_speed(leg_before), mean_speed(knot), {before, knots_[knot].time, knots_[knot + 1].time});
  knots_[knot].speed = speed * (1 + dot(in, out)) / 2;
  for (std::size_t axis = 0; axis < in.size(); ++axis)
    knots_[knot].velocity.at(axis) = speed * (in.at(axis) + out.at(axis)) / 2;
}

double Path::greatest_depth() const {
  double depth = 0;
  for (const Knot& knot : knots_)
    depth = std::max(depth, (deepest_level_ - level_of_zoom(knot.place.zoom)).to_double());
  return depth;
}

double Path::length() const {
  return std::accumulate(legs_.begin(), legs_.end(), 0.0,
                         [](double sum, const Flight& leg) { return sum + leg.length(); });
}

double Path::time_of(double frame) const {
  const double left = knots_.back().frame - frame;
  if (frame < ramp_in_) return time_in_ramp(frame, ramp_in_);
  if (left < ramp_out_) return knots_.back().frame - (ramp_in_ + ramp_out_) / 2 - time_in_ramp(left, ramp_out_);
  return frame - ramp_in_ / 2;
}

Camera Path::camera_at(std::size_t leg, double time) const {
  const double span = span_of(leg);
  const double passed = time - knots_[leg].time;
  const double start_speed = knots_[leg].speed / mean_speed(leg);
  const double end_speed = knots_[leg + 1].speed / mean_speed(leg);
  const double ramp = leg_ramp_ > 0 ? std::min(leg_ramp_, span / 3) : span / 3;
  Camera camera = legs_[leg].at(leg_ramp_ > 0 ? steady_time_with_ramps(passed, span, start_speed, end_speed, ramp)
                                              : steady_time(passed, span, start_speed, end_speed),
                                span);
  // Near a knot the camera swerves from the geodesic, by the part of the knot's velocity that lies across it.
  const bool at_end = passed > span / 2;
  const Knot& knot = knots_[leg + (at_end ? 1 : 0)];
  const double since = time - knot.time;
  const double left = std::max(1 - std::abs(since) / ramp, 0.0);
  Heading swerve = legs_[leg].heading(at_end);
  for (std::size_t axis = 0; axis < swerve.size(); ++axis)
    swerve.at(axis) = (knot.velocity.at(axis) - knot.speed * swerve.at(axis)) * since * left * left;
  if (swerve != Heading()) camera.move(swerve);
  return camera;
}

Pose Path::pose_at(std::size_t leg, double time) const {
  const std::size_t end = std::min(leg + 1, knots_.size() - 1);
  Pose pose{.leg = leg, .time = time, .anchor = time <= knots_[leg].time ? leg : end};
  if (time <= knots_[leg].time || time >= knots_[end].time) pose.knot = pose.anchor;
  BigFloat level;
  if (pose.knot || mean_speed(leg) == 0) {
    pose.zoom = knots_[pose.anchor].place.zoom;
    level = level_of_zoom(pose.zoom);
  } else {
    Camera camera = camera_at(leg, time);
    pose.anchor = camera.is_near_end ? end : leg;
    if (camera.is_shifted()) pose.shift = std::move(camera.shift);
    level = std::move(camera.level);
    pose.zoom = zoom_of_level(level);
  }
  pose.depth = std::max(0.0, (deepest_level_ - level).to_double());
  // Subtracting leaves 0 at the end, where multiplying would leave -0.
  if (spin_ != 0) pose.rotation = spin_ * (time / knots_.back().time) - spin_;
  return pose;
}

Pose Path::pose(double frame) const {
  const double last = knots_.back().frame;
  const double moved = loops_ && frame < 0 && frames_ == last ? frame + last : std::clamp(frame, 0.0, last);
  const auto next = std::ranges::lower_bound(knots_, moved, {}, &Knot::frame);
  Pose pose = pose_at(std::max<std::ptrdiff_t>(next - knots_.begin() - 1, 0), time_of(moved));
  pose.frame = frame;
  if (drift_ != 0) pose.drift = drift_ * (frame / (frames_ - 1.0)) - drift_;
  return pose;
}

std::string Path::text() const {
  std::string text =
      fmt::format("frames {}, ramps {} {}, spin {}, drift {}, zooms", frames_, ramp_in_, ramp_out_, spin_, drift_);
  for (const Knot& knot : knots_) text += fmt::format(" {}:{}", knot.frame, knot.place.zoom.text());
  return leg_ramp_ > 0 ? fmt::format("{}, leg ramp {}", text, leg_ramp_) : text;
}

}  // namespace escapade
