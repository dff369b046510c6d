// The step "export": a query into data files and, for another etlauto, a control file.

#include "base/text.hpp"
#include "formats/drafts.hpp"
#include "formats/record_writer.hpp"
#include "host/builtin.hpp"
#include "host/user_sql.hpp"
#include "mapping/mapping.hpp"
#include "step/lease.hpp"

namespace etl::data {
namespace {

class ExportStep {
 public:
  static constexpr std::uint32_t kFlags = ETL_READS_WAREHOUSE | ETL_REPEATABLE;
  static std::vector<std::string_view> keys() {
    return all_keys({format_keys(),
                     {"query", "file", "table", "folder", "data_file", "deliver_as", "compress", "rows_per_file",
                      "for_spreadsheet"}});
  }

  ExportStep(StepContext& context, const ObjectReader& options)
      : context_(context),
        query_(context, options, "table"),
        format_(read_file_format(options, context.settings.encoding)),
        folder_(options.required_text("folder")),
        data_file_(options.text("data_file")),
        source_(options.text("deliver_as")),
        compression_(static_cast<Compression>(options.choice("compress", {"none", "gzip", "zstd"}))),
        rows_per_file_(options.integer("rows_per_file", INT64_MAX, 1, INT64_MAX)) {
    prepare_for_spreadsheet(format_, options, data_file_, source_.empty());
    if (data_file_.empty() && source_.empty()) options.reject("data_file", "or \"deliver_as\" is required");
  }

  void run() {
    Connection& connection = context_.warehouse();
    const fs::path folder = context_.request.home / context_.parameters.expand(folder_);
    const std::string source = plain_name(source_);
    Drafts drafts;
    const auto cursor = connection.stream(query_.render(connection, context_.parameters));
    const std::string control = write_files(*cursor, folder, drafts);
    note_lineage(folder, field_names(cursor->columns()));
    require_lease(context_.request.lease);
    // A receiver must never find an old control file beside new data.
    const fs::path control_file = folder / fmt::format("dir.{}.{}", source, context_.date().compact());
    if (!source.empty() && fs::remove(control_file)) sync_path(folder);
    drafts.publish();
    if (!source.empty()) write_file_durably(control_file, control);
    // Left by an earlier run that had more rows.
    for (int part = parts_ + 1; rows_per_file_ != INT64_MAX && fs::remove(folder / file_name(part));) ++part;
  }

 private:
  void note_lineage(const fs::path& folder, std::vector<std::string> fields) const {
    for (std::string& field : fields) field = to_lower(field);
    const std::string query = context_.witness.query(query_.text(context_.warehouse(), context_.parameters), fields);
    lineage::Write write{.target = context_.witness.file((folder / file_name(1)).native(), fields),
                         .mode = "export",
                         .rows = {.reads = {query}}};
    for (const std::string& field : fields) write.rules.push_back({field, {{query, field}}});
    context_.witness.wrote(write);
  }

  std::string plain_name(const std::string& given) const {
    std::string name = context_.parameters.expand(given);
    if (name.starts_with('.') || name.find('/') != std::string::npos || escape_bytes(name) != name ||
        (!source_.empty() && name.find(' ') != std::string::npos)) {
      fail("{} cannot be part of a file's name here", shown(name));
    }
    return name;
  }

  std::string file_name(int part) const {
    constexpr std::array<const char*, 3> kEndings{"", ".gz", ".zst"};
    const fs::path name = plain_name(data_file_.empty() ? source_ + "_${TXDATE:YYYYMMDD}.dat" : data_file_);
    const std::string number = rows_per_file_ == INT64_MAX ? "" : fmt::format("_{:04}", part);
    const std::string whole = name.stem().native() + number + name.extension().native();
    const char* ending = kEndings.at(static_cast<std::size_t>(compression_));
    return whole.ends_with(ending) ? whole : whole + ending;
  }

  // Returns the lines of the control file. With no rows there is still one file, which makes an empty day.
  std::string write_files(Cursor& cursor, const fs::path& folder, Drafts& drafts) {
    if (cursor.columns().empty()) fail("the statement to export is not a query");
    std::string control;
    std::int64_t& total = context_.result.counts["read"];
    SpellingLosses losses;
    TextRows rows;
    std::size_t taken = 0;
    const auto more = [&] { return taken < rows.size() || (taken = 0, cursor.next(rows)); };
    do {
      const std::string name = file_name(++parts_);
      const fs::path draft = drafts.add(folder / name);
      RecordWriter writer(draft, compression_, format_, cursor.columns());
      while (writer.records() < rows_per_file_ && more()) {
        const auto count = std::min<std::size_t>(rows.size() - taken, rows_per_file_ - writer.records());
        writer.write(rows, taken, count);
        taken += count;
        context_.reporter.progress(total + writer.records(), -1);
      }
      writer.finish();
      total += writer.records();
      losses.add(writer.losses());
      control += fmt::format("{} {} {}\n", name, fs::file_size(draft), writer.records());
      context_.log("{}: {}", name, counted(writer.records(), "row"));
    } while (more());
    for (const std::string& warning : losses.warnings()) context_.warn(warning);
    return control;
  }

  StepContext& context_;
  UserQuery query_;
  FileFormat format_;
  std::string folder_;
  std::string data_file_;
  std::string source_;
  Compression compression_;
  std::int64_t rows_per_file_;
  int parts_ = 0;
};

}  // namespace
}  // namespace etl::data

const etl_plugin* etl_plugin_entry() { return etl::data::describe_builtin<etl::data::ExportStep>(); }
