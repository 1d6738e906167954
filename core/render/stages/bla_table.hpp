// Brings a reference orbit to the device, and builds its skip table there.
#pragma once

#include <tuple>

#include "device/device.hpp"
#include "render/job.hpp"
#include "render/progress.hpp"
#include "render/stage_timer.hpp"

namespace escapade {

// The offsets that a launch may hold: they are counted in units of 2^exponent, and none is longer than `radius` of
// those.
struct Reach {
  std::int64_t exponent = 0;
  double radius = 0;

  friend bool operator==(const Reach&, const Reach&) = default;
};

Reach reach_of(const View& view);

// `Reference` in kernels/iterate/perturb/reference.cl.
struct DeviceReference {
  cl::Buffer columns, entries, skips, origins, ends, gaps, near_bailout, margins, phases;
  cl_uint end_count = 0;
  cl_uint graze_count = 0;
  cl_uint blocks = 0;
  cl_int exponent = 0;
  std::uint64_t entry_count = 0;

  [[nodiscard]] auto graze_arguments() const { return std::tuple(near_bailout, margins, graze_count); }
  [[nodiscard]] auto arguments() const {
    return std::tuple(columns, entries, skips, origins, ends, gaps, graze_arguments(), blocks, exponent);
  }
};

// The reals of an entry that plain steps read: its columns and its alert, in whole pairs.
constexpr unsigned entry_reals(unsigned columns) { return (columns + 2) / 2 * 2; }

// `waiting` is told how the reference orbit is coming along.
DeviceReference upload_reference(Device& device, const Job& job, StageTimer& timer, const ShareDone& waiting);

// Skips hold within a reach, and the orbits at any. `program` is the problem's iteration program.
void build_skips(Device& device, const cl::Program& program, const Job& job, Reach reach, DeviceReference& there,
                 StageTimer& timer);

}  // namespace escapade
