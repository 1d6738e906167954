// Writes colors as a PNG whose strips are deflated on all cores, one IDAT chunk each.
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <algorithm>
#include <vector>

#include "base/digest.hpp"
#include "base/parallel.hpp"
#include "image/deflate.hpp"
#include "image/file_sink.hpp"
#include "image/metadata.hpp"

namespace escapade {
namespace {

using namespace std::string_view_literals;
using Bytes = std::span<const std::uint8_t>;

// A strip is long enough to pay for a Huffman table, and short enough to stay in a core's cache.
constexpr std::size_t strip_target_bytes = std::size_t{256} << 10;
// A batch bounds the memory of the deflated strips that wait to be written.
constexpr std::size_t batch_target_bytes = std::size_t{64} << 20;

std::string big_endian(std::uint32_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16), static_cast<char>(number >> 8),
          static_cast<char>(number)};
}

std::string chunk(std::string_view type, std::string_view data) {
  std::string bytes = big_endian(static_cast<std::uint32_t>(data.size()));
  bytes.reserve(data.size() + 12);
  bytes.append(type).append(data);
  bytes += big_endian(crc32_of(std::string_view(bytes).substr(4)));
  return bytes;
}

struct EncodedStrip {
  std::string chunk;
  std::uint32_t adler = 0;
  std::size_t filtered_bytes = 0;
};

// On fractals, subtracting the row above compresses about as well as the Paeth predictor, and costs next to nothing.
EncodedStrip encode_strip(Bytes rows, Bytes above) {
  constexpr std::uint8_t up_filter = 2;
  // Each thread keeps its buffer, because touching fresh pages costs more than filling them.
  thread_local std::vector<std::uint8_t> filtered;
  filtered.resize(rows.size() + rows.size() / above.size());
  for (auto out = filtered.begin(); !rows.empty(); rows = rows.subspan(above.size())) {
    const Bytes row = rows.first(above.size());
    *out++ = up_filter;
    out = std::transform(row.begin(), row.end(), above.begin(), out, std::minus<std::uint8_t>());
    above = row;
  }
  return {chunk("IDAT", deflated(filtered, DeflateFormat::BareBlocks)),
          from_isal(isal_adler32(1, filtered.data(), filtered.size())), filtered.size()};
}

class PngSink final : public FileSink {
 public:
  using FileSink::FileSink;

 private:
  void write_header(const ImageHeader& header) override {
    const std::size_t row_bytes = std::size_t{header.size.width} * header.color_bytes();
    strip_bytes_ = std::max<std::size_t>(1, strip_target_bytes / row_bytes) * row_bytes;
    row_above_.assign(row_bytes, 0);

    constexpr auto signature = "\x89PNG\r\n\x1a\n"sv;
    const auto rgb_not_interlaced = header.has_alpha ? "\6\0\0\0"sv : "\2\0\0\0"sv;
    constexpr auto perceptual_intent = "\0"sv;
    constexpr auto plain_text = "\0\0\0\0"sv;  // The text has no compression, language or translation.
    constexpr auto zlib_header = "\x78\x01"sv;
    std::string bytes(signature);
    bytes += chunk("IHDR", big_endian(header.size.width) + big_endian(header.size.height) +
                               static_cast<char>(header.depth) + std::string(rgb_not_interlaced));
    bytes += chunk("sRGB", perceptual_intent);
    if (!header.scene.empty()) bytes += chunk("iTXt", std::string(scene_label).append(plain_text) + header.scene);
    file().write(bytes + chunk("IDAT", zlib_header));
  }

  // Strips start at fixed rows wherever the bands end. Only a strip that straddles two bands is copied.
  void write_rows(const Rows& rows) override {
    Bytes rest = rows.colors;
    std::vector<Bytes> strips;
    if (!straddling_.empty()) {
      const Bytes head = rest.first(std::min(rest.size(), strip_bytes_ - straddling_.size()));
      straddling_.insert(straddling_.end(), head.begin(), head.end());
      if (straddling_.size() < strip_bytes_) return;
      strips.emplace_back(straddling_);
      rest = rest.subspan(head.size());
    }
    for (; rest.size() >= strip_bytes_; rest = rest.subspan(strip_bytes_)) strips.push_back(rest.first(strip_bytes_));
    write_strips(strips);
    straddling_.assign(rest.begin(), rest.end());
  }

  void write_trailer() override {
    if (!straddling_.empty()) write_strips({straddling_});
    constexpr auto empty_final_block = "\3\0"sv;
    file().write(chunk("IDAT", std::string(empty_final_block) + big_endian(adler_)) + chunk("IEND", ""));
  }

  void write_strips(const std::vector<Bytes>& strips) {
    if (strips.empty()) return;
    parallel_in_order(
        strips.size(), divide_up(batch_target_bytes, strip_bytes_),
        [&](std::size_t i) { return encode_strip(strips[i], i == 0 ? row_above_ : last_row(strips[i - 1])); },
        [&](const EncodedStrip& strip) { append(strip); });
    std::ranges::copy(last_row(strips.back()), row_above_.begin());
  }

  void append(const EncodedStrip& strip) {
    file().write(strip.chunk);
    adler_ =
        static_cast<std::uint32_t>(adler32_combine(adler_, strip.adler, static_cast<z_off_t>(strip.filtered_bytes)));
  }

  [[nodiscard]] Bytes last_row(Bytes strip) const { return strip.last(row_above_.size()); }

  std::size_t strip_bytes_ = 0;
  std::vector<std::uint8_t> row_above_;   // This is the last row that is in the file.
  std::vector<std::uint8_t> straddling_;  // These rows follow it, and are fewer than a strip.
  std::uint32_t adler_ = 1;
};

}  // namespace

std::unique_ptr<Sink> make_png_sink(OutputFile file) { return std::make_unique<PngSink>(std::move(file)); }

}  // namespace escapade
