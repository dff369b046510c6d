#include "teradata/error_table.hpp"

#include <fstream>

#include "base/text.hpp"
#include "bteq/teradata_ways.hpp"
#include "loading/reject_log.hpp"
#include "rows/converter.hpp"
#include "teradata/load_job.hpp"
#include "warehouse/table.hpp"

namespace etl::data {
namespace {

constexpr std::size_t kErrorColumns = 6;

int teradata_code(const Reject& reject) {
  constexpr std::array<std::pair<std::string_view, int>, 8> kCodes{{{"fields", 2673},
                                                                    {"quote", 2673},
                                                                    {"encoding", 6706},
                                                                    {"null", 2689},
                                                                    {"range", 2683},
                                                                    {"precision", 2683},
                                                                    {"format", 2679},
                                                                    {kMissingRow, 2797}}};
  for (const auto& [ours, theirs] : kCodes) {
    if (ours == reject.code) return theirs;
  }
  return speaks_of_duplicate_key(reject.reason) ? kDuplicateKey : kOtherFailure;
}

}  // namespace

void create_error_table(Connection& connection, const std::string& name, const char* field, const char* record) {
  const Dialect& dialect = connection.dialect();
  const std::string table = table_sql(connection, name);
  const std::string columns =
      fmt::format("ErrorCode INTEGER, {0} {2}(400), {1} {3}, SourceFile {2}(1024), SourceSeq {4}, ErrorText {3}", field,
                  record, dialect.varchar, dialect.long_text, dialect.big_integer);
  if (ensure_table(connection, table, columns)) return;
  const Schema found = describe_table(connection, name).columns;
  if (found.size() != kErrorColumns || !find_field(found, record) || connection.has_rows(table))
    fail("the error table {} is already there; look at what it holds, and drop it", name);
}

void fill_from_rejects(Connection& connection, const std::string& name, const fs::path& file) {
  const Table table = describe_table(connection, name);
  Converter converter(rules_by_position(table.columns), {});
  const auto writer = connection.writer({table.sql, table.columns});
  std::ifstream input(file);
  TextRowsBuilder builder;
  TextRows rows;
  Batch batch;
  for (; input; builder.clear()) {
    for (std::string line; !builder.full() && std::getline(input, line);) {
      const Reject reject = decode_reject(line);
      const std::string record = reject.code == "encoding" ? escape_bytes(reject.record) : reject.text;
      for (const std::string& value : {std::to_string(teradata_code(reject)), reject.column, record, reject.file,
                                       std::to_string(reject.line), reject.reason}) {
        builder.add(value.empty() ? std::string_view() : value);
      }
    }
    builder.lend(kErrorColumns, rows);
    if (const auto faults = converter.convert(rows, "", batch); !faults.empty())
      fail("the error table {} cannot take a reject: column {}: {}", name, faults[0].column, faults[0].reason);
    writer->write(batch, 0, batch.rows);
  }
  if (!input.eof()) fail("cannot read {}", file.native());
  writer->flush();
}

}  // namespace etl::data
