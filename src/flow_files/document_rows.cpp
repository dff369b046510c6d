#include "flow_files/document_rows.hpp"

#include "warehouse/cancellation.hpp"

namespace etl::flow {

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
  records_.lend(text_);
  Block block{.sources = std::exchange(sources_, {}), .text = text_, .records = records_};
  for (const data::Fault& fault : records_.faults())
    block.faults.add(fault.row, {fault.column, fault.code, fault.reason});
  block.rows = convert_(text_, block.faults);
  block.rows.rows = records_.size();
  const bool wanted = deliver_(block);
  records_.clear();
  return wanted;
}

}  // namespace etl::flow
