#include "flow_tables/chunk_source.hpp"

namespace etl::flow {
namespace {

// Empty text is left out, as a front end may take it for NULL.
bool text_fits(const Column& column, const Type& type) {
  if (type.stored_as_number) return false;
  const std::size_t most = type.length > 0 ? type.length : SIZE_MAX;
  for (std::size_t row = 0; row < column.size(); ++row) {
    const std::string_view text = column.bytes(row);
    if (text.empty() && !column.is_null(row)) return false;
    if (text.size() > most && (type.length_in_bytes || data::count_characters(text) > most)) return false;
  }
  return true;
}

// The values as the column takes them; null if any needs a closer look.
ColumnPtr fitted(const ColumnPtr& values, const Type& from, const Field& column) {
  constexpr int kDoubleDigits = 15;
  const Type& to = column.type;
  if (values->has_nulls() && !column.nullable) return nullptr;
  if (from.kind == Kind::Text && to.kind == Kind::Text) return text_fits(*values, to) ? values : nullptr;
  const bool dates = from.kind == Kind::Timestamp && to.kind == Kind::Date;
  if (to.holds_bytes() || (from.kind != to.kind && !dates && !(from.is_number() && to.is_number()))) return nullptr;
  if (to.kind == Kind::Decimal && to.stored_as_number && to.precision > kDoubleDigits) return nullptr;
  Faults faults;
  const ColumnPtr converted = convert(values, from, to, faults);
  return faults.empty() ? converted : nullptr;
}

}  // namespace

void ChunkSource::choose(std::string table) {
  faults_.merge(latest_);
  chosen_ = std::move(table);
}

const std::map<std::int64_t, RowFault>& ChunkSource::faults() {
  faults_.merge(latest_);
  return faults_;
}

void ChunkSource::mapped(const data::Mapping& mapping) {
  if (mapping.width != fields_.size())
    fail("the rows have {} fields, but \"columns\" lists {}", fields_.size(), mapping.width);
  spellers_.assign(fields_.size(), nullptr);
  texts_.resize(fields_.size());
  rules_ = mapping.rules;
  for (const data::ColumnRule& rule : mapping.rules) {
    if (rule.from == data::ColumnRule::From::Field)
      spellers_[rule.source] = make_speller_(fields_[rule.source], rule.field);
  }
}

void ChunkSource::rejected(data::Reject reject) {
  if (!tolerant_)
    fail("row {}: {}{}{}", reject.line + 1, reject.column, reject.column.empty() ? "" : ": ", reject.reason);
  latest_[reject.line] = {std::move(reject.column), std::move(reject.code), std::move(reject.reason)};
}

void ChunkSource::start(std::size_t /*width*/) {
  next_ = typed_from_ = 0;
  first_ = 0;
  chunk_ = {};
  waiting_ = false;
}

std::int64_t ChunkSource::bytes_read() const {
  return static_cast<std::int64_t>(store_.footprint() / std::max<std::size_t>(store_.size(), 1) * next_);
}

bool ChunkSource::advance() {
  if (std::exchange(waiting_, false)) return true;
  given_.clear();
  while (given_.empty()) {
    if (next_ == store_.size()) return false;
    first_ += static_cast<std::int64_t>(chunk_.rows);
    chunk_ = store_.at(next_++);
    for (std::uint32_t row = 0; row < chunk_.rows; ++row) {
      if (chosen_.empty() || chunk_.columns.back()->bytes(row) == chosen_) given_.push_back(row);
    }
  }
  return true;
}

bool ChunkSource::next_typed(data::Batch& batch) {
  waiting_ = advance();
  if (!waiting_ || given_.size() != chunk_.rows || next_ < typed_from_) return false;
  batch.rows = chunk_.rows;
  if (batch.columns.size() < rules_.size()) batch.columns.resize(rules_.size());
  std::string scratch;
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    const data::ColumnRule& rule = rules_[i];
    const Type& type = rule.field.type;
    if (rule.veto || !rule.codes.empty()) return false;
    ColumnPtr column;
    if (rule.from == data::ColumnRule::From::Field && !rule.fallback) {
      column = fitted(chunk_.columns[rule.source], fields_[rule.source].type, rule.field);
    } else if (rule.from == data::ColumnRule::From::Constant && !view_of(rule.fallback).empty()) {
      column = repeated(type, parse_cell(*rule.fallback, type, scratch), chunk_.rows);
    }
    if (!column) {
      // Where one chunk needs a closer look, the next ones are likely to.
      constexpr std::size_t kChunksAsText = 16;
      typed_from_ = next_ + kChunksAsText;
      return false;
    }
    batch.columns[i] = *column;
  }
  waiting_ = false;
  return true;
}

bool ChunkSource::next(data::TextRows& rows, std::vector<data::Reject>& /*rejects*/) {
  if (!advance()) return false;
  rows.width = fields_.size();
  rows.fields.assign(given_.size() * rows.width, {});
  for (std::size_t field = 0; field < rows.width; ++field) {
    if (spellers_[field]) spell(field, rows);
  }
  return true;
}

void ChunkSource::spell(std::size_t field, data::TextRows& rows) {
  const Column& column = *chunk_.columns[field];
  std::string& texts = texts_[field];
  texts.clear();
  std::string scratch;
  std::vector<std::string_view*> copied;
  for (std::size_t i = 0; i < given_.size(); ++i) {
    const Cell cell = column.cell(given_[i]);
    if (cell.null) continue;
    std::string_view& text = rows.fields[i * rows.width + field] = spellers_[field](cell, scratch);
    if (data::is_null(text) || text.data() == cell.bytes.data()) continue;
    texts += text;
    copied.push_back(&text);
  }
  // Only now has the buffer stopped moving.
  const char* at = texts.data();
  for (std::string_view* text : copied) *text = {std::exchange(at, at + text->size()), text->size()};
}

}  // namespace etl::flow
