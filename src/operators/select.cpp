// select, drop, rename and pass: each makes new rows out of the fields of the old.

#include <algorithm>

#include "base/text.hpp"
#include "flow/pieces.hpp"
#include "flow/registry.hpp"
#include "operators/projection.hpp"

namespace etl::flow {
namespace {

class Reshape : public Operator {
 public:
  Schema bind(Binding& binding) final {
    choose(binding);
    require_distinct_names(projection_.fields(), binding.context.scope);
    return projection_.fields();
  }

  void prune(const std::vector<Needs>& outputs, Needs& input, std::vector<Needs>& /*sides*/) final {
    input.assign(input.size(), false);
    projection_.prune(outputs[0], 0, input);
  }

  void push(const Chunk& chunk, Port& port) final {
    pace_.feed(chunk, [&](const Chunk& some) {
      Faults faults;
      Chunk rows = projection_.evaluate(some, faults);
      port.emit(rows, some, faults);
      return rows;
    });
  }

 protected:
  virtual void choose(const Binding& binding) = 0;
  void keep(const Binding& binding, std::size_t position, const std::string& name = {}) {
    add(binding.bind(Expression(field_at(position))), name);
  }
  void add(BoundExpression expression, const std::string& name) { projection_.add(std::move(expression), name); }

 private:
  Projection projection_;
  Pace pace_;
};

// "*" stands for the fields that the list does not name.
class Select final : public Reshape {
 public:
  explicit Select(const ObjectReader& options) {
    for (const std::string& text : options.texts("select")) {
      items_.push_back(trim(text) == "*" ? std::nullopt : std::optional(Assignment(text)));
    }
  }

 private:
  void choose(const Binding& binding) override {
    std::vector<Assignment> listed;
    for (const auto& item : items_) {
      if (item) listed.push_back(*item);
    }
    const Schema named = Projection(listed, binding.input, binding.context.scope).fields();
    for (const auto& item : items_) {
      if (item) add(binding.bind(item->value), item->name);
      for (std::size_t i = 0; !item && i < binding.input.size(); ++i) {
        if (!data::find_field(named, binding.input[i].name)) keep(binding, i);
      }
    }
  }

  std::vector<std::optional<Assignment>> items_;
};

std::size_t position_named(const Binding& binding, const Expression& name) {
  const auto position = binding.bind(name).position();
  if (!position) fail("{} must be just a field", data::shown(name.text()));
  return *position;
}

class Drop final : public Reshape {
 public:
  explicit Drop(const ObjectReader& options) : names_(read_expressions(options, "drop")) {}

 private:
  void choose(const Binding& binding) override {
    Needs dropped(binding.input.size());
    for (const Expression& name : names_) dropped[position_named(binding, name)] = true;
    for (std::size_t i = 0; i < dropped.size(); ++i) {
      if (!dropped[i]) keep(binding, i);
    }
  }

  std::vector<Expression> names_;
};

class Rename final : public Reshape {
 public:
  explicit Rename(const ObjectReader& options) : changes_(read_assignments(options, "rename")) {
    if (std::ranges::count(changes_, "", &Assignment::name) > 0)
      options.reject("rename", "takes items such as \"new = old\"");
  }

 private:
  void choose(const Binding& binding) override {
    std::vector<std::string> names(binding.input.size());
    for (const Assignment& change : changes_) names[position_named(binding, change.value)] = change.name;
    for (std::size_t i = 0; i < names.size(); ++i) keep(binding, i, names[i]);
  }

  std::vector<Assignment> changes_;
};

class Pass final : public Operator {
 public:
  explicit Pass(const ObjectReader& options) { options.flag("pass"); }

  Schema bind(Binding& binding) override { return binding.input; }
  void prune(const std::vector<Needs>& outputs, Needs& input, std::vector<Needs>& /*sides*/) override {
    input = outputs[0];
  }
};

const OperatorKind kSelect(kind_of<Select>("select", {}));
const OperatorKind kDrop(kind_of<Drop>("drop", {}));
const OperatorKind kRename(kind_of<Rename>("rename", {}));
const OperatorKind kPass(kind_of<Pass>("pass", {}));

}  // namespace
}  // namespace etl::flow
