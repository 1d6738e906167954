// From a band of a view to its escape records: grid, permute, iterate and unpermute.
#pragma once

#include "render/stages/iterate.hpp"
#include "render/stages/permute.hpp"

namespace escapade {

// A picture, or one frame of a batch. Its view has the problem's center.
struct Subject {
  View view;
  std::uint64_t limit = 0;
};

struct Request {
  Record record = Record::Details;
  ShareDone progress = [](double) {};
  // Gives every slot this pixel's point: the same order and memory traffic, with equal work in all lanes.
  std::optional<Pixel> only_pixel;
  // A band's samples come one after another, from 0.
  std::uint32_t sample = 0;
};

class Pipeline {
 public:
  // Builds the programs, and allocates for the largest band. The first three arguments must outlive it.
  // `waiting` is told how the problem's reference orbit is coming along.
  Pipeline(
      Device& device, const Job& job, const Plan& plan, const ShareDone& waiting = [](double) {});

  // Readies it for views that do not lie within the problem's, or are far smaller.
  void aim(Reach reach) { iterator_.aim(reach); }

  void expect(const Survey& survey) { iterator_.expect(survey); }

  // The records last until the next call. Those of a batch, in which a band is a whole frame, lie frame after frame.
  Escapes compute(std::span<const Subject> frames, Band band, const Request& request = {});
  // The same for so many points of the plan's strip, laid over the subject's view.
  Escapes compute_strip(const Subject& subject, std::uint32_t first, std::uint32_t count, const ShareDone& progress);
  // The same for a small grid of the renderer's own, to which the plan's order and access do not apply.
  Escapes probe(const View& view, Band band, std::uint64_t limit, const ShareDone& progress);
  // Of the latest records, frame by frame.
  std::vector<StepCounts> tallies() { return iterator_.tally(points_); }

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] std::uint64_t long_probe_steps() const { return iterator_.long_probe_steps(); }
  [[nodiscard]] Launches launches() const { return iterator_.launches(); }
  Device& device() { return device_; }
  StageTimer& timer() { return timer_; }

 private:
  [[nodiscard]] Grid grid_for(const View& view, Band band) const;

  Device& device_;
  const Plan& plan_;
  StageTimer timer_;
  Iterator iterator_;
  Placement placement_;
  Points points_;
};

}  // namespace escapade
