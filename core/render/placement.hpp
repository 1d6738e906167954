// Hands the pixels of a band to slots, and brings results back: the stages grid, permute and unpermute.
#pragma once

#include <optional>

#include "order/scan.hpp"
#include "order/sort.hpp"
#include "render/iterator.hpp"

namespace escapade {

class Placement {
 public:
  // The iterator runs the sorted order's probes.
  Placement(Device& device, const Plan& plan, Timeline& timeline, Iterator& iterator);

  // Sets up the permutation of a band, with an eye to the cost of its points up to `limit` steps.
  void arrange(const Grid& grid, Size band, std::uint64_t limit);
  // Lays a grid over that band, in that order.
  Points permute(const Grid& grid);
  // Puts the records of those points into reading order.
  Escapes unpermute(const Escapes& escapes);

 private:
  template <class... Arguments>
  void run(Stage stage, const char* kernel, std::uint64_t count, const Arguments&... arguments);
  void sort_by_cost(const Grid& grid, std::uint64_t limit);

  Device& device_;
  const Plan& plan_;
  Timeline& timeline_;
  Iterator& iterator_;
  BandOrder order_{};
  cl::Program program_;
  cl::Buffer offsets_;
  cl::Buffer permutation_;
  cl::Buffer packed_offsets_;
  Escapes unpacked_;
  std::optional<Scan> scan_;
  std::optional<RadixSort> sort_;
};

}  // namespace escapade
