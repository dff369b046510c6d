#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/leftovers.hpp"
#include "base/text.hpp"
#include "flow_files/dbase_table.hpp"
#include "flow_files/json_lines.hpp"
#include "flow_files/read_documents.hpp"
#include "flow_files/row_file.hpp"
#include "flow_files/sheet_reader.hpp"
#include "flow_files/xml_reader.hpp"
#include "formats/encoding.hpp"
#include "host/step_context.hpp"
#include "rows/moments.hpp"

namespace etl::flow {
namespace {

class ReadJson final : public ReadDocuments {
 public:
  ReadJson(const ObjectReader& options, Context& context) : ReadDocuments(options, context, "json") {
    selection_.rows = options.text("rows", "$");
    if (!encoding_.empty()) selection_.encoding = encoding_;
    const std::vector<std::string> paths = read_paths(options);
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const Type& type = fields_[i].type;
      selection_.fields.push_back({fields_[i].name, paths[i], type.is_number() && type.kind != Kind::Float});
    }
  }

 private:
  std::unique_ptr<DocumentReader> make_reader() override { return make_json_reader(selection_); }
  bool read_on_all_cores(const Document& file) override {
    return read_json_lines(file, selection_, convert_, deliver_);
  }

  JsonSelection selection_;
};

class ReadXml final : public ReadDocuments {
 public:
  ReadXml(const ObjectReader& options, Context& context)
      : ReadDocuments(options, context, "xml"),
        selection_{.rows = options.text("rows", "/*/*"), .encoding = encoding_} {
    const std::vector<std::string> paths = read_paths(options);
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      selection_.fields.push_back({paths[i].empty() ? fields_[i].name : paths[i]});
    }
    selection_.ignores_prefixes = options.choice("prefixes", {"ignore", "match"}) == 0;
  }

 private:
  std::unique_ptr<DocumentReader> make_reader() override { return make_xml_reader(selection_); }

  XmlSelection selection_;
};

class ReadExcel final : public ReadDocuments {
 public:
  ReadExcel(const ObjectReader& options, Context& context)
      : ReadDocuments(options, context, "excel"),
        selection_{.sheet = options.text("sheet"),
                   .skip_rows = options.integer("skip_rows", 0, 0, kMaxSheetRows),
                   .header = options.flag("header", true),
                   .notation = notation_} {
    if (fields_.empty() && !selection_.header) options.reject("fields", "must be given if there is no header");
  }

 private:
  Schema fields_of(const Document& first) override {
    Schema fields;
    for (const std::string& name : read_sheet_header(first, selection_)) {
      if (!name.empty()) fields.push_back({name, kText});
    }
    if (fields.empty()) fail("{} has no header", first.name());
    return fields;
  }
  std::unique_ptr<DocumentReader> make_reader() override {
    selection_.fields = fields_;
    return make_sheet_reader(selection_);
  }

  SheetSelection selection_;
};

class ReadDbase final : public ReadDocuments {
 public:
  ReadDbase(const ObjectReader& options, Context& context) : ReadDocuments(options, context, "dbase") {}

 private:
  Schema fields_of(const Document& first) override {
    Schema fields;
    const DbaseTable table(first.path, encoding_);
    for (const auto& column : table.columns()) fields.push_back(column.field);
    return fields;
  }
  std::unique_ptr<DocumentReader> make_reader() override {
    return make_dbase_reader(data::field_names(fields_), encoding_);
  }
};

class ReadRows final : public Operator {
 public:
  ReadRows(const ObjectReader& options, Context& context) : context_(context), choice_(options, "read_rows") {}

  Schema bind(Binding& binding) override {
    if (binding.has_input) fail("it takes no rows");
    files_ = choice_.files(context_);
    fields_ = RowFileReader(files_.at(0).path).fields();
    return binding.reads(choice_.dataset(), fields_);
  }

  void finish(Port& port) override {
    const auto same = [](const Field& a, const Field& b) { return a.name == b.name && a.type == b.type; };
    for (const ChosenFile& chosen : files_) {
      RowFileReader file(chosen.path);
      if (!std::ranges::equal(file.fields(), fields_, same)) {
        fail("{} has other fields than {}", chosen.path.filename().native(), files_[0].path.filename().native());
      }
      std::int64_t count = 0;
      while (const auto chunk = file.next()) {
        count += static_cast<std::int64_t>(chunk->rows);
        port.count("read", static_cast<std::int64_t>(chunk->rows));
        port.emit(*chunk);
      }
      check_record_count(chosen, count);
    }
  }

