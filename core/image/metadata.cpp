#include "image/metadata.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

[[noreturn]] void reject_damaged(std::string_view cause) {
  throw InputError("the picture is damaged: {}; use another copy of it", cause);
}

[[noreturn]] void reject_sceneless() {
  throw InputError(
      "the picture holds no scene; give one that escapade, Kalles Fraktaler or Fraktaler 3 wrote and no editor has "
      "saved since");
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

// Both programs put their parameters where any editor may put a remark.
bool looks_like_parameters(std::string_view comment) {
  const std::vector<std::string_view> lines = split(comment, '\n');
  const auto has_line = [&](std::string_view start) {
    return std::ranges::any_of(lines, [&](std::string_view line) { return line.starts_with(start); });
  };
  return has_line("program = \"fraktaler") || has_line("location.real") || has_line("[location]") ||
         (has_line("Re:") && has_line("Im:"));
}

std::string utf8_of_latin1(std::string_view text) {
  std::string converted;
  for (const unsigned char letter : text) {
    if (letter >= 0x80) converted += static_cast<char>(0xc0 | letter >> 6);
    converted += static_cast<char>(letter >= 0x80 ? letter & 0xbf : letter);
  }
  return converted;
}

struct TextChunk {
  std::string type;
  std::string data;  // From the keyword on; only its start when the chunk is too long.
  std::uint64_t length = 0;
  std::uint32_t checksum = 0;
};

std::string checked_text(const TextChunk& chunk, std::uint64_t most_bytes) {
  if (chunk.length > most_bytes) reject_oversized(most_bytes);
  uLong crc = 0;
  for (const std::string* part : {&chunk.type, &chunk.data}) crc = crc32_z(crc, zlib_bytes(*part), part->size());
  if (crc != chunk.checksum) reject_damaged("its scene fails the checksum");
  return text_of_chunk(chunk.type, std::string_view(chunk.data).substr(chunk.data.find('\0') + 1), most_bytes);
}

std::string parameters_among(const std::vector<TextChunk>& comments, std::uint64_t most_bytes) {
  for (const TextChunk& comment : comments) {
    const std::string text = checked_text(comment, most_bytes);
    if (looks_like_parameters(text)) return comment.type == "iTXt" ? text : utf8_of_latin1(text);
  }
  reject_sceneless();
}

// Comments are opened last, so that a bad one cannot hide our scene.
std::string scene_in_png(InputFile& file, std::uint64_t most_bytes) {
  constexpr std::string_view comment_label("comment\0", 8);
  constexpr std::size_t most_comments = 8;
  if (read_exactly(file, 6) != "NG\r\n\x1a\n") reject_damaged("it does not start as a PNG does");
  std::vector<TextChunk> comments;
  while (true) {
    TextChunk chunk;
    chunk.length = read_big_endian(file, 4);
    chunk.type = read_exactly(file, 4);
    if (chunk.type == "IEND") return parameters_among(comments, most_bytes);
    if (!std::ranges::all_of(chunk.type, [](char letter) { return letter >= 'A' && letter <= 'z'; })) {
      reject_damaged("a chunk has no name");
    }
    const bool is_text = chunk.type == "iTXt" || chunk.type == "tEXt" || chunk.type == "zTXt";
    chunk.data = read_exactly(file, is_text ? std::min<std::uint64_t>(chunk.length, scene_label.size()) : 0);
    const bool is_ours = chunk.data == scene_label;
    const bool is_comment = comments.size() < most_comments && lower_case(chunk.data).starts_with(comment_label);
    if ((is_ours || is_comment) && chunk.length <= most_bytes) {
      chunk.data += read_exactly(file, chunk.length - chunk.data.size());
      chunk.checksum = read_big_endian(file, 4);
    } else if (!is_ours) {
      file.skip(chunk.length - chunk.data.size() + 4);
    }
    if (is_ours) return checked_text(chunk, most_bytes);
    if (is_comment) comments.push_back(std::move(chunk));
  }
}

// A comment holds under 64 KiB, so a long text takes several. Ours each bear the label. The other programs' bear none,
// so a comment is taken to go on in the next when it is about full.
std::string scene_in_jpeg(InputFile& file, std::uint64_t most_bytes) {
  constexpr std::uint32_t comment = 0xfffe;
  constexpr std::uint32_t start_of_scan = 0xffda;
  constexpr std::size_t about_full = 60'000;
  std::string ours;
  std::string theirs;
  bool goes_on = false;
  bool found = false;
  for (std::uint32_t marker = 0; (marker = read_big_endian(file, 2)) != start_of_scan;) {
    const std::uint32_t length = read_big_endian(file, 2);
    if (marker >> 8 != 0xff || length < 2) reject_damaged("a segment has no marker");
    const std::string data = read_exactly(file, length - 2);
    if (marker != comment) continue;
    if (data.starts_with(scene_label)) {
      ours.append(data, scene_label.size());
    } else if (!found) {
      if (!goes_on) theirs.clear();
      theirs.append(data, 0, data.find('\0'));
      goes_on = data.size() >= about_full;
      found = !goes_on && looks_like_parameters(theirs);
    }
    if (std::max(ours.size(), theirs.size()) > most_bytes) reject_oversized(most_bytes);
  }
  if (ours.empty() && !looks_like_parameters(theirs)) reject_sceneless();
  return ours.empty() ? theirs : ours;
}

std::string read_exr_name(InputFile& file) {
  constexpr std::size_t longest_name = 255;
  std::string name;
  for (char letter = 0; (letter = read_exactly(file, 1)[0]) != '\0'; name += letter) {
    if (name.size() == longest_name) reject_damaged("an attribute has no name");
  }
  return name;
}

// OpenEXR's reader seeks, which a pipe does not allow. Each attribute is a name, a type, a length and a value.
std::string scene_in_exr(InputFile& file, std::uint64_t most_bytes) {
  if (!read_exactly(file, 6).starts_with(exr_magic.substr(magic_bytes))) {
    reject_damaged("it does not start as an EXR does");
  }
  std::string theirs;
  for (std::string name; !(name = read_exr_name(file)).empty();) {
    const bool is_string = read_exr_name(file) == "string";
    const std::uint32_t length = __builtin_bswap32(read_big_endian(file, 4));
    const bool is_ours = name + '\0' == scene_label;
    if (!is_string || (!is_ours && name != "Fraktaler3" && name != "KallesFraktaler2+")) {
      file.skip(length);
      continue;
    }
    if (length > most_bytes) reject_oversized(most_bytes);
    if (is_ours) return read_exactly(file, length);
    theirs = read_exactly(file, length);
  }
  if (theirs.empty()) reject_sceneless();
  return theirs;
}

struct Carrier {
  std::string_view magic;
  std::string (*scene_in)(InputFile&, std::uint64_t);
};

constexpr std::array<Carrier, 3> carriers{
    {{"\x89P", scene_in_png}, {"\xff\xd8", scene_in_jpeg}, {exr_magic.substr(0, magic_bytes), scene_in_exr}}};

}  // namespace

bool is_picture(std::string_view magic) { return std::ranges::count(carriers, magic, &Carrier::magic) > 0; }

std::string carried_scene(InputFile& file, std::string_view magic, std::uint64_t most_bytes) {
  if (!is_picture(magic)) reject_sceneless();
  std::string text = std::ranges::find(carriers, magic, &Carrier::magic)->scene_in(file, most_bytes);
  file.drain();
  return text;
}

}  // namespace escapade
