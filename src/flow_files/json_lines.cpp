#include "flow_files/json_lines.hpp"

#include "flow/workers.hpp"
#include "formats/limits.hpp"

namespace etl::flow {
namespace {

constexpr std::size_t kJsonPieceBytes = std::size_t{250} * 1024;

// In valid JSON, an object follows another with no comma only at the top. 0 if there is no such place.
std::size_t last_record_start(std::string_view text) {
  for (std::size_t at = text.rfind("\n{"); at != std::string_view::npos && at > 1; at = text.rfind("\n{", at - 1)) {
    if (text[at - 1] == '}' || (text[at - 1] == '\r' && text[at - 2] == '}')) return at + 1;
  }
  return 0;
}

struct JsonPiece {
  Records records;
  data::TextRows text;
  Chunk rows;
  Faults faults;
};

// Null if the text is damaged.
std::unique_ptr<JsonPiece> read_piece(const std::string& text, const JsonSelection& selection,
                                      const DocumentRows::Convert& convert) {
  auto piece = std::make_unique<JsonPiece>(JsonPiece{Records(selection.fields.size())});
  try {
    const auto reader = make_json_reader(selection);
    reader->open({.content = text});
    while (reader->read(piece->records)) {
    }
  } catch (const Error&) {
    return nullptr;
  }
  piece->rows = convert_records(piece->records, convert, piece->text, piece->faults);
  return piece;
}

// Only a reading from the start can name the line.
[[noreturn]] void explain_damage(const Document& document, const JsonSelection& selection) {
  const auto reader = make_json_reader(selection);
  reader->open(document);
  for (Records records(selection.fields.size()); reader->read(records);) records.clear();
  fail("{}: a line is longer than the limit of {} MiB", document.name(), data::kLongestRecord >> 20);
}

}  // namespace

bool read_json_lines(const Document& document, const JsonSelection& selection, const DocumentRows::Convert& convert,
                     const DocumentRows::Deliver& deliver) {
  if (selection.rows != "$" || !fs::is_regular_file(document.path)) return false;
  const Blocks blocks = text_of(document, selection.encoding);
  OrderedWork<std::unique_ptr<JsonPiece>> work;
  std::int64_t delivered = 0;
  std::string text;
  std::size_t look_at = kJsonPieceBytes;
  for (bool ended = false, begun = false; !ended;) {
    const std::string_view block = blocks();
    text += block;
    ended = block.empty();
    if (!ended && text.size() < look_at) continue;
    const std::size_t whole = ended && begun ? text.size() : last_record_start(text);
    if (whole == 0 && !begun) return false;
    if (whole == 0 && text.size() > data::kLongestRecord) explain_damage(document, selection);
    look_at = whole == 0 ? data::next_look(text.size()) : kJsonPieceBytes;
    if (whole == 0) continue;
    // Pieces of long records are not held side by side.
    const bool drains = ended || whole > 4 * kJsonPieceBytes;
    begun = true;
    std::string rest = ended ? "" : text.substr(whole);
    rest.reserve(kJsonPieceBytes + block.size());
    text.resize(text.size() - rest.size());
    work.add([&, piece = std::exchange(text, std::move(rest))] { return read_piece(piece, selection, convert); });
    while (drains ? !work.empty() : work.full()) {
      const auto piece = work.take();
      if (!piece) explain_damage(document, selection);
      DocumentRows::Block rows{piece->rows, piece->faults, {}, piece->text, piece->records, delivered};
      deliver(rows);
      delivered += static_cast<std::int64_t>(piece->records.size());
    }
  }
  return true;
}

}  // namespace etl::flow
