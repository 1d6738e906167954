#include "render/pipeline.hpp"

namespace escapade {

Pipeline::Pipeline(Device& device, const Problem& problem, const Plan& plan)
    : device_(device), plan_(plan), placement_(device, plan, timeline_), iterator_(device, problem, plan, timeline_) {}

Escapes Pipeline::compute(const View& view, Band band, const Request& request) {
  points_ = placement_.permute(view, band);
  iterator_.iterate(points_, request.limit, request.progress);
  return placement_.unpermute(iterator_.measure(points_, request.with_details));
}

}  // namespace escapade
