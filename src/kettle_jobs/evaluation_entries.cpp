// The entries that test a value: simply, or by JavaScript.

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "flow_script/script_engine.hpp"
#include "kettle_base/paths.hpp"
#include "kettle_jobs/comparison.hpp"
#include "kettle_script/helpers.hpp"
#include "masks/date_mask.hpp"

namespace etl::kettle {
namespace {

bool text_passes(const Entry& entry, const std::string& value, bool is_unset) {
  const std::string other = entry.text("comparevalue");
  const std::string condition = to_lower(entry.xml.word("successcondition", "equal"));
  if (condition == "equal") return value == other || (other.empty() && is_unset);
  if (condition == "different") return value != other;
  if (condition == "regexp") return flow::Regex(other).matches_whole(value);
  const bool wanted = !condition.starts_with("not");
  if (condition.ends_with("contains")) return (value.find(other) != std::string::npos) == wanted;
  if (condition.ends_with("inlist"))
    return std::ranges::any_of(split(other, ','), [&](auto item) { return trim(item) == value; }) == wanted;
  return (condition.find("end") != std::string::npos ? value.ends_with(other) : value.starts_with(other)) == wanted;
}

bool value_passes(const Entry& entry, const std::string& value, bool is_unset) {
  const std::string type = to_lower(entry.xml.word("fieldtype"));
  if (type == "number") return number_passes(entry, read_number(value), read_number);
  if (type == "boolean") {
    const std::string word = to_lower(value);
    const bool truth = word == "y" || word == "yes" || word == "true" || word == "1";
    return truth == !same_name(entry.xml.word("successbooleancondition"), "false");
  }
  if (type != "datetime") return text_passes(entry, value, is_unset);
  const masks::DateMask mask(entry.text("mask", "M/d/yy h:mm a"), {.lenient = true});
  const auto read_date = [&](std::string_view text) {
    std::int64_t micros = 0;
    if (!mask.parse(text, micros)) fail(R"("{}" is not a date of the form {})", text, mask.pattern());
    return static_cast<double>(micros) / 1000;
  };
  return number_passes(entry, read_date(value), read_date);
}

void run_simple_evaluation(Entry& entry) {
  bool passes = false;
  if (same_name(entry.xml.word("valuetype"), "variable")) {
    std::string written = entry.xml.word("variablename");
    if (written.empty()) fail("no variable is named");
    if (!names_variable(written)) written = "${" + written + "}";
    const std::string value = entry.variables.expand(written);
    const bool is_unset = value == written;
    passes = entry.xml.flag("successwhenvarset") ? !is_unset : value_passes(entry, value, is_unset);
  } else {
    if (entry.result.rows.empty()) fail("there is no result row to evaluate");
    passes = value_passes(entry, field_text(entry.result.rows[0], entry.word("fieldname")), false);
  }
  if (!passes) entry.deny("the condition does not hold");
}

// Kettle's Java objects, as far as scripts use them.
constexpr std::string_view kJobObjects = R"js(
(function (global, given) {
  function list(items) {
    items.size = function () { return items.length; };
    items.isEmpty = function () { return items.length === 0; };
    items.get = function (i) { return items[i]; };
    return items;
  }
  function row(values) {
    function at(field) {
      var i = typeof field === 'number' ? field : values.names.indexOf(String(field).toLowerCase());
      if (i < 0 || i >= values.texts.length) throw new Error('the row has no field ' + field);
      return i;
    }
    function getter(make) {
      return function (field, otherwise) {
        var i = at(field);
        return values.exact[i] === null ? otherwise : make(values.exact[i], values.texts[i]);
      };
    }
    return {
      size: function () { return values.texts.length; },
      getString: getter(function (exact, text) { return text; }),
      getInteger: getter(function (exact) { return Math.round(Number(exact)); }),
      getNumber: getter(function (exact) { return Number(exact); }),
      getBoolean: getter(function (exact) { return /^(y|yes|true|1)$/i.test(exact); })
    };
  }
  function constant(value) { return function () { return value; }; }
  global.rows = list(given.rows.map(row));
  global.is_windows = false;
  global.nr = given.nr;
  var result = global.previous_result = {
    getRows: constant(global.rows), getResult: constant(given.result), getEntryNr: constant(given.nr),
    getResultFilesList: constant(list(given.files.map(function (file) {
      return {getFile: constant({toString: constant(file.uri), getName: constant({
        getBaseName: constant(file.name), getPath: constant(file.path), getURI: constant(file.uri)})})};
    })))
  };
  result.getResultFiles = result.getResultFilesList;
  given.counts.forEach(function (count) {
    global[count[0]] = count[2];
    result[count[1]] = constant(count[2]);
  });
  global.parent_job = {getVariable: _get, setVariable: _set, getJobname: constant(given.name), getName: constant(given.name),
                       getParameterValue: _get, environmentSubstitute: _expand};
  global._entry_ = {getVariable: _get, environmentSubstitute: _expand, logBasic: _log, logMinimal: _log, logError: _log};
})(this, JSON.parse(_given));
)js";

Json script_input(const Entry& entry) {
  const Result& result = entry.result;
  Json rows = Json::array();
  for (const ResultRow& row : result.rows) {
    Json& added = rows.emplace_back(Json{{"names", Json::array()}, {"exact", Json::array()}, {"texts", Json::array()}});
    for (std::size_t i = 0; i < row.values.size(); ++i) {
      added["names"].push_back(to_lower((*row.fields)[i].name));
      added["exact"].push_back(row.values[i] ? Json(*row.values[i]) : Json());
      added["texts"].push_back(row.text(i));
    }
  }
  Json files = Json::array();
  for (const ResultFile& file : result.files)
    files.push_back({{"uri", file_uri(file.path)}, {"name", file.path.filename()}, {"path", file.path}});
  const Json counts{{"errors", "getNrErrors", result.errors},
                    {"lines_input", "getNrLinesInput", result.lines.input},
                    {"lines_output", "getNrLinesOutput", result.lines.output},
                    {"lines_updated", "getNrLinesUpdated", result.lines.updated},
                    {"lines_rejected", "getNrLinesRejected", result.lines.rejected},
                    {"lines_read", "getNrLinesRead", result.lines.read},
                    {"lines_written", "getNrLinesWritten", result.lines.written},
                    {"lines_deleted", "getNrLinesDeleted", result.lines.deleted},
                    {"files_retrieved", "getNrFilesRetrieved", result.files_retrieved},
                    {"exit_status", "getExitStatus", result.exit_status}};
  return {{"rows", rows},       {"files", files},         {"counts", counts},
          {"nr", entry.number}, {"name", entry.job.name}, {"result", entry.came_true}};
}

void run_script(Entry& entry) {
  using flow::ScriptValue;
  using Arguments = std::span<const ScriptValue>;
  const auto text = [](Arguments given, std::size_t i) {
    return i < given.size() && given[i].index() != 0 ? std::optional(flow::text_of(given[i])) : std::nullopt;
  };
  flow::ScriptEngine engine(flow::ScriptEngine::Zone::Machine);
  engine.define("_get", [&](Arguments given) {
    const std::optional<std::string> value = entry.variables.find(text(given, 0).value_or(""));
    return value ? ScriptValue(*value) : given.size() > 1 ? given[1] : ScriptValue();
  });
  engine.define("_set", [&](Arguments given) {
    return entry.variables.set(text(given, 0).value_or(""), text(given, 1)), ScriptValue();
  });
  engine.define("_expand",
                [&](Arguments given) { return ScriptValue(entry.variables.expand(text(given, 0).value_or(""))); });
  engine.define("_log",
                [&](Arguments given) { return entry.log(Level::Basic, text(given, 0).value_or("")), ScriptValue(); });
  engine.set("_given", dump_json(script_input(entry)));
  engine.run(kJobObjects, "Kettle's objects");
  entry.result.errors = 0;
  engine.set("_value", engine.run(entry.xml.text("script"), "the script"));
  if (!std::get<bool>(engine.run("!!_value", "the result"))) entry.deny("the script gives false");
}

void check_job_script(const Element& xml) {
  const std::string script = xml.text("script");
  check_script(xml, script, "the script");
  static const flow::Regex java(
      R"(\bparent_job\.(?!(?:[gs]etVariable|getJobname|getName|getParameterValue|environmentSubstitute)\b)\w+|)"
      R"(\bprevious_result\.(?!get(?:Nr\w+|Rows|Result|EntryNr|ExitStatus|ResultFiles|ResultFilesList)\b)\w+)");
  if (flow::Regex::Groups found; java.search(script, found)) xml.unsupported(fmt::format("Java's {}", found[0]));
}

const EntryKinds kEvaluationEntries{
    {"SIMPLE_EVAL",
     "Simple evaluation",
     run_simple_evaluation,
     {{"valuetype", {"field", "variable"}},
      {"fieldtype", {"string", "number", "datetime", "boolean"}},
      {"successcondition",
       {"equal", "different", "contains", "notcontains", "startswith", "notstatwith", "endswith", "notendwith",
        "regexp", "inlist", "notinlist"}},
      number_condition_limit()}},
    {"EVAL", "JavaScript", run_script, {}, check_job_script, "Java classes; changing the previous result", true}};

}  // namespace
}  // namespace etl::kettle
