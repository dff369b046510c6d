#include "kettle/plan.hpp"

#include <set>

#include "base/text.hpp"
#include "kettle/wiring.hpp"

namespace etl::kettle {
namespace {

constexpr int kMostCopies = 256;

Renames read_renames(const Element& definition) {
  Renames renames;
  for (const Element& each : definition.list("connector"))
    renames.emplace_back(each.text("parent"), each.text("child"));
  return renames;
}

// Kettle runs the steps of enabled hops, and those that are drawn with no hop at all.
std::vector<Element> steps_in_use(const Element& root) {
  std::map<std::string, bool> enabled;
  for (const Element& hop : root.list("order/hop")) {
    for (const char* end : {"from", "to"}) enabled[hop.text(end)] |= hop.flag("enabled", true);
  }
  std::vector<Element> steps;
  for (const Element& step : root.list("step")) {
    const auto hop = enabled.find(step.text("name"));
    if (hop == enabled.end() ? step.flag("GUI/draw", true) : hop->second)
      steps.push_back(step.labelled(fmt::format("step \"{}\"", step.text("name"))));
  }
  return steps;
}

}  // namespace

Element load_called(const Run& run, const Element& step, std::string_view name_tag, std::string_view extension) {
  try {
    return Element::load(run.site.called_file(step, name_tag, extension, *run.variables));
  } catch (const Error& error) {
    const std::string place = step.text("filename") + step.text("directory_path") + step.text(name_tag);
    // A caller may give any variable another value, but for the file's own folder.
    std::string_view rest = place;
    if (rest.starts_with("${Internal.")) rest.remove_prefix(2);
    if (!run.context.checking() || !names_variable(rest)) step.unsupported(error.what());
    return {};
  }
}

std::shared_ptr<Variables> called_scope(const Run& run, const Element& parameters, const Element& called,
                                        ParameterMap given) {
  if (parameters.flag("inherit_all_vars", true)) {
    for (const auto& [name, fallback] : declared_parameters(called)) {
      if (const auto value = run.variables->find(name)) given.emplace(name, *value);
    }
    return Variables::of(called, run.variables, given);
  }
  return Variables::of(called, run.site.variables(), given);
}

void adopt_obstacles(const Element& step, const Element& called) {
  for (const std::string& obstacle : called.obstacles())
    step.unsupported(fmt::format("in {}, {}", called.file().filename().native(), obstacle));
}

std::size_t Plan::add_node(Run& run, const Element& xml) {
  if (nodes_.size() >= flow::kMaxSteps) fail("with its mappings, it has more than {} steps", flow::kMaxSteps);
  Node node{&run, xml, xml.text("name")};
  const std::int64_t copies = parse_integer(trim(run.variables->expand(xml, "copies"))).value_or(1);
  if (copies > kMostCopies) xml.unsupported(fmt::format("more than {} copies", kMostCopies));
  node.copies = static_cast<int>(std::clamp<std::int64_t>(copies, 1, kMostCopies));
  node.distributes = xml.flag("distribute", true);
  for (const Element& handler : run.root.list("step_error_handling/error")) {
    if (handler.text("source_step") == node.name && handler.flag("is_enabled")) node.on_error = handler;
  }
  if (!same_name(xml.word("partitioning/method", "none"), "none")) xml.unsupported("partitioning");
  xml.refuse_text("custom_distribution", "a plugin that distributes rows");
  if (xml.child("remotesteps/input/remotestep") || xml.child("remotesteps/output/remotestep"))
    xml.unsupported("remote steps");
  nodes_.push_back(std::move(node));
  return nodes_.size() - 1;
}

Plan::Names Plan::read(Run& run, int depth) {
  Names names;
  std::map<std::string, Ends> ends;
  for (const Element& xml : steps_in_use(run.root)) {
    const std::string name = xml.text("name");
    const std::string type = xml.word("type");
    if (ends.contains(name)) {
      xml.unsupported("two steps have this name");
      continue;
    }
    std::optional<Ends> mapped;
    if (same_name(type, "Mapping") || same_name(type, "SimpleMapping")) mapped = read_mapping(run, xml, depth);
    if (!mapped) names[name] = add_node(run, xml);
    ends[name] = mapped ? *mapped : Ends{{{"", names[name]}}, {{"", names[name]}}};
  }
  std::set<std::pair<std::string, std::string>> seen;
  for (const Element& hop : run.root.list("order/hop")) {
    const std::string from = hop.text("from");
    const std::string to = hop.text("to");
    if (!hop.flag("enabled", true) || !ends.contains(from) || !ends.contains(to) || !seen.emplace(from, to).second)
      continue;
    for (const auto& [taker, source] : ends[from].exits) {
      for (const auto& [giver, target] : ends[to].entries) {
        if ((taker.empty() || taker == to) && (giver.empty() || giver == from))
          hops_.push_back({source, target, from, to});
      }
    }
  }
  return names;
}

std::optional<std::size_t> Plan::mapping_end(const Names& inner, std::string_view type, const std::string& name) const {
  std::vector<std::size_t> found;
  for (const auto& [each, node] : inner) {
    if (!same_name(nodes_[node].xml.word("type"), type)) continue;
    if (each == name) return node;
    found.push_back(node);
  }
  return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

std::optional<Plan::Ends> Plan::read_mapping(Run& run, const Element& xml, int depth) {
  if (depth >= flow::kMaxFlowDepth) fail("mappings are nested more than {} deep", flow::kMaxFlowDepth);
  if (parse_integer(xml.word("copies")).value_or(1) > 1) xml.unsupported("copies of a mapping");
  if (!xml.child("mappings")) xml.unsupported("a mapping in the format of Kettle 2");
  const Element root = load_called(run, xml, "trans_name", ".ktr");
  if (!root) return std::nullopt;
  ParameterMap given;
  for (const Element& each : xml.list("mappings/parameters/variablemapping"))
    given[each.word("variable")] = run.variables->expand(each, "input");
  Run& inner = mappings_.emplace_back(run);
  inner.root = root;
  inner.variables = called_scope(run, xml.child("mappings/parameters"), root, given);
  inner.caller = &run;
  inner.prefix = run.prefix + xml.text("name") + "/";
  const Names names = read(inner, depth + 1);
  calls_.emplace_back(xml, root);

  Ends ends;
  Renames undone;
  const auto end_of = [&](std::string_view type, const std::string& name) {
    const auto node = mapping_end(names, type, name);
    if (!node && !name.empty()) xml.unsupported(fmt::format("the mapping has no {} step \"{}\"", type, name));
    return node;
  };
  for (const Element& input : xml.list("mappings/input/mapping")) {
    const auto node = end_of("MappingInput", input.text("output_step"));
    if (!node) continue;
    ends.entries.emplace_back(input.text("input_step"), *node);
    nodes_[*node].renames = read_renames(input);
    if (!input.flag("rename_on_output")) continue;
    for (const auto& [outside, inside] : nodes_[*node].renames) undone.emplace_back(inside, outside);
  }
  for (const Element& output : xml.list("mappings/output/mapping")) {
    const auto node = end_of("MappingOutput", output.text("input_step"));
    if (!node) continue;
    ends.exits.emplace_back(output.text("output_step"), *node);
    nodes_[*node].renames = undone;
    for (const auto& rename : read_renames(output)) nodes_[*node].renames.push_back(rename);
    nodes_[*node].distributes = xml.flag("distribute", true);
  }
  return ends;
}

flow::Graph Plan::translate() {
  flow::Graph graph = wire(nodes_, hops_, steps_);
  for (const auto& [step, called] : calls_) adopt_obstacles(step, called);
  return graph;
}

}  // namespace etl::kettle
