#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "flow_files/document.hpp"
#include "rows/converter.hpp"
#include "rows/text_rows.hpp"

namespace etl::flow {

// Rows of text that a reader fills in, a field at a time and in any order. A field that is not set is NULL.
class Records {
 public:
  explicit Records(std::size_t width) : width_(width) {}

  void clear() {
    bytes_.clear();
    spans_.clear();
    places_.clear();
    faults_.clear();
  }
  // `place` is the line, row or record by which a person finds it.
  void add_row(std::int64_t place) {
    places_.push_back(place);
    spans_.resize(spans_.size() + width_);
  }
  void set(std::size_t field, std::string_view text) {
    spans_[spans_.size() - width_ + field] = {bytes_.size(), text.size()};
    bytes_ += text;
  }
  // The last row cannot be used. Its first fault counts.
  void spoil(std::string column, std::string code, std::string reason) {
    if (!faults_.empty() && faults_.back().row == size() - 1) return;
    faults_.push_back({size() - 1, std::move(column), std::move(code), std::move(reason)});
  }

  void keep_first(std::size_t rows) {
    places_.resize(rows);
    spans_.resize(rows * width_);
    std::erase_if(faults_, [&](const data::Fault& fault) { return fault.row >= rows; });
  }

  std::size_t size() const { return places_.size(); }
  bool full() const { return bytes_.size() + (spans_.size() + size()) * sizeof(Span) >= kFullBytes; }
  std::int64_t place(std::size_t row) const { return places_[row]; }
  const std::vector<data::Fault>& faults() const { return faults_; }

  void lend(data::TextRows& rows) const {
    rows.width = width_;
    rows.fields.resize(spans_.size());
    for (std::size_t i = 0; i < spans_.size(); ++i) {
      const Span span = spans_[i];
      rows.fields[i] = span.at == kUnset ? std::string_view() : std::string_view(bytes_.data() + span.at, span.size);
    }
  }

 private:
  static constexpr std::size_t kFullBytes = std::size_t{256} * 1024;
  static constexpr std::size_t kUnset = SIZE_MAX;
  struct Span {
    std::size_t at = kUnset;
    std::size_t size = 0;
  };

  std::size_t width_;
  std::string bytes_;
  std::vector<Span> spans_;
  std::vector<std::int64_t> places_;
  std::vector<data::Fault> faults_;
};

// Takes rows out of documents of one format, one document after another.
class DocumentReader {
 public:
  virtual ~DocumentReader() = default;

  virtual void open(const Document& document) = 0;
  // Adds rows until the records are full. False once the document has no more. A damaged document is an Error.
  virtual bool read(Records& records) = 0;
  // A row's place in words, such as "line 7".
  virtual std::string describe(std::int64_t place) const = 0;
};

}  // namespace etl::flow
