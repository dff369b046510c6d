#include <algorithm>
#include <numeric>

#include "base/json.hpp"
#include "base/text.hpp"
#include "expression/regex.hpp"
#include "flow_script/duktape.hpp"
#include "kettle_files/file_input.hpp"
#include "kettle_script/helpers.hpp"
#include "kettle_script/script_values.hpp"

namespace etl::kettle {
namespace {

std::string described_for_script(const Schema& fields) {
  Json list = Json::array();
  for (const Field& field : fields) {
    const Style style = style_of(field);
    list.push_back({{"name", field.name},
                    {"type", name_of(value_type(field))},
                    {"size", style.length},
                    {"precision", style.precision}});
  }
  return dump_json(list);
}

// The fields that the script names are its global variables, and so are its results.
class ScriptStep final : public flow::Operator {
 public:
  explicit ScriptStep(Step& step)
      : step_(step),
        compatible_(step.xml.flag("compatible", true)),
        host_{step.run.site, step.name, step.variables,
              [&step](const std::string& name, const std::string& value, Reach reach) {
                set_variable(step, name, value, reach);
              },
              [this] { return may_act(); }} {
    step.error_code = "SCR-001";
    if (step.xml.has("script")) scripts_[Main] = {"script", step.xml.text("script")};
    for (const Element& tab : step.xml.list("jsScripts/jsScript")) {
      tabs_.push_back({tab.text("jsScript_name", "script"), tab.text("jsScript_script")});
      const auto role = tab.integer("jsScript_type", -1);
      if (role >= Main && role <= End) scripts_.at(role) = tabs_.back();
    }
    for (const Tab& script : scripts_) all_code_ += script.code + "\n";
    for (const Tab& tab : tabs_) {
      if (flow::mentions(all_code_, "LoadScriptFromTab") && flow::mentions(all_code_, tab.name))
        all_code_ += tab.code + "\n";
    }
    for (const Tab& script : scripts_) check_script(step.xml, script.code, script.name);
    if (flow::mentions(all_code_, "LoadScriptFromTab")) check_script(step.xml, all_code_, "tabs");
    static const flow::Regex kOldRow(R"((?<![\w.$])row\.(getValue|searchValue|addValue|removeValue|size)\b)");
    if (kOldRow.found_in(flow::bare_code(all_code_))) step.xml.unsupported("the row object of compatibility mode");
    for (const Element& field : step.xml.list("fields/field")) read_type(field);
  }

  Schema bind(flow::Binding& binding) override {
    input_ = output_ = binding.input;
    Schema seen;
    for (std::size_t i = 0; i < input_.size(); ++i) {
      if (!flow::mentions(scripts_[Main].code, input_[i].name)) continue;
      used_.push_back({i});
      seen.push_back(input_[i]);
    }
    for (const Element& field : step_.xml.list("fields/field")) add_result(field, seen);
    const std::string bare = flow::bare_code(all_code_);
    const bool unseen_code = flow::mentions(bare, "LoadScriptFile");
    puts_rows_ = unseen_code || flow::mentions(bare, "putRow");
    sees_row_ = unseen_code || flow::mentions(bare, "row") || flow::mentions(bare, "createRowCopy");
    slots_.assign(output_.size(), SIZE_MAX);
    for (std::size_t i = 0; i < output_.size(); ++i) {
      const bool changes = std::ranges::count(results_, i, &Variable::position) > 0 ||
                           (compatible_ && std::ranges::count(used_, i, &Variable::position) > 0);
      if (!puts_rows_ && !changes) continue;
      slots_[i] = written_.size();
      written_.push_back(i);
    }
    return output_;
  }

  void open(flow::Port& /*port*/) override {
    if (script_acts(all_code_)) may_act();
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    flow::Faults faults;
    chunk_ = &chunk;
    if (!engine_) begin(port);
    rows_->begin(chunk_, port);
    const std::function<void()> work = [this] { run_row(); };
    for (row_ = 0; row_ < chunk.rows && !stopped_; ++row_) {
      try {
        ++read_;
        engine_->guarded(work);
      } catch (const flow::RowError& error) {
        faults.add(row_, error);
        if (!step_.handles_errors) break;
      }
    }
    rows_->flush();
    if (!faults.empty()) port.reject(chunk, faults);
  }

  void finish(flow::Port& port) override {
    if (!engine_ || stopped_) return;
    chunk_ = nullptr;
    rows_->begin(nullptr, port);
    engine_->run(scripts_[End].code + "\n;null", scripts_[End].name);
    rows_->flush();
  }

 private:
  enum Role : std::uint8_t { Main, Start, End };
  struct Tab {
    std::string name;
    std::string code;
  };
  struct Variable {
    std::size_t position;
    std::string name;
    void* key = nullptr;
  };

