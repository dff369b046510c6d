// split and split_rows: a text into fields, or into rows.

#include "expression/regex.hpp"
#include "flow/pieces.hpp"
#include "flow/registry.hpp"
#include "operators/literals.hpp"
#include "operators/projection.hpp"

namespace etl::flow {
namespace {

// What the two share: cutting a text at a delimiter, or at the matches of a pattern.
class Cutting : public Operator {
 protected:
  Cutting(const ObjectReader& options, std::string_view key)
      : into_(read_fields(options, "into")),
        subject_(read_expression(options, key)),
        delimiter_(options.text("delimiter")) {
    if (options.has("pattern")) pattern_.emplace(options.required_text("pattern"));
    if (delimiter_.empty() == !pattern_) options.reject("delimiter", "or \"pattern\" is required, but not both");
    if (into_.empty()) options.reject("into", "is required");
  }

  Schema bind_pieces(Binding& binding) {
    value_ = binding.bind(subject_).as(kText);
    for (Field& field : into_) field.origin = data::derived_from({value_.field()}, "split " + subject_.text());
    Schema fields = binding.input;
    fields.insert(fields.end(), into_.begin(), into_.end());
    require_distinct_names(fields, binding.context.scope);
    return fields;
  }

  // An empty piece is NULL, as in a file.
  void cut(std::string_view text, std::vector<std::string_view>& pieces) {
    const auto add = [&](std::string_view piece) { pieces.push_back(piece.empty() ? std::string_view() : piece); };
    std::size_t begin = 0;
    for (std::string_view found; !data::is_null(found = next_cut(text, begin)); begin = found.end() - text.begin()) {
      add({text.begin() + begin, found.begin()});
    }
    add(text.substr(begin));
  }

  Schema into_;
  BoundExpression value_;

 private:
  std::string_view next_cut(std::string_view text, std::size_t from) {
    if (!pattern_) {
      const std::size_t at = text.find(delimiter_, from);
      return at == std::string_view::npos ? std::string_view() : text.substr(at, delimiter_.size());
    }
    if (text.empty() || !pattern_->search(text, groups_, from)) return {};
    if (groups_[0].empty()) throw RowError("the pattern matches the empty text, so it cannot cut", "regex");
    return groups_[0];
  }

  Expression subject_;
  std::string delimiter_;
  std::optional<Regex> pattern_;
  Regex::Groups groups_;
};

class SplitFields final : public Cutting {
 public:
  explicit SplitFields(const ObjectReader& options)
      : Cutting(options, "split"), ignores_others_(options.choice("others", {"reject", "ignore"}) == 1) {}

  Schema bind(Binding& binding) override { return bind_pieces(binding); }

  void push(const Chunk& chunk, Port& port) override {
    Faults faults;
    const ColumnPtr texts = value_.evaluate(chunk, faults);
    data::TextRows pieces{into_.size()};
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      const std::size_t end = (row + 1) * pieces.width;
      try {
        cut(texts->bytes(row), pieces.fields);
        if (pieces.fields.size() > end && !ignores_others_) {
          throw RowError(fmt::format(R"({} has more than {} pieces; "others": "ignore" drops the rest)",
                                     data::shown(texts->bytes(row)), pieces.width),
                         "fields");
        }
      } catch (const RowError& error) {
        faults.add(row, error, value_.field().name);
      }
      pieces.fields.resize(end);
    }
    port.emit(beside(chunk, parse_rows(pieces, into_, faults)), chunk, faults);
  }

 private:
  bool ignores_others_;
};

class SplitRows final : public Cutting {
 public:
  explicit SplitRows(const ObjectReader& options) : Cutting(options, "split_rows"), number_(options.text("number")) {
    if (into_.size() > 1) options.reject("into", "takes one field");
  }

  Schema bind(Binding& binding) override {
    if (!number_.empty()) into_.push_back({number_, kInteger});
    chunk_rows_ = binding.context.session.chunk_rows;
    return bind_pieces(binding);
  }

  void push(const Chunk& chunk, Port& port) override {
    Faults faults;
    const ColumnPtr texts = value_.evaluate(chunk, faults);
    ChunkBuilder made(into_, chunk_rows_);
    RowList owners;
    std::vector<std::string_view> pieces;
    std::string scratch;
    for (std::uint32_t row = 0; row < chunk.rows; ++row) {
      pieces.clear();
      try {
        cut(texts->bytes(row), pieces);
        // A row gives all its pieces or none.
        for (const std::string_view piece : pieces) as_declared(parse_cell(piece, into_[0].type, scratch), into_[0]);
      } catch (const RowError& error) {
        faults.add(row, error, into_[0].name);
      }
      for (std::size_t i = 0; i < pieces.size() && !faults.has(row); ++i) {
        made.add(parse_cell(pieces[i], into_[0].type, scratch));
        if (!number_.empty()) made.add(Cell::of_number(static_cast<std::int64_t>(i) + 1));
        made.end_row();
        owners.push_back(row);
        if (made.full()) flush(chunk, owners, made, port);
      }
    }
    port.reject(chunk, faults);
    flush(chunk, owners, made, port);
  }

  void prune(const std::vector<Needs>& outputs, Needs& input, std::vector<Needs>& /*sides*/) override {
    input.assign(outputs[0].begin(), outputs[0].begin() + std::ssize(input));
    used_ = input;
    value_.mark(input);
  }

 private:
  void flush(const Chunk& chunk, RowList& owners, ChunkBuilder& made, Port& port) const {
    emit_beside_sources(only_needed(chunk, used_), owners, made.take(), {}, port);
    owners.clear();
  }

  std::string number_;
  std::size_t chunk_rows_ = 0;
  Needs used_;
};

const OperatorKind kSplit(kind_of<SplitFields>("split", {"delimiter", "pattern", "into", "others"}));
const OperatorKind kSplitRows(kind_of<SplitRows>("split_rows", {"delimiter", "pattern", "into", "number"}));

}  // namespace
}  // namespace etl::flow
