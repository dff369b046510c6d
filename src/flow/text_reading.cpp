#include <algorithm>
#include <mutex>

#include "base/text.hpp"
#include "flow/operator.hpp"
#include "flow/text_files.hpp"
#include "formats/limits.hpp"
#include "formats/record_reader.hpp"

namespace etl::flow {
namespace {

struct RawBlock {
  std::string bytes;
  std::int64_t first_line = 1;
};

struct ParsedBlock {
  std::shared_ptr<RawBlock> raw;
  std::vector<TextBlock> parts;
  RawBlock unfinished;  // the record in whose quotes the block ends
};

// Parses each block as if it began with a record. That is wrong only behind one that ends inside quotes, and then the
// two are parsed again as one.
class BlockParsers {
 public:
  BlockParsers(const data::LineBlocks& blocks, const TextLayout& layout, std::vector<std::string> heading)
      : blocks_(blocks), layout_(layout), heading_(std::move(heading)) {}

  ParsedBlock parse(const std::shared_ptr<RawBlock>& raw) {
    std::unique_ptr<Worker> worker = borrow();
    data::RecordParser& parser = worker->parser;
    ParsedBlock parsed{raw};
    parser.load(raw->bytes, raw->first_line);
    while (!parser.at_end() && !parser.in_quote()) parsed.parts.push_back(convert_part(*worker));
    if (parser.in_quote()) {
      parsed.unfinished = {std::string(parser.bytes_left()),
                           raw->first_line + static_cast<std::int64_t>(parser.lines_taken())};
    }
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(worker));
    return parsed;
  }

 private:
  struct Worker {
    data::RecordParser parser;
    data::TextRows rows;
  };

  std::unique_ptr<Worker> borrow() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) {
      idle_.push_back(std::make_unique<Worker>(Worker{{blocks_, layout_.format}}));
      idle_.back()->parser.refuse_heading(heading_);
    }
    std::unique_ptr<Worker> worker = std::move(idle_.back());
    idle_.pop_back();
    return worker;
  }

  TextBlock convert_part(Worker& worker) const {
    TextBlock block;
    worker.parser.parse(layout_.width, worker.rows, block.rejects);
    Faults faults;
    const Chunk rows = layout_.convert(worker.rows, faults);
    block.rows = faults.spare(rows);
    for (std::size_t row = 0; layout_.number_lines && row < rows.rows; ++row) {
      if (!faults.has(row)) block.lines.push_back(worker.parser.line_of(row));
    }
    for (const auto& [row, fault] : faults.rows()) {
      data::Reject& reject = block.rejects.emplace_back(worker.parser.locate(row));
      reject.column = fault.field;
      reject.code = fault.code;
      reject.reason = fault.reason;
    }
    std::ranges::stable_sort(block.rejects, {}, &data::Reject::line);
    return block;
  }

  const data::LineBlocks& blocks_;
  const TextLayout& layout_;
  std::vector<std::string> heading_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;
};

// Joins a record in whose quotes a block ends to the blocks behind it.
class Stitcher {
 public:
  Stitcher(BlockParsers& parsers, std::string name) : parsers_(parsers), name_(std::move(name)) {}

  // Returns the rows that are now complete.
  std::vector<TextBlock> add(ParsedBlock parsed) {
    if (waiting_.bytes.empty()) return settle(std::move(parsed));
    if (parsed_bytes_ > data::kLongestRecord) {
      fail("{} line {}: the record is longer than the limit of {} MiB; is a quote left open?", name_,
           waiting_.first_line, data::kLongestRecord >> 20);
    }
    waiting_.bytes += parsed.raw->bytes;
    return waiting_.bytes.size() < data::next_look(parsed_bytes_) ? std::vector<TextBlock>() : parse_waiting();
  }

  std::vector<TextBlock> parse_waiting() {
    if (waiting_.bytes.size() == parsed_bytes_) return {};
    return settle(parsers_.parse(std::make_shared<RawBlock>(std::move(waiting_))));
  }

  void require_end() const {
    if (!waiting_.bytes.empty()) fail("{} line {}: a quote is never closed", name_, waiting_.first_line);
  }

 private:
  std::vector<TextBlock> settle(ParsedBlock parsed) {
    waiting_ = std::move(parsed.unfinished);
    parsed_bytes_ = waiting_.bytes.size();
    return std::move(parsed.parts);
  }

  BlockParsers& parsers_;
  std::string name_;
  RawBlock waiting_;
  std::size_t parsed_bytes_ = 0;  // of `waiting_`, in which its first record does not end
};

}  // namespace

std::vector<std::string> read_header(const fs::path& path, const data::FileFormat& format) {
  return data::RecordReader(path, format).take_names();
}

void read_text_file(const fs::path& path, const TextLayout& layout, const Session& session,
                    const std::function<bool(TextBlock& block)>& take) {
  constexpr std::size_t kBytesPerRow = 64;
  constexpr std::size_t kMostBytesAhead = std::size_t{8} << 20;
  data::FileFormat format = layout.format;
  format.block_bytes = std::min(format.block_bytes, session.chunk_rows * kBytesPerRow);
  data::RecordReader reader(path, format);
  std::vector<std::string> heading = format.header ? reader.take_names() : layout.names;
  data::LineBlocks& blocks = reader.rest();
  BlockParsers parsers(blocks, layout, std::move(heading));
  OrderedWork<ParsedBlock> work;
  Stitcher stitcher(parsers, blocks.name());
  std::size_t ahead = 0;
  for (bool more = true; more || !work.empty();) {
    while (more && !work.full() && ahead < kMostBytesAhead && (more = blocks.next())) {
      auto raw = std::make_shared<RawBlock>(RawBlock{std::string(blocks.bytes()), blocks.first_line()});
      blocks.consume(blocks.line_count(), true);
      ahead += raw->bytes.size();
      work.add([&parsers, raw] { return parsers.parse(raw); });
    }
    if (work.empty()) break;
    ParsedBlock parsed = work.take();
    ahead -= parsed.raw->bytes.size();
    if (std::vector<TextBlock> parts = stitcher.add(std::move(parsed)); !std::ranges::all_of(parts, take)) return;
  }
  if (std::vector<TextBlock> parts = stitcher.parse_waiting(); std::ranges::all_of(parts, take)) stitcher.require_end();
}

Schema text_reject_fields() { return {{"file", kText}, {"line", kInteger}, {"record", kText}}; }

void reject_records(const std::vector<data::Reject>& rejects, Port& port) {
  if (rejects.empty()) return;
  ChunkBuilder rows(text_reject_fields());
  Faults faults;
  for (const data::Reject& reject : rejects) {
    faults.add(rows.rows(), {reject.column, reject.code, reject.reason});
    rows.add(Cell::of_bytes(reject.file));
    rows.add(Cell::of_number(reject.line));
    // Bytes that are not text in the file's encoding are kept as \xNN.
    std::string_view text = reject.text;
    if (text.ends_with('\r')) text.remove_suffix(1);
    rows.add(Cell::of_bytes(text.find(data::kBadByte) == std::string_view::npos ? std::string(text)
                                                                                : escape_bytes(reject.record)));
    rows.end_row();
  }
  port.reject(rows.take(), faults);
}

}  // namespace etl::flow
