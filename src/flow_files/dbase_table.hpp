#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flow_files/records.hpp"
#include "formats/compression.hpp"
#include "formats/encoding.hpp"

namespace etl::flow {

// A table of dBase III or IV, FoxPro or Visual FoxPro, with its memo file.
class DbaseTable {
 public:
  struct Column {
    data::Field field;
    char letter = 'C';
    std::size_t offset = 0;
    std::size_t size = 0;
    int decimals = 0;
    int null_bit = -1;
  };

  // With no `encoding`, it is that of a .cpg file beside it, else of the table's language mark, else UTF-8.
  DbaseTable(const fs::path& path, const std::string& encoding);

  const std::vector<Column>& columns() const { return columns_; }
  // Moves to the next record that is not deleted. False at the end.
  bool next();
  // From 1, counting deleted ones too.
  std::int64_t record_number() const { return number_; }
  // In standard text, lasting until the next call. A RowError if it cannot be decoded.
  std::string_view value(const Column& column);

 private:
  void read_columns(std::string_view header);
  std::string_view decoded(std::string_view bytes);
  std::string_view memo(std::string_view link);

  fs::path path_;
  std::string name_;
  data::ByteReader file_;
  std::optional<data::Encoding> encoding_;
  std::vector<Column> columns_;
  std::uint8_t version_ = 0;
  std::size_t record_size_ = 0;
  std::size_t null_flags_ = 0;  // their offset
  std::int64_t count_ = 0;
  std::int64_t number_ = 0;
  std::string block_;
  std::string_view unread_;
  std::string_view record_;
  std::string text_;
  std::optional<std::string> memos_;
  bool foxpro_memos_ = false;
};

// Gives the table's fields of these names, in any letter case.
std::unique_ptr<DocumentReader> make_dbase_reader(std::vector<std::string> names, std::string encoding);

}  // namespace etl::flow
