// The small conversions of text that many parts share.

#include <gtest/gtest.h>

#include "base/codings.hpp"
#include "base/first_line.hpp"
#include "base/quantities.hpp"
#include "base/utf8.hpp"

namespace etl::test {
namespace {

TEST(Quantities, AShareIsFromNothingToAll) {
  EXPECT_EQ(parse_percent("0.5%"), 0.5);
  EXPECT_EQ(parse_percent(".5 %"), 0.5);
  EXPECT_EQ(parse_percent("100%"), 100);
  for (const char* text : {"", "%", "5", "-1%", "100.1%", "nan%", "inf%", "0,5%", "5%%", "1e999%"})
    EXPECT_EQ(parse_percent(text), std::nullopt) << text;
}

TEST(Quantities, ASizeHasAUnit) {
  EXPECT_EQ(parse_megabytes("512M"), 512);
  EXPECT_EQ(parse_megabytes("512MB"), 512);
  EXPECT_EQ(parse_megabytes(" 2 gb"), 2048);
  EXPECT_EQ(parse_megabytes("1T"), 1 << 20);
  for (const char* text : {"", "B", "M", "512", "512B", "0M", "-1G", "1.5G", "9223372036854775807T"})
    EXPECT_EQ(parse_megabytes(text), std::nullopt) << text;
}

TEST(Codings, Base64MayLackItsPadding) {
  EXPECT_EQ(to_base64("foob"), "Zm9vYg==");
  EXPECT_EQ(from_base64("Zm9vYg=="), "foob");
  EXPECT_EQ(from_base64("Zm9vYmE"), "fooba");
}

TEST(Codings, AStrayPercentSignStays) {
  EXPECT_EQ(percent_decoded("a%20b+%e4%B8%AD"), "a b+中");
  EXPECT_EQ(percent_decoded("%2541 %zz %-1 %4"), "%41 %zz %-1 %4");
}

TEST(Utf8, TextIsCutBetweenCharacters) {
  EXPECT_EQ(shortened("a中文", 7), "a中文");
  EXPECT_EQ(shortened("a中文", 6), "a中...");
  EXPECT_EQ(shortened("中文", 2), "...");
  EXPECT_EQ(leading_characters("\x80\x80\x80", 2), "");
  EXPECT_EQ(printable("a\x1B[2J\r\n\x7F中"), "a [2J   中");
}

TEST(FirstLine, IsTheSameFromAnyEditor) {
  for (const char* content : {"pass word", "pass word\n", "\xEF\xBB\xBFpass word\r\n\r\n", "pass word\nold\n"})
    EXPECT_EQ(first_line(content, "secret"), "pass word");
  EXPECT_EQ(first_line(std::string_view("\xFF\xFEp\0w\0\r\0\n\0", 10), "secret"), "pw");
}

}  // namespace
}  // namespace etl::test
