#include "render/pipeline.hpp"

namespace escapade {

Pipeline::Pipeline(Device& device, const Job& job, const Plan& plan, const ShareDone& waiting)
    : device_(device),
      plan_(plan),
      iterator_(device, job, plan, timer_, waiting),
      placement_(device, plan, timer_, iterator_) {}

Grid Pipeline::grid_for(const View& view, Band band) const {
  return grid_of(plan_.method == Method::Perturb ? view.in_units_of(iterator_.reach().exponent) : view, band, plan_);
}

Escapes Pipeline::compute(std::span<const Subject> frames, Band band, const Request& request) {
  std::vector<Layer> layers;
  std::vector<std::uint64_t> limits;
  for (const auto& [view, limit] : frames) {
    layers.push_back({grid_for(view, band).for_sample(request.sample), limit});
    limits.push_back(limit);
  }
  if (request.sample == 0) placement_.arrange(layers.front().grid, band.size, limits.front());
  if (const auto& pixel = request.only_pixel) {
    layers.front().grid = grid_for(frames.front().view, {}).collapsed_to(pixel->column, pixel->row);
  }
  points_ = placement_.permute(layers);
  iterator_.iterate(points_, std::move(limits), request.progress);
  return placement_.unpermute(iterator_.measure(points_, request.record));
}

Escapes Pipeline::compute_strip(const Subject& subject, std::uint32_t first, std::uint32_t count,
                                const ShareDone& progress) {
  points_ = placement_.strip(grid_for(subject.view, {}), first, count);
  iterator_.iterate(points_, {subject.limit}, progress);
  return iterator_.measure(points_, Record::Details);
}

Escapes Pipeline::probe(const View& view, Band band, std::uint64_t limit, const ShareDone& progress) {
  points_ = placement_.probe({grid_for(view, band), limit}, band.size);
  iterator_.iterate(points_, {limit}, progress);
  return iterator_.measure(points_, Record::Details);
}

}  // namespace escapade
