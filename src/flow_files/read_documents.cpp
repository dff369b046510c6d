#include "flow_files/read_documents.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "flow/pieces.hpp"
#include "flow/text_files.hpp"
#include "flow_files/escapes.hpp"

namespace etl::flow {

std::vector<std::string_view> document_keys(std::vector<std::string_view> own) {
  own.insert(own.end(), {"fields", "file_field", "files"});
  return own;
}

void check_record_count(const ChosenFile& file, std::int64_t count) {
  if (file.records < 0 || file.records == count) return;
  fail("{} has {}, but its control file states {}", file.path.filename().native(), counted(count, "record"),
       file.records);
}

ReadDocuments::ReadDocuments(const ObjectReader& options, Context& context, std::string_view format)
    : context_(context), file_field_(options.text("file_field")) {
  const std::string reading = fmt::format("read_{}", format);
  field_is_content_ = !options.has(reading);
  if (field_is_content_) {
    source_field_ = options.required_text(fmt::format("parse_{}", format));
    if (!file_field_.empty()) options.reject("file_field", "has no meaning for a document in a field");
  } else if (options.find(reading)->is_object()) {
    source_field_ = ObjectReader(*options.find(reading), options.where(reading), {"path_in"}).required_text("path_in");
  } else {
    files_.emplace(options, reading);
  }
  if (options.has("fields")) fields_ = read_fields(options, "fields");
  if (fields_.empty() && !files_) options.reject("fields", "must be given");
  const data::FileFormat spelling = data::read_file_format(options, "utf-8");
  notation_ = spelling.notation;
  if (options.has("encoding")) encoding_ = spelling.encoding;
}

Schema ReadDocuments::fields_of(const Document& /*first*/) { fail("\"fields\" must be given"); }

std::vector<std::string> ReadDocuments::read_paths(const ObjectReader& options) const {
  if (fields_.empty()) options.reject("fields", "must be given");
  std::vector<std::string> paths(fields_.size());
  for (const auto& [name, path] : options.members("paths")) {
    const auto position = data::find_field(fields_, name);
    if (!position) options.reject("paths", fmt::format(R"(names "{}", which is not among the "fields")", name));
    if (!path->is_string()) options.reject("paths", "must give each field a text");
    paths[*position] = path->get<std::string>();
  }
  return paths;
}

Schema ReadDocuments::bind(Binding& binding) {
  if (source_field_.empty() && binding.has_input)
    fail(R"(it reads its own files; {{"path_in": FIELD}} takes their names from rows)");
  if (fields_.empty()) {
    fields_ = fields_of({.path = files_->files(context_).at(0).path});
  }
  Schema own = fields_;
  if (!file_field_.empty()) own.push_back({file_field_, kText});
  if (!source_field_.empty()) {
    binding.require_input();
    const auto position = data::find_field(binding.input, source_field_);
    if (!position || !binding.input[*position].type.holds_bytes()) fail("there is no text field \"{}\"", source_field_);
    source_position_ = *position;
  }
  if (field_is_content_) {
    for (Field& field : own) field.origin = data::derived_from({binding.input[source_position_]}, "parse");
  } else {
    own = binding.reads(files_ ? files_->dataset() : data::Dataset{.name = source_field_}, std::move(own));
  }
  if (!binding.has_input) binding.rejected = text_reject_fields();
  Schema output = binding.input;
  for (Field& field : own) {
    if (std::ranges::count(output, field.name, &Field::name) > 0) fail("there is a field \"{}\" already", field.name);
    output.push_back(std::move(field));
  }
  rows_.emplace(make_reader(), fields_.size(), convert_, deliver_);
  return output;
}

// The document would otherwise be copied for each of its records.
void ReadDocuments::prune(const std::vector<Needs>& outputs, Needs& input, std::vector<Needs>& /*sides*/) {
  passed_.assign(outputs[0].begin(), outputs[0].begin() + std::ssize(input));
}

void ReadDocuments::push(const Chunk& chunk, Port& port) {
  input_ = &chunk;
  port_ = &port;
  Faults faults;
  for (std::uint32_t row = 0; row < chunk.rows; ++row) {
    const Cell cell = chunk.cell(row, source_position_);
    if (cell.null) continue;
    document_ = field_is_content_ ? Document{.content = cell.bytes} : Document{.path = context_.folder / cell.bytes};
    try {
      rows_->read(document_, row);
    } catch (const RowError& error) {
      faults.add(row, error, source_field_);
    }
  }
  rows_->flush();
  if (!faults.empty()) port.reject(chunk, faults);
}

void ReadDocuments::finish(Port& port) {
  if (!source_field_.empty()) return;
  port_ = &port;
  for (const ChosenFile& file : files_->files(context_)) {
    document_ = {.path = file.path};
    count_ = 0;
    if (!read_on_all_cores(document_)) rows_->read(document_, 0);
    check_record_count(file, count_);
  }
}

bool ReadDocuments::deliver(DocumentRows::Block& block) {
  Chunk& rows = block.rows;
  count_ += static_cast<std::int64_t>(rows.rows);
  if (!file_field_.empty()) rows.columns.push_back(repeated(kText, Cell::of_bytes(document_.name()), rows.rows));
  if (!field_is_content_) port_->count("read", static_cast<std::int64_t>(rows.rows));
  if (input_ != nullptr) {
    reject_sources(*input_, block.sources, block.faults, *port_);
    emit_beside_sources(only_needed(*input_, passed_), block.sources, rows, block.faults, *port_);
  } else {
    if (!block.faults.empty()) reject_from_file(block);
    port_->emit(block.faults.empty() ? rows : block.faults.spare(rows));
  }
  return true;
}

// The record is shown as a JSON list of its fields' texts.
void ReadDocuments::reject_from_file(const DocumentRows::Block& block) {
  std::vector<data::Reject> rejects;
  for (const auto& [row, fault] : block.faults.rows()) {
    std::string record;
    for (std::size_t field = 0; field < fields_.size(); ++field) {
      const std::string_view text = block.text.at(row, field);
      record += field == 0 ? '[' : ',';
      data::is_null(text) ? void(record += "null") : append_json_text(record, text);
    }
    record += ']';
    const std::int64_t place = block.places_before + block.records.place(row);
    const std::string where = rows_->describe(place);
    const std::string reason = where.starts_with("line") ? fault.reason : fmt::format("{} ({})", fault.reason, where);
    rejects.push_back({document_.name(), place & UINT32_MAX, fault.field, fault.code, reason, record, record});
  }
  reject_records(rejects, *port_);
}

}  // namespace etl::flow
