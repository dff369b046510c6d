#include "kettle_files/file_input.hpp"

namespace etl::kettle {

Field as_text(const Field& field) { return make_field(field.name, ValueType::String, style_of(field)); }

ColumnPtr text_column(const data::TextRows& rows, std::size_t position, Trim trim) {
  const std::size_t count = rows.size();
  auto column = std::make_shared<Column>(flow::kText, count);
  std::size_t bytes = 0;
  for (std::size_t row = 0; row < count; ++row) bytes += rows.at(row, position).size();
  column->reserve_bytes(bytes);
  if (trim == Trim::None && count > 0) {
    flow::copy_texts(&rows.fields[position], rows.width, true, *column);
    return column;
  }
  for (std::size_t row = 0; row < count; ++row) {
    const std::string_view text = trimmed(rows.at(row, position), trim);
    text.empty() ? column->set_null(row) : column->set_bytes(row, text);
  }
  return column;
}

void DocumentInput::add_converted(const Element& field, const Field& as) {
  add_own(as, field.flag("repeat"));
  conversions_.push_back({as, Converter(as_text(as), value_type(as))});
}

void DocumentInput::add_standard(Field field, bool repeats) {
  add_own(field, repeats);
  conversions_.push_back({std::move(field)});
}

ColumnPtr DocumentInput::convert(const data::TextRows& rows, std::size_t position, flow::Faults& faults) const {
  const auto& [field, converter] = conversions_[position];
  if (!converter) return flow::parse_column(rows, position, field, {}, faults);
  if (field.type.kind == data::Kind::Binary) return text_column(rows, position, Trim::None);
  ColumnPtr text = text_column(rows, position, style_of(field).trim);
  if (field.type.kind == data::Kind::Text) return text;
  ColumnPtr values = converter->column(text, rows.size(), faults);
  faults.blame(field.name);
  return values;
}

void DocumentInput::set_reader(std::unique_ptr<flow::DocumentReader> reader) {
  const auto convert_all = [this](const data::TextRows& rows, flow::Faults& faults) {
    Chunk chunk{rows.size()};
    for (std::size_t i = 0; i < conversions_.size(); ++i) chunk.columns.push_back(convert(rows, i, faults));
    return chunk;
  };
  rows_.emplace(std::move(reader), conversions_.size(), convert_all, [this](flow::DocumentRows::Block& block) {
    flow::Faults placed;
    for (auto [row, fault] : block.faults.rows()) {
      if (!field_is_content_)
        fault.reason = fmt::format("{} {}: {}", document_, rows_->describe(block.records.place(row)), fault.reason);
      if (drops_faulty_rows_) step_.log(Level::Basic, fault.reason);
      placed.add(row, fault);
    }
    if (drops_faulty_rows_) return deliver(placed.spare(block.rows));
    return deliver(std::move(block.rows), placed, block.sources);
  });
}

void DocumentInput::read(const flow::Document& document, std::uint32_t source) {
  if (!document.content) document_ = document.name();
  rows_->read(document, source);
}

void DocumentInput::flush() { rows_->flush(); }

}  // namespace etl::kettle
