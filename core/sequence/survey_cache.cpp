#include "sequence/survey_cache.hpp"

#include <algorithm>
#include <cmath>

#include "render/palette_fit.hpp"
#include "render/survey.hpp"
#include "scene/scene_file.hpp"
#include "sequence/timeline/spline.hpp"

namespace escapade {
namespace {

constexpr std::size_t blended_quantiles = 65;
// Quantiles are rounded to this unit, which is far finer than a color shows and has a short decimal form.
constexpr double quantile_unit = 1.0 / 4096;

struct Weighted {
  int station;
  double weight;
};

// Surveys are blended over this many stations either way. A region affects the colors for twice this long after the
// view has left it.
constexpr int color_radius = 4;
constexpr int limit_radius = 2;
// Flowing colors are paced by at most so many stations, since every shard surveys them all.
constexpr int most_pacing_stations = 512;

double cubic_b_spline(double x) {
  const double far = std::max(0.0, 2 - std::abs(x));
  const double near = std::max(0.0, 1 - std::abs(x));
  return (far * far * far - 4 * near * near * near) / 6;
}

// The weights sum to 1. The stations are mirrored about station 0, so that the curve ends exactly on it.
std::vector<Weighted> weights_at(double depth, int radius) {
  const double scale = 2.0 / radius;
  const auto below = static_cast<int>(depth);
  std::vector<Weighted> weights{{0, 1}};
  for (int station = std::max(1, below + 1 - radius); station <= below + radius; ++station) {
    weights.push_back(
        {station, scale * (cubic_b_spline((depth - station) * scale) - cubic_b_spline((depth + station) * scale))});
    weights.front().weight -= weights.back().weight;
  }
  if (below >= radius) weights.erase(weights.begin());
  return weights;
}

// Near depth 0 the blend narrows, or the curve would have to change abruptly to meet the last survey.
std::vector<Weighted> color_weights_at(double depth) {
  const double broad_share = smoothstep(std::min(1.0, depth / (color_radius - 1)));
  std::vector<Weighted> weights = weights_at(depth, color_radius);
  for (Weighted& each : weights) each.weight *= broad_share;
  if (broad_share == 1) return weights;
  for (const auto& [station, weight] : weights_at(depth, limit_radius))
    weights.push_back({station, weight * (1 - broad_share)});
  return weights;
}

double quantile_at(const std::vector<double>& quantiles, std::size_t rank) {
  return quantiles[rank * (quantiles.size() - 1) / (blended_quantiles - 1)];
}

// Counts grow by factors, so the blend is logarithmic in the least count and in each other count's excess over it.
std::vector<double> blend_quantiles(const std::vector<Weighted>& weights,
                                    const std::function<const Survey&(int)>& station) {
  std::vector<double> sums(blended_quantiles);
  double total = 0;
  for (const auto& [number, weight] : weights) {
    const std::vector<double>& quantiles = station(number).quantiles;
    if (quantiles.empty() || station(number).turns > 0) continue;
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

Survey mixed_surveys(const Survey& one, const Survey& other, double share) {
  if (share == 1) return other;
  const auto pick = [&](int number) -> const Survey& { return number == 0 ? one : other; };
  return {std::max(one.max_iter, other.max_iter), blend_quantiles({{0, 1 - share}, {1, share}}, pick)};
}

}  // namespace

StationRange stations_between(double least_depth, double greatest_depth) {
  return {std::max(0, static_cast<int>(least_depth) + 1 - color_radius),
          static_cast<int>(greatest_depth) + color_radius};
}

Survey blend_surveys(double depth, const std::function<const Survey&(int)>& station) {
  if (depth == 0) return station(0);
  // Too low a limit would paint the view's middle as interior, so each station takes at least the next deeper one's.
  double log_limit = 0;
  std::uint64_t least = most_steps;
  std::uint64_t greatest = 0;
  for (const auto& [number, weight] : weights_at(depth, limit_radius)) {
    const std::uint64_t limit = std::max(station(number).max_iter, station(std::max(0, number - 1)).max_iter);
    log_limit += weight * std::log2(static_cast<double>(limit));
    least = std::min(least, limit);
    greatest = std::max(greatest, limit);
  }
  const auto limit = std::clamp<std::uint64_t>(std::llround(std::exp2(log_limit)), least, greatest);
  return {limit, blend_quantiles(color_weights_at(depth), station)};
}

SurveyCache::SurveyCache(const Sequence& sequence, const StripCache* disk_cache, Progress progress)
    : sequence_(sequence),
      disk_cache_(disk_cache),
      progress_(std::move(progress)),
      cache_key_(fmt::format("{}size={}x{}\n", survey_key(sequence.deepest().scene), sequence.size().width,
                             sequence.size().height)) {}

void SurveyCache::survey(StationRange range, DeviceRenderer& renderer) {
  std::vector<std::shared_future<Survey>> awaited;
  for (int station = range.first; station <= range.last; ++station) {
    std::packaged_task<Survey()> task([&] { return load_or_survey(station, renderer); });
    std::unique_lock lock(mutex_);
    const auto [entry, is_new] = surveys_.try_emplace(station, task.get_future());
    awaited.push_back(entry->second);
    lock.unlock();
    if (!is_new) continue;
    task();
    // A failure, such as a kernel that does not build, would recur at each further station, so it is thrown now. It is
    // not kept, since a lack of memory may pass.
    try {
      awaited.back().get();
    } catch (...) {
      lock.lock();
      surveys_.erase(station);
      throw;
    }
  }
  for (const auto& survey : awaited) survey.get();
}

std::vector<double> SurveyCache::load_or_compute(const std::string& name,
                                                 const std::function<std::vector<double>()>& compute) const {
  if (disk_cache_ == nullptr) return compute();
  std::vector<double> numbers = disk_cache_->load(name, cache_key_).value_or(std::vector<double>());
  if (numbers.empty()) disk_cache_->store(name, cache_key_, numbers = compute());
  return numbers;
}

Survey SurveyCache::load_or_survey(int station, DeviceRenderer& renderer) {
  const Batch batch = sequence_.batch_of_station(station);
  const FrameParams& frame = batch.frames.front();
  if (frame.survey) return *frame.survey;
  const std::vector<double> numbers = load_or_compute(fmt::format("survey{}", station), [&] {
    std::vector<std::string> warnings;
    renderer.change_job(frame.job);
    Survey survey = take_survey(renderer, batch, progress_, warnings);
    survey.quantiles.insert(survey.quantiles.begin(), static_cast<double>(survey.max_iter));
    const std::lock_guard lock(mutex_);
    if (warnings_.empty()) warnings_ = warnings;
    return survey.quantiles;
  });
  return {static_cast<std::uint64_t>(numbers.front()), {numbers.begin() + 1, numbers.end()}};
}

const Survey& SurveyCache::survey_at(int station) const {
  std::unique_lock lock(mutex_);
  const std::shared_future<Survey>& survey = surveys_.at(station);
  lock.unlock();
  return survey.get();
}

void SurveyCache::pace_colors(DeviceRenderer& renderer) {
  const int last = sequence_.last_station();
  const int count = std::min(last, most_pacing_stations);
  std::vector<Survey> surveys;
  for (std::int64_t i = 0; i <= count; ++i) {
    const auto station = static_cast<int>(i * last / std::max(count, 1));
    survey({station, station}, renderer);
    surveys.push_back(survey_at(station));
  }
  flowing_ = flowing_survey(surveys);
}

void SurveyCache::survey_for(const FrameBatch& batch, DeviceRenderer& renderer) {
  for (std::size_t i = 0; i < batch.frames.size(); ++i) {
    if (batch.frames[i].limit > 0 && (flowing_ || !renderer.plan().workload.channels.needs_shading())) continue;
    const StationPlace place = sequence_.place_of(batch.poses[i]);
    const auto [near, far] = place.distance == 0 ? StationRange() : stations_between(place.distance, place.distance);
    survey({std::min(place.station_at(near), place.station_at(far)),
            std::max(place.station_at(near), place.station_at(far))},
           renderer);
    if (place.opening > 0) survey({opening_station, opening_station}, renderer);
  }
}

Survey SurveyCache::survey_of(const Pose& pose) const {
  const StationPlace place = sequence_.place_of(pose);
  const Survey survey =
      blend_surveys(place.distance, [&](int steps) -> const Survey& { return survey_at(place.station_at(steps)); });
  return place.opening > 0 ? mixed_surveys(survey, survey_at(opening_station), place.opening) : survey;
}

void SurveyCache::complete(FrameBatch& batch, const Channels& channels) const {
  for (std::size_t i = 0; i < batch.frames.size(); ++i) {
    FrameParams& frame = batch.frames[i];
    if (frame.limit == 0 || (channels.needs_shading() && !flowing_)) frame.survey = survey_of(batch.poses[i]);
    if (frame.limit == 0) frame.limit = frame.survey.value().max_iter;
    if (flowing_) frame.survey = flowing_;
    if (frame.survey) frame.survey->max_iter = frame.limit;
  }
}

std::uint64_t SurveyCache::greatest_limit(int least_depth, int greatest_depth) const {
  std::uint64_t limit = 0;
  for (int station = std::max(0, least_depth - limit_radius); station <= greatest_depth + limit_radius; ++station)
    limit = std::max(limit, survey_at(station).max_iter);
  return limit;
}

double SurveyCache::effort(int station, DeviceRenderer& renderer) {
  constexpr Size probes{16, 16};
  constexpr double steps_a_perturbed_move = 6;
  const auto measure = [&] {
    survey({station, station}, renderer);
    const Batch batch = sequence_.batch_of_station(station);
    renderer.change_job(batch.frames.front().job);
    Iteration iteration = renderer.iteration(batch, progress_);
    double steps = 0;
    renderer.within_memory([&] {
      // A probe's orbit may never end even where those of the pixels around it do, so its steps are capped.
      const FrameParams grid = iteration.frame_on(batch.frames.front().view.resampled(probes),
                                                  std::min(survey_at(station).max_iter, iteration.long_probe_steps()));
      steps = 0;
      for (const Band& band : renderer.plan().bands(grid)) {
        renderer.timer().charge_to(Stage::Survey, [&] { iteration.probe(band); });
        steps += static_cast<double>(iteration.steps().front().taken) / probes.area();
      }
    });
    return std::vector{batch.method == Method::Perturb ? steps * steps_a_perturbed_move : steps};
  };
  return load_or_compute(fmt::format("effort{}", station), measure).front();
}

std::vector<std::string> SurveyCache::warnings() const {
  const std::lock_guard lock(mutex_);
  return warnings_;
}

}  // namespace escapade
