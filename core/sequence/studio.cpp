#include "sequence/studio.hpp"

namespace escapade {

Studio::Studio(Device& device, const Sequence& sequence, const Execution& execution, const Load& load,
               ShareDone waiting)
    : device_(device), sequence_(sequence), waiting_(std::move(waiting)) {
  for (const Method method : {Method::Direct, Method::Perturb}) {
    Set& set = sets_.at(static_cast<std::size_t>(method));
    set.problem = sequence.deepest;
    if (method == Method::Direct) {
      set.problem.perturbation.reset();
      set.problem.reference.reset();
    }
    set.plan = make_plan(set.problem, execution, device.info(), load);
  }
}

Pipeline& Studio::pipeline(Method method, int depth) {
  auto& [problem, plan, pipeline] = sets_.at(static_cast<std::size_t>(method));
  if (!pipeline) pipeline = std::make_unique<Pipeline>(device_, problem, plan, waiting_);
  pipeline->aim(sequence_.reach_at(depth));
  return *pipeline;
}

Method Studio::method_at(int depth) const {
  return sequence_.method_at(std::max(depth, 0), sequence_.view_at(std::max(depth, 0)));
}

Problem Studio::problem_at(int depth) const {
  Problem problem = of(method_at(depth)).problem;
  problem.view = sequence_.view_at(depth);
  return problem;
}

StageTimes Studio::take_times() {
  StageTimes times;
  for (Set& set : sets_) {
    if (set.pipeline) times += set.pipeline->timeline().take();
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
