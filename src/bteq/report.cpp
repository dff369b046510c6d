#include "bteq/report.hpp"

#include <algorithm>

#include "rows/values.hpp"

namespace etl::data {
namespace {

class Report {
 public:
  Report(const Schema& columns, const ReportStyle& style, Encoding& encoding)
      : columns_(columns), style_(style), encoding_(encoding), separator_(encoded(style.separator)) {}

  std::string lay_out(const TextRows& rows, std::size_t count) {
    std::vector<std::string> cells;
    cells.reserve(count * rows.width);
    for (std::size_t i = 0; i < count * rows.width; ++i)
      cells.push_back(encoded(is_null(rows.fields[i]) ? style_.null_text : rows.fields[i]));
    std::string text;
    if (widths_.empty()) add_heading(cells, text);
    for (std::size_t at = 0; at < cells.size(); at += rows.width) add_line(&cells[at], text);
    return text;
  }

 private:
  std::string encoded(std::string_view text) {
    auto bytes = encoding_.encode(text);
    if (!bytes) fail("{} cannot be written in {}", shown(text), encoding_.name());
    return std::move(*bytes);
  }

  void add_heading(const std::vector<std::string>& cells, std::string& text) {
    std::vector<std::string> titles;
    for (const Field& column : columns_) {
      titles.push_back(encoded(column.name));
      const std::size_t declared = column.type.padded ? static_cast<std::size_t>(column.type.length) : 0;
      widths_.push_back(std::max(declared, titles.back().size()));
    }
    for (std::size_t i = 0; i < cells.size(); ++i)
      widths_[i % widths_.size()] = std::max(widths_[i % widths_.size()], cells[i].size());
    // As after (TITLE ''); PostgreSQL allows no empty name, but a blank one.
    if (std::ranges::all_of(titles, [](const std::string& title) { return without_trailing_spaces(title).empty(); }))
      return;
    add_line(titles.data(), text);
    if (!style_.dashes) return;
    for (std::size_t i = 0; i < titles.size(); ++i) titles[i].assign(widths_[i], '-');
    add_line(titles.data(), text);
  }

  void add_line(const std::string* cells, std::string& text) const {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const std::size_t padding = widths_[i] - std::min(widths_[i], cells[i].size());
      const bool right = columns_[i].type.is_number();
      const bool last = i + 1 == columns_.size();
      text.append(right ? padding : 0, ' ').append(cells[i]).append(right || last ? 0 : padding, ' ');
      text.append(last ? "\n" : separator_);
    }
  }

  const Schema& columns_;
  const ReportStyle& style_;
  Encoding& encoding_;
  std::string separator_;
  std::vector<std::size_t> widths_;
};

}  // namespace

void write_report(Cursor& cursor, const ReportStyle& style, Encoding& encoding, std::int64_t limit,
                  const std::function<void(std::string_view)>& write) {
  Report report(cursor.columns(), style, encoding);
  for (TextRows rows; limit > 0 && cursor.next(rows);) {
    const std::int64_t count = std::min(limit, static_cast<std::int64_t>(rows.size()));
    write(report.lay_out(rows, static_cast<std::size_t>(count)));
    limit -= count;
  }
}

}  // namespace etl::data