 private:
  Context& context_;
  FileChoice choice_;
  std::vector<ChosenFile> files_;
  Schema fields_;
};

class ListFiles final : public Operator {
 public:
  ListFiles(const ObjectReader& options, Context& context)
      : context_(context), patterns_(options.texts("list_files")), descends_(options.flag("subfolders")) {}

  Schema bind(Binding& binding) override {
    if (binding.has_input) fail("it takes no rows");
    return fields_;
  }

  void finish(Port& port) override {
    ChunkBuilder rows(fields_, context_.session.chunk_rows);
    for (const std::string& pattern : patterns_) {
      for (const std::string& path : matches(context_.path(pattern))) {
        struct stat facts{};
        if (::stat(path.c_str(), &facts) != 0) continue;
        if (!data::is_valid_utf8(path)) fail("the name {} is not UTF-8", escape_bytes(path));
        rows.add(Cell::of_bytes(path));
        rows.add(Cell::of_bytes(std::string_view(path).substr(path.rfind('/') + 1)));
        rows.add(Cell::of_number(facts.st_size));
        rows.add(Cell::of_number(facts.st_mtim.tv_sec * data::kMicrosPerSecond + facts.st_mtim.tv_nsec / 1000));
        port.end_row(rows);
      }
    }
    port.emit(rows.take());
  }

 private:
  // The wildcards are in the last part. Hidden files, which unfinished ones are, match only if it starts with a dot.
  std::vector<std::string> matches(const fs::path& pattern) const {
    const bool whole_folder = fs::is_directory(pattern);
    const fs::path folder = fs::absolute(whole_folder ? pattern : pattern.parent_path()).lexically_normal();
    const std::string name = whole_folder ? "*" : pattern.filename();
    std::vector<std::string> paths;
    std::error_code code;
    for (fs::recursive_directory_iterator at(folder, code); !code && at != fs::end(at); at.increment(code)) {
      if (!descends_) at.disable_recursion_pending();
      if (at->is_regular_file() && ::fnmatch(name.c_str(), at->path().filename().c_str(), FNM_PERIOD) == 0) {
        is_leftover(at->path(), name)
            ? context_.session.step.log("passing over {}: {}", escape_bytes(at->path().native()), kLeftover)
            : paths.push_back(at->path());
      }
    }
    if (code) fail("cannot list {}: {}", folder.native(), code.message());
    std::ranges::sort(paths);
    return paths;
  }

  const Schema fields_{{"path", kText}, {"name", kText}, {"size", kInteger}, {"modified", kTimestamp}};
  Context& context_;
  std::vector<std::string> patterns_;
  bool descends_;
};

std::vector<std::string_view> json_reading_keys() {
  return document_keys({"rows", "paths", "encoding", "date_format", "time_format", "timestamp_format"});
}

std::vector<std::string_view> spelled_keys(std::vector<std::string_view> own) {
  own.insert(own.end(), {"decimal_mark", "thousands", "date_format", "time_format", "timestamp_format"});
  return document_keys(std::move(own));
}

std::vector<std::string_view> xml_reading_keys() { return spelled_keys({"rows", "paths", "prefixes", "encoding"}); }
std::vector<std::string_view> excel_reading_keys() { return spelled_keys({"sheet", "skip_rows", "header"}); }

const OperatorKind kReadJson(kind_of<ReadJson>("read_json", json_reading_keys(), Role::Source));
const OperatorKind kParseJson(kind_of<ReadJson>("parse_json", json_reading_keys()));
const OperatorKind kReadXml(kind_of<ReadXml>("read_xml", xml_reading_keys(), Role::Source));
const OperatorKind kParseXml(kind_of<ReadXml>("parse_xml", xml_reading_keys()));
const OperatorKind kReadExcel(kind_of<ReadExcel>("read_excel", excel_reading_keys(), Role::Source));
const OperatorKind kParseExcel(kind_of<ReadExcel>("parse_excel", excel_reading_keys()));
const OperatorKind kReadDbase(kind_of<ReadDbase>("read_dbase", document_keys({"encoding"}), Role::Source));
const OperatorKind kReadRows(kind_of<ReadRows>("read_rows", {"files"}, Role::Source));
const OperatorKind kListFiles(kind_of<ListFiles>("list_files", {"subfolders"}, Role::Source));

}  // namespace
}  // namespace etl::flow
