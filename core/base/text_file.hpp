// Text files as people save them, in any common encoding and with any line ends.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace escapade {

// Valid UTF-8 whose lines end in \n, without a byte order mark, and cut at a Ctrl-Z. The bytes are UTF-8 or UTF-16, and
// one that is not part of a UTF-8 character counts as Latin-1. Throws InputError, without a name, for binary data.
std::string decode_text(std::string_view bytes);

struct TextLine {
  unsigned number = 0;  // From 1.
  std::string_view text;
};

// The lines of decoded text that are not blank, trimmed. They point into the text.
std::vector<TextLine> filled_lines(std::string_view text);
// The same without those that start with #, ; or //.
std::vector<TextLine> uncommented_lines(std::string_view text);

}  // namespace escapade
