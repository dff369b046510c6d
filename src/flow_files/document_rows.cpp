#include "flow_files/document_rows.hpp"

#include "warehouse/cancellation.hpp"

namespace etl::flow {

Chunk convert_records(const Records& records, const DocumentRows::Convert& convert, data::TextRows& text,
                      Faults& faults) {
  records.lend(text);
  for (const data::Fault& fault : records.faults()) faults.add(fault.row, {fault.column, fault.code, fault.reason});
  Chunk rows = convert(text, faults);
  rows.rows = records.size();
  return rows;
}

void DocumentRows::read(const Document& document, std::uint32_t source) {
  for (bool more = true, opened = false; more;) {
    try {
      if (!std::exchange(opened, true)) reader_->open(document);
      more = reader_->read(records_);
    } catch (const Error& error) {
      data::throw_if_cancelled();
      records_.keep_first(sources_.size());
      throw RowError(error.what(), "format");
    }
    sources_.resize(records_.size(), source);
    if ((records_.full() || !document.content) && !flush()) return;
  }
}

bool DocumentRows::flush() {
  if (sources_.empty()) return true;
  Block block{.sources = std::exchange(sources_, {}), .text = text_, .records = records_};
  block.rows = convert_records(records_, convert_, text_, block.faults);
  const bool wanted = deliver_(block);
  records_.clear();
  return wanted;
}

}  // namespace etl::flow
