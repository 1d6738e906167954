#include "base/text_file.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/error.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

constexpr char control_z = '\x1a';

// As iconv names it, or null for other text. Without a mark, it shows in the zero that each ASCII character has.
const char* utf16_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe")) return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff")) return "UTF-16BE";
  const std::size_t units = std::min<std::size_t>(bytes.size() / 2, 512);
  std::array<std::size_t, 2> lone_zeros{};
  for (std::size_t i = 0; i < 2 * units; ++i) lone_zeros[i % 2] += bytes[i] == 0 && bytes[i ^ 1U] != 0 ? 1 : 0;
  if (2 * lone_zeros[1] > units) return "UTF-16LE";
  return 2 * lone_zeros[0] > units ? "UTF-16BE" : nullptr;
}

std::string from_utf16(std::string bytes, const char* encoding) {
  // DOS tools append their Ctrl-Z as a single byte.
  if (bytes.size() % 2 == 1 && bytes.back() == control_z) bytes.pop_back();
  std::string text(bytes.size() / 2 * 3, '\0');
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError("this system cannot read UTF-16; save the file as UTF-8");
  }
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  if (unread > 0 && text.find(control_z) == std::string::npos) {
    throw InputError("the UTF-16 text is damaged on line {}; save it again as UTF-8",
                     std::ranges::count(text, '\n') + 1);
  }
  return text;
}

// The length of the UTF-8 character that starts the text, or 0 if none does.
std::size_t utf8_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return 1;
  const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc0 || lead > 0xf4 || text.size() < length) return 0;
  unsigned code = lead & 0x7fU >> length;
  for (const unsigned char next : text.substr(1, length - 1)) {
    if (next >> 6 != 2) return 0;
    code = code << 6 | (next & 0x3fU);
  }
  constexpr std::array<unsigned, 3> least{0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= least[length - 2] && code <= 0x10ffff && !is_surrogate ? length : 0;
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
  text.reserve(unpadded.size());
  for (std::string_view rest = unpadded; !rest.empty();) {
    const std::size_t length = rest.starts_with("\r\n") ? 2 : utf8_length(rest);
    const auto first = static_cast<unsigned char>(rest.front());
    if (first == '\r') {
      text += '\n';
    } else if (length > 0) {
      text += rest.substr(0, length);
    } else {
      text += {static_cast<char>(0xc0U | first >> 6), static_cast<char>(first & 0xbfU)};
    }
    rest.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

}  // namespace

std::string decode_text(std::string_view bytes) {
  const char* const encoding = utf16_encoding(bytes);
  return encoding == nullptr ? cleaned_text(bytes) : cleaned_text(from_utf16(std::string(bytes), encoding));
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
