#include "image/png_strip.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "base/error.hpp"

namespace escapade {
namespace {

// Kept by each thread, because touching fresh pages costs more than filtering them.
struct Workspace {
  std::vector<std::uint8_t> filtered;
  std::vector<std::uint8_t> blocks;
  std::vector<std::uint8_t> matches = std::vector<std::uint8_t>(ISAL_DEF_LVL1_DEFAULT);
  isal_zstream stream{};
};

// On fractals, subtracting the row above compresses about as well as the Paeth predictor, and costs next to nothing.
void filter(const Strip& strip, std::vector<std::uint8_t>& filtered) {
  constexpr std::uint8_t up_filter = 2;
  const std::size_t row_bytes = strip.row_above.size();
  filtered.resize(strip.rows.size() + strip.rows.size() / row_bytes);
  auto out = filtered.begin();
  auto above = strip.row_above;
  for (std::size_t start = 0; start < strip.rows.size(); start += row_bytes) {
    const auto row = strip.rows.subspan(start, row_bytes);
    *out++ = up_filter;
    out = std::transform(row.begin(), row.end(), above.begin(), out, std::minus<std::uint8_t>());
    above = row;
  }
}

void deflate_and_flush(isal_zstream& stream, std::span<std::uint8_t> bytes) {
  stream.next_in = bytes.data();
  stream.avail_in = static_cast<std::uint32_t>(bytes.size());
  const int status = isal_deflate(&stream);
  if (status != COMP_OK || stream.avail_in != 0 || stream.avail_out == 0) {
    throw RunError("ISA-L cannot deflate a strip of the picture: status {}, {} bytes left", status, stream.avail_in);
  }
}

}  // namespace

DeflatedStrip deflate_strip(const Strip& strip) {
  thread_local Workspace workspace;
  auto& [filtered, blocks, matches, stream] = workspace;
  filter(strip, filtered);
  // Room for noise at nine bits a byte, and for block headers.
  blocks.resize(filtered.size() + filtered.size() / 8 + std::size_t{4} * ISAL_DEF_MAX_HDR_SIZE);

  isal_deflate_init(&stream);
  stream.level = 1;  // The lowest that fits its Huffman codes to the data. Higher ones gain little.
  stream.level_buf = matches.data();
  stream.level_buf_size = static_cast<std::uint32_t>(matches.size());
  stream.flush = SYNC_FLUSH;
  stream.next_out = blocks.data();
  stream.avail_out = static_cast<std::uint32_t>(blocks.size());
  // When ISA-L 2.30 starts a stream in its fast loop, the stream's address leaks into the choice of matches, so the
  // bytes now and then differ between threads and runs. A short lead starts the stream outside that loop.
  const std::size_t lead = std::min<std::size_t>(16, filtered.size());
  deflate_and_flush(stream, std::span(filtered).first(lead));
  if (lead < filtered.size()) deflate_and_flush(stream, std::span(filtered).subspan(lead));
  return {std::span(blocks).first(stream.total_out), isal_adler32(1, filtered.data(), filtered.size()),
          filtered.size()};
}

}  // namespace escapade
