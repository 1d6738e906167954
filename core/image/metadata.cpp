#include "image/metadata.hpp"

#include <png.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <span>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "image/exr_context.hpp"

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

std::uint32_t read_jpeg_word(InputFile& file) {
  const std::string bytes = read_exactly(file, 2);
  return static_cast<std::uint8_t>(bytes[0]) << 8 | static_cast<std::uint8_t>(bytes[1]);
}

// Kalles Fraktaler and Fraktaler 3 put their parameters in a comment, where any editor may put a remark instead.
bool looks_like_parameters(std::string_view comment) {
  const std::vector<std::string_view> lines = split(comment, '\n');
  const auto has_line = [&](std::string_view start) {
    return std::ranges::any_of(lines, [&](std::string_view line) { return line.starts_with(start); });
  };
  return has_line("program = \"fraktaler") || has_line("location.real") || has_line("[location]") ||
         (has_line("Re:") && has_line("Im:"));
}

// libpng expects its callbacks to leave by a long jump on an error, so they may throw.
struct PngReader {
  explicit PngReader(InputFile& file) {
    if (info == nullptr) throw std::bad_alloc();
    png_set_read_fn(png, &file, [](png_structp self, png_bytep bytes, std::size_t count) {
      std::ranges::copy(read_exactly(*static_cast<InputFile*>(png_get_io_ptr(self)), count), bytes);
    });
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  // libpng drops a bad text chunk with a warning that starts with the chunk's type: tEXt, zTXt or iTXt.
  static void note_warning(png_structp self, const char* text) {
    if (std::string_view(text).find("Xt:") == 2) *static_cast<std::string*>(png_get_error_ptr(self)) = text;
  }

  // libpng allocates and clears whatever length a chunk claims, before it reads any of it. Refused that, it drops the
  // chunk with a warning. The longest scene and the widest row both fit this bound.
  static png_voidp allocate(png_structp /*self*/, png_alloc_size_t bytes) {
    constexpr std::size_t most_bytes = std::size_t{32} << 20;
    return bytes <= most_bytes ? std::malloc(bytes) : nullptr;
  }

  std::string text_fault;
  png_structp png = png_create_read_struct_2(
      PNG_LIBPNG_VER_STRING, &text_fault, [](png_structp, const char* text) { reject_damaged(text); }, note_warning,
      nullptr, allocate, nullptr);
  png_infop info = png_create_info_struct(png);
};

// Searches the text chunks that have been read. A bad chunk may have been our scene, so no comment stands in for it.
std::optional<std::string> scene_among_texts(const PngReader& reader) {
  png_textp texts = nullptr;
  const int count = png_get_text(reader.png, reader.info, &texts, nullptr);
  std::optional<std::string> theirs;
  for (const png_text& chunk : std::span(texts, count)) {
    if (chunk.key == std::string_view(scene_keyword)) return chunk.text;
    if (theirs || lower_case(chunk.key) != "comment" || !looks_like_parameters(chunk.text)) continue;
    theirs = chunk.compression >= PNG_ITXT_COMPRESSION_NONE ? chunk.text : to_utf8(chunk.text, "ISO-8859-1");
  }
  return reader.text_fault.empty() ? theirs : std::nullopt;
}

std::string scene_in_png(InputFile& file, std::uint64_t most_bytes) {
  constexpr unsigned most_text_chunks = 64;
  const PngReader reader(file);
  png_set_sig_bytes(reader.png, magic_bytes);
  png_set_chunk_malloc_max(reader.png, most_bytes);
  png_set_chunk_cache_max(reader.png, most_text_chunks);
  png_read_info(reader.png, reader.info);
  if (auto scene = scene_among_texts(reader)) return *scene;
  // An optimizer may move the text behind the pixels, which libpng inflates to get there.
  png_start_read_image(reader.png);
  png_read_end(reader.png, reader.info);
  if (auto scene = scene_among_texts(reader)) return *scene;
  if (reader.text_fault.empty()) reject_sceneless();
  throw InputError("the picture's text is damaged or larger than the limit of {} MiB ({}); use another copy of it",
                   most_bytes >> 20, reader.text_fault);
}

// A JPEG comment holds under 64 KiB, so a long text takes several. Each of our comments starts with the label. Those of
// other programs have no label, so a comment that is nearly full is taken to continue in the next.
std::string scene_in_jpeg(InputFile& file, std::uint64_t most_bytes) {
  constexpr std::uint32_t comment = 0xfffe;
  constexpr std::uint32_t start_of_scan = 0xffda;
  constexpr std::size_t about_full = 60'000;
  std::string ours;
  std::string theirs;
  bool goes_on = false;
  bool found = false;
  for (std::uint32_t marker = 0; (marker = read_jpeg_word(file)) != start_of_scan;) {
    const std::uint32_t length = read_jpeg_word(file);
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

// OpenEXR reads at offsets, which a pipe does not allow, so the bytes that it has asked for are kept.
struct ExrHeaderBytes {
  InputFile& file;
  std::uint64_t limit;
  std::string bytes{exr_magic.substr(0, magic_bytes)};

  static std::int64_t read(exr_const_context_t /*context*/, void* self, void* buffer, std::uint64_t size,
                           std::uint64_t offset, exr_stream_error_func_ptr_t /*report*/) noexcept try {
    auto& [input, most, kept] = *static_cast<ExrHeaderBytes*>(self);
    kept += input.read(std::clamp<std::uint64_t>(offset + size, kept.size(), most) - kept.size());
    return static_cast<std::int64_t>(kept.copy(static_cast<char*>(buffer), size, offset));
  } catch (const std::exception&) {
    return -1;
  }
};

std::string scene_in_exr(InputFile& file, std::uint64_t most_bytes) {
  constexpr std::uint64_t other_attribute_bytes = 16U << 20;
  ExrHeaderBytes header{file, most_bytes + other_attribute_bytes};
  exr_context_initializer_t options = quiet_exr_options();
  options.user_data = &header;
  options.read_fn = ExrHeaderBytes::read;
  ExrContext context;
  const exr_result_t result = exr_start_read(&context.handle, "picture", &options);
  if (header.bytes.size() == header.limit) reject_oversized(most_bytes);
  if (result != EXR_ERR_SUCCESS) reject_damaged("its header cannot be read");
  for (const char* name : {scene_keyword, "KallesFraktaler2+", "Fraktaler3"}) {
    std::int32_t length = 0;
    const char* text = nullptr;
    if (exr_attr_get_string(context.handle, 0, name, &length, &text) != EXR_ERR_SUCCESS) continue;
    if (std::cmp_greater(length, most_bytes)) reject_oversized(most_bytes);
    return {text, text + length};
  }
  reject_sceneless();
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