  bool may_act() {
    if (!step_.previewing() && !std::exchange(acted_, true)) step_.run.context.session.act_irrevocably();
    return !step_.previewing();
  }

  void add_result(const Element& xml, const Schema& seen) {
    const std::string name = xml.text("name");
    if (name.empty()) return;
    const ValueType type = read_type(xml);
    std::size_t position = output_.size();
    Style style = plain_style(type, xml.small_integer("length", -1), xml.small_integer("precision", -1));
    if (xml.flag("replace")) {
      position = flow::field_position(input_, data::find_field(input_, name) ? name : xml.text("rename", name));
      if (value_type(input_[position]) == type) style.mask = style_of(input_[position]).mask;
      output_[position] = make_field(input_[position].name, type, style);
    } else {
      add_field(output_, make_field(xml.text("rename", name), type, style));
    }
    output_[position].origin = data::derived_from(seen, "script");
    results_.push_back({position, name});
  }

  // As in Kettle, the start script runs when the first row has come, and sees it.
  void begin(flow::Port& port) {
    flow::ScriptEngine& engine = engine_.emplace(flow::ScriptEngine::Zone::Machine);
    add_helpers(engine, host_);
    values_.emplace(engine);
    rows_.emplace(output_, written_, step_.run.context.session.chunk_rows);
    rows_->begin(chunk_, port);
    cells_.resize(written_.size());
    texts_.resize(written_.size());
    define_step_functions();
    for (const Tab& tab : tabs_) engine.set(tab.name, tab.code);
    engine.set("_TransformationName_", name_of(step_.run.root));
    engine.set("__stepName", step_.name);
    engine.set("__inputFields", described_for_script(input_));
    engine.set("__outputFields", described_for_script(output_));
    engine.run(row_objects_code(), "row_objects.cpp");
    engine.guarded([&] {
      const auto key = [&](std::string_view name) { return engine.push_text(name), engine.keep(); };
      for (Variable& field : used_) field.key = key(input_[field.position].name);
      for (Variable& result : results_) result.key = key(result.name);
      status_key_ = key("trans_Status");
      duk_get_global_string(engine.heap(), "__Value");
      value_class_ = engine.keep();
      engine.compile(scripts_[Main].code, scripts_[Main].name);
      program_ = engine.keep();
      duk_push_global_object(engine.heap());
      give_fields(duk_get_top_index(engine.heap()));
    });
    engine.run(scripts_[Start].code + "\n;null", scripts_[Start].name);
  }

  void define_step_functions() {
    duk_context* const heap = engine_->heap();
    engine_->define_raw("putRow", [this, heap] {
      if (duk_is_array(heap, 0) == 0) fail("putRow takes a row, as createRowCopy gives one");
      for (const std::size_t position : written_) {
        duk_get_prop_index(heap, 0, static_cast<unsigned>(position));
        if (duk_is_undefined(heap, -1) != 0) duk_to_null(heap, -1);
        is_untouched(position) ? keep_field(position) : read_field(position);
      }
      add_row();
      return 0;
    });
    engine_->define_raw("__printField", [this, heap] {
      const Field& field = output_.at(duk_to_uint(heap, 0));
      std::string held;
      const Cell cell = values_->read(field, held);
      engine_->push(cell.null ? flow::ScriptValue()
                              : Printer(make_field("", value_type(field), style_of(field))).text(cell));
      return 1;
    });
    engine_->define("getProcessCount", [this](std::span<const flow::ScriptValue> given) {
      const std::string kind = to_lower(flow::text_of(given.empty() ? "" : given[0]));
      return static_cast<double>(kind == "r" ? read_ : kind == "w" ? put_ : 0);
    });
  }

  // Whether the value on top is still what the field was given as, so that nothing need be lost on the way back.
  bool is_untouched(std::size_t position) {
    if (chunk_ == nullptr || position >= input_.size() || input_[position].type != output_[position].type) return false;
    duk_context* const heap = engine_->heap();
    values_->push(chunk_->cell(row_, position), input_[position]);
    duk_dup(heap, -2);
    const bool same = engine_->is_date(-2) && engine_->is_date(-1) ? engine_->value_at(-1) == engine_->value_at(-2)
                                                                   : duk_samevalue(heap, -1, -2) != 0;
    duk_pop_2(heap);
    return same;
  }

  void keep_field(std::size_t position) {
    cells_[slots_[position]] = chunk_->cell(row_, position);
    duk_pop(engine_->heap());
  }

