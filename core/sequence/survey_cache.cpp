#include "sequence/survey_cache.hpp"

#include <algorithm>
#include <cmath>

#include "render/survey.hpp"
#include "scene/toml.hpp"

namespace escapade {
namespace {

constexpr std::size_t blended_quantiles = 65;
// Far finer than a color shows, and short to write.
constexpr double quantile_unit = 1.0 / 4096;

struct Weighted {
  int keyframe;
  double weight;
};

// In doublings either way. Colors take twice this long to settle after the view has left a region behind.
constexpr int color_reach = 4;
constexpr int limit_reach = 2;

double cubic_b_spline(double x) {
  const double far = std::max(0.0, 2 - std::abs(x));
  const double near = std::max(0.0, 1 - std::abs(x));
  return (far * far * far - 4 * near * near * near) / 6;
}

// They sum to 1. Beyond station 0 the others are taken as mirrored in it, so that the curve ends there.
std::vector<Weighted> weights_at(double depth, int reach) {
  const double scale = 2.0 / reach;
  const auto below = static_cast<int>(depth);
  std::vector<Weighted> weights{{0, 1}};
  for (int keyframe = std::max(1, below + 1 - reach); keyframe <= below + reach; ++keyframe) {
    weights.push_back(
        {keyframe, scale * (cubic_b_spline((depth - keyframe) * scale) - cubic_b_spline((depth + keyframe) * scale))});
    weights.front().weight -= weights.back().weight;
  }
  if (below >= reach) weights.erase(weights.begin());
  return weights;
}

// Near the end the curve keeps closer to the surveys, or it would have to catch up with the last one in a rush.
std::vector<Weighted> color_weights_at(double depth) {
  const double t = std::min(1.0, depth / (color_reach - 1));
  const double wide = t * t * (3 - 2 * t);
  std::vector<Weighted> weights = weights_at(depth, color_reach);
  for (Weighted& each : weights) each.weight *= wide;
  if (wide == 1) return weights;
  for (const auto& [keyframe, weight] : weights_at(depth, limit_reach))
    weights.push_back({keyframe, weight * (1 - wide)});
  return weights;
}

double quantile_at(const std::vector<double>& quantiles, std::size_t rank) {
  return quantiles[rank * (quantiles.size() - 1) / (blended_quantiles - 1)];
}

// Counts grow by factors, so they are blended by their logarithms: the least count, and the rise of each other over it.
std::vector<double> blend_quantiles(const std::vector<Weighted>& weights,
                                    const std::function<const Survey&(int)>& keyframe) {
  std::vector<double> sums(blended_quantiles);
  double total = 0;
  for (const auto& [number, weight] : weights) {
    const std::vector<double>& quantiles = keyframe(number).quantiles;
    if (quantiles.empty()) continue;
    total += weight;
    for (std::size_t rank = 0; rank < sums.size(); ++rank) {
      sums[rank] += weight * std::asinh(quantile_at(quantiles, rank) - (rank == 0 ? 0 : quantiles.front()));
    }
  }
  if (total <= 0) return {};
  for (std::size_t rank = 0; rank < sums.size(); ++rank) {
    sums[rank] =
        std::round(std::sinh(sums[rank] / total) / quantile_unit) * quantile_unit + (rank == 0 ? 0 : sums.front());
  }
  return sums;
}

}  // namespace

KeyframeRange keyframes_between(double least_depth, double greatest_depth) {
  return {std::max(0, static_cast<int>(least_depth) + 1 - color_reach), static_cast<int>(greatest_depth) + color_reach};
}

Survey blend_surveys(double depth, const std::function<const Survey&(int)>& keyframe) {
  if (depth == 0) return keyframe(0);
  // A limit that lags behind would paint the middle of the view as interior, so each station takes the next one's too.
  double log_limit = 0;
  std::uint64_t least = most_steps;
  std::uint64_t greatest = 0;
  for (const auto& [number, weight] : weights_at(depth, limit_reach)) {
    const std::uint64_t limit = std::max(keyframe(number).max_iter, keyframe(std::max(0, number - 1)).max_iter);
    log_limit += weight * std::log2(static_cast<double>(limit));
    least = std::min(least, limit);
    greatest = std::max(greatest, limit);
  }
  const auto limit = std::clamp<std::uint64_t>(std::llround(std::exp2(log_limit)), least, greatest);
  return {limit, blend_quantiles(color_weights_at(depth), keyframe)};
}

SurveyCache::SurveyCache(const Sequence& sequence, const StripCache* folder)
    : sequence_(sequence),
      folder_(folder),
      cache_key_(fmt::format("{}size={}x{}\n", survey_key(sequence.deepest.scene), sequence.deepest.view.size.width,
                             sequence.deepest.view.size.height)) {}

void SurveyCache::survey(KeyframeRange range, Studio& studio) {
  std::vector<std::shared_future<Survey>> awaited;
  for (int keyframe = range.first; keyframe <= range.last; ++keyframe) {
    std::packaged_task<Survey()> task([&] { return take(keyframe, studio); });
    std::unique_lock lock(mutex_);
    const auto [entry, is_new] = surveys_.try_emplace(keyframe, task.get_future());
    awaited.push_back(entry->second);
    lock.unlock();
    if (!is_new) continue;
    task();
    // A failure, such as a kernel that does not build, would only come again at each further station.
    awaited.back().get();
  }
  for (const auto& survey : awaited) survey.get();
}

Survey SurveyCache::take(int keyframe, Studio& studio) {
  const std::string name = fmt::format("survey{}", keyframe);
  if (const auto numbers = folder_ != nullptr ? folder_->load(name, cache_key_) : std::nullopt;
      numbers && !numbers->empty()) {
    return {static_cast<std::uint64_t>(numbers->front()), {numbers->begin() + 1, numbers->end()}};
  }

  const Job job = studio.job_at(keyframe);
  std::vector<std::string> warnings;
  Survey survey = take_survey(
      studio.pipeline(job.method(), keyframe), job, [](double) {}, warnings);
  if (folder_ != nullptr) {
    std::vector<double> numbers{static_cast<double>(survey.max_iter)};
    numbers.insert(numbers.end(), survey.quantiles.begin(), survey.quantiles.end());
    folder_->store(name, cache_key_, numbers);
  }
  const std::lock_guard lock(mutex_);
  if (warnings_.empty()) warnings_ = warnings;
  return survey;
}

const Survey& SurveyCache::known(int keyframe) const {
  std::unique_lock lock(mutex_);
  const std::shared_future<Survey>& survey = surveys_.at(keyframe);
  lock.unlock();
  return survey.get();
}

Survey SurveyCache::at(double depth) const {
  return blend_surveys(depth, [this](int keyframe) -> const Survey& { return known(keyframe); });
}

std::uint64_t SurveyCache::greatest_limit(int least_depth, int greatest_depth) const {
  std::uint64_t limit = 0;
  for (int keyframe = std::max(0, least_depth - limit_reach); keyframe <= greatest_depth + limit_reach; ++keyframe)
    limit = std::max(limit, known(keyframe).max_iter);
  return limit;
}

double SurveyCache::effort(int keyframe, Studio& studio) {
  constexpr Size probes{16, 16};
  constexpr double steps_a_perturbed_move = 6;
  const std::string name = fmt::format("effort{}", keyframe);
  if (const auto numbers = folder_ != nullptr ? folder_->load(name, cache_key_) : std::nullopt;
      numbers && !numbers->empty()) {
    return numbers->front();
  }
  survey({keyframe, keyframe}, studio);
  const Method method = studio.method_at(keyframe);
  Pipeline& pipeline = studio.pipeline(method, keyframe);
  double effort = 0;
  // A probe may never end where the pixels around it do.
  const std::uint64_t limit = std::min(known(keyframe).max_iter, pipeline.long_probe_steps());
  pipeline.timer().charge_to(Stage::Survey, [&] {
    for (const Band& band : pipeline.plan().bands(probes)) {
      pipeline.probe(sequence_.view_at(keyframe).resampled(probes), band, limit, [](double) {});
      effort += static_cast<double>(pipeline.tallies().front().steps) / probes.area();
    }
  });
  if (method == Method::Perturb) effort *= steps_a_perturbed_move;
  if (folder_ != nullptr) folder_->store(name, cache_key_, std::array{effort});
  return effort;
}

std::vector<std::string> SurveyCache::warnings() const {
  const std::lock_guard lock(mutex_);
  return warnings_;
}

}  // namespace escapade
