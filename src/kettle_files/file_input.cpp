#include "kettle_files/file_input.hpp"

#include "base/text.hpp"
#include "flow/pieces.hpp"
#include "kettle_base/paths.hpp"

namespace etl::kettle {

void refuse_error_folders(const Element& xml) {
  xml.refuse_text("error_line_files_destination_directory", "a folder for error files");
  xml.refuse_text("line_number_files_destination_directory", "a folder for the numbers of failing lines");
}

void FileInput::add_fact(const std::string& name, FileFact fact) {
  if (!name.empty()) parts_.push_back({make_field(name, type_of(fact)), Part::Fact, fact});
}

void FileInput::add_row_number(const std::string& name, bool by_file) {
  if (name.empty()) return;
  parts_.push_back({make_field(name, ValueType::Integer, plain_style(ValueType::Integer, 10, 0)),
                    by_file ? Part::RowInFile : Part::RowNumber});
}

void FileInput::add_name_and_number(bool by_file) {
  if (step_.xml.flag("include")) add_fact(step_.text("include_field"), FileFact::Name);
  if (step_.xml.flag("rownum")) add_row_number(step_.text("rownum_field"), by_file);
}

void FileInput::add_further_facts() {
  add_fact(step_.text("shortFileFieldName"), FileFact::ShortName);
  add_fact(step_.text("extensionFieldName"), FileFact::Extension);
  add_fact(step_.text("pathFieldName"), FileFact::Folder);
  add_fact(step_.text("sizeFieldName"), FileFact::Size);
  add_fact(step_.text("hiddenFieldName"), FileFact::Hidden);
  add_fact(step_.text("lastModificationTimeFieldName"), FileFact::Modified);
  add_fact(step_.text("uriNameFieldName"), FileFact::Uri);
  add_fact(step_.text("rootUriNameFieldName"), FileFact::RootUri);
}

void FileInput::choose_source(std::string_view flag, std::string_view field_tag) {
  if (step_.xml.flag(flag)) {
    source_field_ = step_.text(field_tag);
  } else {
    specs_ = read_file_specs(step_);
  }
}

Schema FileInput::bind(flow::Binding& binding) {
  Schema output;
  if (source_field_ && binding.has_input) {
    source_position_ = flow::field_position(binding.input, *source_field_);
    source_printer_.emplace(binding.input[source_position_]);
    for (std::size_t i = 0; passes_input_ && i < binding.input.size(); ++i) {
      if (drops_source_field_ && i == source_position_) continue;
      passed_.push_back(i);
      output.push_back(binding.input[i]);
    }
  }
  Schema own;
  for (const Part& part : parts_) own.push_back(part.field);
  if (field_is_content_ && source_printer_) {
    for (Field& field : own)
      field.origin = data::derived_from({binding.input[source_position_]}, step_.xml.word("type"));
  } else {
    const std::string name = specs_.empty() ? source_field_.value_or("") : specs_[0].name;
    own = binding.reads({.name = name}, std::move(own));
  }
  for (Field& field : own) add_field(output, std::move(field));
  rejects_input_ = !rejected_ && source_printer_ && passes_input_;
  binding.rejected = rejects_input_ ? binding.input : rejected_.value_or(output);
  return output;
}

std::vector<fs::path> FileInput::listed_files() const {
  std::vector<fs::path> files = find_files(step_, specs_, FileKinds::Files, tolerates_missing_);
  if (files.empty() && needs_a_file_) fail("there is no file to read{}", specs_.empty() ? "" : " at " + specs_[0].name);
  return files;
}

// A document in a field would otherwise be copied for each of its records.
void FileInput::prune(const std::vector<flow::Needs>& outputs, flow::Needs& /*input*/,
                      std::vector<flow::Needs>& /*sides*/) {
  if (rejects_input_) passed_used_.assign(outputs[0].begin(), outputs[0].begin() + std::ssize(passed_));
}

void FileInput::push(const Chunk& chunk, flow::Port& port) {
  if (!source_field_) return;
  port_ = &port;
  input_ = &chunk;
  flow::Faults faults;
  for (std::uint32_t row = 0; row < chunk.rows && !satisfied(); ++row) {
    const Cell cell = chunk.cell(row, source_position_);
    try {
      if (field_is_content_) {
        if (!skips_empty_ || !trim(cell.bytes).empty()) read({.content = cell.bytes}, row);
        continue;
      }
      const std::string name = source_printer_->text(cell);
      const fs::path file = name.empty() ? fs::path() : in_any_case(local_path(step_, name));
      if (fs::exists(file)) {
        read_file(file, row);
      } else if (!tolerates_missing_) {
        throw flow::RowError(fmt::format("the file {} does not exist", data::shown(name)));
      }
    } catch (const flow::RowError& error) {
      if (!rejects_input_) throw;
      faults.add(row, error, *source_field_);
    }
  }
  flush();
  if (!faults.empty()) port.reject(chunk, faults);
}

void FileInput::finish(flow::Port& port) {
  if (source_field_) return;
  port_ = &port;
  for (const fs::path& file : listed_files()) {
    if (!satisfied()) read_file(file, 0);
  }
}

void FileInput::read_file(const fs::path& file, std::uint32_t source) {
  if (skips_empty_ && fs::is_regular_file(file) && fs::file_size(file) == 0) return;
  file_ = file;
  source_ = source;
  count_in_file_ = 0;
  if (adds_to_result_) step_.run.result.add_file({.path = file, .origin = step_.name});
  read({.path = file}, source);
}

void FileInput::reject_file(const std::string& reason) {
  flow::ChunkBuilder row(*rejected_);
  if (step_.xml.has("file_error_field")) row.add(Cell::of_bytes(file_.native()));
  if (step_.xml.has("file_error_message_field")) row.add(Cell::of_bytes(reason));
  row.end_row();
  flow::Faults faults;
  faults.add(0, {"", "file", reason});
  port_->reject(row.take(), faults);
}

ColumnPtr FileInput::numbering(std::int64_t before, std::size_t rows, const flow::Faults& faults) const {
  auto column = std::make_shared<Column>(flow::kInteger, rows);
  for (std::size_t row = 0; row < rows; ++row) column->set_number(row, faults.has(row) ? before + 1 : ++before);
  return column;
}

ColumnPtr FileInput::filled_down(Part& part, const Column& column) {
  auto filled = std::make_shared<Column>(part.field.type, column.size());
  Cell above = part.last ? part.last->cell(0) : Cell{};
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (!column.is_null(row)) above = column.cell(row);
    filled->set(row, above);
  }
  Column last(part.field.type, 1);
  last.set(0, above);
  part.last = std::move(last);
  return filled;
}