  // Takes the value off the top of the stack.
  void read_field(std::size_t position) {
    const Field& field = output_[position];
    std::string& held = texts_[slots_[position]];
    try {
      Cell cell = values_->read(field, scratch_);
      const data::Type type = flow_type(value_type(field));
      if (!cell.null && type != field.type) cell = flow::convert_cell(cell, type, field.type, spare_);
      cells_[slots_[position]] = cell.null || !field.type.holds_bytes() ? cell : Cell::of_bytes(held = cell.bytes);
    } catch (const flow::RowError& error) {
      throw flow::RowError(field.name + ": " + error.what(), error.code);
    }
    duk_pop(engine_->heap());
  }

  // In compatibility mode the values stay on the stack, to be read back.
  void give_fields(int global) {
    duk_context* const heap = engine_->heap();
    duk_require_stack(heap, static_cast<int>(used_.size()) + 8);
    if (sees_row_) {
      duk_push_array(heap);
      for (unsigned i = 0; i < input_.size(); ++i) {
        values_->push(chunk_->cell(row_, i), input_[i]);
        duk_put_prop_index(heap, -2, i);
      }
      duk_put_prop_string(heap, global, "row");
    }
    for (const Variable& field : used_) {
      if (compatible_) {
        duk_push_heapptr(heap, value_class_);
        duk_push_uint(heap, static_cast<unsigned>(field.position));
      }
      values_->push(chunk_->cell(row_, field.position), input_[field.position]);
      if (compatible_) {
        duk_new(heap, 2);
        duk_dup_top(heap);
      }
      duk_put_prop_heapptr(heap, global, field.key);
    }
  }

  bool goes_on(int global) {
    duk_context* const heap = engine_->heap();
    if (!has_status_) has_status_ = duk_has_prop_heapptr(heap, global, status_key_) != 0;
    if (!*has_status_) return true;
    duk_get_prop_heapptr(heap, global, status_key_);
    const int status = duk_to_int(heap, -1);
    if (status == -2) fail("the script has set trans_Status to ERROR_TRANSFORMATION");
    stopped_ = status == -1;
    return status == 0;
  }

  void run_row() {
    duk_context* const heap = engine_->heap();
    duk_push_global_object(heap);
    const int global = duk_get_top_index(heap);
    give_fields(global);
    duk_push_heapptr(heap, program_);
    duk_dup(heap, global);
    duk_call_method(heap, 0);
    if (!goes_on(global)) return;
    for (const std::size_t position : written_) {
      if (position < input_.size()) cells_[slots_[position]] = chunk_->cell(row_, position);
    }
    for (int i = 0; compatible_ && i < std::ssize(used_); ++i) {
      if (duk_has_prop_string(heap, global + 1 + i, "__changed") == 0) continue;
      duk_dup(heap, global + 1 + i);
      read_field(used_[i].position);
    }
    for (const Variable& result : results_) {
      if (duk_get_prop_heapptr(heap, global, result.key) == 0)
        throw flow::RowError("the script has no variable " + result.name);
      is_untouched(result.position) ? keep_field(result.position) : read_field(result.position);
    }
    add_row();
  }

  void add_row() {
    try {
      ++put_;
      rows_->add(row_, cells_);
    } catch (const std::exception&) {
      engine_->abort(std::current_exception());
      throw;
    }
  }

  Step& step_;
  bool compatible_;
  ScriptHost host_;
  std::array<Tab, 3> scripts_{};
  std::vector<Tab> tabs_;
  std::string all_code_;
  Schema input_;
  Schema output_;
  std::vector<Variable> used_;
  std::vector<Variable> results_;
  std::vector<std::size_t> written_;
  std::vector<std::size_t> slots_;  // for each field, its place among those
  bool puts_rows_ = false;
  bool sees_row_ = false;
  bool acted_ = false;
  bool stopped_ = false;
  std::optional<bool> has_status_;  // as the first row leaves it
  std::optional<flow::ScriptEngine> engine_;
  std::optional<ScriptValues> values_;
  std::optional<flow::ScriptRows> rows_;
  void* program_ = nullptr;
  void* status_key_ = nullptr;
  void* value_class_ = nullptr;
  const Chunk* chunk_ = nullptr;
  std::uint32_t row_ = 0;
  std::int64_t read_ = 0;
  std::int64_t put_ = 0;
  std::vector<Cell> cells_;
  std::vector<std::string> texts_;
  std::string scratch_;
  std::string spare_;
};

constexpr std::string_view kScriptLimits = "Java classes, E4X, `fireToDB`, `sendMail`, `resolveIP`, most of `_step_`";

const StepKinds kScriptSteps{{"ScriptValueMod", translate_as<ScriptStep>, Input::Needed, kScriptLimits},
                             {"ScriptValue", translate_as<ScriptStep>, Input::Needed, kScriptLimits}};

}  // namespace
}  // namespace etl::kettle
