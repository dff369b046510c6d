// The first line says what follows: ".json", ".ktr" or ".kjb" for such a file, or "flow" or "kettle" for one case as
// in tests/flow/cases or tests/kettle/cases. Each is checked. A case is also run, if its steps only compute.

#include "base/text.hpp"
#include "expression/conversion.hpp"
#include "flow/front_end.hpp"
#include "flow/registry.hpp"
#include "formats/encoding.hpp"
#include "fuzz/target.hpp"
#include "home/home.hpp"
#include "host/step_context.hpp"
#include "kettle/ktr_text.hpp"
#include "support/temp_folder.hpp"

namespace etl::fuzz {
namespace {

// None of these touches a file, a server or a program, or makes rows without end.
constexpr std::string_view kComputing =
    " calculate compare drop fail_if filter flatten group join limit lookup map parse_json parse_xml pass pivot rename"
    " rows select sequence sort split split_rows switch unique unpivot"
    " AddXML AggregateRows AnalyticQuery Append Calculator CheckSum ConcatFields Constant Denormaliser"
    " DetectEmptyStream DetectLastRow Dummy FieldSplitter FieldsChangeSequence FilterRows Flattener Formula GroupBy"
    " IfNull MemoryGroupBy MergeJoin MergeRows MultiwayMergeJoin Normaliser NullIf NumberRange RegexEval ReplaceString"
    " SampleRows SelectValues SetValueConstant SetValueField SortedMerge SplitFieldToRows3 StreamLookup StringCut"
    " StringOperations SwitchCase Unique UniqueRowsByHashSet Validator ValueMapper ";

struct GivenFlow {
  std::string ending;
  std::string text;
  bool only_computes = false;
};

bool computes(std::string_view kind) {
  return kind.find(' ') == kind.npos && kComputing.find(fmt::format(" {} ", kind)) != kComputing.npos;
}

GivenFlow flow_of_case(const std::string& kind, const Json& given) try {
  const Json& steps = given.at(kind == "flow" ? "flow" : "steps");
  if (!steps.is_array()) fail("a case needs a list of steps");
  if (kind == "flow") {
    const auto is_harmless = [](const Json& step) { return computes(flow::find_operator(step, "step").name); };
    return {".json", dump_json({{"steps", steps}}), std::ranges::all_of(steps, is_harmless)};
  }
  const auto is_harmless = [](const Json& step) { return step.contains("rows") || computes(step.value("type", "?")); };
  return {".ktr", test::ktr_text(given), std::ranges::all_of(steps, is_harmless)};
} catch (const std::exception& error) {
  fail("this is not a case: {}", error.what());
}

void check_shown_rows(const flow::Schema& fields, const flow::Chunk& chunk) {
  data::TextRowsBuilder builder;
  flow::spell_rows(chunk, fields, builder);
  data::TextRows rows;
  builder.lend(fields.size(), rows);
  require(rows.fields.size() == chunk.rows * fields.size(), "each row has all its fields");
  require(std::ranges::all_of(rows.fields, data::is_valid_utf8), "values are UTF-8");
}

bool try_flow(const GivenFlow& given, flow::Purpose purpose) {
  static const test::TempFolder kHome;
  static const Settings kSettings = Settings::load(Home(kHome.path()));
  const StepRequest request{.home = kHome.path()};
  data::StepContext step(request, kSettings, {[](std::string_view) {}, [](std::int64_t, double) {}});
  flow::Session session(step, purpose);
  session.chunk_rows = 2;
  std::vector<std::pair<flow::Schema, flow::Chunk>> shown;
  session.preview.show = [&](const flow::Schema& fields, const flow::Chunk& rows) { shown.emplace_back(fields, rows); };
  flow::Context context{session, {step.parameters}, kHome.path()};
  const flow::FlowFile file{kHome.path() / ("main" + given.ending), given.text};
  const flow::FrontEnd& front_end = flow::front_end_of(file.path);
  if (purpose == flow::Purpose::Check) return front_end.check(file, context).empty();
  front_end.run(file, context);
  for (const auto& [fields, rows] : shown) {
    if (rows.rows > 0) check_shown_rows(fields, rows);
  }
  return true;
}

bool fuzz_flow_file(std::string_view input) {
  // A stored file is in UTF-8.
  if (!data::is_valid_utf8(input)) return false;
  const std::string kind(take_line(input));
  const GivenFlow given = kind == "flow" || kind == "kettle" ? flow_of_case(kind, parse_user_json(input, "case"))
                                                             : GivenFlow{kind, std::string(input)};
  return try_flow(given, flow::Purpose::Check) && (!given.only_computes || try_flow(given, flow::Purpose::Preview));
}

const bool kFlowFileAdded = add_target("flow_file", fuzz_flow_file);

}  // namespace
}  // namespace etl::fuzz
