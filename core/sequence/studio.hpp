// One device's pipelines for a sequence: one for each method, built when first needed and kept for all frames.
#pragma once

#include <array>
#include <memory>

#include "render/pipeline.hpp"
#include "sequence/sequence.hpp"

namespace escapade {

class Studio {
 public:
  // `waiting` is told how the reference orbit is coming along.
  Studio(Device& device, const Sequence& sequence, const Execution& execution, const LaunchShape& load,
         ShareDone waiting);

  // Ready for views and strips up to this depth. Results differ with the depth by rounding, so choose it by the frame
  // alone.
  Pipeline& pipeline(Method method, int depth);
  // The method of the view at this depth, and the problem of drawing it.
  [[nodiscard]] Method method_at(int depth) const;
  [[nodiscard]] Job job_at(int depth) const;

  // Of the method that the deepest frame takes. The other's has the same load and bands.
  [[nodiscard]] const Plan& plan() const { return of(sequence_.deepest.method()).plan; }
  Device& device() { return device_; }
  // Since the last call.
  StageTimes take_times();
  [[nodiscard]] Launches launches() const;

 private:
  struct Set {
    Job job;
    Plan plan;
    std::unique_ptr<Pipeline> pipeline;
  };

  [[nodiscard]] const Set& of(Method method) const { return sets_.at(static_cast<std::size_t>(method)); }

  Device& device_;
  const Sequence& sequence_;
  ShareDone waiting_;
  std::array<Set, 2> sets_;
};

}  // namespace escapade
