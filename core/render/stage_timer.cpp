#include "render/stage_timer.hpp"

#include <utility>

#include "device/launch.hpp"

namespace escapade {

cl::Event StageTimer::record(Stage stage, const cl::Event& event) {
  // Events hold on to driver memory, so a long render must not keep them all.
  constexpr std::size_t most_pending = 1024;
  if (pending_.size() == most_pending) settle();
  pending_.emplace_back(charged_for(stage), event);
  return event;
}

StageTimes StageTimer::take() {
  settle();
  return std::exchange(times_, {});
}

void StageTimer::settle() {
  for (const auto& [stage, event] : pending_) times_[stage] += duration_of(event);
  pending_.clear();
}

}  // namespace escapade
