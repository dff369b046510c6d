// The input is an expression, or after a ~ the choices that build one. It is worked out on rows of ordinary, extreme
// and missing values.

#include "expression/expression.hpp"

#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "fuzz/target.hpp"

namespace etl::fuzz {
namespace {

struct SampleRows {
  flow::Schema fields;
  flow::Chunk chunk;

  SampleRows() {
    add("i integer", {"3", "-1", "0", "9223372036854775807", "-9223372036854775808"});
    add("m decimal(12,2)", {"12.50", "-0.05", "0", "9999999999.99", "-9999999999.99"});
    add("n decimal(18,9)", {"1.5", "-0.000000001", "0", "999999999.999999999", "-2.5"});
    add("w decimal", {"2.50", "-0.001", "0", "123456789012345678901234567890.5", "-99999999999999999999"});
    add("f float", {"2.675", "-0.5", "0", "1.7e308", "-5e-324"});
    add("b boolean", {"1", "0", "1", "0", "1"});
    add("d date", {"2024-02-29", "1969-12-31", "2023-01-31", "9999-12-31", "0001-01-01"});
    add("t time", {"12:30:45", "00:00:00", "01:02:03.5", "23:59:59.999999", "00:00:00.000001"});
    add("ts timestamp", {"2024-02-29 12:30:45", "1969-12-31 23:59:59.5", "1970-01-01 00:00:00",
                         "9999-12-31 23:59:59.999999", "0001-01-01 00:00:00"});
    add("s text", {" Ab,c ", "北京ß😀", "", "2024-02-29", "-12.5"});
    add("x binary", {"00ff", "41", "", "e4b8", "ffffffffffffffffff"});
  }

