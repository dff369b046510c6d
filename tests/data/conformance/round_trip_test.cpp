#include <random>

#include "base/text.hpp"
#include "conformance.hpp"
#include "rows/values.hpp"

namespace etl::test {
namespace {

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random_() % limit); }
  std::string digits(std::int64_t most) {
    std::string text = "0";
    for (std::int64_t count = below(most + 1); count > 0; --count) text += static_cast<char>('0' + below(10));
    return text;
  }
  std::string decimal(int whole, int scale) {
    return (below(2) == 0 ? "-" : "") + digits(whole) + "." + digits(scale).substr(1);
  }
  std::string date() { return (Date::parse("1000-01-01") + static_cast<int>(below(3'280'000))).iso(); }
  std::string time() {
    return fmt::format("{:02}:{:02}:{:02}.{:06}", below(24), below(60), below(60), below(2) * below(1'000'000));
  }
  std::string real(bool all_digits) {
    const double value =
        std::ldexp(static_cast<double>(below(std::int64_t{1} << 53)), static_cast<int>(below(400)) - 250);
    return all_digits ? fmt::format("{}", value) : fmt::format("{:.15g}", value);
  }
  std::string text(const Lines& pieces) {
    std::string text;
    for (std::int64_t count = below(7); count > 0; --count) text += pieces[below(std::ssize(pieces))];
    return text;
  }
  std::string bytes() { return data::to_hex(text({std::string(1, '\0'), "\xFF", "\n", "a"}) + "z"); }

 private:
  std::mt19937_64 random_;
};

struct Form {
  std::string options;
  std::string only_export;
  bool quoted;
};

// The database judges, with each value as it stores it, so a loss on the way out cannot hide one on the way in.
TEST_P(Conformance, ExportThenLoadReturnsEveryValue) {
  const std::string columns =
      " (id INTEGER, big BIGINT, fee DECIMAL(14,3), wide DECIMAL(38,10), x DOUBLE PRECISION, yes BOOLEAN, "
      "v VARCHAR(40), day DATE, clock TIME(6), moment " +
      pick("TIMESTAMP", "TIMESTAMP", "DATETIME(6)") + ", bytes " + pick("BLOB", "BYTEA", "BLOB") + ")";
  sql("CREATE TABLE t" + columns + "; CREATE TABLE back" + columns);
  std::string same = "t.id = b.id";
  for (const char* column : {"big", "fee", "wide", "x", "yes", "v", "day", "clock", "moment", "bytes"}) {
    const bool binary = on("mariadb") && column == std::string("v");
    same += fmt::format(" AND ({1} t.{0} = {1} b.{0} OR (t.{0} IS NULL AND b.{0} IS NULL))", column,
                        binary ? "BINARY" : "");
  }
  const std::vector<Form> forms{
      {R"("format": "csv", "header": true)", R"("compress": "gzip", "rows_per_file": 70)", true},
      {R"("format": "csv", "delimiter": ";", "decimal_mark": ",", "date_format": "DD.MM.YYYY", "encoding": "gb18030", "null": "NULL")",
       R"("compress": "zstd")", true},
      {R"("format": "csv", "delimiter": "\t", "encoding": "utf-16")", R"("compress": "none")", true},
      {R"("delimiter": "|@|", "encoding": "gb18030", "timestamp_format": "YYYYMMDDHHMISS")", R"("compress": "none")",
       false},
      {R"("format": "fixed", "encoding": "gb18030", "widths": [5, 20, 17, 41, 36, 1, 40, 10, 15, 26, 16])",
       R"("compress": "none")", false}};
  unsigned seed = 0;
  for (const Form& form : forms) {
    Generator any(++seed);
    Lines pieces{"a", "珅", "誠", "𠮷", "\\", "\"", "'", ",", ";", "\t", " ", "=", "NULL", "\\N", "|"};
    if (form.quoted) pieces.insert(pieces.end(), {"\n", "\r\n", "|@|", "\xEF\xBB\xBF"});
    std::string file;
    for (int id = 1; id <= 200; ++id) {
      std::string text = "\"";
      for (const char c : any.text(pieces) + (form.quoted ? "" : ".")) text.append(c == '"' ? 2 : 1, c);
      // The SQLite driver prints doubles with 15 digits, which is why the fast path goes around it.
      Lines fields{std::to_string(id),
                   std::to_string(any.below(INT64_MAX) - any.below(INT64_MAX)),
                   any.decimal(11, 3),
                   on("sqlite") ? any.decimal(10, 5) : any.decimal(28, 10),
                   any.real(GetParam().name != "sqlite_generic"),
                   std::to_string(any.below(2)),
                   text + "\"",
                   any.date(),
                   any.time(),
                   any.date() + " " + any.time(),
                   any.bytes()};
      for (std::size_t i = 1; i < fields.size(); ++i) fields[i] = any.below(8) == 0 ? "" : fields[i];
      file += join(fields, ",") + "\n";
    }
    ASSERT_THAT(load(R"("mode": "replace", "format": "csv")", file), HasSubstr("200 inserted"));

    fs::remove_all(folder.path() / "out");
    const Ran exported =
        run(fmt::format(R"({{"plugin": "export", "table": "t", "folder": "out", "deliver_as": "OUT", {}, {}}})",
                        form.options, form.only_export));
    ASSERT_EQ(exported.summary(), "200 read") << form.options;
    EXPECT_EQ(exported.warnings, Lines{});
    StepRequest step =
        request(fmt::format(R"({{"plugin": "load", "table": "back", "mode": "replace", {}}})", form.options));
    const std::string control = read_file(folder.path() / "out/dir.OUT.20240601");
    for (const std::string_view line : split(trim(control), '\n')) {
      const auto words = split_words(line);
      step.files.push_back(
          {folder.path() / "out" / words.at(0), *parse_integer(words.at(1)), *parse_integer(words.at(2))});
      EXPECT_EQ(fs::file_size(step.files.back().path), step.files.back().bytes);
    }
    ASSERT_THAT(run(step).summary(), HasSubstr("200 read, 200 inserted")) << form.options;
    EXPECT_EQ(rows("SELECT t.* FROM t LEFT JOIN back b ON " + same + " WHERE b.id IS NULL"), Lines{}) << form.options;
  }
}

}  // namespace
}  // namespace etl::test
