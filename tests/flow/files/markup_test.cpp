#include <random>

#include "flow/files/reading.hpp"
#include "flow_files/json_reader.hpp"
#include "flow_files/xml_reader.hpp"
#include "formats/encoding.hpp"
#include "support/temp_folder.hpp"

namespace etl::flow {
namespace {

Lines xml_lines(const Document& document, const std::string& rows = "/r") {
  return read_lines(*make_xml_reader({rows, {{"."}}}), document, 1);
}

Lines json_lines(const Document& document, const std::string& path = "a", const std::string& rows = "$") {
  return read_lines(*make_json_reader({rows, {{"a", path == "a" ? "" : path}}}), document, 1);
}

std::string random_element(std::mt19937& random, int depth) {
  const char name = static_cast<char>('a' + random() % 3);
  std::string text = fmt::format("<{}{}>", name, random() % 2 == 0 ? fmt::format(" k='{}'", random() % 100) : "");
  for (auto count = random() % 5; count > 0; --count) {
    text += depth > 0 && random() % 3 > 0 ? random_element(random, depth - 1)
                                          : fmt::format("{}&amp;<![CDATA[<]]>", random() % 10);
  }
  return fmt::format("{}</{}>", text, name);
}

TEST(Xml, StreamingAgreesWithXpath) {
  std::mt19937 random(3);
  std::size_t rows = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const std::string text = "<r>" + random_element(random, 4) + random_element(random, 4) + "</r>";
    for (const char* path : {"/r/a", "/*/*/b", "//a"}) {
      const XmlSelection selection{path, {{"."}, {"@k"}, {"b"}, {"a/c"}, {"./b/@k"}, {"a/a/@k"}}};
      const Lines streamed = read_lines(*make_streaming_xml_reader(selection), {.content = text}, 6);
      ASSERT_EQ(streamed, read_lines(*make_xpath_reader(selection), {.content = text}, 6)) << path << " in " << text;
      rows += streamed.size();
    }
  }
  EXPECT_GT(rows, 500U);
}

TEST(Xml, NothingOutsideTheDocumentIsRead) {
  const test::TempFolder folder;
  const std::string other = folder.write("other.txt", "<!ENTITY e 'outside'>");
  const std::string own = "<!DOCTYPE r [<!ENTITY e 'inside'>]><r>&e;</r>";
  const std::string external = "<!DOCTYPE r [<!ENTITY e SYSTEM '" + other + "'>]><r>&e;</r>";
  const std::string in_dtd = "<!DOCTYPE r SYSTEM '" + other + "'><r>&e;</r>";
  for (const char* rows : {"/r", "/r[1]"}) {
    EXPECT_EQ(xml_lines({.content = own}, rows), Lines{"inside"});
    EXPECT_THAT([&] { xml_lines({.content = external}, rows); }, fails_with("external entities are never read"));
    EXPECT_THAT([&] { xml_lines({.content = in_dtd}, rows); }, fails_with("&e; is not defined"));
  }
}

TEST(Xml, LimitsAreKept) {
  std::string growing = "<!DOCTYPE r [<!ENTITY e0 '" + times("x", 1000) + "'>";
  for (int i = 1; i < 10; ++i) growing += fmt::format("<!ENTITY e{} '{}'>", i, times(fmt::format("&e{};", i - 1), 10));
  growing += "]><r>&e9;</r>";
  EXPECT_THAT([&] { xml_lines({.content = growing}); }, fails_with("amplification"));
  EXPECT_THAT([] { xml_lines({.content = times("<r>", 300)}); }, fails_with("deeper than the limit of 256"));
  EXPECT_THAT([] { xml_lines({.content = "<r>" + std::string(33 << 20, 'x')}); }, fails_with("limit of 32 MiB"));
  EXPECT_THAT([] { xml_lines({.content = "<r>\n<a></r>"}); }, fails_with("line 2 is not valid XML"));
}

// The texts are long enough for characters to straddle the blocks in which files are read.
TEST(Documents, AreReadInTheEncodingsThatWindowsSaves) {
  const test::TempFolder folder;
  const std::string text = times("北京a", 30'000);
  const auto saved = [&](const std::string& encoding, const std::string& content) {
    return Document{.path = folder.write("file", data::Encoding(encoding).encode(content).value())};
  };
  for (const auto& [encoding, start] : std::vector<std::pair<std::string, std::string>>{
           {"GBK", "<?xml version='1.0' encoding='GBK'?>\r\n"},
           {"UTF-8", "\xEF\xBB\xBF<?xml version=\"1.0\" encoding=\"utf-8\"?>"},
           {"UTF-8", "<?xml version=\"1.0\" encoding=\"utf-16\"?>"},
           {"UTF-16", "<?xml version=\"1.0\" encoding=\"UTF-16\"?>"}}) {
    EXPECT_TRUE(xml_lines(saved(encoding, start + "<r>" + text + "</r>\r\n")) == Lines{text}) << start;
  }
  EXPECT_TRUE(json_lines(saved("UTF-16", "{\"a\": \"" + text + "\"}\r\n")) == Lines{text});
  EXPECT_TRUE(json_lines(saved("UTF-8", "\xEF\xBB\xBF{\"a\": \"" + text + "\"}")) == Lines{text});
  EXPECT_THAT([&] { json_lines(saved("GBK", "{\"a\": \"北京\"}")); }, fails_with("not valid JSON in UTF-8"));
}

TEST(Json, NumbersKeepTheirDigitsAcrossBlocks) {
  std::mt19937_64 random(5);
  Lines numbers;
  std::string text;
  while (text.size() < 3'000'000) {
    const std::array forms{fmt::format("{}", random() % 1000), fmt::format("-{}{}", random() | 1, random()),
                           fmt::format("{}.{}0", random() % 10, random()),
                           fmt::format("1.{}E-{}", random(), random() % 99)};
    text += fmt::format("{{\"a\":{}}}\n", numbers.emplace_back(forms[random() % forms.size()]));
  }
  EXPECT_TRUE(json_lines({.content = text}) == numbers);
}

TEST(Json, PathsChooseValues) {
  const std::string text =
      R"({"a": 1, "b c": {"d": [10, 20, 30]}, "e": [{"k": "x", "n": 1}, {"k": "y", "n": 3}, {"n": 5}]})";
  const std::vector<std::pair<std::string, std::string>> cases{{"$.a", "1"},
                                                               {"$.['b c'].d[0]", "10"},
                                                               {"['b c'].d[-1]", "30"},
                                                               {"['b c']", R"({"d":[10,20,30]})"},
                                                               {"$..d[1:]", "[20,30]"},
                                                               {"e[*].k", R"(["x","y"])"},
                                                               {"$..n", "[1,3,5]"},
                                                               {"e[?(@.k == 'y' || @.n > 4)].n", "[3,5]"},
                                                               {"e[?(@.k && @.n <= 1)].n", "[1]"},
                                                               {"e[7]", "~"},
                                                               {"z.y", "~"}};
  for (const auto& [path, expected] : cases) EXPECT_EQ(json_lines({.content = text}, path), Lines{expected}) << path;
  EXPECT_THAT([&] { json_lines({.content = text}, "e.length()"); }, fails_with("not a JSONPath"));
}

TEST(Json, BadDocumentsAreNamed) {
  EXPECT_EQ(json_lines({.content = R"({"a":1,"a":2} 3 {"a":4})"}),
            (Lines{"!is given twice", "!the record is not an object", "4"}));
  EXPECT_THAT([] { json_lines({.content = "{}\n[{\"a\":1},"}); }, fails_with("line 2 is not valid JSON"));
  EXPECT_THAT([] { json_lines({.content = times("[", 300)}); }, fails_with("deeper than the limit of 256"));
  EXPECT_THAT([] { json_lines({.content = "{\"a\":\"" + std::string(33 << 20, 'x')}); }, fails_with("limit of 32 MiB"));
  EXPECT_THAT([] { json_lines({.content = R"({"Data": []})"}, "a", "data"); }, fails_with(R"(nothing under "data")"));
  EXPECT_EQ(json_lines({.content = R"({"data": []})"}, "a", "data"), Lines{});
}

}  // namespace
}  // namespace etl::flow
