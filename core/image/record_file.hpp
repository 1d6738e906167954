// Reads back the records that an EXR file of ours holds, to color them again.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "image/exr_row.hpp"

namespace escapade {

class RecordFile {
 public:
  // Returns nothing unless `path` is a regular EXR file with our raw channels. Throws InputError for a damaged one.
  static std::optional<RecordFile> open(const std::string& path);

  [[nodiscard]] Size size() const { return header().size; }
  // The limit is the count of an interior pixel.
  [[nodiscard]] std::uint64_t limit() const { return header().limit; }
  [[nodiscard]] const ImageHeader& header() const { return rows_.header(); }

  // Fills the spans of the first samples with `rows` whole rows, on all cores. Throws InputError, which names the path,
  // on damage.
  void read(std::uint32_t top, std::uint32_t rows, std::span<const RecordSpans> samples) const;

 private:
  // Several threads may read chunks at once.
  [[nodiscard]] std::string chunk_of(std::uint32_t row) const;

  std::string path_;
  std::shared_ptr<ExrContext> context_;
  ExrRows rows_;
};

}  // namespace escapade
