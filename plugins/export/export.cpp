// The step "export": a query into data files and, for another etlauto, a control file.

#include <unistd.h>

#include "base/text.hpp"
#include "formats/record_writer.hpp"
#include "host/builtin.hpp"
#include "host/user_sql.hpp"

namespace etl::data {
namespace {

// Files are written under hidden names and take their own only when all are whole.
class Drafts {
 public:
  explicit Drafts(fs::path folder) : folder_(std::move(folder)) { make_folders_durably(folder_); }
  Drafts(const Drafts&) = delete;
  Drafts& operator=(const Drafts&) = delete;
  ~Drafts() {
    for (const std::string& name : names_) ::unlink(draft(name).c_str());
  }

  fs::path add(const std::string& name) { return draft(names_.emplace_back(name)); }
  fs::path draft(const std::string& name) const { return folder_ / ("." + name + ".part"); }

  void publish() {
    for (const std::string& name : names_) fs::rename(draft(name), folder_ / name);
    names_.clear();
    sync_path(folder_);
  }

 private:
  fs::path folder_;
  std::vector<std::string> names_;
};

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
        rows_per_file_(options.integer("rows_per_file", INT64_MAX, 1, INT64_MAX)),
        // CSV that is not addressed to another etlauto is likely to be opened in a spreadsheet.
        for_spreadsheet_(options.flag("for_spreadsheet", format_.quote != 0 && source_.empty())) {
    if (data_file_.empty() && source_.empty()) options.reject("data_file", "or \"deliver_as\" is required");
  }

  void run() {
    Connection& connection = context_.warehouse();
    const fs::path folder = context_.request.home / context_.parameters.expand(folder_);
    const std::string source = plain_name(source_);
    Drafts drafts(folder);
    const std::string control = write_files(*connection.stream(query_.render(connection, context_.parameters)), drafts);
    // A receiver must never find an old control file beside new data.
    const fs::path control_file = folder / fmt::format("dir.{}.{}", source, context_.date().compact());
    if (!source.empty() && fs::remove(control_file)) sync_path(folder);
    drafts.publish();
    if (!source.empty()) write_file_durably(control_file, control);
    // Left by an earlier run that had more rows.
    for (int part = parts_ + 1; rows_per_file_ != INT64_MAX && fs::remove(folder / file_name(part));) ++part;
  }

 private:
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
  std::string write_files(Cursor& cursor, Drafts& drafts) {
    if (cursor.columns().empty()) fail("the statement to export is not a query");
    std::string control;
    std::int64_t& total = context_.result.counts["read"];
    std::int64_t blurred = 0;
    std::int64_t guarded = 0;
    TextRows rows;
    std::size_t taken = 0;
    const auto more = [&] { return taken < rows.size() || (taken = 0, cursor.next(rows)); };
    do {
      const std::string name = file_name(++parts_);
      RecordWriter writer(drafts.add(name), compression_, format_, cursor.columns(), for_spreadsheet_);
      while (writer.records() < rows_per_file_ && more()) {
        const auto count = std::min<std::size_t>(rows.size() - taken, rows_per_file_ - writer.records());
        writer.write(rows, taken, count);
        taken += count;
        context_.reporter.progress(total + writer.records(), -1);
      }
      writer.finish();
      total += writer.records();
      blurred += writer.blurred();
      guarded += writer.guarded();
      control += fmt::format("{} {} {}\n", name, fs::file_size(drafts.draft(name)), writer.records());
      context_.log("{}: {}", name, counted(writer.records(), "row"));
    } while (more());
    if (blurred > 0) {
      context_.warn(
          fmt::format(R"({} empty or ending in spaces, which a load of this format drops; "format": "csv" keeps them)",
                      counted(blurred, "text")));
    }
    if (guarded > 0) {
      context_.warn(
          fmt::format(R"({} got a ' in front, so as not to run as a formula; "for_spreadsheet": false leaves them)",
                      counted(guarded, "text")));
    }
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
  bool for_spreadsheet_;
  int parts_ = 0;
};

}  // namespace
}  // namespace etl::data

const etl_plugin* etl_plugin_entry() { return etl::data::describe_builtin<etl::data::ExportStep>(); }
