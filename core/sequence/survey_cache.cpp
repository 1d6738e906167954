#include "sequence/survey_cache.hpp"

#include <algorithm>
#include <cmath>

#include "render/survey.hpp"
#include "scene/scene_file.hpp"

namespace escapade {
namespace {

constexpr std::size_t blended_quantiles = 65;
// Far finer than a color shows, and short to write.
constexpr double quantile_unit = 1.0 / 4096;

struct Weighted {
  int station;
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
  for (int station = std::max(1, below + 1 - reach); station <= below + reach; ++station) {
    weights.push_back(
        {station, scale * (cubic_b_spline((depth - station) * scale) - cubic_b_spline((depth + station) * scale))});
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
  for (const auto& [station, weight] : weights_at(depth, limit_reach))
    weights.push_back({station, weight * (1 - wide)});
  return weights;
}

double quantile_at(const std::vector<double>& quantiles, std::size_t rank) {
  return quantiles[rank * (quantiles.size() - 1) / (blended_quantiles - 1)];
}

// Counts grow by factors, so they are blended by their logarithms: the least count, and the rise of each other over it.
std::vector<double> blend_quantiles(const std::vector<Weighted>& weights,
                                    const std::function<const Survey&(int)>& station) {
  std::vector<double> sums(blended_quantiles);
  double total = 0;
  for (const auto& [number, weight] : weights) {
    const std::vector<double>& quantiles = station(number).quantiles;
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

StationRange stations_between(double least_depth, double greatest_depth) {
  return {std::max(0, static_cast<int>(least_depth) + 1 - color_reach), static_cast<int>(greatest_depth) + color_reach};
}

Survey blend_surveys(double depth, const std::function<const Survey&(int)>& station) {
  if (depth == 0) return station(0);
  // A limit that lags behind would paint the middle of the view as interior, so each station takes the next one's too.
  double log_limit = 0;
  std::uint64_t least = most_steps;
  std::uint64_t greatest = 0;
  for (const auto& [number, weight] : weights_at(depth, limit_reach)) {
    const std::uint64_t limit = std::max(station(number).max_iter, station(std::max(0, number - 1)).max_iter);
    log_limit += weight * std::log2(static_cast<double>(limit));
    least = std::min(least, limit);
    greatest = std::max(greatest, limit);
  }
  const auto limit = std::clamp<std::uint64_t>(std::llround(std::exp2(log_limit)), least, greatest);
  return {limit, blend_quantiles(color_weights_at(depth), station)};
}

Stations::Stations(const Sequence& sequence, const StripFolder* folder)
    : sequence_(sequence),
      folder_(folder),
      basis_(fmt::format("{}size={}x{}\n", survey_basis(sequence.deepest.scene), sequence.deepest.view.size.width,
                         sequence.deepest.view.size.height)) {}

void Stations::survey(StationRange range, Studio& studio) {
  std::vector<std::shared_future<Survey>> awaited;
  for (int station = range.first; station <= range.last; ++station) {
    std::packaged_task<Survey()> task([&] { return take(station, studio); });
    std::unique_lock lock(mutex_);
    const auto [entry, is_new] = surveys_.try_emplace(station, task.get_future());
    awaited.push_back(entry->second);
    lock.unlock();
    if (!is_new) continue;
    task();
    // A failure, such as a kernel that does not build, would only come again at each further station.
    awaited.back().get();
  }
  for (const auto& survey : awaited) survey.get();
}

Survey Stations::take(int station, Studio& studio) {
  const std::string name = fmt::format("survey{}", station);
  if (const auto numbers = folder_ != nullptr ? folder_->load(name, basis_) : std::nullopt;
      numbers && !numbers->empty()) {
    return {static_cast<std::uint64_t>(numbers->front()), {numbers->begin() + 1, numbers->end()}};
  }

  const Problem problem = studio.problem_at(station);
  std::vector<std::string> warnings;
  Survey survey = take_survey(
      studio.pipeline(problem.method(), station), problem, [](double) {}, warnings);
  if (folder_ != nullptr) {
    std::vector<double> numbers{static_cast<double>(survey.max_iter)};
    numbers.insert(numbers.end(), survey.quantiles.begin(), survey.quantiles.end());
    folder_->store(name, basis_, numbers);
  }
  const std::lock_guard lock(mutex_);
  if (warnings_.empty()) warnings_ = warnings;
  return survey;
}

const Survey& Stations::known(int station) const {
  std::unique_lock lock(mutex_);
  const std::shared_future<Survey>& survey = surveys_.at(station);
  lock.unlock();
  return survey.get();
}

Survey Stations::at(double depth) const {
  return blend_surveys(depth, [this](int station) -> const Survey& { return known(station); });
}

std::uint64_t Stations::greatest_limit(int least_depth, int greatest_depth) const {
  std::uint64_t limit = 0;
  for (int station = std::max(0, least_depth - limit_reach); station <= greatest_depth + limit_reach; ++station)
    limit = std::max(limit, known(station).max_iter);
  return limit;
}

double Stations::effort(int station, Studio& studio) {
  constexpr Size probes{16, 16};
  constexpr double steps_a_perturbed_move = 6;
  const std::string name = fmt::format("effort{}", station);
  if (const auto numbers = folder_ != nullptr ? folder_->load(name, basis_) : std::nullopt;
      numbers && !numbers->empty()) {
    return numbers->front();
  }
  survey({station, station}, studio);
  const Method method = studio.method_at(station);
  Pipeline& pipeline = studio.pipeline(method, station);
  double effort = 0;
  // A probe may never end where the pixels around it do.
  const std::uint64_t limit = std::min(known(station).max_iter, pipeline.farthest_scout());
  pipeline.timeline().charge_to(Stage::Survey, [&] {
    for (const Band& band : pipeline.plan().bands(probes)) {
      pipeline.probe(sequence_.view_at(station).resampled(probes), band, limit, [](double) {});
      effort += static_cast<double>(pipeline.tallies().front().steps) / probes.area();
    }
  });
  if (method == Method::Perturb) effort *= steps_a_perturbed_move;
  if (folder_ != nullptr) folder_->store(name, basis_, std::array{effort});
  return effort;
}

std::vector<std::string> Stations::warnings() const {
  const std::lock_guard lock(mutex_);
  return warnings_;
}

}  // namespace escapade
