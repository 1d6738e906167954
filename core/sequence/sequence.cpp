#include "sequence/sequence.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/digest.hpp"
#include "render/method.hpp"
#include "render/stages/strip_shape.hpp"
#include "scene/toml.hpp"

namespace escapade {
namespace {

Framing framing_at(Framing framing, const Pose& pose) {
  framing.zoom = pose.zoom;
  if (pose.turn != 0) framing.rotate = std::fmod(framing.rotate + pose.turn, 360);
  return framing;
}

// Looks at each doubling from the outermost inward, up to the first whose orbits or pixels call for perturbation.
int least_direct_depth(const Sequence& sequence) {
  if (sequence.deepest.traits.adds_point) return 0;
  for (auto depth = static_cast<int>(std::ceil(sequence.path.greatest_depth())); depth >= 0; --depth) {
    const View view = sequence.view_at(depth);
    if (method_by_depth(sequence.deepest, view) == Method::Perturb) break;
    if (orbits_need_perturbation(sequence.deepest, view)) return depth + 1;
  }
  return 0;
}

}  // namespace

Method Sequence::method_at(double depth, const View& view) const {
  if (deepest.method() == Method::Direct) return Method::Direct;
  return depth < least_direct_depth ? Method::Perturb : method_by_depth(deepest, view);
}

Shot Sequence::shot(std::uint32_t frame) const {
  const Pose pose = path.pose(frame);
  Shot shot{frame, pose, view_of(framing_at(scene.framing, pose))};
  shot.method = method_at(pose.depth, shot.view);
  return shot;
}

double Sequence::palette_offset_at(const Pose& pose) const {
  return pose.drift == 0 ? scene.look.palette_offset : std::fmod(scene.look.palette_offset + pose.drift, 1);
}

Scene Sequence::scene_of(const Shot& shot) const {
  Scene frame = scene;
  frame.framing = framing_at(scene.framing, shot.pose);
  frame.look.palette_offset = palette_offset_at(shot.pose);
  frame.survey = shot.survey;
  return frame;
}

View Sequence::view_at(int depth) const {
  View view = deepest.view;
  view.exponent += depth;
  return view;
}

Reach Sequence::reach_at(int depth) const {
  return {deepest.view.exponent + depth, deepest.view.stretch() * strip_radius(deepest.view.size)};
}

std::string Sequence::digest() const {
  const Size size = deepest.view.size;
  return digest_of(fmt::format("{}{}size={}x{}\npath={}\nreuse={}\n", survey_key(scene), look_key(scene), size.width,
                               size.height, path.text(), reuse));
}

std::optional<std::string> objection_to_strips(const Scene& scene, const Motion& motion) {
  // The device holds 128 bytes for each point of a strip, so these are 512 MiB, and what 16 samples take at 16:9.
  constexpr double affordable_points = 1U << 22;
  constexpr double affordable_points_a_pixel = 16;
  const Framing framing = framing_of(scene);
  const Size size = view_of(framing).size;
  const Path path(*restated(framing).zoom, motion);
  const auto pixels = static_cast<double>(size.area());
  const double points = strip_points(size, scene.look.samples);
  if (points > std::max(affordable_points, affordable_points_a_pixel * pixels))
    return fmt::format("strips for this size and these samples take {:.1f} GB", points * 128e-9);
  // Strips smooth the frames too, so a near tie goes to them.
  if (points * (path.length() + strips_in_view) > 1.5 * pixels * scene.look.samples * path.frames())
    return "these frames have fewer samples than their strips have points";
  return std::nullopt;
}

Sequence sequence_of(const Scene& scene, const Motion& motion, bool reuse) {
  const Job last = job_of(scene);
  Scene end = last.scene;
  end.framing = restated(end.framing);
  end.framing.size = last.view.size;
  end.framing.side.reset();
  // A sequence takes its own surveys, so that a picture and its scene file give the same one.
  end.survey.reset();
  Path path(*end.framing.zoom, motion);

  Scene deepest = end;
  deepest.framing.zoom = path.deepest();
  Job job = job_of(deepest);
  // Frames that say "auto" are made in double, so the two spellings are one sequence.
  if (end.iteration.precision == Precision::Double) end.iteration.precision.reset();
  Sequence sequence{std::move(end), std::move(path), std::move(job), reuse};
  sequence.least_direct_depth = least_direct_depth(sequence);
  if (sequence.least_direct_depth > 0 && !sequence.deepest.reference) add_reference(sequence.deepest);
  return sequence;
}

}  // namespace escapade
