#include "flow_script/script_rows.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "flow/pieces.hpp"
#include "flow_script/duktape.hpp"

namespace etl::flow {
namespace {

// The same digits give the same object, so that == and === hold.
constexpr std::string_view kExactNumberCode = R"js(function () {
  var known = Object.create(null);
  function Exact(digits) { this.digits = digits; }
  Exact.prototype.toString = Exact.prototype.toJSON = function () { return this.digits; };
  Exact.prototype.valueOf = function () {
    throw new RangeError(this.digits + ' has more digits than a JavaScript number keeps; String() gives them as text');
  };
  var recent = [], count = 0;
  function make(digits) {
    if (digits in known) return known[digits];
    var slot = count++ % 4096;
    if (recent[slot]) delete known[recent[slot]];
    recent[slot] = digits;
    return known[digits] = new Exact(digits);
  }
  return [make, Exact.prototype];
})js";

Schema fields_at(const Schema& fields, const std::vector<std::size_t>& positions) {
  Schema chosen;
  for (const std::size_t position : positions) chosen.push_back(fields[position]);
  return chosen;
}

// The place of the closing quote or slash, or else of the line's end.
std::size_t literal_end(std::string_view code, std::size_t start) {
  bool in_class = false;
  std::size_t at = start + 1;
  for (; at < code.size() && code[at] != '\n' && (code[at] != code[start] || in_class); ++at) {
    if (code[start] == '/' && (code[at] == '[' || code[at] == ']')) in_class = code[at] == '[';
    if (code[at] == '\\') ++at;
  }
  return at;
}

}  // namespace

ExactNumbers::ExactNumbers(ScriptEngine& engine) : engine_(engine) {
  engine.guarded([&] {
    engine.compile(kExactNumberCode, "exact.cpp", true);
    duk_call(engine.heap(), 0);
    duk_get_prop_index(engine.heap(), -1, 0);
    make_ = engine.keep();
    duk_get_prop_index(engine.heap(), -1, 1);
    prototype_ = engine.keep();
  });
}

void ExactNumbers::push(std::string_view digits) {
  duk_push_heapptr(engine_.heap(), make_);
  engine_.push_text(digits);
  duk_call(engine_.heap(), 1);
}

bool ExactNumbers::is_at(int index) {
  if (duk_is_object(engine_.heap(), index) == 0) return false;
  duk_get_prototype(engine_.heap(), index);
  const bool exact = duk_get_heapptr(engine_.heap(), -1) == prototype_;
  duk_pop(engine_.heap());
  return exact;
}

ScriptRows::ScriptRows(const Schema& output, std::vector<std::size_t> written, std::size_t most_rows)
    : output_(output), written_(std::move(written)), builder_(fields_at(output, written_), most_rows) {}

void ScriptRows::begin(const Chunk* input, Port& port) {
  input_ = input;
  port_ = &port;
}

void ScriptRows::add(std::uint32_t source_row, const std::vector<Cell>& cells) {
  for (const Cell& cell : cells) builder_.add(cell);
  builder_.end_row();
  sources_.push_back(source_row);
  if (builder_.full()) flush();
}

void ScriptRows::flush() {
  if (sources_.empty()) return;
  const Chunk made = builder_.take();
  const RowList sources = std::exchange(sources_, {});
  Chunk passed = input_ != nullptr ? *input_ : Chunk{};
  passed.columns.resize(output_.size());
  for (const std::size_t position : written_) passed.columns[position] = nullptr;
  const bool one_for_one = sources.size() == passed.rows && std::ranges::adjacent_find(sources) == sources.end();
  for (const Piece piece : one_for_one ? std::vector<Piece>{{0, passed.rows}} : pieces_to_take(passed, sources)) {
    Chunk rows = one_for_one ? passed : take(passed, piece.of(sources));
    const Chunk own = piece.of(made);
    for (std::size_t i = 0; i < written_.size(); ++i) rows.columns[written_[i]] = own.columns[i];
    for (std::size_t i = 0; i < output_.size(); ++i) {
      if (!rows.columns[i]) rows.columns[i] = repeated(output_[i].type, {}, rows.rows);
    }
    port_->emit(rows);
  }
}

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || (c & 0x80) != 0;
}

bool mentions(std::string_view code, std::string_view name) {
  for (std::size_t at = 0; !name.empty() && (at = code.find(name, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + name.size();
    if ((at == 0 || !is_name_character(code[at - 1])) && (end == code.size() || !is_name_character(code[end])))
      return true;
  }
  return false;
}

std::string bare_code(std::string_view code) {
  std::string bare;
  char last = ';';  // that is not white space
  for (std::size_t at = 0; at < code.size(); ++at) {
    const std::string_view two = code.substr(at, 2);
    const bool may_start_value = std::string_view("(,=:[!&|?{};+-*%<>~^").find(last) != std::string_view::npos;
    if (two == "//" || two == "/*") {
      at = std::min(code.find(two == "//" ? "\n" : "*/", at + 2), code.size()) + (two == "//" ? 0 : 1);
      bare += '\n';
    } else if (code[at] == '"' || code[at] == '\'' ||
               (code[at] == '/' && (may_start_value || trim(bare).ends_with("return")))) {
      at = literal_end(code, at);
      bare += "\"\"";
      last = '"';
    } else {
      bare += code[at];
      if (std::isspace(static_cast<unsigned char>(code[at])) == 0) last = code[at];
    }
  }
  return bare;
}

}  // namespace etl::flow