bool FileInput::deliver(Chunk own, const flow::Faults& faults) {
  const flow::RowList sources(source_printer_ ? own.rows : 0, source_);
  return deliver(std::move(own), faults, sources);
}

bool FileInput::deliver(Chunk own, const flow::Faults& faults, const flow::RowList& sources) {
  if (satisfied() || own.rows == 0) return !satisfied();
  Chunk rows{own.rows};
  std::string scratch;
  auto next = own.columns.begin();
  for (Part& part : parts_) {
    if (part.from == Part::Own) {
      const ColumnPtr& column = *next++;
      rows.columns.push_back(part.repeats && column ? filled_down(part, *column) : column);
    } else if (part.from == Part::Fact) {
      rows.columns.push_back(flow::repeated(part.field.type, file_fact(file_, part.fact, scratch), own.rows));
    } else {
      rows.columns.push_back(numbering(part.from == Part::RowNumber ? count_ : count_in_file_, own.rows, faults));
    }
  }
  if (limit_ > 0 && count_ + static_cast<std::int64_t>(rows.rows) > limit_)
    rows = flow::slice(rows, 0, limit_ - count_);
  flow::Faults within;
  for (const auto& [row, fault] : faults.rows()) {
    if (row < rows.rows) within.add(row, fault);
  }
  const auto good = static_cast<std::int64_t>(rows.rows - within.rows().size());
  count_ += good;
  count_in_file_ += good;
  port_->count("read", static_cast<std::int64_t>(rows.rows));
  emit(rows, within, sources);
  return !satisfied();
}

void FileInput::emit(const Chunk& rows, const flow::Faults& faults, const flow::RowList& sources) {
  if (!source_printer_) return port_->emit(rows, rows, faults);
  const flow::RowSpan kept = std::span(sources).first(rows.rows);
  Chunk passed;
  for (const std::size_t i : passed_) passed.columns.push_back(input_->columns[i]);
  if (rejects_input_) {
    flow::reject_sources(*input_, kept, faults, *port_);
    return flow::emit_beside_sources(flow::only_needed(passed, passed_used_), kept, rows, faults, *port_);
  }
  for (const flow::Piece piece : flow::pieces_to_take(passed, kept)) {
    const Chunk whole = flow::beside(flow::take(passed, piece.of(kept)), piece.of(rows));
    port_->emit(whole, whole, piece.of(faults));
  }
}

}  // namespace etl::kettle
