// What becomes of the rows that a step rejects.

#include "base/text.hpp"
#include "flow/node.hpp"
#include "flow/text_files.hpp"
#include "host/step_context.hpp"
#include "loading/reject_log.hpp"

namespace etl::flow {
namespace {

// A reader's reject has its place in the file; any other is shown by its values.
data::Reject describe_row(const Chunk& rows, std::size_t row, const Schema& fields, const RowFault& fault) {
  data::Reject reject{.column = fault.field, .code = fault.code, .reason = fault.reason};
  if (data::field_names(fields) == data::field_names(text_reject_fields()) && fields[1].type.kind == Kind::Integer &&
      rows.columns[0] && rows.columns[1] && rows.columns[2]) {
    reject.file = rows.cell(row, 0).bytes;
    reject.line = rows.cell(row, 1).number;
    reject.text = rows.cell(row, 2).bytes;
    reject.record = fault.code == "encoding" ? unescape_bytes(reject.text) : reject.text;
    return reject;
  }
  std::string scratch;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Cell cell = rows.columns[i] ? rows.cell(row, i) : Cell{};
    reject.text.append(i == 0 ? "" : "|").append(cell.null ? "" : cell_text(cell, fields[i].type, scratch));
  }
  reject.record = reject.text;
  return reject;
}

std::string summarize_reject(const data::Reject& reject) {
  return fmt::format("{}{}{}", reject.file.empty() ? "" : fmt::format("{} line {}: ", reject.file, reject.line),
                     reject.column.empty() ? "" : reject.column + ": ", reject.reason);
}

}  // namespace

void Node::reject(const Chunk& rows, const Faults& faults) {
  if (faults.empty()) return;
  if (counts_.rejected == 0) {
    const auto& [row, fault] = *faults.rows().begin();
    first_error_ = summarize_reject(describe_row(rows, row, binding_.rejected, fault));
  }
  counts_.rejected += std::ssize(faults.rows());
  context_.session.step.result.counts["rejected"] += std::ssize(faults.rows());
  if (!errors_routed_ && binding_.keeps_rejects) keep_rejects(rows, faults);
  check_error_limit(false);
  if (!errors_routed_) return;
  ChunkBuilder reasons(Schema(3));
  for (const auto& [row, fault] : faults.rows()) {
    reasons.add(fault.field.empty() ? Cell{} : Cell::of_bytes(fault.field));
    reasons.add(Cell::of_bytes(fault.code));
    reasons.add(Cell::of_bytes(fault.reason));
    reasons.end_row();
  }
  emit(beside(take(rows, faults.bad_rows()), reasons.take()), outputs_.size() - 1);
}

void Node::keep_rejects(const Chunk& rows, const Faults& faults) {
  std::string lines;
  for (const auto& [row, fault] : faults.rows()) {
    data::Reject reject = describe_row(rows, row, binding_.rejected, fault);
    if (reject.file.empty()) reject.file = step_.name;
    lines += data::encode_reject(reject);
    if (!lines.ends_with('\n')) lines += '\n';
  }
  context_.session.keep_reject(lines);
}

void Node::check_error_limit(bool at_end) const {
  const ErrorLimit& limit = step_.limit;
  const std::int64_t rejected = counts_.rejected;
  if (rejected == 0) return;
  if (!binding_.keeps_rejects) fail("{}", first_error_);
  const auto give_up = [&](const std::string& most) {
    fail("it rejected {}, more than the limit of {}; the first: {}", counted(rejected, "row"), most, first_error_);
  };
  if (limit.count && rejected > *limit.count) give_up(std::to_string(*limit.count));
  const std::int64_t seen = inputs_.empty() ? counts_.out + rejected : counts_.in;
  const bool judged = limit.percent_from > 0 ? seen >= limit.percent_from : at_end;
  if (limit.percent && judged && 100.0 * static_cast<double>(rejected) > *limit.percent * static_cast<double>(seen)) {
    give_up(fmt::format("{}% of {}", *limit.percent, seen));
  }
}

}  // namespace etl::flow
