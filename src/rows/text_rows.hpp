#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace etl::data {

// A view with no address is NULL; "" is the empty text.
inline bool is_null(std::string_view field) { return field.data() == nullptr; }

// Rows of UTF-8 fields, as a file or a query gives them. The views last until their producer is asked for more.
struct TextRows {
  std::size_t width = 0;
  std::vector<std::string_view> fields;  // row after row

  std::size_t size() const { return width == 0 ? 0 : fields.size() / width; }
  std::string_view at(std::size_t row, std::size_t field) const { return fields[row * width + field]; }
};

// Keeps copies of fields whose memory does not last, and lends them as TextRows.
class TextRowsBuilder {
 public:
  void clear();
  void add(std::string_view field);
  // Enough for one batch.
  bool full() const { return bytes_.size() + ends_.size() * sizeof(std::string_view) >= kBatchBytes; }
  // Returns whether there is any row.
  bool lend(std::size_t width, TextRows& rows) const;

 private:
  static constexpr std::size_t kBatchBytes = std::size_t{512} * 1024;
  std::string bytes_;
  std::vector<std::int64_t> ends_;  // -1 for NULL
};

// A record that was not loaded.
struct Reject {
  std::string file;
  std::int64_t line = 0;  // where the record starts; for a query, the row's number
  std::string column;     // empty if the record as a whole is at fault
  std::string code;
  std::string reason;
  std::string record;  // the original bytes
  std::string text;    // the same in UTF-8, for reading
};

// Where a load's rows come from.
class RowSource {
 public:
  virtual ~RowSource() = default;

  // The names that a header or a query gives the fields; empty if they go by position.
  virtual std::vector<std::string> names() = 0;
  // Goes to the first row. Called again when a load has to start over.
  virtual void start(std::size_t width) = 0;
  // False at the end. Records that cannot be split into `width` fields are added to `rejects`.
  virtual bool next(TextRows& rows, std::vector<Reject>& rejects) = 0;

  // These two speak of the rows that `next` gave last.
  virtual std::string origin() const = 0;
  virtual Reject locate(std::size_t row) = 0;

  // The size of the whole input and how much of it has been read, if known.
  virtual std::optional<std::int64_t> total_bytes() const { return std::nullopt; }
  virtual std::int64_t bytes_read() const { return 0; }
};

}  // namespace etl::data
