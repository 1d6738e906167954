// A dive is one job seen from further out. All its views share that job's reference orbit.
#pragma once

#include "render/batch.hpp"
#include "render/job.hpp"

namespace escapade {

// A depth counts the doublings by which a view is wider than the job's.
class Dive {
 public:
  // This dive serves the job's own view, with the job's method.
  explicit Dive(Job job) : job_(std::make_shared<const Job>(std::move(job))) {}
  // The job gets a reference if any view up to the greatest depth needs one.
  Dive(Job job, double greatest_depth);

  [[nodiscard]] const std::shared_ptr<const Job>& job() const { return job_; }
  [[nodiscard]] Method method_at(double depth, const View& view) const;
  [[nodiscard]] View view_at(int depth) const;
  // The bound covers view_at(depth) at any rotation, and the strip of that depth.
  [[nodiscard]] OffsetBound bound_at(int depth) const;
  // Gives the least depth whose bound covers a moment of any center and shape.
  [[nodiscard]] double depth_of(const Moment& moment) const;
  // Makes a batch of view_at(depth) alone, with the method that suits the pixel spacing at `method_depth`.
  [[nodiscard]] Batch batch_at(int depth, int method_depth, std::uint64_t limit = 0) const;

 private:
  std::shared_ptr<const Job> job_;
  // Views of a lesser depth use perturbation because their orbits need it, even if their pixels are large.
  int least_direct_depth_ = 0;
};

}  // namespace escapade
