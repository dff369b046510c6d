#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "flow/operator.hpp"

namespace etl::flow {

inline constexpr std::size_t kMaxSteps = 1000;
inline constexpr int kMaxFlowDepth = 32;
// The output that carries a step's rejected rows, with the texts error_field, error_code and error_reason added.
inline constexpr const char* kErrorOutput = "errors";

struct Inlet {
  std::string step;
  std::string output;  // empty is the main one
};

// With neither limit, a step whose errors are routed may reject any number of rows, and any other step none.
struct ErrorLimit {
  std::optional<std::int64_t> count;
  std::optional<double> percent;  // of the rows that it took or read; checked at its end
  std::int64_t percent_from = 0;  // if positive, also checked as it goes, from this many rows on
};

struct Step {
  std::string name;
  std::string kind;  // as shown to people
  OperatorPtr op;
  // Their rows are pushed as they come. Several must have the same fields, in any order, and types that unify.
  std::vector<Inlet> inputs;
  bool inputs_by_position = false;  // then just as many fields; the first gives the names
  std::vector<Inlet> sides;
  std::vector<std::string> after;  // steps that must have finished first
  ErrorLimit limit;
  bool hidden = false;  // plumbing of a front end, which the picture draws through
};

// Each output goes whole to every step that names it.
struct Graph {
  std::string name;
  std::vector<Step> steps;
};

struct StepCounts {
  std::int64_t in = 0;
  std::int64_t out = 0;
  std::int64_t rejected = 0;
  std::map<std::string, std::int64_t, std::less<>> others;  // from Port::count
};

// By step; kept up to date as the flow runs, so it tells how far one that failed had come.
using FlowCounts = std::map<std::string, StepCounts>;

// Throws for a circle, an unknown step or a name given twice.
void check_wiring(const Graph& graph);
// Calls each operator's `prepare`.
void prepare_flow(Graph& graph, Context& context);
// Types the flow and, unless the session is a check, runs it or shows the session's preview. It neither commits nor
// rolls back. A check passes over the steps that depend on what is NotYetKnown.
void run_flow(Graph graph, Context& context, FlowCounts* counts = nullptr);

// A flow as one operator of another. The pushed rows come out of the step `input` (a make_entrance, or empty for
// none), and the rows of the step `output` (or empty for none) are emitted. `context` is the inner flow's own.
OperatorPtr make_subflow(std::unique_ptr<Context> context, Graph graph, std::string input, std::string output);
OperatorPtr make_entrance();

}  // namespace etl::flow
