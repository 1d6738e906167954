#include "image/deflate.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <vector>

#include "base/error.hpp"

namespace escapade {
namespace {

// Kept by each thread, because touching fresh pages costs more than filling them.
struct Workspace {
  std::vector<std::uint8_t> blocks;
  std::vector<std::uint8_t> matches = std::vector<std::uint8_t>(ISAL_DEF_LVL1_DEFAULT);
  isal_zstream stream{};
};

void deflate_and_flush(isal_zstream& stream, std::span<std::uint8_t> bytes) {
  stream.next_in = bytes.data();
  stream.avail_in = static_cast<std::uint32_t>(bytes.size());
  const int status = isal_deflate(&stream);
  if (status != COMP_OK || stream.avail_in != 0 || stream.avail_out == 0) {
    throw RunError("ISA-L cannot deflate a strip of the picture: status {}, {} bytes left", status, stream.avail_in);
  }
}

}  // namespace

std::span<const std::uint8_t> deflate_blocks(std::span<std::uint8_t> bytes) {
  thread_local Workspace workspace;
  auto& [blocks, matches, stream] = workspace;
  // Room for noise at nine bits a byte, and for block headers.
  blocks.resize(bytes.size() + bytes.size() / 8 + std::size_t{4} * ISAL_DEF_MAX_HDR_SIZE);

  isal_deflate_init(&stream);
  stream.level = 1;  // The lowest that fits its Huffman codes to the data. Higher ones gain little.
  stream.level_buf = matches.data();
  stream.level_buf_size = static_cast<std::uint32_t>(matches.size());
  stream.flush = SYNC_FLUSH;
  stream.next_out = blocks.data();
  stream.avail_out = static_cast<std::uint32_t>(blocks.size());
  // When ISA-L 2.30 starts a stream in its fast loop, the stream's address leaks into the choice of matches, so the
  // bytes now and then differ between threads and runs. A short lead starts the stream outside that loop.
  const std::size_t lead = std::min<std::size_t>(16, bytes.size());
  deflate_and_flush(stream, bytes.first(lead));
  if (lead < bytes.size()) deflate_and_flush(stream, bytes.subspan(lead));
  return std::span(blocks).first(stream.total_out);
}

}  // namespace escapade
