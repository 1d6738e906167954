// Writes records as an OpenEXR file. The library makes the header. The chunks are packed and written here, because its
// deflate is several times slower, and its two small writes for each row take longer than all the packing.
#include <algorithm>
#include <climits>
#include <future>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "image/exr_row.hpp"
#include "image/file_sink.hpp"
#include "image/metadata.hpp"

namespace escapade {
namespace {

// One core packs a block of rows, and one call writes it. A batch of blocks is written while the next is packed.
constexpr std::size_t exr_block_bytes = std::size_t{256} << 10;
constexpr std::size_t exr_batch_blocks = 128;
constexpr exr_attr_chromaticities_t srgb_primaries{0.64F, 0.33F, 0.3F, 0.6F, 0.15F, 0.06F, 0.3127F, 0.329F};

void check_exr(exr_result_t result) {
  if (result != EXR_ERR_SUCCESS)
    throw RunError("OpenEXR cannot write the picture: {}", exr_get_default_error_message(result));
}

// An exception must not pass through the library.
std::int64_t write_to_string(exr_const_context_t /*context*/, void* text, const void* bytes, std::uint64_t size,
                             std::uint64_t offset, exr_stream_error_func_ptr_t /*report*/) noexcept try {
  OutputFile(static_cast<std::string*>(text)).write_at(offset, {static_cast<const char*>(bytes), size});
  return static_cast<std::int64_t>(size);
} catch (const std::exception&) {
  return -1;
}

// The table of the chunks' offsets follows these bytes.
std::string exr_header_of(const ExrRows& rows) {
  const ImageHeader& header = rows.header();
  std::string bytes;
  exr_context_initializer_t options = quiet_exr_options();
  options.user_data = &bytes;
  options.write_fn = write_to_string;
  ExrContext context;
  check_exr(exr_start_write(&context.handle, "output", EXR_WRITE_FILE_DIRECTLY, &options));
  exr_context_t exr = context.handle;
  if (header.kept_samples > 1) check_exr(exr_set_longname_support(exr, 1));
  int part = 0;
  check_exr(exr_add_part(exr, nullptr, EXR_STORAGE_SCANLINE, &part));
  check_exr(exr_initialize_required_attr_simple(exr, part, static_cast<int>(header.size.width),
                                                static_cast<int>(header.size.height), EXR_COMPRESSION_ZIPS));
  for (const ExrChannel& channel : rows.channels())
    check_exr(exr_add_channel(exr, part, channel.name.c_str(), channel.type, EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1));
  check_exr(exr_attr_set_chromaticities(exr, part, "chromaticities", &srgb_primaries));
  check_exr(header.limit <= INT_MAX
                ? exr_attr_set_int(exr, part, "Iterations", static_cast<int>(header.limit))
                : exr_attr_set_string(exr, part, "Iterations", std::to_string(header.limit).c_str()));
  check_exr(exr_attr_set_int(exr, part, "IterationsBias", exr_count_bias));
  if (!header.scene.empty()) check_exr(exr_attr_set_string(exr, part, scene_keyword, header.scene.c_str()));
  check_exr(exr_write_header(exr));
  return bytes;
}

class ExrSink final : public FileSink {
 public:
  using FileSink::FileSink;

  [[nodiscard]] Channels channels() const override { return whole_records; }

 private:
  void write_header(const ImageHeader& header) override {
    rows_ = ExrRows(header);
    const std::string bytes = exr_header_of(rows_);
    file().write_at(0, bytes);
    table_start_ = bytes.size();
    table_.resize(header.size.height);
    end_ = table_start_ + bytes_of(table_).size();
  }

  void write_rows(const Rows& rows) override {
    if (rows.details.size() != rows.counts.size() || rows.linear_rgb.size() != rows.counts.size())
      throw std::logic_error("a band lacks a part of its records");
    const std::size_t block_rows = divide_up(exr_block_bytes, rows_.row_bytes());
    const std::size_t blocks = std::max<std::size_t>(
        core_count(), std::min(exr_batch_blocks, exr_batch_blocks * exr_block_bytes / rows_.row_bytes()));
    for (std::size_t first = 0; first < rows.height; first += blocks * block_rows) {
      const std::size_t end = std::min<std::size_t>(first + blocks * block_rows, rows.height);
      packed_.resize(divide_up(end - first, block_rows));
      parallel_for(packed_.size(), [&](std::size_t block) {
        packed_[block].clear();
        const std::size_t top = first + block * block_rows;
        for (std::size_t row = top; row < std::min(top + block_rows, end); ++row) pack(rows, row, packed_[block]);
      });
      start_writing(std::span(table_).subspan(rows_done_ + first, end - first));
    }
    rows_done_ += rows.height;
  }

  // A chunk starts with its row and its length. The table holds the chunk's whole length until it has its place.
  void pack(const Rows& rows, std::size_t row, std::string& block) {
    const std::string_view data = rows_.pack(rows, static_cast<std::uint32_t>(row));
    const std::array leader{static_cast<std::uint32_t>(rows_done_ + row), static_cast<std::uint32_t>(data.size())};
    block.append(bytes_of(leader)).append(data);
    table_[rows_done_ + row] = sizeof leader + data.size();
  }

  void start_writing(std::span<std::uint64_t> entries) {
    if (written_.valid()) written_.get();
    std::swap(packed_, writing_);
    written_ = std::async(std::launch::async, [this, offset = end_]() mutable {
      for (const std::string& block : writing_) file().write_at(std::exchange(offset, offset + block.size()), block);
    });
    for (std::uint64_t& entry : entries) entry = std::exchange(end_, end_ + entry);
  }

  void write_trailer() override {
    if (written_.valid()) written_.get();
    file().write_at(table_start_, bytes_of(table_));
  }

  ExrRows rows_;
  std::size_t rows_done_ = 0;
  std::vector<std::uint64_t> table_;
  std::uint64_t table_start_ = 0;
  std::uint64_t end_ = 0;  // The next chunk starts here.
  std::vector<std::string> packed_, writing_;
  std::future<void> written_;  // Its destructor waits for the write, and so comes before that of the blocks.
};

}  // namespace

std::unique_ptr<Sink> make_exr_sink(OutputFile file) { return std::make_unique<ExrSink>(std::move(file)); }

}  // namespace escapade
