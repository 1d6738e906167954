#include "base/text_file.hpp"

#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

// ICU gives this confidence in UTF-16 to any bytes at all.
constexpr int no_evidence = 10;
constexpr char control_z = '\x1a';

std::string encoding_of(std::string_view bytes) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&error));
  // ICU is sure of UTF-8 from four characters beyond ASCII on, and knows Latin-1 by its words. A file of numbers is
  // short of both, so the sample repeats it with some words between.
  constexpr std::string_view words = " the end of the text and all of the words in the rest of the file ";
  const std::string sample = fmt::format("{0}{1}{0}{1}{0}{1}{0}", bytes, words);
  ucsdet_setText(detector.getAlias(), sample.data(), static_cast<std::int32_t>(sample.size()), &error);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &error);
  if (match == nullptr || ucsdet_getConfidence(match, &error) <= no_evidence) {
    throw InputError("it holds binary data, or text in an unknown encoding; check the name, or save it as UTF-8");
  }
  return ucsdet_getName(match, &error);
}

// A web page or a chat adds no-break spaces and a code fence to text. Between quotes, a space may be part of a name.
std::string without_paste_marks(std::string_view line) {
  constexpr std::string_view no_break = "\u00a0";
  const std::size_t first_quote = line.find_first_of("\"'");
  const std::size_t last_quote = line.find_last_of("\"'");
  std::string plain;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool is_space = line.substr(at).starts_with(no_break) && (at < first_quote || at > last_quote);
    plain += is_space ? ' ' : line[at];
    if (is_space) at += no_break.size() - 1;
  }
  const std::string_view words = trim(plain);
  const bool is_fence =
      words.starts_with("```") && words.find_first_not_of("`abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
  return is_fence ? "" : plain;
}

}  // namespace

std::string to_utf8(std::string_view bytes, const char* encoding) {
  std::string text;
  return icu::UnicodeString(bytes.data(), static_cast<std::int32_t>(bytes.size()), encoding).toUTF8String(text);
}

std::wstring code_points(std::string_view utf8) {
  const icu::UnicodeString text = icu::UnicodeString::fromUTF8(utf8);
  std::wstring codes;
  for (std::int32_t i = 0; i < text.length(); i = text.moveIndex32(i, 1))
    codes += static_cast<wchar_t>(text.char32At(i));
  return codes;
}

std::string decode_text(std::string_view bytes) {
  // DOS tools end a file with a Ctrl-Z, which is a single byte even after UTF-16. Old programs pad a file with zeros.
  if (bytes.size() % 2 == 1 && bytes.ends_with(control_z)) bytes.remove_suffix(1);
  const std::string decoded = to_utf8(bytes, encoding_of(bytes).c_str());
  std::string_view whole = std::string_view(decoded).substr(0, decoded.find(control_z));
  while (whole.starts_with("\ufeff")) whole.remove_prefix(3);
  if (whole.find('\0') < whole.find_last_not_of('\0')) {
    throw InputError("it holds binary data, not text; check the name");
  }
  std::string text;
  for (whole = whole.substr(0, whole.find('\0')); !whole.empty();) {
    const std::string_view line = whole.substr(0, whole.find_first_of("\r\n"));
    whole.remove_prefix(line.size());
    text.append(without_paste_marks(line)).append(whole.empty() ? "" : "\n");
    if (!whole.empty()) whole.remove_prefix(whole.starts_with("\r\n") ? 2 : 1);
  }
  return text;
}

std::vector<TextLine> filled_lines(std::string_view text) {
  std::vector<TextLine> lines;
  for (unsigned number = 0; const std::string_view line : split(text, '\n')) {
    if (++number; !line.empty()) lines.push_back({number, line});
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
