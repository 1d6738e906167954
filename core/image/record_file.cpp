#include "image/record_file.hpp"

#include <algorithm>
#include <filesystem>
#include <stdexcept>
#include <tuple>

#include "base/error.hpp"
#include "base/input_file.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "image/exr_row.hpp"
#include "image/metadata.hpp"

namespace escapade {
namespace {

[[noreturn]] void reject_records(const std::string& path, std::string_view cause) {
  throw InputError("{}: the picture is damaged: {}; use another copy of it", path, cause);
}

bool is_exr_file(const std::string& path) {
  std::error_code missing;
  if (path == "-" || !std::filesystem::is_regular_file(path, missing)) return false;
  return with_context(path, [&] { return InputFile(path).read(exr_magic.size()) == exr_magic; });
}

// Returns 0 when the file states no iteration limit.
std::uint64_t limit_stated_in(exr_const_context_t file) {
  const exr_attribute_t* stated = nullptr;
  if (exr_get_attribute_by_name(file, 0, "Iterations", &stated) != EXR_ERR_SUCCESS) return 0;
  if (stated->type == EXR_ATTR_INT) return std::max(stated->i, 0);
  if (stated->type != EXR_ATTR_STRING) return 0;
  const std::string_view digits(stated->string->str, stated->string->length);
  return std::max<std::int64_t>(number_in<std::int64_t>(digits).value_or(0), 0);
}

// A file that another program has saved since may have other channels, or tiles, or a lossy compression. The header
// learns which of our channels the file has.
bool has_our_layout(exr_const_context_t file, ImageHeader& header) {
  exr_storage_t storage{};
  exr_compression_t compression{};
  const exr_attr_chlist_t* channels = nullptr;
  if (exr_get_storage(file, 0, &storage) != EXR_ERR_SUCCESS || storage != EXR_STORAGE_SCANLINE ||
      exr_get_compression(file, 0, &compression) != EXR_ERR_SUCCESS || compression != EXR_COMPRESSION_ZIPS ||
      exr_get_channels(file, 0, &channels) != EXR_ERR_SUCCESS) {
    return false;
  }
  const std::span entries(channels->entries, channels->num_channels);
  const auto has = [&](const std::string& name) {
    return std::ranges::any_of(entries, [&](const exr_attr_chlist_entry_t& entry) { return entry.name.str == name; });
  };
  header.may_converge = has("escapade.attractor.x");
  header.has_alpha = has("A");
  for (unsigned k = 0; const std::string_view name : statistic_names) {
    if (has(fmt::format("escapade.{}", name))) header.statistics.add(static_cast<Statistic>(k));
    ++k;
  }
  while (header.kept_samples < most_kept_samples && has(fmt::format("sample{}.DEX", header.kept_samples)))
    ++header.kept_samples;
  return std::ranges::equal(entries, ExrRows(header).channels(),
                            [](const exr_attr_chlist_entry_t& found, const ExrChannel& ours) {
                              return found.name.str == ours.name && found.pixel_type == ours.type &&
                                     found.x_sampling == 1 && found.y_sampling == 1;
                            });
}

}  // namespace

std::optional<RecordFile> RecordFile::open(const std::string& path) {
  if (!is_exr_file(path)) return std::nullopt;
  RecordFile file;
  file.path_ = path;
  file.context_ = std::make_shared<ExrContext>();
  const exr_context_initializer_t options = quiet_exr_options();
  exr_attr_box2i_t window{};
  if (exr_start_read(&file.context_->handle, path.c_str(), &options) != EXR_ERR_SUCCESS ||
      exr_get_data_window(file.context_->handle, 0, &window) != EXR_ERR_SUCCESS) {
    reject_records(path, "its header cannot be read");
  }
  ImageHeader header{.limit = limit_stated_in(file.context_->handle)};
  const bool cropped = window.min.x != 0 || window.min.y != 0;
  if (header.limit == 0 || cropped || !has_our_layout(file.context_->handle, header)) return std::nullopt;
  header.size = {static_cast<std::uint32_t>(window.max.x) + 1, static_cast<std::uint32_t>(window.max.y) + 1};
  file.rows_ = ExrRows(header);
  const auto [width, height] = file.size();
  if (file.size().area() == 0 || std::max(width, height) > longest_exr_side) {
    reject_records(path, fmt::format("it claims to have {}x{} pixels", width, height));
  }
  // A copy that was cut short shows here, before any work is done.
  std::ignore = file.chunk_of(height - 1);
  return file;
}

std::string RecordFile::chunk_of(std::uint32_t row) const {
  exr_chunk_info_t place{};
  if (exr_read_scanline_chunk_info(context_->handle, 0, static_cast<int>(row), &place) == EXR_ERR_SUCCESS &&
      place.packed_size > 0 && place.packed_size <= rows_.row_bytes()) {
    std::string chunk(place.packed_size, '\0');
    if (exr_read_chunk(context_->handle, 0, &place, chunk.data()) == EXR_ERR_SUCCESS) return chunk;
  }
  reject_records(path_, fmt::format("row {} is missing or cut short", row));
}

void RecordFile::read(std::uint32_t top, std::uint32_t rows, std::span<const RecordSpans> samples) const {
  if (std::uint64_t{top} + rows > size().height || samples.size() > header().kept_samples ||
      samples.front().counts.size() < std::size_t{rows} * size().width) {
    throw std::logic_error("a band does not fit its file of records");
  }
  parallel_for(rows, [&](std::size_t i) {
    const auto row = static_cast<std::uint32_t>(i);
    if (!rows_.unpack(chunk_of(top + row), samples, row))
      reject_records(path_, fmt::format("row {} cannot be unpacked", top + row));
  });
}

}  // namespace escapade
