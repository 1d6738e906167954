// Reads back the records that an EXR file of ours holds, to color them again.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "image/sink.hpp"

namespace escapade {

struct ExrContext;

class RecordFile {
 public:
  // Returns nothing unless `path` is a regular EXR file with our raw channels. Throws InputError for a damaged one.
  static std::optional<RecordFile> open(const std::string& path);

  [[nodiscard]] Size size() const { return header_.size; }
  // The limit is the count of an interior pixel.
  [[nodiscard]] std::uint64_t limit() const { return header_.limit; }

  // Fills the spans with `rows` whole rows, on all cores. Throws InputError, which names the path, on damage.
  void read(std::uint32_t top, std::uint32_t rows, std::span<std::int64_t> counts, std::span<RecordDetail> details,
            std::span<std::uint32_t> escape_angles) const;

 private:
  // Several threads may read chunks at once.
  [[nodiscard]] std::string chunk_of(std::uint32_t row) const;

  std::string path_;
  std::shared_ptr<ExrContext> context_;
  ImageHeader header_;
};

}  // namespace escapade