  void add(std::string_view declaration, std::initializer_list<std::string_view> texts) {
    const flow::Type& type = fields.emplace_back(flow::parse_field(declaration)).type;
    const auto column = std::make_shared<flow::Column>(type, 0);
    std::string scratch;
    for (const std::string_view text : texts) column->add(flow::parse_cell(text, type, scratch));
    column->add({});
    chunk.rows = column->size();
    chunk.columns.push_back(column);
  }
};

void check_is_of_type(const flow::Cell& cell, const flow::Type& type) {
  std::string scratch;
  const std::string text(flow::cell_text(cell, type, scratch));
  require(data::is_valid_utf8(text), "a value's text is UTF-8", escape_bytes(text));
  try {
    require(flow::compare_cells(cell, flow::parse_cell(text, type, scratch), type.kind) == 0, "its text gives it back",
            text);
  } catch (const Error& error) {
    require(false, "a value fits its type", error.what());
  }
}

std::vector<std::string> outcomes_of(const flow::BoundExpression& bound, const flow::Chunk& chunk) {
  flow::Faults faults;
  const flow::ColumnPtr column = bound.evaluate(chunk, faults);
  require(column->size() == chunk.rows && column->holds_bytes() == bound.type().holds_bytes(), "each row has a value");
  require(faults.empty() || !bound.harmless(), "what is harmless has no faults");
  std::vector<std::string> outcomes;
  for (std::size_t row = 0; row < chunk.rows; ++row) {
    const flow::Cell cell = column->cell(row);
    std::string scratch;
    if (faults.has(row) || cell.null) {
      outcomes.emplace_back(faults.has(row) ? "fault" : "null");
    } else {
      check_is_of_type(cell, bound.type());
      outcomes.push_back("=" + std::string(flow::cell_text(cell, bound.type(), scratch)));
    }
  }
  return outcomes;
}

// Few changes to a text leave it well formed, so here each byte chooses a part, in which each ? is a further part.
void build_expression(std::string_view& choices, int depth, std::string& text) {
  static const std::vector<std::string_view> kValues = split_words(
      "i m n w f b d t ts s x null true 0 1 -1 2 18 -18 100 2147483648 9223372036854775807 -9223372036854775808 0.5 "
      "-1.25 1.000 0.000000001 .000000000000000001 999999999999999999.0 1e0 1e308 '' 'a' '北' '1.5' '1e5' '%a_' '(.)' "
      "'$1' '2024-02-29' '9999-12-31' '12:00:00' 'YYYYMMDD' 'HH:MI' ${TXDATE} ${N}");
  static const std::vector<std::string_view> kCalls = split(
      "(? + ?);(? - ?);(? * ?);(? / ?);(? % ?);(- ?);(? || ?);(? = ?);(? < ?);(? <> ?);(? and ?);(? or ?);(not ?);"
      "(? is null);(? in (?, ?));(? between ? and ?);(? like ?);case ? when ? then ? else ? end;if(?, ?, ?);try(?);"
      "coalesce(?, ?);nullif(?, ?);least(?, ?);greatest(?, ?, ?);abs(?);sign(?);div(?, ?);round(?, ?);round_even(?, ?);"
      "trunc(?, ?);floor(?);ceil(?, ?);divide(?, ?, ?);power(?, ?);sqrt(?);exp(?);ln(?);year(?);week(?);day_of_year(?);"
      "date_of(?);week_start(?);month_end(?);time_of(?);second(?);add_days(?, ?);add_months(?, ?);add_seconds(?, ?);"
      "days_between(?, ?);seconds_between(?, ?);make_date(?, ?, ?);make_timestamp(?, ?);to_date(?, ?);to_time(?, ?);"
      "format(?, ?);concat(?, ?);concat_ws(?, ?, ?);upper(?);lower(?);length(?);trim(?, ?);substr(?, ?, ?);left(?, ?);"
      "right(?, ?);lpad(?, ?, ?);replace(?, ?, ?);instr(?, ?);split_part(?, ?, ?);translate(?, ?, ?);md5(?);"
      "regexp_extract(?, ?, ?);regexp_replace(?, ?, ?);cast(? as integer);cast(? as tinyint unsigned);cast(? as real);"
      "cast(? as bigint unsigned);cast(? as float);cast(? as decimal);cast(? as decimal(18,18));cast(? as decimal(3));"
      "cast(? as decimal(38,10));cast(? as boolean);cast(? as date);cast(? as time(1));cast(? as timestamp(0));"
      "cast(? as text);cast(? as char(3));cast(? as binary)",
      ';');
  const std::size_t choice = choices.empty() ? 0 : static_cast<unsigned char>(choices[0]);
  choices.remove_prefix(choices.empty() ? 0 : 1);
  const bool calls = choice >= 128 && depth < 8;
  for (const char c : calls ? kCalls[(choice - 128) % kCalls.size()] : kValues[choice % kValues.size()]) {
    c == '?' ? build_expression(choices, depth + 1, text) : text.push_back(c);
  }
}

// Values of up to 64 MiB are allowed, and would take all of the fuzzer's time.
bool may_make_huge_text(const std::string& text) {
  int growers = 0;
  for (const std::string_view name : {"pad", "repeat"}) {
    for (std::size_t at = 0; (at = text.find(name, at)) != std::string::npos; ++at) ++growers;
  }
  const auto digits = std::ranges::count_if(text, data::is_digit);
  return growers > 1 || (growers == 1 && (digits > 4 || text.find_first_of("*$") != std::string::npos));
}

bool fuzz_expression(std::string_view input) {
  static const SampleRows kSample;
  static const flow::Scope kScope{Parameters({{"TXDATE", "2024-02-29"}, {"N", "7"}})};
  std::string built;
  if (input.starts_with('~')) {
    build_expression(input = input.substr(1), 0, built);
    input = built;
  }
  // Expressions come from JSON and XML, whose readers have checked the encoding.
  if (!data::is_valid_utf8(input) || may_make_huge_text(to_lower(input))) return false;
  const flow::BoundExpression bound = flow::Expression(input).bind(kSample.fields, kScope);
  const std::vector<std::string> together = outcomes_of(bound, kSample.chunk);
  const std::size_t row = input.size() % together.size();
  require_same(together[row], outcomes_of(bound, flow::slice(kSample.chunk, row, 1))[0], "rows do not affect others");
  require(outcomes_of(bound, flow::slice(kSample.chunk, 0, 0)).empty(), "no rows give no values");
  return true;
}

const bool kExpressionAdded = add_target("expression", fuzz_expression);

}  // namespace
}  // namespace etl::fuzz
