#include "image/sink.hpp"

#include <array>
#include <filesystem>
#include <limits>

#include "base/names.hpp"
#include "image/exr_row.hpp"

namespace escapade {
namespace {

struct Format {
  std::string_view name;  // A format is named by its extension.
  Channels channels;
  std::uint32_t longest_side;
  std::unique_ptr<Sink> (*make_sink)(OutputFile);
  std::uint64_t most_pixels = std::numeric_limits<std::uint64_t>::max();
};

// A JPEG is held in memory whole, at three bytes a pixel. libjpeg stops short of the format's 65,535 pixels a side.
constexpr std::uint64_t most_jpeg_pixels = 350'000'000;
constexpr std::uint32_t longest_jpeg_side = 65'500;

// Streams get the first format, as they have no extension. libpng stops at a million pixels a side.
constexpr std::array formats{
    Format{".png", only_colors, 1'000'000, make_png_sink},
    Format{".jpg", only_colors, longest_jpeg_side, make_jpeg_sink, most_jpeg_pixels},
    Format{".jpeg", only_colors, longest_jpeg_side, make_jpeg_sink, most_jpeg_pixels},
    Format{".npy", only_counts, std::numeric_limits<std::uint32_t>::max(), make_npy_sink},
    Format{".npz", all_numbers, std::numeric_limits<std::uint32_t>::max(), make_npz_sink},
    Format{".exr", whole_records, longest_exr_side, make_exr_sink},
};

const Format& format_of(const std::string& path) {
  if (const Format* const format = row_for_extension(formats, path)) return *format;
  if (is_stream(path)) return formats.front();
  std::error_code missing;
  const bool is_folder = std::filesystem::is_directory(path, missing);
  throw InputError("cannot write {}: {}; give a file name that ends in {}", shown(path),
                   is_folder ? "it is a folder" : "unknown format", list_choices(sink_extensions()));
}

}  // namespace

std::vector<std::string_view> sink_extensions() { return names_in(formats); }

Channels check_format(const std::string& path, Size size) {
  const Format& format = format_of(path);
  if (size.area() == 0 || size.width > format.longest_side || size.height > format.longest_side) {
    throw InputError("cannot write {} at {}x{}: a {} file holds 1 to {} pixels a side", path, size.width, size.height,
                     format.name, format.longest_side);
  }
  if (size.area() > format.most_pixels) {
    throw InputError("cannot write {} at {}x{}: a {} file is built in memory, up to {} million pixels; write a .png",
                     path, size.width, size.height, format.name, format.most_pixels / 1'000'000);
  }
  if (format.channels[Channel::Detail] && is_stream(path)) {
    throw InputError(
        "cannot write {}: a {} file is not written in order, so it cannot go to a pipe or a device; name "
        "a regular file",
        path, format.name);
  }
  return format.channels;
}

void check_transparency(const std::string& path) {
  if (format_of(path).make_sink == make_jpeg_sink)
    throw InputError("cannot write {}: a JPEG has no transparency; write a .png, or give --interior a color", path);
}

std::unique_ptr<Sink> make_sink(const std::string& path, OutputFile file) {
  return format_of(path).make_sink(std::move(file));
}

std::unique_ptr<Sink> open_sink(const std::string& path, Size size) {
  check_format(path, size);
  OutputFile file(path);
  if (file.is_terminal()) {
    throw InputError("cannot write a picture to {}: it is a terminal; redirect it, or name a file",
                     path == "-" ? "standard output" : path);
  }
  return make_sink(path, std::move(file));
}

}  // namespace escapade
