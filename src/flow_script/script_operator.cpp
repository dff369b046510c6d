#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "flow/registry.hpp"
#include "flow_script/duktape.hpp"
#include "flow_script/script_rows.hpp"
#include "host/step_context.hpp"

namespace etl::flow {
namespace {

// The names in `row.name`, or nothing if `row` is also used in any other way.
std::optional<std::vector<std::string>> named_members(std::string_view script) {
  const std::string code = bare_code(script);
  std::vector<std::string> names;
  if (mentions(code, "arguments") || mentions(code, "eval") || mentions(code, "emit")) return std::nullopt;
  for (std::size_t at = 0; (at = code.find("row", at)) != std::string::npos; at += 3) {
    if ((at > 0 && (is_name_character(code[at - 1]) || code[at - 1] == '.')) || is_name_character(code[at + 3]))
      continue;
    if (code[at + 3] != '.') return std::nullopt;
    std::string& name = names.emplace_back();
    for (std::size_t i = at + 4; is_name_character(code[i]); ++i) name += code[i];
  }
  return names;
}

// A double gives back any decimal of this many digits.
bool survives_as_double(std::string_view digits) {
  const auto parts = data::split_decimal(digits);
  return parts && parts->whole.size() + parts->fraction.size() <= 15;
}

class Script final : public Operator {
 public:
  Script(const ObjectReader& options, Context& context)
      : context_(context),
        declared_(options.has("fields") ? read_fields(options, "fields") : Schema()),
        code_(join(options.texts("script"), "\n")),
        start_(join(options.texts(options.has("generate") ? "generate" : "start"), "\n")),
        end_(join(options.texts("end"), "\n")) {
    try {
      engine_.guarded([&] {
        engine_.compile("function (row) { 'use strict'; " + code_ + "\n}", "script", true);
        function_ = engine_.keep();
        engine_.compile(start_, "start");
        engine_.compile(end_, "end");
      });
    } catch (const RowError& error) {
      fail("{}: {}", options.where(), error.what());
    }
  }

  Schema bind(Binding& binding) override {
    input_ = output_ = binding.input;
    for (const Field& field : declared_) {
      const auto known = std::ranges::find(output_, field.name, &Field::name);
      known == output_.end() ? output_.push_back(field) : void(*known = field);
    }
    const auto names = named_members(code_);
    for (const std::string& name : names.value_or(std::vector<std::string>())) {
      if (std::ranges::count(output_, name, &Field::name) == 0) fail("{}", no_such_field(name));
    }
    const bool takes_all = !names || mentions(start_ + "\n" + end_, "emit");
    Schema seen;
    for (std::size_t i = 0; i < output_.size(); ++i) {
      const std::string& name = output_[i].name;
      if (!takes_all && std::ranges::count(*names, name) + std::ranges::count(declared_, name, &Field::name) == 0)
        continue;
      written_.push_back(i);
      if (i < input_.size()) seen.push_back(input_[i]);
    }
    for (const std::size_t i : written_) output_[i].origin = data::derived_from(seen, "script");
    return output_;
  }

  void open(Port& /*port*/) override {
    rows_.emplace(output_, written_, context_.session.chunk_rows);
    cells_.resize(written_.size());
    texts_.resize(written_.size());
    engine_.guarded([&] {
      for (const std::size_t i : written_) {
        engine_.push_text(output_[i].name);
        keys_.push_back(engine_.keep());
      }
    });
    engine_.define_raw("emit", [this] { return emit_object(); });
    engine_.define("parameter",
                   [this](auto given) { return context_.expand("${" + text_of(given.empty() ? "" : given[0]) + "}"); });
    engine_.define("log", [this](auto given) {
      context_.session.step.log("{}", escape_bytes(text_of(given.empty() ? "" : given[0])));
      return ScriptValue();
    });
  }

  void start(Port& port) override { run_once(start_, "start", port); }
  void finish(Port& port) override { run_once(end_, "end", port); }

  void push(const Chunk& chunk, Port& port) override {
    Faults faults;
    chunk_ = &chunk;
    rows_->begin(chunk_, port);
    const std::function<void()> work = [this] { run_row(); };
    for (row_ = 0; row_ < chunk.rows; ++row_) {
      try {
        blamed_ = nullptr;
        engine_.guarded(work);
      } catch (const RowError& error) {
        faults.add(row_, error, blamed_ != nullptr ? blamed_->name : "");
      }
    }
    rows_->flush();
    if (!faults.empty()) port.reject(chunk, faults);
  }

 private:
  std::string no_such_field(const std::string& name) const {
    return fmt::format("the script's row has no field \"{}\"; a new one is declared under \"fields\"{}", name,
                       suggestion(name, data::field_names(output_)));
  }

  void run_once(const std::string& code, const std::string& name, Port& port) {
    chunk_ = nullptr;
    rows_->begin(nullptr, port);
    engine_.run(code + "\n;null", name);
    rows_->flush();
  }

  Cell given(std::size_t field) const {
    return chunk_ != nullptr && field < input_.size() ? chunk_->cell(row_, field) : Cell{};
  }

