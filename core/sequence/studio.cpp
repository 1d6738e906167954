#include "sequence/studio.hpp"

namespace escapade {

Studio::Studio(Device& device, const Sequence& sequence, const Execution& execution, const LaunchShape& load,
               ShareDone waiting)
    : device_(device), sequence_(sequence), waiting_(std::move(waiting)) {
  for (const Method method : {Method::Direct, Method::Perturb}) {
    Set& set = sets_.at(static_cast<std::size_t>(method));
    set.job = sequence.deepest;
    if (method == Method::Direct) {
      set.job.perturbation.reset();
      set.job.reference.reset();
    }
    set.plan = make_plan(set.job, execution, device.info(), load);
  }
}

Pipeline& Studio::pipeline(Method method, int depth) {
  auto& [job, plan, pipeline] = sets_.at(static_cast<std::size_t>(method));
  if (!pipeline) pipeline = std::make_unique<Pipeline>(device_, job, plan, waiting_);
  pipeline->aim(sequence_.reach_at(depth));
  return *pipeline;
}

Method Studio::method_at(int depth) const {
  return sequence_.method_at(std::max(depth, 0), sequence_.view_at(std::max(depth, 0)));
}

Job Studio::job_at(int depth) const {
  Job job = of(method_at(depth)).job;
  job.view = sequence_.view_at(depth);
  return job;
}

StageTimes Studio::take_times() {
  StageTimes times;
  for (Set& set : sets_) {
    if (set.pipeline) times += set.pipeline->timer().take();
  }
  return times;
}

Launches Studio::launches() const {
  Launches launches;
  for (const Set& set : sets_) {
    if (set.pipeline) launches += set.pipeline->launches();
  }
  return launches;
}

}  // namespace escapade
