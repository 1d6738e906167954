// Hands the pixels of a band to slots, and brings results back: the stages grid, permute and unpermute.
#pragma once

#include <tuple>

#include "device/device.hpp"
#include "device/launch.hpp"
#include "render/escapes.hpp"
#include "render/plan.hpp"
#include "render/timeline.hpp"

namespace escapade {

// Where slots find their points: ACCESS_PARAMETERS in kernels/access.cl.
struct Points {
  std::uint32_t count = 0;
  std::tuple<Access, BandOrder, Reals, cl::Buffer, cl::Buffer> arguments;
};

class Placement {
 public:
  Placement(Device& device, const Plan& plan, Timeline& timeline);

  Points permute(const View& view, Band band);
  // Puts the records of the latest points into reading order.
  Escapes unpermute(const Escapes& escapes);

 private:
  template <class... Arguments>
  void run(Stage stage, const char* kernel, std::uint32_t count, const Arguments&... arguments);

  Device& device_;
  const Plan& plan_;
  Timeline& timeline_;
  cl::Program program_;
  cl::Buffer offsets_;
  cl::Buffer permutation_;
  cl::Buffer packed_offsets_;
  Escapes unpacked_;
};

}  // namespace escapade
