// Brings a reference orbit to the device, and builds its BLA table there.
#pragma once

#include <tuple>

#include "device/device.hpp"
#include "render/batch.hpp"
#include "render/job.hpp"

namespace escapade {

struct Workspace;

struct DeviceReference {
  std::string cache_key;
  bool is_cut = false;
  cl::Buffer columns, entries, bla_table, origins, ends, gaps, phases;
  std::tuple<cl::Buffer, cl::Buffer, cl_uint> near_bailout;  // These are the entries, their margins and their number.
  cl_uint end_count = 0;
  cl_uint blocks = 0;
  cl_int exponent = 0;
  std::uint64_t entry_count = 0;

  [[nodiscard]] auto arguments() const {
    return std::tuple(columns, entries, bla_table, origins, ends, gaps, near_bailout, blocks, exponent);
  }
};

DeviceReference upload_reference(const Device& device, const Job& job, const Reference& reference);

// The orbits serve any view of their center, and the table only offsets within the bound.
void build_bla_table(Workspace& work, OffsetBound bound);

}  // namespace escapade
