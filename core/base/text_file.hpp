// Decodes text files in any common encoding and with any line ends, and splits them into lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace escapade {

// Returns valid UTF-8 whose lines end in \n, without a byte order mark, and cut at a Ctrl-Z. A Markdown code fence
// becomes a blank line, and a no-break space outside quotes a space. The bytes may be UTF-8, UTF-16 or Latin-1. ICU
// tells which. Throws InputError, which does not name the file, for binary data and when ICU cannot tell.
std::string decode_text(std::string_view bytes);

// Converts from an encoding that ICU knows, such as "ISO-8859-1". Invalid bytes become U+FFFD.
std::string to_utf8(std::string_view bytes, const char* encoding);
// Decodes valid UTF-8 to one element for each Unicode code point.
std::wstring code_points(std::string_view utf8);

struct TextLine {
  unsigned number = 0;  // The first line is 1.
  std::string_view text;
};

// Returns the lines of decoded text that are not blank, trimmed. They point into the text.
std::vector<TextLine> filled_lines(std::string_view text);
// Returns the filled lines that do not start with #, ; or //.
std::vector<TextLine> uncommented_lines(std::string_view text);

}  // namespace escapade
