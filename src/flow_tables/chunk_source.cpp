#include "flow_tables/chunk_source.hpp"

#include "loading/mapping.hpp"

namespace etl::flow {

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
  next_ = 0;
  first_ = 0;
  chunk_ = {};
}

std::int64_t ChunkSource::bytes_read() const {
  return static_cast<std::int64_t>(store_.footprint() / std::max<std::size_t>(store_.size(), 1) * next_);
}

bool ChunkSource::next(data::TextRows& rows, std::vector<data::Reject>& /*rejects*/) {
  given_.clear();
  while (given_.empty()) {
    if (next_ == store_.size()) return false;
    first_ += static_cast<std::int64_t>(chunk_.rows);
    chunk_ = store_.at(next_++);
    for (std::uint32_t row = 0; row < chunk_.rows; ++row) {
      if (chosen_.empty() || chunk_.columns.back()->bytes(row) == chosen_) given_.push_back(row);
    }
  }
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
