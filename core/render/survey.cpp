#include "render/survey.hpp"

#include <algorithm>
#include <cmath>

#include "render/pipeline.hpp"

namespace escapade {
namespace {

constexpr std::size_t quantile_count = 33;

std::vector<double> smooth_counts(Pipeline& pipeline, const View& probes, std::uint64_t limit) {
  std::vector<double> escaped;
  for (const Band& band : pipeline.plan().bands(probes.size)) {
    const Escapes escapes = pipeline.probe(probes, band, limit);
    std::vector<std::uint64_t> counts(escapes.count);
    std::vector<EscapeDetail> details(escapes.count);
    cl::CommandQueue& queue = pipeline.device().queue();
    queue.enqueueReadBuffer(escapes.counts, CL_TRUE, 0, counts.size() * sizeof counts[0], counts.data());
    queue.enqueueReadBuffer(escapes.details, CL_TRUE, 0, details.size() * sizeof details[0], details.data());
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] < limit) escaped.push_back(static_cast<double>(counts[i]) + details[i].fraction);
    }
  }
  return escaped;
}

}  // namespace

Size survey_size(const Problem& problem) {
  // The survey of a small picture must not cost more than the picture.
  const Size picture = problem.view.size;
  const double probes = std::clamp(static_cast<double>(picture.area()) / 16, 16.0, 96.0 * 96);
  const double stretch = std::sqrt(std::clamp(static_cast<double>(picture.width) / picture.height, 1 / 16.0, 16.0));
  return {static_cast<std::uint32_t>(std::lround(std::sqrt(probes) * stretch)),
          static_cast<std::uint32_t>(std::lround(std::sqrt(probes) / stretch))};
}

Survey take_survey(Pipeline& pipeline, const Problem& problem) {
  const View probes = problem.view.resampled(survey_size(problem));
  std::vector<double> escaped = smooth_counts(pipeline, probes, problem.limit());
  std::ranges::sort(escaped);
  Survey survey;
  for (std::size_t rank = 0; rank < quantile_count && !escaped.empty(); ++rank) {
    survey.quantiles.push_back(escaped[rank * (escaped.size() - 1) / (quantile_count - 1)]);
  }
  return survey;
}

}  // namespace escapade
