#include "sequence/sequence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/digest.hpp"
#include "render/stages/program.hpp"
#include "render/strip_shape.hpp"
#include "scene/scene_file.hpp"
#include "sequence/timeline/spline.hpp"

namespace escapade {
namespace {

// Motion blur gives each sample a time of its own, up to so many times.
constexpr unsigned least_blurred_samples = 8;
constexpr unsigned most_moments = 64;
// Strips smooth a frame about as so many samples do, and the frames before them should match.
constexpr unsigned samples_of_strips = 4;

// A leg has a station for each doubling, and more where its orbits move. With fewer than the least, the blends that
// end at its two keys would overlap.
constexpr double least_stations = 8;
constexpr double stations_a_second = 4;
// The whole set's own colors give way to the zoom's within so many doublings.
constexpr double opening_doublings = 4;
// A dive serves views whose pixels are up to so many doublings finer than its own.
constexpr double spare_doublings = 2;

std::vector<Key> with_enough_samples(std::span<const Key> keys, const Motion& motion, bool reuse) {
  const unsigned least = reuse ? (motion.from ? 0 : samples_of_strips) : motion.shutter > 0 ? least_blurred_samples : 0;
  std::vector<Key> sampled(keys.begin(), keys.end());
  for (Key& key : sampled) {
    if (least > 0) key.scene.look.samples = std::max(least, key.scene.look.typical_samples());
  }
  return sampled;
}

// A zoom's deepest view has its center, whatever knot has the greatest zoom.
Dive deepest_dive(const Timeline& timeline, std::span<const Key> keys) {
  const Path& path = timeline.path();
  const bool is_zoom = keys.size() == 1;
  Scene scene = timeline.scene_of(is_zoom ? path.knots().size() - 1 : path.deepest());
  scene.framing.zoom = path.knots()[path.deepest()].place.zoom;
  scene.iteration.precision = keys.front().scene.iteration.precision;
  if (is_zoom) return {job_of(scene), path.greatest_depth()};
  return with_context(keys[path.deepest() % keys.size()].name, [&] { return Dive(job_of(scene)); });
}

std::array<double, 2> offset_of(const View& view, const Job& job) {
  const auto part = [&](const BigFloat& own, const BigFloat& other) {
    return applied(mpfr_mul_2si, difference(own, other), -view.exponent).to_double();
  };
  return {part(view.center.re, job.view.center.re), part(view.center.im, job.view.center.im)};
}

Moment moment_beside(const std::shared_ptr<const Job>& job, const Framing& framing) {
  Moment moment{view_of(framing), {}, job};
  if (framing.center != job->scene.framing.center) moment.offset = offset_of(moment.view, *job);
  return moment;
}

// The frames of a batch share a BLA table, which skips a little less for each doubling that the batch spans. Small
// frames gain more from full batches than they lose by that.
int covering_depth(double depth, Size size) {
  const int span = size.area() > (1U << 18) ? 2 : 8;
  return static_cast<int>(std::ceil(depth / span)) * span;
}

}  // namespace

Sequence::Sequence(std::span<const Key> keys, const Motion& motion, bool reuse)
    : timeline_(with_enough_samples(keys, motion, reuse), motion),
      dive_(deepest_dive(timeline_, keys)),
      shutter_(motion.shutter),
      colors_(motion.colors) {
  const std::optional<std::string> obstacle = obstacle_to_strips(keys, motion);
  if (obstacle && reuse) throw InputError("{}; use --reuse off, without --strips", *obstacle);
  if (keys.size() > 1) check_keys(keys);
  if (obstacle) add_legs(motion.fps);
  if (!reuse) return;
  const auto is_opening = [&](std::uint32_t frame) {
    const Pose pose = path().pose(frame - shutter_ / 2);
    return pose.leg == 0 && !path().legs().empty() && path().legs().front().pans() && (pose.shift || pose.knot == 0);
  };
  first_resampled_ = 0;
  while (first_resampled_ + 1 < path().frames() && is_opening(first_resampled_)) ++first_resampled_;
}

// The deepest key's warnings come with its job.
void Sequence::check_keys(std::span<const Key> keys) {
  for (std::size_t knot = 0; knot < keys.size(); ++knot) {
    const Key& key = keys[knot];
    std::vector<std::string> own = with_context(key.name, [&] { return job_of(timeline_.scene_of(knot)).warnings; });
    if (knot == path().deepest() % keys.size()) own.clear();
    if (colors_ == ColorMotion::Fit && key.scene.survey && key.scene.survey->turns > 0)
      own.emplace_back("its flowing colors give way to fitted ones; --colors flow gives new flowing ones");
    for (const std::string& warning : own) warnings_.push_back(fmt::format("{}: {}", key.name, warning));
  }
}

void Sequence::add_legs(double fps) {
  const std::vector<Knot>& knots = path().knots();
  for (std::size_t number = 0; number < path().legs().size(); ++number) {
    const Scene& start = timeline_.scene_of(number);
    const Scene& end = timeline_.scene_of(number + 1);
    const double length = path().legs()[number].length();
    const bool orbits_move = orbits_differ(start, end);
    const double seconds = orbits_move ? (knots[number + 1].frame - knots[number].frame) / fps : 0;
    Leg leg{.first_station = number == 0 ? 0 : last_station(),
            .stations = static_cast<int>(std::ceil(std::max({least_stations, length, seconds * stations_a_second}))),
            .look_moves = looks_differ(start, end),
            .is_still = survey_key(start) == survey_key(end)};
    for (const std::size_t knot : {number, number + 1}) {
      Scene scene = timeline_.scene_of(knot);
      scene.iteration.max_iter = timeline_.greatest_limit(number);
      if (!orbits_move) leg.dives.emplace_back(job_of(scene), length);
    }
    legs_.push_back(std::move(leg));
  }
}

Dive Sequence::dive_of(const Pose& pose, const Scene& scene, const View& view) const {
  if (is_one_dive()) return dive_;
  const std::vector<Dive>& dives = legs_[pose.leg].dives;
  if (!dives.empty()) {
    const Dive& of_anchor = dives[pose.anchor - pose.leg];
    if (view.log2_spacing() > of_anchor.job()->view.log2_spacing() - spare_doublings) return of_anchor;
  }
  return Dive(job_of(scene));
}

// The moments of a frame share its programs and its tables, so a deep one blurs only the camera's motion.
Moment Sequence::moment_of(const Pose& pose, const Shot& shot) const {
  const Scene scene = timeline_.scene_at(pose);
  std::shared_ptr<const Job> job = shot.frame.job;
  if (shot.method == Method::Direct && orbits_differ(scene, job->scene)) {
    auto own = std::make_shared<Job>(*job);
    own->scene.iteration = scene.iteration;
    own->formula = formula_of(scene);
    if (share_programs(*own, *job)) job = std::move(own);
  }
  return moment_beside(job, scene.framing);
}

Shot Sequence::shot_of(const Pose& pose, std::span<const Pose> blurred) const {
  const Scene scene = timeline_.scene_at(pose);
  Shot shot{pose};
  FrameParams& frame = shot.frame;
  frame.limit = scene.iteration.max_iter.value_or(0);
  frame.palette_offset = scene.look.palette_offset;
  // A key is drawn just as a picture is.
  const bool is_key = pose.knot && (!is_one_dive() || scene.framing.center != deepest().scene.framing.center);
  const Dive dive = is_key ? Dive(job_of(scene)) : dive_of(pose, scene, view_of(scene.framing));
  const bool has_own_look = !is_key && !is_one_dive() && legs_[pose.leg].look_moves;
  static_cast<Moment&>(frame) = moment_beside(
      has_own_look ? std::make_shared<const Job>(with_look(*dive.job(), scene.look)) : dive.job(), scene.framing);

  double depth = is_one_dive() && !is_key && !pose.shift ? pose.depth : dive.depth_of(frame);
  shot.method = is_key ? frame.job->method() : dive.method_at(depth, frame.view);
  for (const Pose& other : blurred)
    depth = std::max(depth, dive.depth_of(frame.other_moments.emplace_back(moment_of(other, shot))));
  shot.bound = is_key && blurred.empty() ? bound_of(frame.view) : dive.bound_at(covering_depth(depth, size()));
  return shot;
}

Shot Sequence::shot_at(std::uint32_t frame) const {
  std::vector<Pose> blurred;
  // Resampling needs only the two ends of the exposure.
  const unsigned moments = is_resampled(frame) ? 0 : std::min(deepest().scene.look.typical_samples(), most_moments);
  for (unsigned k = 1; k < moments && shutter_ > 0; ++k)
    blurred.push_back(path().pose(frame + shutter_ * std::remainder(1.0 * k / moments, 1)));
  if (moments == 0 && shutter_ > 0) blurred = {path().pose(frame - shutter_ / 2), path().pose(frame + shutter_ / 2)};
  Shot shot = shot_of(path().pose(frame), blurred);
  if (is_resampled(frame)) shot.outermost_strip = static_cast<int>(std::ceil(shot.pose.depth));
  return shot;
}

int Sequence::last_station() const {
  return is_one_dive() ? static_cast<int>(std::ceil(path().greatest_depth()))
                       : legs_.back().first_station + legs_.back().stations;
}

// A zoom's station k is its deepest view, zoomed out by k doublings. An animation's are evenly spaced in each leg's
// time.
StationPlace Sequence::place_of(const Pose& pose) const {
  if (path().legs().empty()) return {};
  const double share = path().share_of_leg(pose);
  if (is_one_dive()) {
    const Flight& flight = path().legs()[pose.leg];
    const double left =
        flight.pans() ? std::max(1 - share * std::max(flight.length() / opening_doublings, 1.0), 0.0) : 0;
    return {.distance = pose.depth, .opening = smoothstep(left)};
  }
  const Leg& leg = legs_[pose.leg];
  if (share < 0.5) return {leg.first_station, 1, share * leg.stations};
  return {leg.first_station + leg.stations, -1, (1 - share) * leg.stations};
}

Batch Sequence::batch_of_station(int station) const {
  if (is_one_dive() && station != opening_station) return dive_.batch_at(station, station);
  Pose pose = path().pose(0);
  if (!is_one_dive()) {
    const auto leg = std::prev(std::ranges::upper_bound(legs_, station, {}, &Leg::first_station));
    const auto number = static_cast<std::size_t>(leg - legs_.begin());
    double share = 1.0 * (station - leg->first_station) / leg->stations;
    // A view that stands still keeps the colors that its keys have stored.
    if (leg->is_still) share = std::round(share);
    pose = path().pose_at(number, std::lerp(path().knots()[number].time, path().knots()[number + 1].time, share));
  }
  Shot shot = shot_of(pose, {});
  if (pose.knot) shot.frame.survey = shot.frame.job->scene.survey;
  return {shot.method, shot.bound, {std::move(shot.frame)}};
}

std::string Sequence::digest() const {
  return digest_of(fmt::format("{}reuse={}\n{}{}", timeline_.text(), reuses(),
                               shutter_ > 0 ? fmt::format("shutter={}\n", shutter_) : "",
                               colors_ == ColorMotion::Flow ? "colors=flow\n" : ""));
}

std::optional<std::string> obstacle_to_strips(std::span<const Key> keys, const Motion& motion) {
  if (keys.size() > 1) return "strips serve only a zoom to one place";
  if (!motion.from && restated(keys.front().scene.framing).stretch != 1)
    return "strips cannot follow the stretch, which changes on the way from the whole set";
  return std::nullopt;
}

std::optional<std::string> objection_to_strips(std::span<const Key> keys, const Motion& motion) {
  // A strip's point takes 128 bytes on the device. The limits are 512 MiB, and what 16 samples take at 16:9.
  constexpr double affordable_points = 1U << 22;
  constexpr double affordable_points_a_pixel = 16;
  if (auto obstacle = obstacle_to_strips(keys, motion)) return obstacle;
  const Timeline timeline(with_enough_samples(keys, motion, false), motion);
  const Size size = timeline.scene_of(0).framing.size.value();
  const auto pixels = static_cast<double>(size.area());
  const double points = strip_points(size, keys.front().scene.look.typical_samples());
  if (points > std::max(affordable_points, affordable_points_a_pixel * pixels))
    return fmt::format("strips for this size and these samples take {:.1f} GB", points * 128e-9);
  // Strips also antialias the frames, so they are preferred at nearly equal cost.
  const Path& path = timeline.path();
  if (points * (path.length() + STRIPS_IN_VIEW) >
      1.5 * pixels * timeline.scene_of(0).look.typical_samples() * path.frames())
    return "these frames have fewer samples than their strips have points";
  return std::nullopt;
}

}  // namespace escapade
