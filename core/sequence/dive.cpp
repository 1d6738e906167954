#include "sequence/dive.hpp"

#include <algorithm>
#include <cmath>

#include "render/method.hpp"
#include "render/strip_shape.hpp"

namespace escapade {
namespace {

View widened(View view, int doublings) {
  view.exponent += doublings;
  return view;
}

// Checks each doubling from the outermost inward, up to the first whose orbits or pixels need perturbation.
int least_direct_depth(const Job& job, double greatest_depth) {
  if (job.traits.adds_point) return 0;
  for (auto depth = static_cast<int>(std::ceil(greatest_depth)); depth >= 0; --depth) {
    const View view = widened(job.view, depth);
    if (method_by_depth(job, view) == Method::Perturb) break;
    if (orbits_need_perturbation(job, view)) return depth + 1;
  }
  return 0;
}

}  // namespace

Dive::Dive(Job job, double greatest_depth) : least_direct_depth_(least_direct_depth(job, greatest_depth)) {
  if (least_direct_depth_ > 0 && !job.reference) job.reference = reference_for(job);
  job_ = std::make_shared<const Job>(std::move(job));
}

Method Dive::method_at(double depth, const View& view) const {
  if (job_->method() == Method::Direct) return Method::Direct;
  return depth < least_direct_depth_ ? Method::Perturb : method_by_depth(*job_, view);
}

View Dive::view_at(int depth) const { return widened(job_->view, depth); }

OffsetBound Dive::bound_at(int depth) const {
  return {job_->view.exponent + depth, job_->view.stretch() * strip_radius(job_->view.size)};
}

double Dive::depth_of(const Moment& moment) const {
  const View& view = moment.view;
  const double reach = view.stretch() * strip_radius(view.size) + std::hypot(moment.offset[0], moment.offset[1]);
  const auto [exponent, radius] = bound_at(0);
  return std::max(0.0, static_cast<double>(view.exponent - exponent) + std::log2(reach / radius));
}

Batch Dive::batch_at(int depth, int method_depth, std::uint64_t limit) const {
  return {method_at(method_depth, view_at(method_depth)), bound_at(depth), {{{view_at(depth), {}, job_}, limit}}};
}

}  // namespace escapade
