#include "teradata/insert_source.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "base/text.hpp"

namespace etl::data {

const Field& column_of(const Operand& operand, const Table& table) {
  if (!operand.column.empty()) return table.column(operand.column);
  if (operand.position >= table.columns.size())
    fail("the INSERT has more values than the {} of {}", counted(std::ssize(table.columns), "column"), table.name);
  return table.columns[operand.position];
}

InsertSource::InsertSource(const std::vector<Part>& parts, const Table& table, fs::path scratch_folder, SeenRows* seen)
    : parts_(parts), scratch_folder_(std::move(scratch_folder)), seen_(seen) {
  for (const Part& part : parts) operands_.push_back(bind(part, table));
  for (const Field& column : columns_)
    parsers_.push_back(column.type.holds_bytes() ? nullptr : number_parser(column.type.kind));
}

std::vector<BoundOperand> InsertSource::bind(const Part& part, const Table& table) {
  const std::vector<Operand>& given = part.insert.operands;
  if (given[0].column.empty() && given.size() < table.columns.size()) {
    fail("the INSERT has {}, but {} has {}", counted(std::ssize(given), "value"), table.name,
         counted(std::ssize(table.columns), "column"));
  }
  std::map<const Field*, const Operand*> by_column;
  for (const Operand& operand : given) {
    if (!by_column.emplace(&column_of(operand, table), &operand).second)
      fail("the INSERT names the column {} twice", operand.column);
  }
  Schema columns;
  std::vector<BoundOperand> bound;
  for (const auto& [column, operand] : by_column) {
    columns.push_back(*column);
    bound.emplace_back(*operand, part.file.feed, column);
  }
  if (!columns_.empty() && field_names(columns) != field_names(columns_))
    fail("the INSERT for {} fills other columns than the one for the first file", part.file.feed.path);
  columns_ = std::move(columns);
  return bound;
}

void InsertSource::start(std::size_t /*width*/) {
  reader_.reset();
  opened_ = 0;
  duplicates_ = 0;
  if (seen_ != nullptr) seen_->clear();
}

bool InsertSource::next(TextRows& rows, std::vector<Reject>& rejects) {
  while (!reader_ || !reader_->next(records_, rejects)) {
    reader_.reset();
    if (opened_ == parts_.size()) return false;
    reader_ = std::make_unique<FeedReader>(parts_[opened_++].file, scratch_folder_);
  }
  make_rows(rows, rejects);
  if (seen_ != nullptr) drop_repeats(rows);
  return true;
}

void InsertSource::make_rows(TextRows& rows, std::vector<Reject>& rejects) {
  const std::vector<BoundOperand>& operands = operands_[opened_ - 1];
  const std::size_t width = rows.width = operands.size();
  const std::size_t count = records_.size();
  rows.fields.resize(count * width);
  kept_.clear();
  buffers_.resize(1);
  ValueBuffer* buffer = &buffers_.back();
  std::string problem;
  for (std::size_t record = 0; record < count; ++record) {
    std::string_view* row = &rows.fields[kept_.size() * width];
    std::size_t column = 0;
    for (; column < width && problem.empty(); ++column) {
      row[column] = operands[column].value(&records_.fields[record * records_.width], *buffer, problem);
      if (row[column].data() == buffer->data()) buffer = &buffers_.emplace_back();
    }
    if (problem.empty()) {
      kept_.push_back(record);
      continue;
    }
    Reject& reject = rejects.emplace_back(reader_->locate(record));
    reject.column = columns_[column - 1].name;
    reject.code = "format";
    reject.reason = std::exchange(problem, {});
  }
  rows.fields.resize(kept_.size() * width);
}

// Of the values, not their spelling: 1.5 and 01.50 are one row. Nothing for a row that the load will reject.
std::optional<SeenRows::Hash> InsertSource::hash_of(const std::string_view* row) {
  // A word for each column, which is its number or the size of its text; a byte for each NULL; then the texts.
  const std::size_t width = columns_.size();
  const std::size_t nulls = width * sizeof(std::int64_t);
  std::size_t used = nulls + width;
  if (identity_.size() < used) identity_.resize(used);
  for (std::size_t i = 0; i < width; ++i) {
    const Type& type = columns_[i].type;
    std::string_view text = row[i];
    const bool null = is_null(text) || (text.empty() && type.kind < Kind::Text);
    if (null && !columns_[i].nullable) return std::nullopt;
    std::int64_t word = 0;
    if (!null && parsers_[i] != nullptr) {
      if (parsers_[i](text, type, standard_, word) != Problem::None) return std::nullopt;
    } else if (!null) {
      const bool surely_fits = type.kind == Kind::Text && (type.length == 0 || std::ssize(text) <= type.length);
      if (!surely_fits && parse_bytes(text, type, standard_, scratch_) != Problem::None) return std::nullopt;
      if (used + text.size() > identity_.size()) identity_.resize(2 * (used + text.size()));
      std::memcpy(identity_.data() + used, text.data(), text.size());
      used += text.size();
      word = std::ssize(text);
    }
    std::memcpy(identity_.data() + i * sizeof word, &word, sizeof word);
    identity_[nulls + i] = null ? 1 : 0;
  }
  return SeenRows::hash_of({identity_.data(), used});
}

void InsertSource::drop_repeats(TextRows& rows) {
  seen_->expect(kept_.size());
  std::vector<std::optional<SeenRows::Hash>> hashes(kept_.size());
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    hashes[row] = hash_of(&rows.fields[row * rows.width]);
    if (hashes[row]) seen_->prefetch(*hashes[row]);
  }
  std::size_t left = 0;
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    if (hashes[row] && !seen_->add(*hashes[row])) continue;
    if (left != row) std::copy_n(&rows.fields[row * rows.width], rows.width, &rows.fields[left * rows.width]);
    kept_[left++] = kept_[row];
  }
  duplicates_ += static_cast<std::int64_t>(hashes.size() - left);
  kept_.resize(left);
  rows.fields.resize(left * rows.width);
}

}  // namespace etl::data
