// Reads back the records that an EXR file of ours holds, to color them again.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "image/sink.hpp"

namespace escapade {

class RecordFile {
 public:
  // Nothing when `path` is not a regular EXR file with our raw channels. Throws InputError for a damaged one.
  static std::optional<RecordFile> open(const std::string& path);

  [[nodiscard]] Size size() const;
  // The count of an interior pixel.
  [[nodiscard]] std::uint64_t limit() const;

  // Fills the spans with `rows` whole rows, on all cores. Throws InputError, which names the path, on damage.
  void read(std::uint32_t top, std::uint32_t rows, std::span<std::int64_t> counts, std::span<RecordDetail> details,
            std::span<std::uint32_t> escape_angles) const;

 private:
  struct Source;

  explicit RecordFile(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  std::shared_ptr<const Source> source_;
};

}  // namespace escapade
