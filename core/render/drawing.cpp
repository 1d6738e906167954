#include "render/drawing.hpp"

namespace escapade {

std::vector<Tally> draw_band(Pipeline& pipeline, Painter* painter, std::span<const Subject> frames, Band band,
                             const Canvas& canvas, const ShareDone& progress) {
  const std::uint32_t samples = painter != nullptr ? painter->samples() : 1;
  std::vector<Tally> tallies(frames.size());
  for (std::uint32_t sample = 0; sample < samples; ++sample) {
    const Request request{.record = painter != nullptr ? Record::Details : Record::Counts,
                          .progress = [&](double share) { progress((sample + share) / samples); },
                          .sample = sample};
    const Escapes escapes = pipeline.compute(frames, band, request);
    if (painter != nullptr) painter->color(escapes, band, sample, canvas);
    if (sample == 0 && canvas.counts() != nullptr) {
      pipeline.device().queue().enqueueCopyBuffer(escapes.counts, canvas.counts, 0,
                                                  canvas.first_pixel * sizeof(std::int64_t),
                                                  frames.size() * escapes.count * sizeof(std::int64_t));
    }
    const std::vector<Tally> taken = pipeline.tallies();
    for (std::size_t i = 0; i < taken.size(); ++i)
      tallies[i] += {sample == 0 ? taken[i].iterations : 0, taken[i].steps};
  }
  return tallies;
}

}  // namespace escapade
