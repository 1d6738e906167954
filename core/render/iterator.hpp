// The iterate stage: runs passes over a band's points until every orbit has ended.
#pragma once

#include <functional>

#include "render/pacer.hpp"
#include "render/placement.hpp"
#include "render/program.hpp"

namespace escapade {

// Is told what share of some work is done, from 0 to 1.
using ShareDone = std::function<void(double)>;

class Iterator {
 public:
  Iterator(Device& device, const Problem& problem, const Plan& plan, Timeline& timeline);

  void iterate(const Points& points, std::uint64_t limit, const ShareDone& progress);
  // These two read the state that `iterate` left. Without details, the records have only their counts.
  Escapes measure(const Points& points, bool with_details);
  Tally tally(const Points& points);

  [[nodiscard]] Launches launches() const { return launches_; }

 private:
  // Returns how many orbits are still running.
  std::uint32_t run_pass(const Points& points, std::uint64_t busy_lanes, std::uint32_t steps, std::uint64_t done);
  // The parameters that iterate and measure start with.
  [[nodiscard]] auto shared_arguments(const Points& points) const;

  Device& device_;
  const Plan& plan_;
  Timeline& timeline_;
  IterationProgram program_;
  std::uint64_t capacity_;  // Entries in each array of the state.
  Pacer pacer_;
  Reals constants_;
  std::uint64_t limit_ = 0;
  Launches launches_;
  cl::Kernel iterate_;
  cl::Kernel measure_;
  cl::Kernel tally_;
  cl::Buffer state_;
  cl::Buffer survivors_;
  cl::Buffer sums_;
  Escapes escapes_;
};

}  // namespace escapade
