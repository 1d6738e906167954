#include "base/text_file.hpp"

#include <gtest/gtest.h>

#include <random>

#include "base/error.hpp"

namespace escapade {
namespace {

std::string utf16_bytes(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    const auto low = static_cast<char>(unit & 0xffU);
    const auto high = static_cast<char>(unit >> 8);
    bytes += big_endian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

std::string to_latin1(std::string_view utf8) {
  const std::wstring codes = code_points(utf8);
  return {codes.begin(), codes.end()};
}

TEST(TextFile, PastingAddsNoFenceAndNoSpaceOfAnotherKind) {
  EXPECT_EQ(decode_text("```toml\r\na\u00a0= 'b\u00a0c'\u00a0# d\n```\n"), "\na = 'b\u00a0c' # d\n\n");
}

TEST(TextFile, EachWayOfSavingGivesTheSameText) {
  const std::string clean = "Zoom: 1\n# é € 😀\n";
  for (const std::string& bytes :
       {clean, "\xef\xbb\xbf" + clean, clean + "\x1a\x1a left over", clean + std::string(3, '\0'),
        std::string("Zoom: 1\r\n# é € 😀\r\n"), std::string("Zoom: 1\r# é € 😀\r")}) {
    EXPECT_EQ(decode_text(bytes), clean);
  }
  for (const bool big_endian : {false, true}) {
    for (const std::u16string_view text : {u"\ufeffZoom: 1\r\n# é € 😀\r\n", u"Zoom: 1\n# é € 😀\n\x1a"}) {
      EXPECT_EQ(decode_text(utf16_bytes(text, big_endian)), clean);
    }
    EXPECT_EQ(decode_text(utf16_bytes(u"\ufeff\u041a\u0100", big_endian) + '\x1a'), "\u041a\u0100");
  }
  EXPECT_EQ(decode_text(""), "");
}

TEST(TextFile, ShortAndNumericFilesKeepTheirEncoding) {
  EXPECT_EQ(decode_text("; \xa9 Jo\n0 0 0\n255 255 255\n"), "; © Jo\n0 0 0\n255 255 255\n");
  EXPECT_EQ(decode_text("0 0 0\n# \xe9"), "0 0 0\n# é");
  const std::string commented = "# This is the one that I found on the left of the antenna\nformula = \"z² + c\"\n";
  EXPECT_EQ(decode_text(commented), commented);
  EXPECT_EQ(decode_text(to_latin1(commented)), commented);
  EXPECT_EQ(decode_text(utf16_bytes(u"zoom = 2\n", true)), "zoom = 2\n");
}

TEST(TextFile, PalettesOfRandomNumbersOpenInEveryEncoding) {
  std::mt19937 random(1);
  for (int palette = 0; palette < 40; ++palette) {
    std::string text = "; ©\n";
    for (unsigned line = random() % 257; line > 0; --line) {
      text += palette % 2 == 0 ? fmt::format("#{:06x}\n", random() >> 8)
                               : fmt::format("{} {} {}\n", random() >> 24, random() >> 24, random() >> 24);
    }
    const std::wstring codes = code_points(text);
    const std::u16string units(codes.begin(), codes.end());
    for (const std::string& bytes : {text, to_latin1(text), utf16_bytes(units, false), utf16_bytes(units, true)}) {
      EXPECT_EQ(decode_text(bytes), text);
    }
  }
}

TEST(TextFile, ANamedEncodingIsConverted) {
  EXPECT_EQ(to_utf8("\xdc\xc3\xa9\r\n", "ISO-8859-1"), "ÜÃ©\r\n");
  EXPECT_EQ(to_utf8("", "ISO-8859-1"), "");
  EXPECT_EQ(code_points("z²😀"), L"z²😀");
}

TEST(TextFile, WhatOnlyResemblesUtf8DoesNotPassAsIt) {
  EXPECT_EQ(decode_text("\xe2\xa2"), "\u00e2\u00a2");
  // These are an overlong slash, a surrogate and a code point past the last.
  EXPECT_EQ(decode_text("\xc0\xaf"), "\ufffd\ufffd");
  EXPECT_EQ(decode_text("\xed\xa0\xa1"), "\ufffd\ufffd\ufffd");
  EXPECT_EQ(decode_text("\xf4\xa1\xa1\xa1"), "\ufffd\ufffd\ufffd\ufffd");
}

TEST(TextFile, BinaryDataIsRefused) {
  EXPECT_THROW(decode_text(std::string("GIF89a\1\0\1\0\x80 more", 16)), InputError);
  EXPECT_THROW(decode_text(std::string(100, '\0')), InputError);
}

// No number or name can hold the mark, so a reader refuses the line.
TEST(TextFile, DamageIsMarkedWhereItIs) {
  EXPECT_EQ(decode_text(utf16_bytes(u"\ufeffRe: 1", false) + '2'), "Re: 1\ufffd");
  EXPECT_EQ(decode_text(utf16_bytes(u"\ufeffRe: \xd800 1", true)), "Re: \ufffd 1");
}

TEST(TextFile, LinesKeepTheirNumbers) {
  const auto listed = [](const std::vector<TextLine>& lines) {
    std::string list;
    for (const TextLine& line : lines) list += fmt::format("{}={}|", line.number, line.text);
    return list;
  };
  EXPECT_EQ(listed(filled_lines("\n a \n\t\n#b\nc")), "2=a|4=#b|5=c|");
  EXPECT_EQ(listed(uncommented_lines("a\n #b\n;c\n// d\ne # f\n")), "1=a|5=e # f|");
}

}  // namespace
}  // namespace escapade
