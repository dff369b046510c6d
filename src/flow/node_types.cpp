// How a step gets its types, and learns which fields are used.

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "flow/node.hpp"
#include "formats/limits.hpp"

namespace etl::flow {
namespace {

std::string list_fields(const Schema& fields) { return join(data::field_names(fields), ", ").substr(0, 400); }

}  // namespace

Node::Edge& Node::connect(Node& from, const std::string& output) {
  const auto found = std::ranges::find(from.outputs_, output, &Output::name);
  if (found == from.outputs_.end()) {
    std::vector<std::string> names;
    names.reserve(from.outputs_.size());
    for (const Output& each : from.outputs_) names.push_back(each.name);
    names.erase(names.begin());
    fail("step \"{}\" has no output \"{}\"; besides its own name it has: {}", from.step_.name, output,
         join(names, ", "));
  }
  from.dependants_.push_back(this);
  Edge& edge =
      *found->edges.emplace_back(std::make_unique<Edge>(Edge{&from, std::size_t(found - from.outputs_.begin()), this}));
  edge.positions.resize(found->fields.size());
  std::iota(edge.positions.begin(), edge.positions.end(), 0);
  return edge;
}

void Node::unite_inputs() {
  Schema& united = binding_.input;
  united = inputs_[0]->from->outputs_[inputs_[0]->output].fields;
  for (Edge* edge : std::span(inputs_).subspan(1)) {
    const Schema& fields = edge->from->outputs_[edge->output].fields;
    const auto mismatch = [&] {
      fail("its inputs differ: \"{}\" has {}, but \"{}\" has {}", inputs_[0]->from->step_.name, list_fields(united),
           edge->from->step_.name, list_fields(fields));
    };
    if (fields.size() != united.size()) mismatch();
    for (std::size_t i = 0; i < united.size(); ++i) {
      const auto position = step_.inputs_by_position ? i : data::find_field(fields, united[i].name);
      if (!position) mismatch();
      const Field& other = fields[edge->positions[i] = *position];
      const auto type = common_type(united[i].type, other.type);
      if (!type) {
        fail("its inputs differ: {} is {} in \"{}\", but {} in \"{}\"", united[i].name, data::type_name(united[i].type),
             inputs_[0]->from->step_.name, data::type_name(other.type), edge->from->step_.name);
      }
      united[i].origin = data::derived_from({united[i], other}, {});
      united[i].type = *type;
      united[i].nullable = united[i].nullable || other.nullable;
    }
  }
}

void Node::bind(const std::function<Node&(const std::string&)>& find, bool errors_routed) {
  const auto untyped = [&](const Inlet& inlet) { return find(inlet.step).fields() == nullptr; };
  if (std::ranges::any_of(step_.inputs, untyped) || std::ranges::any_of(step_.sides, untyped)) return;
  guard([&] {
    for (const Inlet& inlet : step_.inputs) inputs_.push_back(&connect(find(inlet.step), inlet.output));
    for (const Inlet& inlet : step_.sides) {
      Edge& edge = connect(find(inlet.step), inlet.output);
      edge.side = side_edges_.size();
      side_edges_.push_back(&edge);
      awaited_.push_back(edge.from);
      binding_.sides.push_back(edge.from->outputs_[edge.output].fields);
    }
    for (const std::string& name : step_.after) {
      awaited_.push_back(&find(name));
      find(name).dependants_.push_back(this);
    }
    binding_.has_input = !inputs_.empty();
    if (binding_.has_input) unite_inputs();
    errors_routed_ = errors_routed;
    binding_.keeps_rejects = errors_routed || step_.limit.count.value_or(0) > 0 || step_.limit.percent;
    binding_.rejected = binding_.input;
    try {
      outputs_.push_back({"", step_.op->bind(binding_)});
    } catch (const NotYetKnown&) {
      if (context_.checking()) return;
      throw;
    }
    for (const auto& [name, fields] : binding_.outputs) outputs_.push_back({name, fields});
    outputs_.push_back({kErrorOutput, binding_.rejected});
    for (const char* name : {"error_field", "error_code", "error_reason"}) {
      // A row may be on its second error route.
      for (Field& field : outputs_.back().fields) {
        if (field.name.ends_with(name) && context_.scope.dialect.empty() &&
            (field.name == name || field.name.starts_with("earlier_")))
          field.name.insert(0, "earlier_");
      }
      outputs_.back().fields.push_back({.name = name, .origin = data::derived_from({}, "the reason for a reject")});
    }
    for (Output& output : outputs_) output.needs.resize(output.fields.size());
    if (fields()->size() > data::kMaxFields) fail("it has more fields than the limit of {}", data::kMaxFields);
  });
}

void Node::prune() {
  if (tap) outputs_[0].needs.assign(outputs_[0].fields.size(), true);
  std::vector<Needs> used;
  for (const Output& output : std::span(outputs_).first(outputs_.size() - 1)) used.push_back(output.needs);
  input_needs_.assign(binding_.input.size(), true);
  std::vector<Needs> sides;
  sides.reserve(binding_.sides.size());
  for (const Schema& side : binding_.sides) sides.emplace_back(side.size(), true);
  step_.op->prune(used, input_needs_, sides);
  if (binding_.keeps_rejects) input_needs_.assign(binding_.input.size(), true);
  const auto ask = [](const Edge& edge, const Needs& needs) {
    for (std::size_t i = 0; i < needs.size(); ++i) {
      if (needs[i]) edge.from->outputs_[edge.output].needs[edge.positions[i]] = true;
    }
  };
  for (const Edge* edge : inputs_) ask(*edge, input_needs_);
  for (const Edge* edge : side_edges_) ask(*edge, sides[*edge->side]);
}

// A side, and the rows that wait for it, are held too.
int Node::memory_claims() const { return binding_.memory_claims + (step_.sides.empty() ? 0 : 1); }

}  // namespace etl::flow
