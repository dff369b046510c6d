// {"read": "calls.dat", "fields": ["id integer", "fee decimal(12,2)", "city"]}

#include <algorithm>

#include "base/text.hpp"
#include "flow/file_choice.hpp"
#include "flow/registry.hpp"
#include "flow/text_files.hpp"
#include "host/builtin.hpp"
#include "operators/projection.hpp"

namespace etl::flow {
namespace {

class ReadText final : public Operator {
 public:
  ReadText(const ObjectReader& options, Context& context)
      : context_(context),
        choice_(options, "read"),
        format_(data::read_file_format(options, context.session.step.settings.encoding)),
        fields_(read_fields(options, "fields")),
        file_field_(options.text("file_field")),
        line_field_(options.text("line_field")) {
    if (fields_.empty() && !format_.header) options.reject("fields", "is required, unless the file has a \"header\"");
    if (!format_.widths.empty() && !fields_.empty() && format_.widths.size() != fields_.size()) {
      options.reject("widths", "must list as many as \"fields\"");
    }
  }

  Schema bind(Binding& binding) override {
    if (binding.has_input) fail("it takes no input");
    if (fields_.empty()) name_fields_by_header();
    binding.rejected = text_reject_fields();
    Schema fields = binding.reads(choice_.dataset(), fields_);
    if (!file_field_.empty()) fields.push_back({file_field_, kText, false, data::derived_from({}, "the file's name")});
    if (!line_field_.empty())
      fields.push_back({line_field_, kInteger, false, data::derived_from({}, "the line's number")});
    require_distinct_names(fields, context_.scope);
    return fields;
  }

  void prune(const std::vector<Needs>& outputs, Needs& /*input*/, std::vector<Needs>& /*sides*/) override {
    used_ = outputs[0];
  }

  void finish(Port& port) override {
    for (const ChosenFile& file : choice_.files(context_)) read_file(file, port);
  }

 private:
  void name_fields_by_header() {
    for (const ChosenFile& file : choice_.files(context_)) {
      for (const std::string& name : read_header(file.path, format_)) fields_.push_back({name});
      if (!fields_.empty()) return;
    }
    fail("no file has a header to name the fields; list them under \"fields\"");
  }

  // Where the file has each field: by its name if there is a header.
  std::vector<std::size_t> place_fields(const fs::path& path, std::size_t& width) const {
    Schema header;
    if (format_.header && format_.widths.empty()) {
      for (const std::string& name : read_header(path, format_)) header.push_back({name});
    }
    width = header.empty() ? fields_.size() : header.size();
    std::vector<std::size_t> places;
    for (const Field& field : fields_) {
      const auto place = header.empty() ? places.size() : data::find_field(header, field.name);
      if (!place) {
        fail(
            R"({} has no field {} in its header, {}; is the "delimiter" right, or are there title lines for "skip_rows"?)",
            path.filename().native(), field.name, data::shown(join(data::field_names(header), ", ")));
      }
      if (!header.empty() && std::ranges::count(header, header[*place].name, &Field::name) > 1)
        fail("{} has {} twice in its header", path.filename().native(), field.name);
      places.push_back(*place);
    }
    return places;
  }

  // A field that nothing uses is still checked, so that the rejects do not depend on the rest of the flow.
  Chunk convert(const data::TextRows& rows, const std::vector<std::size_t>& places, Faults& faults) const {
    Chunk chunk{rows.size()};
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const bool used = used_.empty() || used_[i];
      const bool checked = used || fields_[i].type != kText || !fields_[i].nullable;
      const ColumnPtr column = checked ? parse_column(rows, places[i], fields_[i], format_.notation, faults) : nullptr;
      chunk.columns.push_back(used ? column : nullptr);
    }
    return chunk;
  }

  void read_file(const ChosenFile& file, Port& port) const {
    TextLayout layout{.format = format_, .number_lines = !line_field_.empty(), .names = data::field_names(fields_)};
    const std::vector<std::size_t> places = place_fields(file.path, layout.width);
    layout.convert = [&](const data::TextRows& rows, Faults& faults) { return convert(rows, places, faults); };
    const std::string name = escape_bytes(file.path.filename().native());
    std::int64_t records = 0;
    read_text_file(file.path, layout, context_.session, [&](TextBlock& block) {
      const auto count = static_cast<std::int64_t>(block.rows.rows + block.rejects.size());
      records += count;
      port.count("read", count);
      reject_records(block.rejects, port);
      if (!file_field_.empty()) block.rows.columns.push_back(repeated(kText, Cell::of_bytes(name), block.rows.rows));
      if (!line_field_.empty()) {
        auto lines = std::make_shared<Column>(kInteger, block.rows.rows);
        std::ranges::copy(block.lines, lines->numbers());
        block.rows.columns.push_back(lines);
      }
      port.emit(block.rows);
      return true;
    });
    if (file.records >= 0 && file.records != records) {
      fail("{} has {}, but its control file states {}", name, counted(records, "record"), file.records);
    }
  }

  Context& context_;
  FileChoice choice_;
  data::FileFormat format_;
  Schema fields_;
  std::string file_field_;
  std::string line_field_;
  Needs used_;
};

const OperatorKind kRead(kind_of<ReadText>(
    "read",
    data::all_keys({data::format_keys(), data::reading_keys(), {"fields", "files", "file_field", "line_field"}}),
    Role::Source));

}  // namespace
}  // namespace etl::flow
