// The iterate stage: runs passes over a band's points until every orbit has ended.
#pragma once

#include <array>
#include <vector>

#include "render/progress.hpp"
#include "render/records.hpp"
#include "render/stage_timer.hpp"
#include "render/stages/bla_table.hpp"
#include "render/stages/grid.hpp"
#include "render/stages/pacer.hpp"
#include "render/stages/program.hpp"

namespace escapade {

class Iterator {
 public:
  // Waits for the problem's reference, if it has one, and tells of that.
  Iterator(
      Device& device, const Job& job, const Plan& plan, StageTimer& timer, const ShareDone& waiting = [](double) {});

  // Readies it for other offsets than those of the problem's view.
  void aim(Reach reach);
  [[nodiscard]] Reach reach() const { return reach_; }

  // Suits the passes to the counts that a survey has found. No count depends on it.
  void expect(const Survey& survey);

  // Each frame of the points has a limit.
  void iterate(const Points& points, std::vector<std::uint64_t> limits, const ShareDone& progress);
  // These two read the state that `iterate` left.
  Escapes measure(const Points& points, Record record);
  std::vector<StepCounts> tally(const Points& points);

  // The state, and where in it the array of moves made starts.
  [[nodiscard]] auto work() const { return std::tuple(state_, program_.work_field * capacity_); }
  // How many steps a lone orbit takes in about a second. It is reckoned from the scene, never timed.
  [[nodiscard]] std::uint64_t long_probe_steps() const { return program_.long_probe_steps; }
  [[nodiscard]] Launches launches() const { return launches_; }

 private:
  // How far a band has come.
  struct Sweep {
    std::uint64_t running = 0;  // When the host last looked, in all frames.
    std::uint64_t longest = 0;  // And in the frame that had most.
    double survival = 0;        // The share of orbits that came through the last pass it saw.
    std::uint64_t done = 0;     // Steps, in the passes queued so far.
    std::uint32_t passes = 0;
  };
  struct QueuedPass {
    std::uint32_t number = 0;
    std::uint32_t steps = 0;
    std::vector<cl::Event> launches;
  };

  // After so many steps of passes every orbit has ended. A perturbed pass counts effort, which the limit does not
  // bound.
  [[nodiscard]] std::uint64_t horizon() const { return reference_ ? UINT64_MAX / 16 : limit_; }
  [[nodiscard]] std::uint32_t frames() const { return limits_.size(); }
  QueuedPass queue_pass(const Points& points, Sweep& sweep);
  // Waits for the passes, and learns from them.
  void look(const std::vector<QueuedPass>& passes, Sweep& sweep);

  Device& device_;
  const Job& job_;
  const Plan& plan_;
  StageTimer& timer_;
  GroupShape group_;  // The plan's, unless the compiler or the kernel cannot take that.
  IterationProgram program_;
  std::uint64_t capacity_;  // Entries in each array of the state.
  Pacer pacer_;
  std::uint64_t first_pass_ = 512;
  bool escape_young_ = true;
  Reach reach_;
  Reals constants_;
  std::vector<std::uint64_t> limits_;
  std::uint64_t limit_ = 0;  // The greatest of them.
  Launches launches_;
  cl::Program built_;
  cl::Kernel iterate_;
  cl::Kernel measure_;
  cl::Kernel tally_;
  cl::Buffer state_;
  cl::Buffer lengths_;
  std::array<cl::Buffer, 2> queues_;
  cl::Buffer sums_;
  Escapes escapes_;
  std::optional<DeviceReference> reference_;
};

}  // namespace escapade
