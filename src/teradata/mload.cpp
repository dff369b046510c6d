#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "teradata/record_dml.hpp"

namespace etl::data {
namespace {

// The key, if the label is an upsert whose UPDATE sets just what its INSERT would, so that a load can do its work.
std::vector<std::string> key_of_plain_upsert(const DmlLabel& label, const Table& table) {
  const Dml& update = label.statements[0];
  const Dml& insert = label.statements[1];
  if (!update.plain || !insert.plain || update.target != insert.target) return {};
  std::set<std::string> named;
  std::vector<std::string> key;
  for (const Operand& operand : update.operands) {
    const auto position = find_field(table.columns, operand.column);
    if (!position) return {};
    const Field& column = table.columns[*position];
    const auto inserts_same = [&](const Operand& other) {
      return &column_of(other, table) == &column && other.same_value(operand);
    };
    if (std::ranges::none_of(insert.operands, inserts_same)) return {};
    named.insert(column.name);
    if (operand.role == Operand::Role::Key) key.push_back(column.name);
  }
  return named.size() == insert.operands.size() ? key : std::vector<std::string>();
}

void run_import(Tool& tool, LoadJob& job, const Import& import) {
  const DmlLabel& label = import.labels[0];
  const Dml& last = label.statements.back();
  const bool takes_all = import.labels.size() == 1 && label.condition.empty();
  const bool inserts = takes_all && label.statements.size() == 1 && last.verb == Dml::Verb::Insert && last.plain;
  std::vector<std::string> key;
  if (takes_all && label.upsert) key = key_of_plain_upsert(label, describe_table(tool.session(), last.table));
  if (!inserts && key.empty()) return apply_by_record(tool, job, import);
  const FeedFile file{import.feed, tool.out.path_of(import.feed.path), tool.out.file_encoding()};
  job.load(last.target, {{file, last}}, false, key);
}

void print_mload_totals(Transcript& out, const LoadTask& task, LoadJob& job) {
  for (std::size_t i = 0; i < task.targets.size(); ++i) {
    const Tally& tally = job.tally(i);
    out.line("**** UTY0818 Statistics for table {}:", task.targets[i].table);
    out.line("        Inserts: {:>11}\n        Updates: {:>11}\n        Deletes: {:>11}", tally.inserted, tally.updated,
             tally.deleted);
  }
  for (std::size_t i = 0; i < task.targets.size(); ++i) {
    out.line("\n     Number of Rows  Error Table Name\n     ==============  ================");
    out.line("     {:>14}  {}", job.tally(i).bad_rows, task.targets[i].bad_rows);
    out.line("     {:>14}  {}\n", job.tally(i).key_violations, task.targets[i].key_violations);
  }
}

}  // namespace

int run_mload(Tool& tool, const LoadTask& task) {
  LoadJob job(tool, task, {"ErrorField", "HostData"});
  job.run([&] {
    for (const Import& import : task.imports) run_import(tool, job, import);
    for (const Dml& statement : task.deletes)
      job.tally(statement.target).deleted += tool.session().execute(statement.fragments[0]);
  });
  print_mload_totals(tool.out, task, job);
  return 0;
}

}  // namespace etl::data
