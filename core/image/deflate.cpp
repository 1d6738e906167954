#include "image/deflate.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "base/digest.hpp"
#include "base/error.hpp"

namespace escapade {
namespace {

// Each thread keeps a workspace, because touching fresh pages costs more than filling them.
struct Workspace {
  std::vector<std::uint8_t> blocks;
  std::vector<std::uint8_t> matches = std::vector<std::uint8_t>(ISAL_DEF_LVL1_DEFAULT);
  isal_zstream stream{};
};

void deflate_and_flush(isal_zstream& stream, std::span<const std::uint8_t> bytes) {
  stream.next_in = const_cast<std::uint8_t*>(bytes.data());
  stream.avail_in = static_cast<std::uint32_t>(bytes.size());
  const int status = from_isal(isal_deflate(&stream));
  if (status != COMP_OK || stream.avail_in != 0 || stream.avail_out == 0) {
    throw RunError("ISA-L cannot deflate a block of data: status {}, {} bytes left", status, stream.avail_in);
  }
}

}  // namespace

std::string_view deflated(std::span<const std::uint8_t> bytes, DeflateFormat format) {
  thread_local Workspace workspace;
  auto& [blocks, matches, stream] = workspace;
  blocks.resize(most_deflated_bytes(bytes.size()));

  isal_deflate_init(&stream);
  stream.level = 1;  // This is the lowest level that fits its Huffman codes to the data. Higher ones gain little.
  stream.level_buf = matches.data();
  stream.level_buf_size = static_cast<std::uint32_t>(matches.size());
  if (format != DeflateFormat::BareBlocks) stream.gzip_flag = format == DeflateFormat::Zlib ? IGZIP_ZLIB : IGZIP_GZIP;
  stream.flush = SYNC_FLUSH;
  stream.next_out = blocks.data();
  stream.avail_out = static_cast<std::uint32_t>(blocks.size());
  // When ISA-L 2.30 starts a stream in its fast loop, the stream's address leaks into the choice of matches, so the
  // bytes now and then differ between threads and runs. A short lead starts the stream outside that loop.
  const std::size_t lead = std::min<std::size_t>(16, bytes.size());
  deflate_and_flush(stream, bytes.first(lead));
  stream.end_of_stream = format == DeflateFormat::BareBlocks ? 0 : 1;
  if (lead < bytes.size() || stream.end_of_stream != 0) deflate_and_flush(stream, bytes.subspan(lead));
  return {reinterpret_cast<const char*>(blocks.data()), stream.total_out};
}

bool inflate_exactly(std::string_view stream, DeflateFormat format, std::span<std::uint8_t> bytes) {
  thread_local const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = format == DeflateFormat::Zlib ? ISAL_ZLIB : ISAL_GZIP;
  state->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(stream.data()));
  state->avail_in = static_cast<std::uint32_t>(stream.size());
  state->next_out = bytes.data();
  state->avail_out = static_cast<std::uint32_t>(bytes.size());
  return from_isal(isal_inflate(state.get())) == ISAL_DECOMP_OK && state->block_state == ISAL_BLOCK_FINISH &&
         state->avail_out == 0;
}

}  // namespace escapade
