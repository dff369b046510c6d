#include <algorithm>

#include "formats/drafts.hpp"
#include "formats/record_writer.hpp"
#include "teradata/tool.hpp"

namespace etl::data {
namespace {

FileFormat text_format(const Schema& columns, const std::string& encoding) {
  FileFormat format{.encoding = encoding};
  if (std::ranges::all_of(columns, [](const Field& column) { return column.type.padded && column.type.length > 0; })) {
    for (const Field& column : columns) format.widths.push_back(static_cast<std::size_t>(column.type.length));
  } else if (columns.size() == 1) {
    // The query has made the whole line itself, delimiters and all.
    format.delimiter = "\r";
  }
  return format;
}

std::int64_t write_records(Tool& tool, const ExportTask& task, const fs::path& path) {
  FileFormat format;
  std::optional<RecordWriter> writer;
  std::size_t width = 0;
  for (const std::string& query : task.queries) {
    const auto cursor = tool.session().stream(query);
    if (!writer) {
      width = cursor->columns().size();
      format = text_format(cursor->columns(), tool.out.file_encoding());
      writer.emplace(path, Compression::None, format, cursor->columns());
    }
    if (cursor->columns().size() != width) fail("the queries differ in their number of columns");
    for (TextRows rows; cursor->next(rows);) {
      const std::int64_t room = task.row_limit.value_or(INT64_MAX) - writer->records();
      writer->write(rows, 0, std::min(rows.size(), static_cast<std::size_t>(room)));
    }
  }
  writer->finish();
  return writer->records();
}

}  // namespace

int run_fexp(Tool& tool, const ExportTask& task) {
  const fs::path path = fs::weakly_canonical(fs::absolute(tool.out.path_of(task.path)));
  if (fs::exists(path) && !fs::is_regular_file(path)) fail("{} is not a plain file", task.path);
  Drafts drafts;
  tool.session().begin_reading();
  const std::int64_t records = write_records(tool, task, drafts.add(path));
  tool.session().commit();
  drafts.publish();
  tool.out.line("**** UTY8722 {} total records written to output file.", records);
  return 0;
}

}  // namespace etl::data
