#include "kettle/rows.hpp"

#include <algorithm>

#include "base/json.hpp"

namespace etl::kettle {
namespace {

class BlankRows : public flow::Operator {
 public:
  BlankRows(std::int64_t count, std::size_t chunk_rows)
      : count_(std::max<std::int64_t>(count, 0)), chunk_rows_(chunk_rows) {}

  Schema bind(flow::Binding& /*binding*/) override { return {}; }
  void finish(flow::Port& port) override {
    for (std::size_t done = 0; done < count_; done += chunk_rows_)
      port.emit(Chunk{std::min(chunk_rows_, count_ - done)});
  }

 private:
  std::size_t count_;
  std::size_t chunk_rows_;
};

class ListedRows : public flow::Operator {
 public:
  ListedRows(Schema fields, std::function<std::vector<Values>()> make)
      : fields_(std::move(fields)), make_(std::move(make)) {}

  Schema bind(flow::Binding& binding) override {
    chunk_rows_ = binding.context.session.chunk_rows;
    return fields_;
  }
  void push(const Chunk& /*chunk*/, flow::Port& /*port*/) override {}
  void finish(flow::Port& port) override {
    flow::ChunkBuilder built(fields_, chunk_rows_);
    for (const Values& values : make_()) {
      add_values(values, fields_, built);
      if (built.full()) port.emit(built.take());
    }
    port.emit(built.take());
  }

 private:
  Schema fields_;
  std::function<std::vector<Values>()> make_;
  std::size_t chunk_rows_ = 0;
};

class RowByRow : public flow::Operator {
 public:
  RowByRow(Schema added, RowWork work, bool irrevocable)
      : added_(std::move(added)), work_(std::move(work)), irrevocable_(irrevocable) {}

  Schema bind(flow::Binding& binding) override {
    context_ = &binding.context;
    Schema fields = binding.input;
    for (const Field& field : added_) add_field(fields, field);
    return fields;
  }

  void open(flow::Port& /*port*/) override {
    if (irrevocable_ && !context_->previewing()) context_->session.act_irrevocably();
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    if (!irrevocable_) return work_on(chunk, port);
    // A row that fails must stop the run before the next has its effect.
    for (std::size_t row = 0; row < chunk.rows; ++row) work_on(flow::slice(chunk, row, 1), port);
  }

 private:
  void work_on(const Chunk& chunk, flow::Port& port) {
    flow::ChunkBuilder built(added_);
    flow::Faults faults;
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      try {
        add_values(irrevocable_ && context_->previewing() ? Values() : work_(chunk, row), added_, built);
      } catch (const flow::RowError& error) {
        faults.add(row, error);
        built.end_row();
      }
    }
    port.emit(flow::beside(chunk, built.take()), chunk, faults);
  }

  Schema added_;
  RowWork work_;
  bool irrevocable_;
  flow::Context* context_ = nullptr;
};

bool has_own_name(const Schema& fields, std::size_t position) {
  const std::string& name = fields[position].name;
  return !name.empty() &&
         std::ranges::count_if(fields, [&](const Field& each) { return same_name(each.name, name); }) == 1;
}

}  // namespace

flow::OperatorPtr make_source(Schema fields, std::function<std::vector<Values>()> make) {
  return std::make_unique<ListedRows>(std::move(fields), std::move(make));
}

void add_values(const Values& values, const Schema& fields, flow::ChunkBuilder& builder) {
  std::string scratch;
  for (std::size_t i = 0; i < std::min(values.size(), fields.size()); ++i) {
    if (!values[i]) {
      builder.add(Cell{});
    } else if (fields[i].type.kind != data::Kind::Text) {
      builder.add(flow::parse_cell(*values[i], fields[i].type, scratch));
    } else {
      builder.add(checked_text(*values[i]));
    }
  }
  builder.end_row();
}

std::size_t position_in(const Schema& fields, std::string_view name) {
  const auto found = std::ranges::find_if(fields, [&](const Field& each) { return same_name(each.name, name); });
  return found == fields.end() ? flow::field_position(fields, name) : found - fields.begin();
}

std::string reference(const Schema& fields, std::size_t position) {
  return has_own_name(fields, position) ? flow::quote_name(fields[position].name) : flow::field_at(position);
}

void Rows::start_with_one_row(std::int64_t count) const {
  if (!binding().has_input) link(std::make_unique<BlankRows>(count, binding().context.session.chunk_rows));
}

void Rows::select(const std::vector<std::string>& expressions, const Schema& wanted) const {
  Json items = Json::array();
  for (std::size_t i = 0; i < wanted.size(); ++i)
    items.push_back(flow::quote_name(wanted[i].name.empty() ? "nameless" : wanted[i].name) + " = " + expressions[i]);
  link(Json{{"select", items}});
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    fields()[i].name = wanted[i].name;
    fields()[i].style = wanted[i].style;
  }
}

std::size_t Rows::add(const Field& field, const std::string& expression) const {
  Schema wanted = fields();
  add_field(wanted, field);
  link(Json{{"calculate", Json::array({flow::quote_name(wanted.back().name) + " = " + expression})}});
  fields().back().style = field.style;
  return fields().size() - 1;
}

void Rows::set(std::size_t position, const std::string& expression) const {
  const Schema wanted = fields();
  if (has_own_name(wanted, position)) {
    link(Json{{"calculate", Json::array({at(position) + " = " + expression})}});
    fields()[position].style = wanted[position].style;
    return;
  }
  std::vector<std::string> expressions(wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) expressions[i] = i == position ? expression : at(i);
  select(expressions, wanted);
}

void Rows::keep(const std::vector<std::size_t>& positions) const {
  std::vector<std::string> expressions;
  Schema wanted;
  for (const std::size_t position : positions) {
    expressions.push_back(at(position));
    wanted.push_back(fields()[position]);
  }
  select(expressions, wanted);
}

void Rows::drop(const std::vector<std::size_t>& positions) const {
  if (positions.empty()) return;
  std::vector<std::size_t> others;
  for (std::size_t i = 0; i < fields().size(); ++i) {
    if (std::ranges::find(positions, i) == positions.end()) others.push_back(i);
  }
  keep(others);
}

void Rows::add_by_row(const Schema& added, RowWork work, bool irrevocable) const {
  link(std::make_unique<RowByRow>(added, std::move(work), irrevocable));
}

flow::OperatorPtr chain(std::function<void(const Rows& rows)> build) {
  return flow::make_chain([build = std::move(build)](flow::Chain& links) { build(Rows(links)); });
}

}  // namespace etl::kettle
