#include "render/drawing.hpp"

namespace escapade {

void copy_records(Device& device, const Escapes& escapes, std::size_t frames, const Canvas& canvas) {
  const auto copy = [&](const cl::Buffer& from, const cl::Buffer& to, std::size_t bytes) {
    if (to() != nullptr)
      device.queue().enqueueCopyBuffer(from, to, 0, canvas.first_pixel * bytes, frames * escapes.count * bytes);
  };
  copy(escapes.counts, canvas.counts, sizeof(std::int64_t));
  copy(escapes.details, canvas.details, sizeof(RecordDetail));
}

std::vector<StepCounts> draw_band(Pipeline& pipeline, Painter* painter, std::span<const Subject> frames, Band band,
                                  const Canvas& canvas, const ShareDone& progress) {
  const std::uint32_t samples = painter != nullptr ? painter->samples() : 1;
  std::vector<StepCounts> tallies(frames.size());
  for (std::uint32_t sample = 0; sample < samples; ++sample) {
    const Record details = sample == 0 && canvas.details() != nullptr ? Record::DetailsAndAngles : Record::Details;
    const Request request{.record = painter != nullptr ? details : Record::Counts,
                          .progress = [&](double share) { progress((sample + share) / samples); },
                          .sample = sample};
    const Escapes escapes = pipeline.compute(frames, band, request);
    if (painter != nullptr) painter->color(escapes, band, sample, canvas);
    if (sample == 0) copy_records(pipeline.device(), escapes, frames.size(), canvas);
    const std::vector<StepCounts> taken = pipeline.tallies();
    for (std::size_t i = 0; i < taken.size(); ++i)
      tallies[i] += {sample == 0 ? taken[i].iterations : 0, taken[i].steps};
  }
  return tallies;
}

}  // namespace escapade
