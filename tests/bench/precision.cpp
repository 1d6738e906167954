// Measures how far single precision moves a picture of z^2 + c, in pixels: bench_precision DEVICE SCENE...
#include <algorithm>
#include <cmath>
#include <numbers>

#include "interop/load_scene.hpp"
#include "on_device.hpp"
#include "render/picture.hpp"

namespace escapade {
namespace {

// The smooth count is not linear across a distance much greater than that to the set.
constexpr float least_distance = 0.1F;

struct Escapes {
  std::vector<std::int64_t> counts;
  std::vector<RecordDetail> details;
};

Escapes escapes_of(DeviceRenderer& renderer, Scene scene, Precision precision) {
  scene.iteration.precision = precision;
  const Job job = job_of(scene);
  const Progress progress;
  std::vector<std::string> warnings;
  const Batch batch = batch_with_limit(renderer, job, progress, warnings);
  renderer.begin(job, {}, {{Channel::Count, Channel::Detail, Channel::EscapeAngle}});
  Iteration iteration = renderer.iteration(batch, progress);
  Escapes escapes;
  for (const Band& band : renderer.plan().bands(batch.frames.front())) {
    const Records records = iteration.records(band, 0, progress);
    std::ranges::copy(records.download<std::int64_t>(renderer.device(), Channel::Count),
                      std::back_inserter(escapes.counts));
    std::ranges::copy(records.download<RecordDetail>(renderer.device(), Channel::Detail),
                      std::back_inserter(escapes.details));
  }
  return escapes;
}

// The smooth count changes by 1 / (distance · ln 2) from one pixel to the next.
std::vector<double> displacements(const Escapes& exact, const Escapes& rounded) {
  std::vector<double> all;
  for (std::size_t i = 0; i < exact.counts.size(); ++i) {
    if (exact.details[i].distance < least_distance) continue;
    const double error = static_cast<double>(rounded.counts[i] - exact.counts[i]) + rounded.details[i].fraction -
                         exact.details[i].fraction;
    all.push_back(std::abs(error) * exact.details[i].distance * std::numbers::ln2);
  }
  std::ranges::sort(all);
  return all;
}

void print_displacements(Device& device, std::span<char* const> paths) {
  ReferenceCache references;
  DeviceRenderer renderer(device, references);
  for (const char* path : paths) {
    const Scene scene = scene_of(std::array{read_scene_source(path)}, [](Scene& own) {
      own.framing.resize({1920, 1080});
    });
    const Escapes exact = escapes_of(renderer, scene, Precision::Double);
    const std::vector<double> all = displacements(exact, escapes_of(renderer, scene, Precision::Single));
    fmt::print("  {:20} {:7} pixels", std::filesystem::path(path).stem().string(), all.size());
    if (!all.empty())
      fmt::print(": median {:.2g}, 99th percentile {:.2g}", all[all.size() / 2], all[all.size() * 99 / 100]);
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace escapade

int main(int count, char** words) {
  return escapade::measure_on_device(count > 1 ? words[1] : "auto", [&](escapade::Device& device) {
    escapade::print_displacements(device, std::span(words, count).subspan(std::min(count, 2)));
  });
}
