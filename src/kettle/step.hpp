#pragma once

// How a step of a transformation becomes an operator. Each file of steps makes them known with, at namespace scope,
//   const StepKinds kSorting{{"SortRows", translate_sort, Input::Needed, "No collator"}};

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "flow/graph.hpp"
#include "kettle/style.hpp"
#include "kettle_base/result.hpp"
#include "kettle_base/site.hpp"

namespace etl::kettle {

class LogTables;

// One run, preview or check of a transformation or of a mapping in it.
struct Run {
  Site& site;
  flow::Context& context;
  Element root;
  std::shared_ptr<Variables> variables;
  const Call& call;
  Result& result;  // steps add rows and files to it
  const flow::FlowCounts& counts;
  const LogTables* log = nullptr;  // only in a real run
  Run* caller = nullptr;           // the transformation that maps or executes this one
  std::string prefix;              // of its steps' names in the flow
  std::int64_t started = 0;        // as a Date
  std::map<std::string, std::int64_t> counters;
};

using Renames = std::vector<std::pair<std::string, std::string>>;

// What a translator is given. It outlives the operator, so it may be captured by reference.
struct Step {
  Run& run;
  Element xml;  // labelled, so xml.unsupported("...") names the step
  std::string name;
  std::shared_ptr<Variables> variables;
  std::vector<std::string> sources;  // the steps with an enabled hop to it
  bool handles_errors = false;       // it has an error hop
  int copy = 0;
  int copies = 1;
  Renames renames;  // for the ends of a mapping

  // The option, with its variables expanded. In a check some may have no value; see names_variable.
  std::string text(std::string_view path, std::string_view fallback = {}) const {
    return variables->expand(xml, path, fallback);
  }
  std::string expand(std::string_view text) const { return variables->expand(text); }
  // As in Kettle, what is not a number gives the fallback.
  std::int64_t integer(std::string_view path, std::int64_t fallback) const;
  bool checking() const { return run.context.checking(); }
  bool previewing() const { return run.context.previewing(); }
  void log(Level level, std::string_view message) const { run.site.log(level, name, message); }

  // The translator sets the rest.
  // Sources whose rows are complete before the first push, as Binding::sides. The others' rows are pushed.
  std::vector<std::string> sides;
  // Further outputs of the operator, each with the step that takes it. The main one goes down the other hops.
  std::vector<std::pair<std::string, std::string>> routes;
  std::vector<std::string> after;  // steps that must have finished first
  std::string error_code;          // Kettle's, such as SELECT001, in place of the operator's
  // Each row is dealt with by itself, or one copy reads all that several would, so that one does for all copies.
  bool one_copy_suffices = false;
  std::string code_separator;  // between the codes of a row that is rejected for several faults at once
};

// A step that needs input and can get none is left out, as are those that only it feeds.
enum class Input : std::uint8_t { Needed, Optional };

struct StepKind {
  std::string_view type;
  // Reads all options, for this is all that a check does. It touches no database or network. What stands in the way it
  // records with xml.unsupported, or throws. It may return null if the step gives no rows and has no known fields.
  flow::OperatorPtr (*translate)(Step& step);
  Input input = Input::Needed;
  std::string_view limits;  // for the manual's table: what is reported as unsupported
};

struct StepKinds {
  StepKinds(std::initializer_list<StepKind> kinds);
};

// Sets it for the step, its transformation and those that call it, and then in the jobs that `reach` takes in.
void set_variable(const Step& step, const std::string& name, const std::string& value, Reach reach);
// The text of the tag `name` in each element of a list, such as "fields/field".
std::vector<std::string> names_in(const Element& xml, std::string_view list, std::string_view name = "name");
LineCounts line_counts(const flow::StepCounts& counts);

// Not a type of Kettle's: what the step Sequence becomes if it asks a database.
inline constexpr std::string_view kDatabaseSequence = "SequenceFromDatabase";

// In any letter case; null if there is none.
const StepKind* find_step_kind(std::string_view type);
// The manual's table of steps, in Markdown.
std::string step_table();

}  // namespace etl::kettle
