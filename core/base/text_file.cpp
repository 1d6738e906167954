#include "base/text_file.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/error.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

constexpr std::string_view control_z = "\x1a";

// Converts the longest valid prefix of `bytes`, and leaves the rest in `bytes`.
template <class Text>
Text convert_prefix(std::string_view& bytes, const char* from, const char* to) {
  constexpr std::size_t unit = sizeof(typename Text::value_type);
  Text text(4 * bytes.size() / unit, 0);
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError("this system cannot read {}; save the file as UTF-8", from);
  }
  char* in = const_cast<char*>(bytes.data());
  char* out = reinterpret_cast<char*>(text.data());
  std::size_t unread = bytes.size();
  std::size_t room = text.size() * unit;
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  bytes.remove_prefix(bytes.size() - unread);
  text.resize(text.size() - room / unit);
  return text;
}

bool is_utf8(std::string_view bytes) {
  const auto codes = convert_prefix<std::wstring>(bytes, "UTF-8", "WCHAR_T");
  // The GNU iconv accepts code points past the last one of Unicode.
  return bytes.empty() && std::ranges::all_of(codes, [](wchar_t code) { return code <= 0x10ffff; });
}

// Returns iconv's name for the UTF-16 in `bytes`, or null for other text. Without a byte order mark, UTF-16 shows in
// the zero byte that each ASCII character has.
const char* utf16_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe")) return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff")) return "UTF-16BE";
  const std::size_t units = std::min<std::size_t>(bytes.size() / 2, 512);
  std::array<std::size_t, 2> lone_zeros{};
  for (std::size_t i = 0; i < 2 * units; ++i) lone_zeros[i % 2] += bytes[i] == 0 && bytes[i ^ 1U] != 0 ? 1 : 0;
  if (2 * lone_zeros[1] > units) return "UTF-16LE";
  return 2 * lone_zeros[0] > units ? "UTF-16BE" : nullptr;
}

std::string cleaned_text(std::string_view bytes) {
  while (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  bytes = bytes.substr(0, bytes.find(control_z));
  // Old programs pad a file with zeros.
  const std::string_view unpadded = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
  if (unpadded.find('\0') != std::string_view::npos || (unpadded.empty() && !bytes.empty())) {
    throw InputError("it holds binary data, not text; check the name");
  }
  std::string text;
  for (std::size_t i = 0; i < unpadded.size(); ++i) {
    if (unpadded.substr(i, 2) != "\r\n") text += unpadded[i] == '\r' ? '\n' : unpadded[i];
  }
  return is_utf8(text) ? text : to_utf8(text, "ISO-8859-1");
}

}  // namespace

std::string to_utf8(std::string_view bytes, const char* encoding) {
  auto text = convert_prefix<std::string>(bytes, encoding, "UTF-8");
  // Nothing counts after a Ctrl-Z, which DOS tools append as a single byte even to UTF-16.
  if (bytes.empty() || bytes == control_z || text.find(control_z) != std::string::npos) return text;
  throw InputError("the {} text is damaged on line {}; save it again as UTF-8", encoding,
                   std::ranges::count(text, '\n') + 1);
}

std::wstring code_points(std::string_view utf8) { return convert_prefix<std::wstring>(utf8, "UTF-8", "WCHAR_T"); }

// Statistical detectors misjudge files that are mostly numbers: ICU's takes a Latin-1 palette for UTF-16, and UTF-8
// with English comments for Latin-1. Those of uchardet and libmagic know UTF-16 only by its byte order mark.
std::string decode_text(std::string_view bytes) {
  const char* const encoding = utf16_encoding(bytes);
  return encoding == nullptr ? cleaned_text(bytes) : cleaned_text(to_utf8(bytes, encoding));
}

std::vector<TextLine> filled_lines(std::string_view text) {
  std::vector<TextLine> lines;
  for (unsigned number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!trim(line).empty()) lines.push_back({number, trim(line)});
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

std::vector<TextLine> uncommented_lines(std::string_view text) {
  std::vector<TextLine> lines = filled_lines(text);
  std::erase_if(lines, [](const TextLine& line) {
    return line.text.starts_with('#') || line.text.starts_with(';') || line.text.starts_with("//");
  });
  return lines;
}

}  // namespace escapade
