#include "kettle_jobs/repeats.hpp"

#include "warehouse/cancellation.hpp"

namespace etl::kettle {

void for_each_run(Entry& entry, const std::function<void(const ResultRow* row)>& work) {
  const EntryLogFile log(entry);
  if (!entry.xml.flag("exec_per_row")) return work(nullptr);
  const std::vector<ResultRow> rows = std::exchange(entry.result.rows, {});
  for (const ResultRow& row : rows) {
    data::throw_if_cancelled();
    if (entry.result.errors > 0 || entry.job.is_stopped()) break;
    entry.result.rows.assign(entry.xml.flag("arg_from_previous") ? 0 : 1, row);
    work(&row);
  }
}

std::vector<std::string> arguments_of(const Entry& entry, const ResultRow* row) {
  std::vector<std::string> arguments;
  if (entry.xml.flag("arg_from_previous")) {
    for (std::size_t i = 0; row != nullptr && i < row->values.size(); ++i) arguments.push_back(row->text(i));
    return arguments;
  }
  for (std::string tag; entry.xml.has(tag = fmt::format("argument{}", arguments.size()));)
    arguments.push_back(entry.text(tag));
  return arguments;
}

}  // namespace etl::kettle
