#include "image/carried_scene.hpp"

#include <zlib.h>

#include <algorithm>

#include "base/error.hpp"

namespace escapade {
namespace {

constexpr std::string_view png_magic = "\x89P";
constexpr std::string_view jpeg_magic = "\xff\xd8";

[[noreturn]] void reject_damaged(std::string_view cause) {
  throw InputError("the picture is damaged: {}; use another copy of it", cause);
}

[[noreturn]] void reject_sceneless() {
  throw InputError("the picture holds no scene; give one that escapade wrote and no editor has saved since");
}

[[noreturn]] void reject_oversized(std::uint64_t most_bytes) {
  throw InputError("the picture's scene is larger than the limit of {} MiB; use another copy of it", most_bytes >> 20);
}

std::string read_exactly(InputFile& file, std::uint64_t bytes) {
  std::string data = file.read(bytes);
  if (data.size() < bytes) reject_damaged("it ends early");
  return data;
}

std::uint32_t read_big_endian(InputFile& file, unsigned bytes) {
  std::uint32_t number = 0;
  for (const char byte : read_exactly(file, bytes)) number = number << 8 | static_cast<std::uint8_t>(byte);
  return number;
}

const Bytef* zlib_bytes(std::string_view data) { return reinterpret_cast<const Bytef*>(data.data()); }

std::string inflated(std::string_view data, std::uint64_t most_bytes) {
  std::string text(most_bytes, '\0');
  uLongf length = text.size();
  const int status = uncompress(reinterpret_cast<Bytef*>(text.data()), &length, zlib_bytes(data), data.size());
  if (status == Z_BUF_ERROR) reject_oversized(most_bytes);
  if (status != Z_OK) reject_damaged("its scene cannot be unpacked");
  text.resize(length);
  return text;
}

// `data` follows the keyword. Optimizers and editors that keep the text may store it in any of the three chunks.
std::string text_of_chunk(std::string_view type, std::string_view data, std::uint64_t most_bytes) {
  if (type == "tEXt") return std::string(data);
  if (type == "zTXt" && !data.empty()) return inflated(data.substr(1), most_bytes);
  const auto language_end = data.find('\0', 2);
  const auto end = language_end == std::string_view::npos ? language_end : data.find('\0', language_end + 1);
  if (end == std::string_view::npos) reject_damaged("its scene is cut short");
  return data[0] == 0 ? std::string(data.substr(end + 1)) : inflated(data.substr(end + 1), most_bytes);
}

std::string scene_in_png(InputFile& file, std::uint64_t most_bytes) {
  if (read_exactly(file, 6) != "NG\r\n\x1a\n") reject_damaged("it does not start as a PNG does");
  while (true) {
    const std::uint64_t length = read_big_endian(file, 4);
    const std::string type = read_exactly(file, 4);
    if (type == "IEND") reject_sceneless();
    if (!std::ranges::all_of(type, [](char letter) { return letter >= 'A' && letter <= 'z'; })) {
      reject_damaged("a chunk has no name");
    }
    const bool is_text = type == "iTXt" || type == "tEXt" || type == "zTXt";
    const std::string label = read_exactly(file, is_text ? std::min<std::uint64_t>(length, scene_label.size()) : 0);
    if (label != scene_label) {
      file.skip(length - label.size() + 4);
      continue;
    }
    if (length > most_bytes) reject_oversized(most_bytes);
    const std::string data = read_exactly(file, length - label.size());
    uLong crc = 0;
    for (const std::string* part : {&type, &label, &data}) crc = crc32_z(crc, zlib_bytes(*part), part->size());
    if (crc != read_big_endian(file, 4)) reject_damaged("its scene fails the checksum");
    return text_of_chunk(type, data, most_bytes);
  }
}

// A comment holds under 64 KiB, so a long scene takes several.
std::string scene_in_jpeg(InputFile& file, std::uint64_t most_bytes) {
  constexpr std::uint32_t comment = 0xfffe;
  constexpr std::uint32_t start_of_scan = 0xffda;
  std::string text;
  for (std::uint32_t marker = 0; (marker = read_big_endian(file, 2)) != start_of_scan;) {
    const std::uint32_t length = read_big_endian(file, 2);
    if (marker >> 8 != 0xff || length < 2) reject_damaged("a segment has no marker");
    const std::string data = read_exactly(file, length - 2);
    if (marker == comment && data.starts_with(scene_label)) text.append(data, scene_label.size());
    if (text.size() > most_bytes) reject_oversized(most_bytes);
  }
  if (text.empty()) reject_sceneless();
  return text;
}

}  // namespace

bool is_picture(std::string_view magic) { return magic == png_magic || magic == jpeg_magic; }

std::string carried_scene(InputFile& file, std::string_view magic, std::uint64_t most_bytes) {
  std::string text = magic == png_magic ? scene_in_png(file, most_bytes) : scene_in_jpeg(file, most_bytes);
  file.drain();
  return text;
}

}  // namespace escapade
