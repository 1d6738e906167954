// Records hold the channels of a band's pixels on the device.
#pragma once

#include "device/buffer.hpp"
#include "render/report.hpp"

namespace escapade {

// Each channel has a buffer, which is null if the layout leaves the channel out.
struct Records {
  RecordLayout layout;
  std::uint64_t pixels = 0;  // The frames of a band lie one after another.
  PerChannel<cl::Buffer> buffers;
  std::vector<StepCounts> steps;  // Each frame has the steps that its pixels took.

  // Takes the buffers from a pool, in which they grow to `capacity` pixels.
  static Records in(Device& device, PerChannel<cl::Buffer>& pool, const RecordLayout& layout, std::uint64_t capacity,
                    std::uint64_t pixels) {
    Records records{layout, pixels};
    for (const Channel channel : all_channels) {
      if (layout[channel] > 0) records.buffers[channel] = reserve(device, pool[channel], capacity * layout[channel]);
    }
    return records;
  }

  template <class Value>
  [[nodiscard]] std::vector<Value> download(Device& device, Channel channel) const {
    return read_buffer<Value>(device, buffers[channel], pixels * layout[channel] / sizeof(Value));
  }
};

// Gives the arguments by which a shading kernel reads records.
inline auto shaded_buffers(const PerChannel<cl::Buffer>& buffers) {
  return std::tuple(buffers[Channel::Count], buffers[Channel::Detail], buffers[Channel::Statistics]);
}

// A film holds the channels that the outputs ask for: the shaded ones, and the records of the first sample.
using Film = Records;

}  // namespace escapade
