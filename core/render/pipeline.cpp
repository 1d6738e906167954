#include "render/pipeline.hpp"

namespace escapade {

Pipeline::Pipeline(Device& device, const Problem& problem, const Plan& plan, const ShareDone& waiting)
    : device_(device),
      plan_(plan),
      iterator_(device, problem, plan, timeline_, waiting),
      placement_(device, plan, timeline_, iterator_) {}

Escapes Pipeline::compute(const View& view, Band band, const Request& request) {
  Grid grid = grid_of(view, band, plan_).for_sample(request.sample);
  if (request.sample == 0) placement_.arrange(grid, band.size, request.limit);
  if (const auto& pixel = request.only_pixel) grid = grid_of(view, {}, plan_).collapsed_to(pixel->column, pixel->row);
  points_ = placement_.permute(grid);
  iterator_.iterate(points_, request.limit, request.progress);
  return placement_.unpermute(iterator_.measure(points_, request.record));
}

Escapes Pipeline::probe(const View& view, Band band, std::uint64_t limit, const ShareDone& progress) {
  points_ = probe_points(grid_of(view, band, plan_), band.size, plan_);
  iterator_.iterate(points_, limit, progress);
  return iterator_.measure(points_, Record::Details);
}

}  // namespace escapade
