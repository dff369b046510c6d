#include "loading/pump.hpp"

#include "formats/file_source.hpp"
#include "loading/typed_source.hpp"
#include "rows/prefetcher.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::data {

namespace {

// Returns whether the part was taken at the first try. If the first half of a refused part is, the fault lies in the
// second, which is then halved without a try. Only an item's own refusal ever counts.
bool bisect_part(Connection& connection, std::int64_t first, std::int64_t count, bool has_fault, const auto& work,
                 const auto& refused) {
  if (!has_fault || count == 1) {
    const auto reason = attempt(connection, [&] { work(first, count); });
    if (!reason) return true;
    if (count == 1) refused(first, *reason);
  }
  if (count == 1) return false;
  const bool taken = bisect_part(connection, first, count / 2, false, work, refused);
  bisect_part(connection, first + count / 2, count - count / 2, taken, work, refused);
  return false;
}

}  // namespace

void bisect(Connection& connection, std::int64_t first, std::int64_t count,
            const std::function<void(std::int64_t first, std::int64_t count)>& work,
            const std::function<void(std::int64_t item, const std::string& reason)>& refused) {
  if (count > 0) bisect_part(connection, first, count, false, work, refused);
}

Pump::Pump(StepContext& context, const LoadInput& input, const Mapping& mapping, RejectLog& rejects, WorkTable* work)
    : context_(context),
      source_(input.source),
      converter_(mapping.rules, input.notation),
      rejects_(rejects),
      work_(work),
      total_bytes_(source_.total_bytes()) {
  if (auto* files = dynamic_cast<FileSource*>(&source_)) files->know_columns(mapping.rules);
  source_.start(mapping.width);
}

bool Pump::fill(Chunk& chunk) {
  chunk.rejects.clear();
  auto* typed = dynamic_cast<TypedSource*>(&source_);
  typed_ = typed != nullptr && typed->next_typed(chunk.batch);
  if (!typed_ && !fill_from_text(chunk)) return false;
  if (work_ != nullptr) work_->complete(chunk.batch, [&](std::size_t row) { return encode_reject(locate(row)); });
  chunk.bytes_read = source_.bytes_read();
  return true;
}

bool Pump::fill_from_text(Chunk& chunk) {
  if (!source_.next(rows_, chunk.rejects)) return false;
  for (Fault& fault : converter_.convert(rows_, source_.origin(), chunk.batch)) {
    Reject& reject = chunk.rejects.emplace_back(source_.locate(fault.row));
    reject.column = std::move(fault.column);
    reject.code = std::move(fault.code);
    reject.reason = std::move(fault.reason);
  }
  return true;
}

Reject Pump::locate(std::size_t row) { return source_.locate(typed_ ? row : converter_.source_row(row)); }

void Pump::account(Chunk& chunk) {
  throw_if_cancelled();
  read_ += static_cast<std::int64_t>(chunk.batch.rows + chunk.rejects.size());
  const bool known = total_bytes_.value_or(0) > 0;
  context_.reporter.progress(read_,
                             known ? static_cast<double>(chunk.bytes_read) / static_cast<double>(*total_bytes_) : -1);
}

void Pump::stream(const WriteTarget& target) {
  const auto writer = context_.warehouse().writer(target);
  Prefetcher<Chunk> chunks([this](Chunk& chunk) { return fill(chunk); });
  while (Chunk* chunk = chunks.next()) {
    account(*chunk);
    rejects_.add(chunk->rejects);
    writer->write(chunk->batch, 0, chunk->batch.rows);
  }
  writer->flush();
}

void Pump::sift(const WriteTarget& target) {
  const auto writer = context_.warehouse().writer(target);
  for (Chunk chunk; fill(chunk); rejects_.add(chunk.rejects)) {
    account(chunk);
    const auto write = [&](std::int64_t first, std::int64_t count) {
      writer->write(chunk.batch, first, count);
      writer->flush();
    };
    bisect(context_.warehouse(), 0, static_cast<std::int64_t>(chunk.batch.rows), write,
           [&](std::int64_t row, const std::string& reason) {
             chunk.rejects.push_back(refused_by_database(locate(row), reason));
             if (rejects_.would_pass_limit(chunk.rejects.size())) rejects_.add(chunk.rejects);
           });
  }
}

}  // namespace etl::data
