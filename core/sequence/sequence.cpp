#include "sequence/sequence.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/digest.hpp"
#include "render/method.hpp"
#include "render/strip_shape.hpp"
#include "scene/scene_file.hpp"

namespace escapade {
namespace {

Framing framing_at(Framing framing, const Pose& pose) {
  framing.zoom = pose.zoom;
  if (pose.rotation != 0) framing.rotate = std::fmod(framing.rotate + pose.rotation, 360);
  return framing;
}

double palette_offset_at(const Look& look, const Pose& pose) {
  return pose.drift == 0 ? look.palette_offset : std::fmod(look.palette_offset + pose.drift, 1);
}

// Checks each doubling from the outermost inward, up to the first whose orbits or pixels need perturbation.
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

FrameParams Sequence::frame_at(const Pose& pose) const {
  return {view_of(framing_at(scene.framing, pose)), scene.iteration.max_iter.value_or(0), std::nullopt,
          palette_offset_at(scene.look, pose)};
}

Scene Sequence::scene_at(const Pose& pose, const std::optional<Survey>& survey) const {
  Scene frame = scene;
  frame.framing = framing_at(scene.framing, pose);
  frame.look.palette_offset = palette_offset_at(scene.look, pose);
  frame.survey = survey;
  return frame;
}

View Sequence::view_at(int depth) const {
  View view = deepest.view;
  view.exponent += depth;
  return view;
}

OffsetBound Sequence::bound_at(int depth) const {
  return {deepest.view.exponent + depth, deepest.view.stretch() * strip_radius(deepest.view.size)};
}

Batch Sequence::batch_at(int depth, int method_depth, std::uint64_t limit) const {
  return {method_at(method_depth, view_at(method_depth)), bound_at(depth), {{view_at(depth), limit}}};
}

std::string Sequence::digest() const {
  const Size size = deepest.view.size;
  return digest_of(fmt::format("{}{}size={}x{}\npath={}\nreuse={}\n", survey_key(scene), look_key(scene), size.width,
                               size.height, path.text(), reuse));
}

std::optional<std::string> objection_to_strips(const Scene& scene, const Motion& motion) {
  // A strip's point takes 128 bytes on the device. The limits are 512 MiB, and what 16 samples take at 16:9.
  constexpr double affordable_points = 1U << 22;
  constexpr double affordable_points_a_pixel = 16;
  const Framing framing = framing_with_home(scene);
  const Size size = view_of(framing).size;
  const Path path(*restated(framing).zoom, motion);
  const auto pixels = static_cast<double>(size.area());
  const double points = strip_points(size, scene.look.typical_samples());
  if (points > std::max(affordable_points, affordable_points_a_pixel * pixels))
    return fmt::format("strips for this size and these samples take {:.1f} GB", points * 128e-9);
  // Strips also antialias the frames, so they are preferred at nearly equal cost.
  if (points * (path.length() + STRIPS_IN_VIEW) > 1.5 * pixels * scene.look.typical_samples() * path.frames())
    return "these frames have fewer samples than their strips have points";
  return std::nullopt;
}

Sequence sequence_of(const Scene& scene, const Motion& motion, bool reuse) {
  const Job last = job_of(scene);
  Scene end = last.scene;
  end.framing = restated(end.framing);
  end.framing.size = last.view.size;
  end.framing.side.reset();
  // A sequence takes its own surveys, so that a picture and its scene file give the same sequence.
  end.survey.reset();
  Path path(*end.framing.zoom, motion);

  Scene deepest = end;
  deepest.framing.zoom = path.deepest();
  Job job = job_of(deepest);
  // Frames that say "auto" are made in double, so the two spellings are one sequence.
  if (end.iteration.precision == Precision::Double) end.iteration.precision.reset();
  Sequence sequence{std::move(end), std::move(path), std::move(job), reuse};
  sequence.least_direct_depth = least_direct_depth(sequence);
  if (sequence.least_direct_depth > 0 && !sequence.deepest.reference)
    sequence.deepest.reference = reference_for(sequence.deepest);
  return sequence;
}

}  // namespace escapade
