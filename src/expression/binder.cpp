// Gives an expression its types.

#include <algorithm>

#include "base/text.hpp"
#include "expression/node.hpp"
#include "expression/syntax.hpp"
#include "rows/origin.hpp"

namespace etl::flow {
namespace {

class TypedCall final : public Call {
 public:
  TypedCall(const std::string& name, std::vector<NodePtr> arguments, const Scope& scope)
      : name_(name), arguments_(std::move(arguments)), scope_(scope) {}

  const Scope& scope() const override { return scope_; }
  std::size_t size() const override { return arguments_.size(); }
  const Field& field(std::size_t argument) const override { return arguments_.at(argument)->field; }
  std::optional<Cell> constant(std::size_t argument) const override {
    const ColumnPtr& value = arguments_.at(argument)->constant;
    return value ? std::optional(value->cell(0)) : std::nullopt;
  }

  void cast(std::size_t argument, const Type& type) override {
    replaced_.push_back(arguments_.at(argument));
    arguments_[argument] = cast_node(arguments_[argument], type);
  }

  void require(std::size_t argument, const Type& wanted) override {
    const auto common = common_type(type(argument), wanted);
    if (!arguments_[argument]->literal && (!common || common->kind != wanted.kind)) {
      reject(fmt::format("needs {} as argument {}, not {}; cast(... as TYPE) converts", data::type_name(wanted),
                         argument + 1, data::type_name(type(argument))));
    }
    if (type(argument).kind != wanted.kind || type(argument).is_number()) cast(argument, wanted);
  }

  Type unify(const std::vector<std::size_t>& arguments) override {
    const auto any = [&](auto test) { return std::ranges::any_of(arguments, [&](auto i) { return test(type(i)); }); };
    const bool numbers = any([](const Type& each) { return each.is_number(); });
    const bool decimals = any([](const Type& each) { return each.kind == Kind::Decimal; });
    std::optional<Type> common;
    for (const std::size_t i : arguments) {
      if (arguments_[i]->literal && (!numbers || constant(i)->null)) continue;
      if (arguments_[i]->literal) require_number(i);
      const Type own = decimals ? narrowest(i) : type(i);
      const auto wider = common ? common_type(*common, own) : own;
      if (!wider) {
        reject(fmt::format("cannot mix {} and {}; cast(... as TYPE) converts", data::type_name(*common),
                           data::type_name(own)));
      }
      common = wider;
    }
    // A literal is no longer than it is, whatever the field beside it allows.
    Type result = common.value_or(kText);
    if (!result.is_number()) result = {.kind = result.kind};
    if (result.kind == Kind::Time || result.kind == Kind::Timestamp) result.scale = data::kMicroDigits;
    result.stored_as_number = false;
    for (const std::size_t i : arguments) cast(i, result);
    return result;
  }

  [[noreturn]] void reject(std::string_view problem) const override { fail("\"{}\" {}", name_, problem); }

  NodePtr finish(Signature signature) {
    auto node = std::make_shared<BoundExpression::Node>();
    node->field = {.type = signature.result, .style = signature.style};
    node->function = std::move(signature);
    node->kept = std::move(replaced_);
    node->kept.insert(node->kept.end(), arguments_.begin(), arguments_.end());
    arguments_.resize(std::min(arguments_.size(), node->function.arguments));
    node->arguments = std::move(arguments_);
    return node;
  }

 private:
  // Beside a decimal, 0 counts as one digit and not as any 64-bit integer.
  Type narrowest(std::size_t argument) const {
    const auto value = constant(argument);
    if (!value || type(argument).kind != Kind::Integer) return type(argument);
    return data::decimal_type(static_cast<int>(std::to_string(value->number).size()), 0);
  }

