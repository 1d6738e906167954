// Writes counts as a NumPy array, format 1.0.
#include "image/npy.hpp"

#include <fmt/format.h>

#include <bit>

#include "image/file_sink.hpp"

namespace escapade {
namespace {

static_assert(std::endian::native == std::endian::little, "counts are written as they lie in memory");

class NpySink final : public FileSink {
 public:
  using FileSink::FileSink;

  [[nodiscard]] Channels channels() const override { return only_counts; }

 private:
  void write_header(const ImageHeader& header) override { file().write(npy_header("<i8", header.size)); }

  void write_rows(const Rows& rows) override {
    file().write(std::span(reinterpret_cast<const std::uint8_t*>(rows.counts.data()), rows.counts.size_bytes()));
  }
};

}  // namespace

std::string npy_header(std::string_view type, Size size) {
  constexpr std::string_view magic_and_version{"\x93NUMPY\1\0", 8};
  constexpr std::size_t lead = magic_and_version.size() + sizeof(std::uint16_t);
  const std::string text =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}), }}", type, size.height, size.width);
  const std::size_t length = round_up(lead + text.size() + 1, 64) - lead;
  return std::string(magic_and_version) + static_cast<char>(length) + static_cast<char>(length >> 8) +
         fmt::format("{:<{}}\n", text, length - 1);
}

std::unique_ptr<Sink> make_npy_sink(OutputFile file) { return std::make_unique<NpySink>(std::move(file)); }

}  // namespace escapade
