// Answers what `find` asks: which places a view has, and the scene of one of them.
#pragma once

#include "minibrot/reframe.hpp"

namespace escapade {

constexpr std::uint64_t most_candidates = 100;

struct PlaceQuery {
  bool wants_misiurewicz = false;
  bool wants_stages = false;  // The candidates are the doubling stages of the picked minibrot.
  std::uint64_t pick = 1;
  std::optional<std::uint64_t> stage;
  double part = 1;
  std::uint64_t max_period = usual_max_period;
  std::optional<std::string> pixel;  // Its meaning depends on the scene's size.
  std::optional<Decimal> magnification;
  bool keeps_limit = false;  // The scenes keep the step limit that they start from.
};

std::span<const Setting<PlaceQuery>> place_settings();

// Throws InputError if the flags that `has` affirms do not go together.
void check_place_flags(const std::function<bool(std::string_view)>& has);

struct Candidate {
  Scene scene;
  std::string summary;             // A list and a sheet show the summary.
  std::vector<std::string> facts;  // The facts stand at the top of the scene.

  [[nodiscard]] std::string text() const;
};

// Both throw InputError where there is no such place. Stages are listed whole, whatever the count.
std::vector<Candidate> list_places(const Scene& scene, const PlaceQuery& query, std::size_t count,
                                   const Progress& progress, const ProcessorsFor& processors);
Candidate chosen_place(const Scene& scene, const PlaceQuery& query, const Progress& progress,
                       const ProcessorsFor& processors);

}  // namespace escapade
