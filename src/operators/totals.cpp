#include "operators/totals.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

#include "base/text.hpp"
#include "expression/syntax.hpp"
#include "operators/accumulators.hpp"
#include "rows/origin.hpp"

namespace etl::flow {
namespace {

using TotalSettings = std::vector<std::string>;

struct Counting {
  using State = std::int64_t;

  static std::size_t add(State& state, const Cell& /*cell*/) { return ++state, 0; }
  static Cell result(const State& state, std::string& /*scratch*/) { return Cell::of_number(state); }
};

struct CountingDistinct {
  // Most groups have few values, and the smallest hash table takes a kilobyte.
  static constexpr std::size_t kFew = 8;
  struct State {
    std::vector<std::string> first;
    std::unique_ptr<boost::unordered_flat_set<std::string>> more;
  };

  std::size_t add(State& state, const Cell& cell) const {
    std::string key(cell.bytes);
    // One number has many spellings.
    if (kind == Kind::WideDecimal && key.find('.') != std::string::npos) key.erase(key.find_last_not_of('0') + 1);
    if (kind == Kind::WideDecimal && key.ends_with('.')) key.pop_back();
    const std::int64_t number = kind == Kind::Float ? Cell::of_real(cell.real() + 0.0).number : cell.number;
    if (kind < Kind::WideDecimal) key.assign(reinterpret_cast<const char*>(&number), sizeof number);
    if (std::ranges::find(state.first, key) != state.first.end()) return 0;
    // Either kind of container keeps up to as much room again.
    const std::size_t held = 2 * sizeof(std::string) + cell.bytes.size();
    if (state.first.size() < kFew) return state.first.push_back(std::move(key)), held;
    if (!state.more) state.more = std::make_unique<boost::unordered_flat_set<std::string>>();
    return state.more->insert(std::move(key)).second ? held : 0;
  }
  static Cell result(const State& state, std::string& /*scratch*/) {
    return Cell::of_number(std::ssize(state.first) + (state.more ? std::ssize(*state.more) : 0));
  }

  Kind kind;
};

enum class Pick : std::uint8_t { First, Last, Least, Greatest };

// Keeps one of the group's values.
template <typename Value>
struct Picking {
  struct State {
    Value value{};
    bool seen = false;
    bool null = true;
  };

  static Cell kept(const State& state) {
    if constexpr (std::is_integral_v<Value>) {
      return {state.null, state.value};
    } else {
      return {state.null, 0, state.value};
    }
  }
  std::size_t add(State& state, const Cell& cell) const {
    if (state.seen && pick == Pick::First) return 0;
    if (state.seen && pick != Pick::Last && compare_cells(cell, kept(state), kind) != (pick == Pick::Least ? -1 : 1))
      return 0;
    const std::size_t held = state.seen ? 0 : cell.bytes.size();
    state.seen = true;
    state.null = cell.null;
    if constexpr (std::is_integral_v<Value>) {
      state.value = cell.number;
    } else {
      state.value = cell.bytes;
    }
    return held;
  }
  static Cell result(const State& state, std::string& /*scratch*/) { return kept(state); }

  Pick pick;
  Kind kind;
};

template <typename Value>
struct PickingEvenNull : Picking<Value> {
  static constexpr bool kTakesNulls = true;
};

template <template <typename> class Rule, Pick kPick>
Aggregate picked(const Type& argument, const TotalSettings& /*settings*/) {
  Rule<std::string> of_bytes{};
  Rule<std::int64_t> of_numbers{};
  of_bytes.pick = of_numbers.pick = kPick;
  of_bytes.kind = of_numbers.kind = argument.kind;
  return argument.holds_bytes() ? aggregate_by(argument, of_bytes) : aggregate_by(argument, of_numbers);
}

struct Listing {
  using State = std::optional<std::string>;

  std::size_t add(State& state, const Cell& cell) const {
    std::string scratch;
    const std::string_view text = cell_text(cell, type, scratch);
    (state ? state->append(separator) : state.emplace()).append(text);
    return separator.size() + text.size();
  }
  static Cell result(const State& state, std::string& /*scratch*/) { return state ? Cell::of_bytes(*state) : Cell{}; }

