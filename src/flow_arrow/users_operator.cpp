// {"operator": "NAME", "options": {...}}: an operator built with the SDK.

#include <algorithm>
#include <set>
#include <utility>

#include "base/json.hpp"
#include "flow/registry.hpp"
#include "flow_arrow/arrow.hpp"
#include "host/plugin_host.hpp"
#include "operators/projection.hpp"

namespace etl::flow {
namespace {

etl_operator load_operator(const std::string& name, const fs::path& home) {
  const auto entry =
      reinterpret_cast<decltype(&etl_operator_entry)>(data::find_plugin_entry(name, home, "etl_operator_entry"));
  const etl_operator* given = entry();
  etl_operator table{};
  if (given != nullptr) std::memcpy(&table, given, std::min<std::size_t>(given->size, sizeof table));
  if (table.abi_version != ETL_ABI_VERSION || table.bind == nullptr) {
    fail("the operator \"{}\" has no bind function, or was not built for ABI version {}", name, ETL_ABI_VERSION);
  }
  return table;
}

// Releases what the operator did not move away.
template <typename Arrow>
struct Lent {
  Lent(const Lent&) = delete;
  Lent& operator=(const Lent&) = delete;
  explicit Lent(Arrow given) : arrow(given) {}
  ~Lent() {
    if (arrow.release != nullptr) arrow.release(&arrow);
  }

  Arrow arrow;
};

class UsersOperator final : public Operator {
 public:
  UsersOperator(const ObjectReader& options, Context& context)
      : context_(context), table_(load_operator(options.required_text("operator"), context.session.step.request.home)) {
    for (const auto& [key, value] : options.members("options"))
      options_[key] = value->is_string() ? value->get<std::string>() : dump_json(*value);
  }
  UsersOperator(const UsersOperator&) = delete;
  UsersOperator& operator=(const UsersOperator&) = delete;
  ~UsersOperator() override {
    if (table_.close != nullptr && flow_.state != nullptr) table_.close(&flow_);
  }

  Schema bind(Binding& binding) override {
    if (binding.has_input && table_.push == nullptr) fail("it takes no input; give it \"from\": []");
    input_ = binding.input;
    Lent schema(export_schema(input_));
    conclude(table_.bind(&flow_, &schema.arrow));
    if (!output_) fail("it did not declare its output");
    Schema fields = output_->fields();
    require_distinct_names(fields, {});
    return fields;
  }

  void push(const Chunk& chunk, Port& port) override {
    port_ = &port;
    pushed_rows_ = static_cast<std::int64_t>(chunk.rows);
    Lent rows(export_rows(chunk, input_));
    conclude(table_.push(&flow_, &rows.arrow));
    port.reject(chunk, std::exchange(faults_, {}));
  }

  void finish(Port& port) override {
    port_ = &port;
    pushed_rows_ = 0;
    if (table_.finish != nullptr) conclude(table_.finish(&flow_));
  }

 private:
  void conclude(int status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status != ETL_OK) fail("it failed and gave no reason");
  }

  // No exception may pass through the operator's code, so the first is kept for when it returns.
  template <typename Work>
  static int serve(etl_flow* flow, Work work) {
    auto& self = *static_cast<UsersOperator*>(flow->context);
    try {
      if (!self.failure_) work(self);
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    return self.failure_ ? ETL_FAILED : ETL_OK;
  }

  static const char* option(etl_flow* flow, const char* key) {
    const auto& options = static_cast<UsersOperator*>(flow->context)->options_;
    const auto found = options.find(key);
    return found == options.end() ? nullptr : found->second.c_str();
  }

  static const char* parameter(etl_flow* flow, const char* expression) {
    const char* value = nullptr;
    serve(flow, [&](UsersOperator& self) {
      const Scope& scope = self.context_.scope;
      if (scope.provisional || scope.parameters.defines(expression))
        value = self.kept_.insert(parameter_value(expression, scope)).first->c_str();
    });
    return value;
  }

  static int emit(etl_flow* flow, const ArrowArray* rows) {
    return serve(flow, [&](UsersOperator& self) {
      if (self.port_ == nullptr) fail("it emits rows while it is being typed");
      self.port_->emit(self.output_->copy(*rows));
    });
  }

  static void reject(etl_flow* flow, std::int64_t row, const char* reason) {
    serve(flow, [&](UsersOperator& self) {
      if (row < 0 || row >= self.pushed_rows_) fail("it rejects row {}, which it was not given", row);
      self.faults_.add(row, {{}, "value", reason});
    });
  }

  static int declare(etl_flow* flow, const ArrowSchema* output) {
    return serve(flow, [&](UsersOperator& self) {
      if (self.port_ != nullptr) fail("it declares its output after it was typed");
      self.output_.emplace(*output);
    });
  }

  Context& context_;
  etl_operator table_;
  etl_flow flow_{
      .size = sizeof(etl_flow),
      .abi_version = ETL_ABI_VERSION,
      .context = this,
      .option = option,
      .parameter = parameter,
      .log =
          [](etl_flow* flow, const char* line) {
            serve(flow, [&](UsersOperator& self) { self.context_.session.step.log("{}", line); });
          },
      .fail = [](etl_flow* flow, const char* reason) { serve(flow, [&](UsersOperator&) { throw Error(reason); }); },
      .declare = declare,
      .emit = emit,
      .reject = reject};
  std::map<std::string, std::string> options_;
  std::set<std::string> kept_;
  Schema input_;
  std::optional<ArrowImport> output_;
  Port* port_ = nullptr;
  std::int64_t pushed_rows_ = 0;
  Faults faults_;
  std::exception_ptr failure_;
};

const OperatorKind kUsersOperator(kind_of<UsersOperator>("operator", {"options"}, Role::Either));

}  // namespace
}  // namespace etl::flow