  // The values as given stay on the stack, which tells afterwards whether the script has changed them.
  void run_row() {
    duk_context* const heap = engine_.heap();
    duk_require_stack(heap, static_cast<int>(written_.size()) + 8);
    const int object = duk_push_bare_object(heap);
    for (std::size_t i = 0; i < written_.size(); ++i) {
      const Cell cell = given(written_[i]);
      cell.null ? duk_push_null(heap) : push_value(cell, input_[written_[i]].type);
      duk_dup_top(heap);
      duk_put_prop_heapptr(heap, object, keys_[i]);
    }
    duk_seal(heap, object);
    duk_push_heapptr(heap, function_);
    duk_dup(heap, object);
    duk_call(heap, 1);
    if (duk_is_boolean(heap, -1) != 0 && duk_get_boolean(heap, -1) == 0) return;
    for (std::size_t i = 0; i < written_.size(); ++i) {
      duk_get_prop_heapptr(heap, object, keys_[i]);
      read_field(i, duk_samevalue(heap, -1, object + 1 + static_cast<int>(i)) != 0);
    }
    add_row();
  }

  int emit_object() {
    duk_context* const heap = engine_.heap();
    if (duk_is_object(heap, 0) == 0) fail("emit takes an object, such as {{id: 1}}");
    for (duk_enum(heap, 0, DUK_ENUM_OWN_PROPERTIES_ONLY); duk_next(heap, -1, 0) != 0; duk_pop(heap)) {
      if (std::ranges::count(keys_, duk_get_heapptr(heap, -1)) == 0) fail("{}", no_such_field(duk_to_string(heap, -1)));
    }
    for (std::size_t i = 0; i < written_.size(); ++i) read_field(i, duk_get_prop_heapptr(heap, 0, keys_[i]) == 0);
    add_row();
    return 0;
  }

  void add_row() {
    try {
      rows_->add(row_, cells_);
    } catch (const std::exception&) {
      engine_.abort(std::current_exception());
      throw;
    }
  }

  void push_value(const Cell& cell, const Type& type) {
    duk_context* const heap = engine_.heap();
    if (type.kind == Kind::Boolean) return duk_push_boolean(heap, cell.number != 0 ? 1 : 0);
    if (type.kind == Kind::Float) return duk_push_number(heap, cell.real());
    if (type.kind == Kind::Integer && cell.number >= -kLargestExactNumber && cell.number <= kLargestExactNumber) {
      const auto small = static_cast<int>(cell.number);
      return small == cell.number ? duk_push_int(heap, small) : duk_push_number(heap, static_cast<double>(cell.number));
    }
    const std::string_view text = cell_text(cell, type, scratch_);
    if (!type.is_number()) return engine_.push_text(text);
    if (!survives_as_double(text)) return exact_.push(text);
    double number = 0;
    std::from_chars(text.begin(), text.end(), number);
    duk_push_number(heap, number);
  }

  // Takes the value off the top of the stack.
  void read_field(std::size_t i, bool unchanged) {
    const std::size_t position = written_[i];
    const Field& field = output_[position];
    blamed_ = &field;
    Cell cell = unchanged ? given(position) : read_value(field.type, texts_[i]);
    if (unchanged && !cell.null && input_[position].type != field.type) {
      cell = convert_cell(cell, input_[position].type, field.type, texts_[i]);
    }
    if (cell.null && !field.nullable) throw RowError(field.name + " is null, but a value is required", "null");
    cells_[i] = cell;
    blamed_ = nullptr;
    duk_pop(engine_.heap());
  }

  Cell read_value(const Type& type, std::string& held) {
    duk_context* const heap = engine_.heap();
    if (duk_is_null_or_undefined(heap, -1)) return {};
    if (duk_is_number(heap, -1) != 0 && type.is_number()) return read_number(duk_get_number(heap, -1), type, held);
    if (engine_.is_date(-1)) {
      return convert_cell(Cell::of_number(engine_.local_micros(duk_to_number(heap, -1))), kTimestamp, type, held);
    }
    if (duk_is_object(heap, -1) != 0 && !exact_.is_at(-1)) duk_json_encode(heap, -1);
    const Cell cell = parse_cell(engine_.text_at(-1, scratch_), type, spare_);
    return type.holds_bytes() && !cell.null ? Cell::of_bytes(held = cell.bytes) : cell;
  }

  Cell read_number(double number, const Type& type, std::string& held) {
    if (type == kFloat) return Cell::of_real(number);
    if (type.kind != Kind::Float && std::abs(number) > static_cast<double>(kLargestExactNumber)) {
      throw RowError(fmt::format("{} is too large to be exact in JavaScript; give it as text", number), "precision");
    }
    if (type == kInteger && number == std::trunc(number)) return Cell::of_number(static_cast<std::int64_t>(number));
    std::array<char, 400> digits;
    scratch_.assign(digits.data(), std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed).ptr);
    const Cell cell = parse_cell(scratch_, type, spare_);
    return type.holds_bytes() ? Cell::of_bytes(held = cell.bytes) : cell;
  }

  Context& context_;
  Schema declared_;
  std::string code_;
  std::string start_;
  std::string end_;
  ScriptEngine engine_;
  ExactNumbers exact_{engine_};
  void* function_ = nullptr;
  Schema input_;
  Schema output_;
  std::vector<std::size_t> written_;
  std::vector<void*> keys_;
  std::optional<ScriptRows> rows_;
  const Chunk* chunk_ = nullptr;
  std::uint32_t row_ = 0;
  const Field* blamed_ = nullptr;
  std::vector<Cell> cells_;
  std::vector<std::string> texts_;
  std::string scratch_;
  std::string spare_;
};

const OperatorKind kScript(kind_of<Script>("script", {"fields", "start", "end"}));
const OperatorKind kGenerate(kind_of<Script>("generate", {"fields"}, Role::Source));

}  // namespace
}  // namespace etl::flow