  const std::string& name_;
  std::vector<NodePtr> arguments_;
  std::vector<NodePtr> replaced_;
  const Scope& scope_;
};

// A dialect's functions may give another result each time.
NodePtr folded(NodePtr node, const Scope& scope) {
  const auto is_constant = [](const NodePtr& argument) { return argument->constant != nullptr; };
  if (!scope.dialect.empty() || node->arguments.empty() || !std::ranges::all_of(node->arguments, is_constant)) {
    return node;
  }
  Faults faults;
  const ColumnPtr value = node->evaluate(Chunk{1}, faults);
  return faults.empty() ? constant_node(node->field.type, value->cell(0)) : node;
}

NodePtr field_node(const Schema& fields, std::size_t position) {
  return std::make_shared<BoundExpression::Node>(BoundExpression::Node{fields[position], position});
}

// A parameter that does not convert is a fault only of the rows that reach it.
NodePtr bind_cast(const NodePtr& argument, const Syntax& cast) {
  try {
    return cast_node(argument, cast.type);
  } catch (const RowError&) {
    if (cast.arguments[0].form != Syntax::Form::Parameter) throw;
    const Kernel same = [](auto arguments, std::size_t /*rows*/, Faults& /*faults*/) { return arguments[0]; };
    return cast_node(std::make_shared<BoundExpression::Node>(
                         BoundExpression::Node{.function = {kText, same}, .arguments = {argument}}),
                     cast.type);
  }
}

NodePtr bind_syntax(const Syntax& syntax, const Schema& fields, const Scope& scope) {
  using Form = Syntax::Form;
  std::string scratch;
  switch (syntax.form) {
    case Form::Null:
      return constant_node(kText, {}, true);
    case Form::Boolean:
      return constant_node(kBoolean, Cell::of_number(syntax.text == "true" ? 1 : 0));
    case Form::Number: {
      const Type type = type_of_number(syntax.text).value_or(kFloat);
      return constant_node(type, parse_cell(syntax.text, type, scratch));
    }
    case Form::Text:
      return constant_node(kText, Cell::of_bytes(syntax.text), true);
    case Form::Parameter:
      return constant_node(kText, Cell::of_bytes(parameter_value(syntax.text, scope)), true);
    case Form::Name:
      return field_node(fields, field_position(fields, syntax.text));
    case Form::Position: {
      const std::int64_t number = parse_integer(syntax.text).value_or(0);
      if (number < 1 || number > std::ssize(fields)) fail("there is no field #{}", syntax.text);
      return field_node(fields, number - 1);
    }
    case Form::Cast:
      return bind_cast(bind_syntax(syntax.arguments[0], fields, scope), syntax);
    case Form::Call:
      break;
  }
  const Binder& binder = find_function(syntax.text, scope.dialect);
  std::vector<NodePtr> arguments;
  arguments.reserve(syntax.arguments.size());
  for (const Syntax& argument : syntax.arguments) arguments.push_back(bind_syntax(argument, fields, scope));
  TypedCall call(syntax.text, std::move(arguments), scope);
  return folded(call.finish(binder(call)), scope);
}

}  // namespace

std::string parameter_value(std::string_view expression, const Scope& scope) {
  if (scope.provisional && !scope.parameters.defines(expression)) throw NotYetKnown("a parameter has no value yet");
  return scope.parameters.evaluate(expression);
}

BoundExpression Expression::bind(const Schema& fields, const Scope& scope) const {
  NodePtr root;
  try {
    root = bind_syntax(*syntax_, fields, scope);
  } catch (const NotYetKnown&) {
    throw;
  } catch (const Error& error) {
    fail("in {}: {}", data::shown(text_), error.what());
  }
  Field field = root->field;
  if (!root->position) {
    Schema used;
    root->each_position([&](std::size_t position) { used.push_back(fields[position]); });
    field.origin = data::derived_from(used, text_);
  }
  return {std::move(root), std::move(field)};
}

BoundExpression Expression::bind_condition(const Schema& fields, const Scope& scope) const {
  BoundExpression bound = bind(fields, scope);
  if (bound.type().kind != Kind::Boolean) {
    fail("{} gives {}, not true or false", data::shown(text_), data::type_name(bound.type()));
  }
  return bound;
}

std::size_t field_position(const Schema& fields, std::string_view name) {
  const auto position = data::find_field(fields, name);
  if (position) return *position;
  const std::vector<std::string> names = data::field_names(fields);
  const std::string nearest = suggestion(name, names);
  fail("there is no field {}{}", data::shown(name),
       !nearest.empty() || names.empty() ? nearest : "; there are: " + join(names, ", ").substr(0, 400));
}

}  // namespace etl::flow
