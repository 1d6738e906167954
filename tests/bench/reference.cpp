// Measures the length, time and memory of reference orbits.
#include "reference/cache.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <span>

#include "base/error.hpp"
#include "base/text.hpp"
#include "device/discovery.hpp"

namespace escapade {
namespace {

struct Trial {
  FormulaChoice formula;
  ReferenceMeans means = means_for(ReferencePlace::Cpu, nullptr, false);
  int runs = 5;
};

ReferenceRequest request_for(std::string_view center, std::string_view zoom, std::string_view limit,
                             const FormulaChoice& choice) {
  const std::vector<std::string_view> parts = split(center, ',');
  if (parts.size() != 2) throw InputError("{}: write a center as RE,IM", shown(center));
  const Formula formula = make_formula(choice);
  const View view = view_of(
      {.center = ExactComplex{Decimal(parts[0]), Decimal(parts[1])}, .zoom = Decimal(zoom), .size = Size{3840, 2160}});
  return {formula, perturbation_of(formula), view, 2,
          static_cast<std::uint64_t>(BigFloat(Decimal(limit), 64).to_double())};
}

void measure(std::string_view center, std::string_view zoom, std::string_view limit, const Trial& trial) {
  const ReferenceRequest request = request_for(center, zoom, limit, trial.formula);
  Milliseconds best = Milliseconds::max();
  std::size_t entries = 0;
  std::size_t bytes = 0;
  for (int run = 0; run < trial.runs; ++run) {
    ReferenceTask task(request, trial.means);
    const Reference& reference = task.wait({});
    best = std::min(best, task.take_time());
    entries = reference.steps;
    bytes = reference.values.size() * sizeof(FloatExp) + reference.tail.bytes();
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{:<16.16} {:>10.10} {:>6} {:>10} {:>9.2f} {:>8.0f} {:>10.1f} {:>9.1f}\n", center, zoom,
             reference_bits(request), entries, best.count(), best.count() * 1e6 / entries, bytes / 0x1p20,
             usage.ru_maxrss / 1024.0);
}

void measure_all(std::span<char*> words) {
  Trial trial;
  for (; words.size() >= 2; words = words.subspan(2)) {
    const std::string_view flag = words[0];
    if (flag == "--formula") {
      trial.formula.text = words[1];
    } else if (flag == "--threads") {
      trial.means.processors.threads = std::max(1, std::stoi(words[1]));
    } else if (flag == "--runs") {
      trial.runs = std::stoi(words[1]);
    } else if (flag == "--device") {
      register_hidden_drivers();
      static Device& device = *new Device(choose_device(find_devices(), words[1], Need::Double));
      fmt::print("{}\n", device.info().name);
      trial.means.processors.device = &device;
    } else {
      break;
    }
  }
  if (words.size() % 3 != 0)
    throw InputError(
        "usage: bench_reference [--formula F] [--threads N] [--runs N] [--device D] [RE,IM ZOOM MAX_ITER]...");
  fmt::print("{:<16} {:>10} {:>6} {:>10} {:>9} {:>8} {:>10} {:>9}\n", "center", "zoom", "bits", "entries", "best ms",
             "ns/entry", "kept MiB", "peak MiB");
  for (std::size_t i = 0; i < words.size(); i += 3) measure(words[i], words[i + 1], words[i + 2], trial);
  if (!words.empty()) return;
  // The orbit of −3/4 + iε escapes after about π/ε steps, so the second is ten times as long.
  measure("-0.75,1e-6", "1e30", "1e10", trial);
  measure("-0.75,1e-7", "1e30", "1e10", trial);
}

}  // namespace
}  // namespace escapade

int main(int count, char** words) try {
  escapade::measure_all({words + 1, words + count});
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 1;
}
