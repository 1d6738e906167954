#include "sequence/timeline/timeline.hpp"

#include <algorithm>
#include <cmath>

#include "scene/scene_file.hpp"
#include "scene/view.hpp"

namespace escapade {
namespace {

// A center between keys is placed to so many digits of the view's height.
constexpr std::int64_t center_digits = 14;
// The step limit reaches that of the key with the greater one within so many doublings.
constexpr double limit_doublings = 2;
// An automatic limit may cut a reference short of this, so it must not lead up to a limit that is higher.
constexpr std::uint64_t high_limit = 1U << 25;

// Frames that say "auto" are made in double, so the two spellings are one sequence.
Scene filled_in(Scene scene) {
  scene = with_usual_look(std::move(scene));
  scene.framing = framing_with_home(scene);
  // Flowing colors suit the whole of another sequence, and cannot be blended with fitted ones.
  if (scene.survey && scene.survey->turns > 0) scene.survey.reset();
  if (scene.iteration.precision == Precision::Double) scene.iteration.precision.reset();
  return scene;
}

// Between keys, and all along a zoom, a sequence takes its own surveys.
Scene centered(Scene scene) {
  const Size size = view_of(scene.framing).size;
  scene.framing = restated(scene.framing);
  scene.framing.resize(size);
  scene.survey.reset();
  return scene;
}

Scene whole_set_of(Scene scene) {
  scene.framing = {.mirror = scene.framing.mirror, .size = scene.framing.size};
  scene.framing = framing_with_home(scene);
  return scene;
}

Place place_of(const Scene& scene) { return {scene.framing.center.value(), scene.framing.zoom.value()}; }

std::vector<Scene> scenes_of(std::span<const Key> keys) {
  std::vector<Scene> scenes;
  for (const Key& key : keys) scenes.push_back(centered(filled_in(key.scene)));
  for (std::size_t i = 1; i < keys.size(); ++i)
    check_agreement({scenes[i - 1], keys[i - 1].name}, {scenes[i], keys[i].name});
  return scenes;
}

Path path_through(std::span<const Scene> scenes, const Motion& motion) {
  std::vector<Place> places(scenes.size());
  std::ranges::transform(scenes, places.begin(), place_of);
  if (places.size() > 1) return {std::move(places), motion};
  if (!motion.from && std::fmod(motion.spin, 360) != 0) {
    throw InputError(
        "--spin {:g}: under --from whole the first frame is upright and the last has the scene's rotation; spin by "
        "whole turns, as 360, or give --rotate",
        motion.spin);
  }
  return {motion.from ? Place() : place_of(whole_set_of(scenes[0])), places[0], motion};
}

Decimal shifted(const Decimal& coordinate, const BigFloat& shift, const Decimal& zoom) {
  const std::int64_t places = center_digits + zoom.exponent() + std::ssize(zoom.digits());
  return to_places(BigFloat(coordinate, 4 * (places + 20)) + shift, places);
}

}  // namespace

Timeline::Timeline(std::span<const Key> keys, const Motion& motion)
    : scenes_(scenes_of(keys)),
      path_(path_through(scenes_, motion)),
      opens_on_whole_(!motion.from && path_.frames() > 1) {
  const std::vector<Knot>& knots = path_.knots();
  scenes_.resize(knots.size(), Scene(scenes_.front()));
  for (std::size_t i = 0; i < knots.size(); ++i) {
    scenes_[i].framing.zoom = knots[i].place.zoom;
    if (keys.size() > 1) keys_.push_back(filled_in(keys[i % keys.size()].scene));
  }
  if (opens_on_whole_) scenes_.front() = whole_set_of(scenes_.front());
}

KeysAround Timeline::keys_around(std::size_t leg) const {
  const std::vector<Knot>& knots = path_.knots();
  const auto legs = std::ssize(path_.legs());
  KeysAround around{.last_of_loop = path_.loops() ? &scenes_[legs - 1] : nullptr};
  for (std::ptrdiff_t i = 0; i < 4; ++i) {
    const std::ptrdiff_t knot = static_cast<std::ptrdiff_t>(leg) + i - 1;
    const std::ptrdiff_t laps = knot < 0 ? -1 : knot > legs ? 1 : 0;
    if (laps != 0 && !path_.loops()) continue;
    around.scenes.at(i) = &scenes_[knot - laps * legs];
    around.times.at(i) = knots[knot - laps * legs].time + static_cast<double>(laps) * knots.back().time;
  }
  return around;
}

std::optional<std::uint64_t> Timeline::greatest_limit(std::size_t leg) const {
  const auto [least, greatest] = std::minmax(scenes_[leg].iteration.max_iter, scenes_[leg + 1].iteration.max_iter);
  return least || greatest > high_limit ? greatest : std::nullopt;
}

// Too low a limit would paint the view as interior, so where the camera moves far, the greater one soon holds.
std::optional<std::uint64_t> Timeline::limit_at(const Pose& pose) const {
  const std::optional<std::uint64_t> first = scenes_[pose.leg].iteration.max_iter;
  const std::optional<std::uint64_t> last = scenes_[pose.leg + 1].iteration.max_iter;
  if (!first || !last || first == last) return greatest_limit(pose.leg);
  const auto [least, greatest] = std::minmax(*first, *last);
  const double share = path_.share_of_leg(pose);
  const double risen =
      (first < last ? share : 1 - share) * std::max(path_.legs()[pose.leg].length() / limit_doublings, 1.0);
  const double ratio = exactly(mpfr_log2, static_cast<double>(greatest) / static_cast<double>(least));
  return std::min<std::uint64_t>(
      std::llround(static_cast<double>(least) * exactly(mpfr_exp2, std::min(risen, 1.0) * ratio)), greatest);
}

// A stretch undoes a skew that builds up with depth, so it relaxes as far as a flight rises above its ends.
void Timeline::relax_stretch(Framing& framing, const Pose& pose) const {
  if (framing.stretch == 1 || !path_.legs()[pose.leg].pans()) return;
  const auto level = [&](std::size_t knot) { return level_of_zoom(path_.knots()[knot].place.zoom).to_double(); };
  const double of_ends = std::min(level(pose.leg), level(pose.leg + 1));
  const double share = std::clamp(level_of_zoom(pose.zoom).to_double() / of_ends, 0.0, 1.0);
  if (of_ends > 1) framing.stretch = exactly(mpfr_exp2, share * exactly(mpfr_log2, framing.stretch));
}

Scene Timeline::scene_at(const Pose& pose) const {
  if (pose.knot && !keys_.empty()) return keys_[*pose.knot];
  Scene scene = pose.knot ? scenes_[*pose.knot] : interpolated(keys_around(pose.leg), pose.time);
  Framing& framing = scene.framing;
  if (!pose.knot) {
    const ExactComplex& anchor = path_.knots()[pose.anchor].place.center;
    framing.center = !pose.shift ? anchor
                                 : ExactComplex{shifted(anchor.re, pose.shift->re, pose.zoom),
                                                shifted(anchor.im, pose.shift->im, pose.zoom)};
    framing.zoom = pose.zoom;
    relax_stretch(framing, pose);
    scene.iteration.max_iter = limit_at(pose);
  }
  if (pose.rotation != 0) framing.rotate = std::fmod(framing.rotate + pose.rotation, 360);
  if (pose.drift != 0) scene.look.palette_offset = std::fmod(scene.look.palette_offset + pose.drift, 1);
  return scene;
}

std::string Timeline::text() const {
  std::string text;
  for (const Scene& key : keys_.empty() ? std::span(scenes_).last(1) : keys_) {
    text += survey_key(key) + look_key(key);
    if (key.survey) text += fmt::format("survey={} {}\n", key.survey->max_iter, fmt::join(key.survey->quantiles, ","));
  }
  const Size size = scenes_.front().framing.size.value();
  return fmt::format("{}size={}x{}\npath={}\n{}", text, size.width, size.height, path_.text(),
                     opens_on_whole_ ? "from=whole\n" : "");
}

}  // namespace escapade
