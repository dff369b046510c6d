#pragma once

#include <functional>
#include <memory>

#include "expression/faults.hpp"
#include "flow_files/records.hpp"

namespace etl::flow {

// Turns documents into chunks. Many small ones, as fields hold them, share a chunk.
class DocumentRows {
 public:
  struct Block {
    Chunk rows;  // with the faulty ones
    Faults faults;
    RowList sources;  // for each row, the number that its document was read with
    const data::TextRows& text;
    const Records& records;
    std::int64_t places_before = 0;
  };
  using Convert = std::function<Chunk(const data::TextRows& rows, Faults& faults)>;
  // Returns false if no more rows are wanted.
  using Deliver = std::function<bool(Block& block)>;

  DocumentRows(std::unique_ptr<DocumentReader> reader, std::size_t width, Convert convert, Deliver deliver)
      : reader_(std::move(reader)), records_(width), convert_(std::move(convert)), deliver_(std::move(deliver)) {}

  // A damaged document is a RowError, and those of its rows that have not been delivered never are.
  // The rows of a file are all delivered; those of a field may wait for `flush`.
  void read(const Document& document, std::uint32_t source);
  bool flush();
  std::string describe(std::int64_t place) const { return reader_->describe(place); }

 private:
  std::unique_ptr<DocumentReader> reader_;
  Records records_;
  Convert convert_;
  Deliver deliver_;
  RowList sources_;
  data::TextRows text_;
};

// Lends the records to `text`, and adds their own faults to those of the conversion.
Chunk convert_records(const Records& records, const DocumentRows::Convert& convert, data::TextRows& text,
                      Faults& faults);

}  // namespace etl::flow
