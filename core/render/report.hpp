// A report says what a render did, and how long each stage of it took.
#pragma once

#include <algorithm>
#include <array>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "base/names.hpp"
#include "base/time.hpp"
#include "render/plan.hpp"

namespace escapade {

enum class Stage { Open, Compile, Reference, Survey, Grid, Permute, Iterate, Unpermute, Color, Download, Encode };
constexpr std::array<Named<Stage>, 11> stage_names{{{"open", Stage::Open},
                                                    {"compile", Stage::Compile},
                                                    {"reference", Stage::Reference},
                                                    {"survey", Stage::Survey},
                                                    {"grid", Stage::Grid},
                                                    {"permute", Stage::Permute},
                                                    {"iterate", Stage::Iterate},
                                                    {"unpermute", Stage::Unpermute},
                                                    {"color", Stage::Color},
                                                    {"download", Stage::Download},
                                                    {"encode", Stage::Encode}}};

class StageTimes {
 public:
  Milliseconds& operator[](Stage stage) { return times_.at(static_cast<std::size_t>(stage)); }
  Milliseconds operator[](Stage stage) const { return times_.at(static_cast<std::size_t>(stage)); }
  StageTimes& operator+=(const StageTimes& other) {
    for (const auto& [name, stage] : stage_names) (*this)[stage] += other[stage];
    return *this;
  }
  [[nodiscard]] Milliseconds compute() const {
    return (*this)[Stage::Grid] + (*this)[Stage::Permute] + (*this)[Stage::Iterate] + (*this)[Stage::Unpermute];
  }

 private:
  std::array<Milliseconds, stage_names.size()> times_{};
};

// A sum of 64-bit counts over a whole picture can pass 64 bits.
__extension__ using StepSum = unsigned __int128;

struct StepCounts {
  StepSum iterations = 0;     // This is the sum of the counts.
  StepSum taken = 0;          // These steps were really taken, and shortcuts make them fewer.
  std::uint64_t samples = 0;  // So many points were shaded.

  StepCounts& operator+=(const StepCounts& other) {
    iterations += other.iterations;
    taken += other.taken;
    samples += other.samples;
    return *this;
  }
  [[nodiscard]] double a_second(Seconds time) const {
    return time.count() > 0 ? static_cast<double>(taken) / time.count() : 0;
  }
};

struct Launches {
  std::uint64_t count = 0;
  Milliseconds longest{};
  Milliseconds tail{};  // Launches ran so long with too few orbits to fill the device.

  Launches& operator+=(const Launches& other) {
    count += other.count;
    longest = std::max(longest, other.longest);
    tail += other.tail;
    return *this;
  }
};

struct ReferenceFigures {
  std::uint64_t steps = 0;
  std::uint64_t bytes = 0;  // The orbits and their tables take so many on a device.
  bool is_cached = false;   // The orbits came from the cache on disk.
};

struct Report {
  std::string device;
  Size size;
  std::uint64_t max_iter = 0;
  std::optional<Survey> survey;
  Plan plan;
  StepCounts steps;
  Launches launches;
  ReferenceFigures reference;
  unsigned programs_compiled = 0;
  StageTimes stages;
  Milliseconds pixel_time{};
  Milliseconds total{};
  std::vector<std::string> warnings;

  [[nodiscard]] std::uint64_t bands() const {
    return plan.band_pixels == 0 ? 0 : divide_up(size.height, plan.band_height(size));
  }
  [[nodiscard]] double steps_per_second() const { return steps.a_second(stages.compute()); }
};

std::string to_json(const Report& report);

// Says what single precision would gain, after a slow deep render on a GPU whose doubles are slow.
std::optional<std::string> precision_advice(const Report& report, const DeviceInfo& device);

// These functions serve reports that add to this one. A sum stays a whole number while it fits 64 bits.
nlohmann::ordered_json json_of(const Report& report);
nlohmann::ordered_json json_of(StepSum sum);
std::string_view method_name(Method method);
std::string text_of(const nlohmann::ordered_json& json);

}  // namespace escapade
