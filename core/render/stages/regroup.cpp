// The regroup stage sorts the queue of perturbed orbits, so that those in lockstep are at one entry of the reference.
#include <bit>

#include "render/stages/stages.hpp"
#include "shared/bla.h"

namespace escapade {

void regroup(Workspace& work, std::uint32_t pass, std::uint32_t slots) {
  if (!work.sort) work.sort = work.compile([&] { return RadixSort(work.device); });
  BandBuffers& buffers = work.band;
  const cl::Buffer& queue = buffers.queues.at(pass % 2);
  const cl::Buffer& keys = buffers.queues.at((pass + 1) % 2);  // The pass has yet to write this queue.
  const unsigned block_bits = std::bit_width(BLOCK_OF(work.reference.value().entry_count));
  const unsigned delta_bits = std::min<unsigned>(DELTA_KEY_BITS, 32 - block_bits);
  work.run(Stage::Iterate, work.iteration.value().key_survivors, {slots, work.device.info().tuning.stage_group}, slots,
           buffers.queue_lengths, pass, queue, buffers.state, work.state_capacity(), delta_bits, keys);
  for (const cl::Event& event : work.sort->run(keys, queue, slots, block_bits + delta_bits, Direction::Ascending))
    work.timer.record(Stage::Iterate, event);
}

}  // namespace escapade
