#include "base/text.hpp"
#include "bteq/teradata_ways.hpp"
#include "teradata/load_job.hpp"
#include "teradata/paused_load.hpp"

namespace etl::data {
namespace {

void print_fastload_totals(Transcript& out, const Tally& tally) {
  const auto dropped = [](std::int64_t rows) { return rows == 0 ? "  ---- Table has been dropped" : ""; };
  out.line("**** END LOADING COMPLETE\n");
  out.line("     Total Records Read              =  {}", tally.read);
  out.line("     Total Error Table 1             =  {}{}", tally.bad_rows, dropped(tally.bad_rows));
  out.line("     Total Error Table 2             =  {}{}", tally.key_violations, dropped(tally.key_violations));
  out.line("     Total Inserts Applied           =  {}", tally.inserted);
  out.line("     Total Duplicate Rows            =  {}\n", tally.duplicates);
}

}  // namespace

int run_fastload(Tool& tool, const LoadTask& task) {
  Connection& connection = tool.session();
  const LoadTarget& target = task.targets[0];
  const Table table = describe_table(connection, target.table);
  for (const Import& import : task.imports) {
    const Dml& insert = import.labels[0].statements[0];
    if (describe_table(connection, insert.table).name != table.name)
      fail("line {}: the INSERT is for {}, not the table of BEGIN LOADING", insert.line, insert.table);
  }

  PausedLoad paused(tool, table.name);
  // As on Teradata, dropping the error tables gives up a paused job. A wrapper that drops them in every call does not
  // mean that.
  if (paused.calls() > 0 && !paused.is_our_own() &&
      !table_answers(connection, table_sql(connection, target.bad_rows))) {
    tool.out.line("**** A job that had paused after {} is given up, as its error tables are gone",
                  counted(static_cast<std::int64_t>(paused.calls()), "call"));
    paused.forget();
  }
  // This is also what keeps a second call from doubling the rows of one that was cut off after its commit.
  if (connection.has_rows(table.sql)) {
    paused.forget();
    fail("{} is not empty, and FastLoad takes only an empty table", target.table);
  }
  LoadJob job(tool, task, {"ErrorFieldName", "DataParcel"});
  if (!task.ends) {
    job.create_error_tables();
    paused.add(task);
    tool.out.line("**** The rows are loaded when END LOADING comes");
    return kWarningCode;
  }
  const std::vector<InsertSource::Part> parts = paused.parts(task);
  job.run(
      [&] {
        if (!parts.empty()) job.load(0, parts, true);
      },
      paused.calls() > 0);
  paused.forget();
  print_fastload_totals(tool.out, job.tally(0));
  return 0;
}

}  // namespace etl::data
