// Hands the pixels of a band to slots, and brings results back: the stages grid, permute and unpermute.
#pragma once

#include <optional>

#include "order/scan.hpp"
#include "order/sort.hpp"
#include "render/stages/iterate.hpp"

namespace escapade {

class Placement {
 public:
  // The iterator runs the sorted order's probes.
  Placement(Device& device, const Plan& plan, StageTimer& timer, Iterator& iterator);

  // Sets up the permutation of a band, with an eye to the cost of its points up to `limit` steps.
  void arrange(const Grid& grid, Size band, std::uint64_t limit);
  // Lays a grid over that band, in that order: one for each frame, in a batch.
  Points permute(std::span<const Layer> layers);
  // The same for a small grid of the renderer's own, to which the plan's order and access do not apply.
  Points probe(const Layer& layer, Size size);
  // So many points of the plan's strip, which lie around the grid's center.
  Points strip(const Grid& grid, std::uint32_t first, std::uint32_t count);
  // Puts the records of those points into reading order.
  Escapes unpermute(const Escapes& escapes);

 private:
  template <class... Arguments>
  void run(Stage stage, const char* kernel, std::uint64_t count, const Arguments&... arguments);
  std::optional<Layers> table_of(std::span<const Layer> layers);
  void sort_by_cost(const Grid& grid, std::uint64_t limit);

  Device& device_;
  const Plan& plan_;
  StageTimer& timer_;
  Iterator& iterator_;
  BandOrder order_{};
  cl::Program program_;
  cl::Buffer offsets_;
  cl::Buffer permutation_;
  cl::Buffer packed_offsets_;
  cl::Buffer layers_;
  cl::Buffer levels_;
  cl::Buffer rays_;
  Escapes unpacked_;
  std::optional<Scan> scan_;
  std::optional<RadixSort> sort_;
};

}  // namespace escapade
