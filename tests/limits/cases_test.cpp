// Runs the cases in cases/*.json, each in a new home whose table t (a, b) has the one row "1|kept".
//   "files"    by name. A text is a string, or a list of strings and the arguments of `copies`; ` stands for ".
//              A name ending in .zst is packed, "packed_times" over, and "book.xlsx:part" is a part of an archive
//   "first"    a command that must succeed
//   "run"      the command, as a list, by default "flow run f.json"; with "program" and "input" if not etlctl's
//   "refusal"  what it must say as it fails, leaving the table and the folder as they were
//   "prints"   otherwise, what it must say; and "out" is what it must write to out.dat

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "flow_files/zip_archive.hpp"
#include "formats/compression.hpp"
#include "limits/capped.hpp"
#include "source_dir.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;

std::string with_quotes(std::string text) {
  std::ranges::replace(text, '`', '"');
  return text;
}

std::string text_from(const Json& parts) {
  if (parts.is_string()) return with_quotes(parts);
  std::string text;
  for (const Json& part : parts) {
    text += part.is_string() ? with_quotes(part)
                             : copies(with_quotes(part[0]), part[1], part.size() > 2 ? part[2].get<std::size_t>() : 0);
  }
  return text;
}

void write_packed(const fs::path& path, const std::string& text, int times) {
  data::ByteWriter writer(path, data::compression_of(path));
  for (int i = 0; i < times; ++i) writer.write(text);
  writer.finish();
}

void write_inputs(const TempFolder& folder, const Json& limit) {
  std::map<std::string, std::vector<flow::ZipEntry>> archives;
  const Json files = limit.value("files", Json::object());
  for (const auto& [name, parts] : files.items()) {
    if (const std::size_t colon = name.find(':'); colon != std::string::npos) {
      archives[name.substr(0, colon)].push_back({name.substr(colon + 1), text_from(parts)});
    } else if (name.ends_with(".zst")) {
      write_packed(folder.path() / name, text_from(parts), limit.value("packed_times", 1));
    } else {
      folder.write(name, text_from(parts));
    }
  }
  for (const auto& [name, entries] : archives) flow::write_zip(folder.path() / name, entries);
}

std::map<std::string, std::uintmax_t> sizes_in(const fs::path& folder) {
  std::map<std::string, std::uintmax_t> sizes;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file()) sizes[entry.path().filename()] = entry.file_size();
  }
  return sizes;
}

void check_case(const Json& limit) {
  const CappedSite site;
  site.sql("CREATE TABLE t (a INTEGER, b TEXT); INSERT INTO t VALUES (1, 'kept')");
  write_inputs(site.scratch(), limit);
  const auto run = [&](const std::string& name, std::vector<std::string> words, const std::string& input) {
    words.insert(words.begin(), name);
    return site.run_capped(std::move(words), input);
  };
  if (limit.contains("first")) {
    const Finished first = run("etlctl", limit["first"], "");
    ASSERT_EQ(first.exit_code, 0) << first.err;
  }
  const auto before = sizes_in(site.scratch().path());
  const Finished finished =
      run(limit.value("program", "etlctl"), limit.value("run", std::vector<std::string>{"flow", "run", "f.json"}),
          text_from(limit.value("input", Json(""))));
  const std::string said = finished.err.substr(0, 2000) + finished.out.substr(0, 2000);
  if (limit.contains("refusal")) {
    EXPECT_THAT(finished.exit_code, testing::AllOf(testing::Gt(0), testing::Lt(128))) << said;
    EXPECT_THAT(said, HasSubstr(with_quotes(limit["refusal"])));
    EXPECT_EQ(site.sql("SELECT * FROM t"), "1|kept");
    EXPECT_EQ(sizes_in(site.scratch().path()), before);
    return;
  }
  ASSERT_EQ(finished.exit_code, 0) << said;
  if (limit.contains("out")) {
    EXPECT_EQ(read_file(site.scratch().path() / "out.dat"), limit["out"].get<std::string>());
  } else {
    EXPECT_THAT(said, HasSubstr(limit.at("prints").get<std::string>()));
  }
}

std::vector<Json> limit_cases() {
  std::vector<Json> cases;
  for (const fs::directory_entry& file : fs::directory_iterator(ETL_SOURCE_DIR "/tests/limits/cases"))
    std::ranges::copy(parse_user_json(read_file(file.path()), file.path()), std::back_inserter(cases));
  return cases;
}

const std::vector<Json>& all_limit_cases() {
  static const std::vector<Json> cases = limit_cases();
  return cases;
}

std::vector<std::string> limit_case_names() {
  std::vector<std::string> names;
  for (const Json& limit : all_limit_cases()) names.push_back(limit.at("name"));
  return names;
}

class Limit : public testing::TestWithParam<std::string> {};

TEST_P(Limit, Holds) {
  check_case(*std::ranges::find_if(all_limit_cases(), [](const Json& each) { return each["name"] == GetParam(); }));
}

INSTANTIATE_TEST_SUITE_P(Cases, Limit, testing::ValuesIn(limit_case_names()), [](const auto& named) {
  std::string name = named.param;
  std::ranges::replace(name, ' ', '_');
  return name;
});

TEST(ZipLimit, AMemberThatStatesTooMuchIsNotUnpacked) {
  const CappedSite site;
  const fs::path archive = site.scratch().path() / "a.ods";
  flow::write_zip(archive, {{"content.xml", std::string(1000, ' ')}});
  std::string bytes = read_file(archive);
  // The highest byte of the size in the archive's directory: 2 GiB more.
  bytes[bytes.rfind("PK\x01\x02") + 27] = '\x7F';
  write_file(archive, bytes);
  site.scratch().write("f.json", R"([{"read_excel": "a.ods"}])");
  site.scratch().write(
      "j.kjb",
      ("<job><entries><entry><name>s</name><type>SPECIAL</type><start>Y</start></entry><entry><name>u</name>"
       "<type>UNZIP</type><zipfilename>a.ods</zipfilename><targetdirectory>.</targetdirectory></entry></entries>"
       "<hops><hop><from>s</from><to>u</to><enabled>Y</enabled><unconditional>Y</unconditional></hop></hops></job>"));
  for (const char* file : {"f.json", "j.kjb"}) {
    const Finished finished = site.run_capped({"etlctl", "flow", "run", file});
    EXPECT_EQ(finished.exit_code, 1);
    EXPECT_THAT(finished.err, HasSubstr("unpacks to more than the limit of 1 GiB and 1000 times its packed size"));
  }
  EXPECT_FALSE(fs::exists(site.scratch().path() / "content.xml"));
}

}  // namespace
}  // namespace etl::test
