#include "samples.hpp"

#include <fmt/compile.h>

#include <array>

#include "base/text.hpp"
#include "formats/compression.hpp"
#include "formats/encoding.hpp"

namespace etl::bench {
namespace {

constexpr std::string_view kFamilyNames = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹";
constexpr std::string_view kGivenNames = "伟芳娜秀英敏静丽强磊军洋勇艳杰娟涛明超兰霞平刚桂华文辉建国志";
constexpr std::array<std::pair<const char*, const char*>, 8> kCities{{{"北京", "010"},
                                                                      {"上海", "021"},
                                                                      {"深圳", "0755"},
                                                                      {"成都", "028"},
                                                                      {"杭州", "0571"},
                                                                      {"南京", "025"},
                                                                      {"哈尔滨", "0451"},
                                                                      {"乌鲁木齐", "0991"}}};
constexpr std::array<const char*, 5> kCallTypes{"MO", "MT", "CF", "SM", "VC"};

std::string_view one_character(std::string_view characters, std::mt19937_64& random) {
  return characters.substr(random() % (characters.size() / 3) * 3, 3);
}

void call_record(std::int64_t number, std::mt19937_64& random, std::string& line) {
  // Eleven of the fourteen fields may be empty.
  const auto field = [&](bool optional, const auto& format, const auto&... values) {
    line += '|';
    if (!optional || random() % 1100 >= 70) fmt::format_to(std::back_inserter(line), format, values...);
  };
  std::string name(one_character(kFamilyNames, random));
  for (int left = random() % 10 < 7 ? 2 : 1; left > 0; --left) name += one_character(kGivenNames, random);
  const auto& [city, area] = kCities[random() % kCities.size()];
  const auto month = 1 + random() % 12;
  const auto second = random() % 86'400;
  const auto root = random() % 1000;
  const auto duration = root * root * root * 3600 / 1'000'000'000 + 1;
  const auto cents = random() % (5 * duration);
  line += std::to_string(202'400'000'000'000 + number);
  field(true, FMT_COMPILE("{}"), 460'000'000'000'000 + random() % 10'000'000'000);
  field(false, FMT_COMPILE("{}"), 13'000'000'000 + random() % 6'000'000'000);
  field(true, FMT_COMPILE("{}"), 13'000'000'000 + random() % 6'000'000'000);
  field(true, FMT_COMPILE("{}"), name);
  field(true, FMT_COMPILE("{}"), city);
  field(false, FMT_COMPILE("2024-{:02}-{:02}"), month, 1 + random() % 28);
  field(true, FMT_COMPILE("{:02}:{:02}:{:02}"), second / 3600, second / 60 % 60, second % 60);
  field(true, FMT_COMPILE("{}"), duration);
  field(true, FMT_COMPILE("{}.{:02}"), cents / 100, cents % 100);
  field(true, FMT_COMPILE("{}"), kCallTypes[random() % kCallTypes.size()]);
  field(true, FMT_COMPILE("{}"), area);
  field(true, FMT_COMPILE("{}"), random() % 65'536);
  field(true, FMT_COMPILE("{}"), random() % 10 == 0 ? 'Y' : 'N');
}

}  // namespace

std::string Shape::table(const std::string& table_name, const std::string& more) const {
  return fmt::format("CREATE TABLE {} ({}{})", table_name, join(columns, ", "), more);
}

std::string Shape::each(const std::string& pattern, const std::string& between, std::size_t first) const {
  std::vector<std::string> parts;
  for (std::size_t i = first; i < columns.size(); ++i)
    parts.push_back(fmt::format(fmt::runtime(pattern), split_words(columns[i])[0]));
  return join(parts, between);
}

Shape call_records() {
  return {"calls",
          {"cdr_id BIGINT NOT NULL", "imsi BIGINT", "caller VARCHAR(20) NOT NULL", "callee VARCHAR(20)",
           "cust_name VARCHAR(32)", "city VARCHAR(32)", "call_date DATE NOT NULL", "call_time TIME", "duration INT",
           "fee DECIMAL(12,2)", "call_type CHAR(2)", "area_code VARCHAR(4)", "cell_id INT", "roam_flag CHAR(1)"},
          "SUM(cdr_id % 9973), SUM(duration), SUM(ROUND(fee * 100)), SUM(LENGTH(cust_name)), SUM(LENGTH(area_code)), "
          "MAX(city), MAX(call_date), MAX(call_time)",
          call_record};
}

Shape narrow_records() {
  return {"narrow",
          {"id BIGINT NOT NULL", "amount INT", "code VARCHAR(4)"},
          "SUM(id), SUM(amount), MAX(code)",
          [](std::int64_t number, std::mt19937_64& random, std::string& line) {
            const auto bits = random();
            fmt::format_to(std::back_inserter(line), FMT_COMPILE("{}|{}|{}"), number, bits % 10'000,
                           kCallTypes[(bits >> 32) % kCallTypes.size()]);
          }};
}

Shape wide_records() {
  constexpr int kGroups = 50;
  Shape shape{"200 columns", {}, "SUM(n0), SUM(n49), SUM(ROUND(f49 * 100)), MAX(t49), MAX(d49)"};
  for (int i = 0; i < kGroups; ++i) {
    for (const char* column : {"n{} INT", "f{} DECIMAL(9,2)", "d{} DATE", "t{} VARCHAR(8)"})
      shape.columns.push_back(fmt::format(fmt::runtime(column), i));
  }
  shape.record = [](std::int64_t /*number*/, std::mt19937_64& random, std::string& line) {
    for (int i = 0; i < kGroups; ++i) {
      const auto bits = random();
      fmt::format_to(std::back_inserter(line), FMT_COMPILE("{}{}|{}.{:02}|2024-06-{:02}|{}"), i == 0 ? "" : "|",
                     bits % 100'000, (bits >> 20) % 1000, (bits >> 30) % 100, 1 + (bits >> 40) % 30,
                     kCities[bits >> 61].first);
    }
  };
  return shape;
}

Shape long_text_records() {
  return {"long text",
          {"id BIGINT NOT NULL", "body TEXT"},
          "SUM(id), SUM(LENGTH(body))",
          [](std::int64_t number, std::mt19937_64& random, std::string& line) {
            line += std::to_string(number) + "|";
            for (auto left = 100 + random() % 400; left > 0; --left)
              line.append(" the call to ").append(kCities[random() % kCities.size()].first);
          }};
}

void write_sample(const Shape& shape, const fs::path& path, const std::string& encoding, std::int64_t rows,
                  unsigned seed, const std::function<std::int64_t(std::int64_t line)>& number) {
  data::ByteWriter file(path, data::Compression::None);
  data::Encoding converter(encoding);
  std::mt19937_64 random(seed);
  std::string text;
  for (std::int64_t line = 0; line < rows; ++line) {
    shape.record(number(line), random, text);
    text += '\n';
    if (text.size() < 65'536 && line + 1 < rows) continue;
    file.write(converter.encode(text).value());
    text.clear();
  }
  file.finish();
}

}  // namespace etl::bench