  Type type;
  std::string separator;
};

struct AggregateSpec {
  std::string_view name;
  std::size_t least;  // arguments
  std::size_t most;
  AggregateMaker make;
};

const std::array<AggregateSpec, 15> kAggregates{{
    {"count", 0, 1, [](const Type&, const TotalSettings&) { return aggregate_by(kInteger, Counting{}); }},
    {"count_distinct", 1, 1,
     [](const Type& type, const TotalSettings&) { return aggregate_by(kInteger, CountingDistinct{type.kind}); }},
    {"sum", 1, 1, sum_of},
    {"avg", 1, 1, average_of},
    {"min", 1, 1, picked<Picking, Pick::Least>},
    {"max", 1, 1, picked<Picking, Pick::Greatest>},
    {"first", 1, 1, picked<Picking, Pick::First>},
    {"last", 1, 1, picked<Picking, Pick::Last>},
    {"first_value", 1, 1, picked<PickingEvenNull, Pick::First>},
    {"last_value", 1, 1, picked<PickingEvenNull, Pick::Last>},
    {"list", 1, 2,
     [](const Type& type, const TotalSettings& given) {
       return aggregate_by(kText, Listing{type, given.empty() ? "," : given[0]});
     }},
    {"stddev", 1, 1, sample_deviation_of},
    {"stddev_pop", 1, 1, whole_deviation_of},
    {"median", 1, 1, percentile_of},
    {"percentile", 2, 3, percentile_of},
}};

const AggregateSpec& find_aggregate(const Expression& call) {
  const Syntax& syntax = call.syntax();
  const auto* found = std::ranges::find(kAggregates, syntax.text, &AggregateSpec::name);
  if (syntax.form != Syntax::Form::Call || found == kAggregates.end()) {
    std::vector<std::string> names;
    names.reserve(kAggregates.size());
    for (const AggregateSpec& each : kAggregates) names.emplace_back(each.name);
    fail("{} is not a total; it must be one call of: {}", data::shown(call.text()), join(names, ", "));
  }
  if (syntax.arguments.size() < found->least || syntax.arguments.size() > found->most) {
    fail("{} has the wrong number of arguments", data::shown(call.text()));
  }
  return *found;
}

}  // namespace

Total::Total(const Assignment& assignment) : name_(assignment.name), call_(assignment.value) {
  find_aggregate(call_);
  if (name_.empty()) fail("{0} needs a name, as in \"total = {1}\"", data::shown(call_.text()), call_.text());
}

BoundTotal Total::bind(const Schema& input, const Scope& scope) const {
  const std::vector<Syntax>& arguments = call_.syntax().arguments;
  const Syntax every_row{Syntax::Form::Boolean, "true"};
  const BoundExpression argument =
      Expression(std::make_shared<Syntax>(arguments.empty() ? every_row : arguments[0]), call_.text())
          .bind(input, scope);
  try {
    TotalSettings settings;
    for (std::size_t i = 1; i < arguments.size(); ++i) {
      const Syntax& setting = arguments[i];
      if (setting.form < Syntax::Form::Number || setting.form > Syntax::Form::Parameter)
        fail("argument {} must be fixed", i + 1);
      settings.push_back(setting.form == Syntax::Form::Parameter ? parameter_value(setting.text, scope) : setting.text);
    }
    const Aggregate aggregate = find_aggregate(call_).make(argument.type(), settings);
    Field field{name_, aggregate.result, true,
                data::derived_from({argument.field()}, argument.position() ? call_.text() : "")};
    if (aggregate.result == argument.type() && !call_.syntax().text.starts_with("count"))
      field.style = argument.field().style;
    return {std::move(field), argument, aggregate.start};
  } catch (const NotYetKnown&) {
    throw;
  } catch (const Error& error) {
    fail("in {}: {}", data::shown(call_.text()), error.what());
  }
}

}  // namespace etl::flow
