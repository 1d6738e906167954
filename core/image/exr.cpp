// Writes records as an OpenEXR file. The library writes the header and the table of chunks. The chunks are packed here,
// because the library's deflate is several times slower.
#include <algorithm>
#include <climits>
#include <exception>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "image/exr_row.hpp"
#include "image/file_sink.hpp"
#include "image/metadata.hpp"

namespace escapade {
namespace {

// A batch bounds the memory of the chunks that wait to be written, unless that would leave cores idle.
constexpr std::size_t exr_batch_bytes = std::size_t{64} << 20;
constexpr exr_attr_chromaticities_t srgb_primaries{0.64F, 0.33F, 0.3F, 0.6F, 0.15F, 0.06F, 0.3127F, 0.329F};

class ExrSink final : public FileSink {
 public:
  using FileSink::FileSink;

  [[nodiscard]] Channels channels() const override { return whole_records; }

 private:
  void write_header(const ImageHeader& header) override {
    rows_ = ExrRows(header);
    exr_context_initializer_t options = quiet_exr_options();
    options.user_data = this;
    options.write_fn = write_for_library;
    check(exr_start_write(&context_.handle, "output", EXR_WRITE_FILE_DIRECTLY, &options));
    if (header.kept_samples > 1) check(exr_set_longname_support(context_.handle, 1));
    int part = 0;
    check(exr_add_part(context_.handle, nullptr, EXR_STORAGE_SCANLINE, &part));
    check(exr_initialize_required_attr_simple(context_.handle, part, static_cast<int>(header.size.width),
                                              static_cast<int>(header.size.height), EXR_COMPRESSION_ZIPS));
    for (const ExrChannel& channel : rows_.channels()) {
      check(exr_add_channel(context_.handle, part, channel.name.c_str(), channel.type, EXR_PERCEPTUALLY_LOGARITHMIC, 1,
                            1));
    }
    check(exr_attr_set_chromaticities(context_.handle, part, "chromaticities", &srgb_primaries));
    check(header.limit <= INT_MAX
              ? exr_attr_set_int(context_.handle, part, "Iterations", static_cast<int>(header.limit))
              : exr_attr_set_string(context_.handle, part, "Iterations", std::to_string(header.limit).c_str()));
    check(exr_attr_set_int(context_.handle, part, "IterationsBias", exr_count_bias));
    if (!header.scene.empty()) {
      check(exr_attr_set_string(context_.handle, part, scene_keyword, header.scene.c_str()));
    }
    check(exr_write_header(context_.handle));
  }

  void write_rows(const Rows& rows) override {
    if (rows.details.size() != rows.counts.size() || rows.linear_rgb.size() != rows.counts.size()) {
      throw std::logic_error("a band lacks a part of its records");
    }
    parallel_in_order(
        rows.height, std::max<std::size_t>(core_count(), exr_batch_bytes / rows_.row_bytes()),
        [&](std::size_t row) { return rows_.pack(rows, static_cast<std::uint32_t>(row)); },
        [&](const std::string& chunk) {
          check(exr_write_scanline_chunk(context_.handle, 0, rows_written_++, chunk.data(), chunk.size()));
        });
  }

  // An exception must not pass through the library, so it waits for `check`.
  static std::int64_t write_for_library(exr_const_context_t /*context*/, void* self, const void* bytes,
                                        std::uint64_t size, std::uint64_t offset,
                                        exr_stream_error_func_ptr_t /*report*/) noexcept {
    auto& sink = *static_cast<ExrSink*>(self);
    try {
      if (!sink.failure_) sink.file().write_at(offset, {static_cast<const char*>(bytes), size});
    } catch (...) {
      sink.failure_ = std::current_exception();
    }
    return sink.failure_ ? -1 : static_cast<std::int64_t>(size);
  }

  void check(exr_result_t result) const {
    if (failure_) std::rethrow_exception(failure_);
    if (result != EXR_ERR_SUCCESS) {
      throw RunError("OpenEXR cannot write the picture: {}", exr_get_default_error_message(result));
    }
  }

  ExrRows rows_;
  int rows_written_ = 0;
  std::exception_ptr failure_;
  ExrContext context_;
};

}  // namespace

std::unique_ptr<Sink> make_exr_sink(OutputFile file) { return std::make_unique<ExrSink>(std::move(file)); }

}  // namespace escapade
