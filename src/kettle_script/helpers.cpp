#include "kettle_script/helpers.hpp"

#include <fcntl.h>

#include <algorithm>
#include <map>

#include "base/process.hpp"
#include "base/text.hpp"
#include "expression/regex.hpp"
#include "flow_files/document.hpp"
#include "flow_files/escapes.hpp"
#include "flow_script/script_rows.hpp"
#include "formats/encoding.hpp"
#include "kettle/values.hpp"
#include "kettle_base/paths.hpp"
#include "kettle_files/file_list.hpp"
#include "kettle_files/output_files.hpp"

namespace etl::kettle {
namespace {

using flow::ScriptEngine;
using flow::ScriptValue;
using Given = std::span<const ScriptValue>;

std::string text_given(Given given, std::size_t index) {
  return index < given.size() && given[index].index() > 0 ? flow::text_of(given[index]) : "";
}

double number_given(Given given, std::size_t index) {
  if (index >= given.size() || !std::holds_alternative<double>(given[index])) fail("a number or a date is needed");
  return std::get<double>(given[index]);
}

// Compiles what the arguments from the second on describe once, however many rows there are.
template <typename Make>
auto remembering(Make make) {
  return
      [make, known = std::make_shared<std::map<std::string, decltype(make(Given()))>>()](Given given) -> const auto& {
        const std::string key = text_given(given, 1) + '\n' + text_given(given, 2) + '\n' + text_given(given, 3);
        if (const auto found = known->find(key); found != known->end()) return found->second;
        if (known->size() > 1000) known->clear();
        return known->emplace(key, make(given)).first->second;
      };
}

masks::DateMask script_date_mask(Given given) {
  masks::DateMask mask(text_given(given, 1), {.lenient = true, .text_zone = text_given(given, 3)});
  const std::string locale = to_lower(text_given(given, 2));
  if (!locale.empty() && locale != "en" && locale != "us" && mask.depends_on_locale()) {
    fail("the names and weeks of the locale {} are not known", locale);
  }
  return mask;
}

masks::NumberMask script_number_mask(Given given) {
  const std::string locale = to_lower(text_given(given, 2));
  const auto among = [&](std::string_view list) { return flow::mentions(list, locale); };
  masks::NumberSymbols symbols;
  if (among("de es it pt nl da tr el id ro hr sl vi")) {
    symbols = {",", "."};
  } else if (among("fr ru pl cs sk fi sv no uk hu bg et lv lt")) {
    symbols = {",", "\xC2\xA0"};
  } else if (!locale.empty() && !among("en us gb zh ja ko th he")) {
    fail("the numbers of the locale {} are not known", locale);
  }
  return masks::NumberMask(text_given(given, 1), symbols, true);
}

// Java escapes with a backslash where we double the dollar sign.
std::string own_replacement(std::string_view java) {
  std::string own;
  for (std::size_t at = 0; at < java.size(); ++at) {
    const bool escaped = java[at] == '\\' && at + 1 < java.size();
    if (escaped) ++at;
    if (escaped && java[at] == '$') own += '$';
    own += java[at];
  }
  return own;
}

void add_conversions(ScriptEngine& engine) {
  engine.define("__formatDate", [&engine, mask = remembering(script_date_mask)](Given given) {
    std::string text;
    mask(given).format(engine.local_micros(number_given(given, 0)), text);
    return text;
  });
  engine.define("__parseDate", [&engine, mask = remembering(script_date_mask)](Given given) {
    std::int64_t micros = 0;
    const std::string text = text_given(given, 0);
    if (!mask(given).parse(text, micros)) fail("{} is not a date as {}", data::shown(text), text_given(given, 1));
    return engine.instant_of(micros);
  });
  engine.define("__formatNumber", [mask = remembering(script_number_mask)](Given given) {
    std::string text;
    mask(given).format_double(number_given(given, 0), text);
    return text;
  });
  engine.define("__parseNumber", [mask = remembering(script_number_mask)](Given given) {
    double number = 0;
    const std::string text = text_given(given, 0);
    if (!mask(given).parse_double(text, number))
      fail("{} is not a number as {}", data::shown(text), text_given(given, 1));
    return number;
  });
  engine.define("__javaDouble", [](Given given) { return java_text(number_given(given, 0)); });
  engine.define("__fitsEncoding", [](Given given) {
    std::string text;
    const std::string name = iconv_name(text_given(given, 1));
    return data::is_known_encoding(name) && data::Encoding(name).decode(text_given(given, 0), text);
  });
  const auto regex = remembering([](Given given) { return flow::Regex(text_given(given, 1)); });
  engine.define("__groups", [regex](Given given) -> ScriptValue {
    const std::string text = text_given(given, 0);
    flow::Regex::Groups groups;
    if (!regex(given).match_whole(text, groups)) return "null";
    std::string list = "[";
    for (std::size_t i = 1; i < groups.size(); ++i) {
      if (i > 1) list += ',';
      data::is_null(groups[i]) ? void(list += "null") : flow::append_json_text(list, groups[i]);
    }
    return list + "]";
  });
  engine.define("__replace", [regex](Given given) {
    return regex(given.first(2)).replace(text_given(given, 0), own_replacement(text_given(given, 2)), given.size() < 4);
  });
}

void add_surroundings(ScriptEngine& engine, const ScriptHost& host) {
  engine.define("getVariable", [&host](Given given) -> ScriptValue {
    if (auto value = host.variables->find(text_given(given, 0))) return std::move(*value);
    return given.size() > 1 ? flow::text_of(given[1]) : "";
  });
  engine.define("setVariable", [&host](Given given) {
    const std::size_t scope = std::string_view("npgrs").find(text_given(given, 2));
    if (given.size() != 3 || text_given(given, 2).size() != 1 || scope == std::string_view::npos) {
      fail("setVariable takes a name, a value, and one of the scopes s, r, p and g");
    }
    const auto reach = static_cast<Reach>(std::min<std::size_t>(scope, 3));
    const std::string name = text_given(given, 0);
    host.set_variable ? host.set_variable(name, flow::text_of(given[1]), reach)
                      : host.variables->set(name, flow::text_of(given[1]), reach);
    return ScriptValue();
  });
  engine.define("__expand", [&host](Given given) { return host.variables->expand(text_given(given, 0)); });
  engine.define("__log", [&host](Given given) {
    const std::size_t level = std::string_view("embldr").find(to_lower(text_given(given, 0)));
    if (level != std::string_view::npos)
      host.site.log(static_cast<Level>(level + 1), host.subject, text_given(given, 1));
    return ScriptValue();
  });
}

void add_files(ScriptEngine& engine, const ScriptHost& host) {
  const auto path = [&host](Given given, std::size_t index = 0) {
    return fs::absolute(in_any_case(host.site.path(text_given(given, index)))).lexically_normal();
  };
  const auto action = [&](const std::string& name, const std::function<ScriptValue(Given)>& act) {
    engine.define(name,
                  [&host, act](Given given) { return !host.may_act || host.may_act() ? act(given) : ScriptValue(); });
  };
  const auto is_free = [path](Given given) {
    return fs::is_regular_file(path(given)) && (text_given(given, 2) == "true" || !fs::exists(path(given, 1)));
  };
  engine.define("__fileFact", [path](Given given) -> ScriptValue {
    const auto fact = static_cast<FileFact>(number_given(given, 1));
    std::string scratch;
    const Cell cell = fs::exists(path(given)) ? file_fact(path(given), fact, scratch) : Cell{};
    if (cell.null) return {};
    if (type_of(fact) == ValueType::String) return std::string(cell.bytes);
    return static_cast<double>(fact == FileFact::Modified ? instant_of_date(cell.number) : cell.number);
  });
  engine.define("loadFileContent", [path](Given given) {
    return flow::whole_text({.path = path(given)}, given.size() > 1 ? iconv_name(text_given(given, 1)) : "UTF-8");
  });
  action("appendToFile", [path](Given given) {
    write_all(open_file(path(given), O_WRONLY | O_CREAT | O_APPEND).get(), text_given(given, 1), path(given));
    return ScriptValue();
  });
  action("touch", [path](Given given) {
    open_file(path(given), O_WRONLY | O_CREAT);
    fs::last_write_time(path(given), fs::file_time_type::clock::now());
    return ScriptValue();
  });
  action("deleteFile", [path](Given given) { return fs::is_regular_file(path(given)) && fs::remove(path(given)); });
  action("createFolder", [path](Given given) { return fs::create_directories(path(given)); });
  for (const bool moves : {false, true}) {
    action(moves ? "moveFile" : "copyFile", [=](Given given) {
      if (is_free(given)) transfer_file(path(given), path(given, 1), moves);
      return ScriptValue();
    });
  }
  // As in Java, the command is cut at white space, with no shell.
  action("execProcess", [](Given given) {
    const std::string command = text_given(given, 0);
    const auto words = split_words(command);
    if (words.empty()) fail("execProcess has no command");
    std::string output = run_program({.argv = {words.begin(), words.end()}}).out;
    if (!data::is_valid_utf8(output)) fail("the output of {} is not UTF-8", words[0]);
    std::erase_if(output, [](char c) { return c == '\n' || c == '\r'; });
    return output;
  });
}

}  // namespace

void add_helpers(ScriptEngine& engine, const ScriptHost& host) {
  add_conversions(engine);
  add_surroundings(engine, host);
  add_files(engine, host);
  engine.run(helpers_code(), "helpers.cpp");
}

bool script_acts(std::string_view code) {
  constexpr std::array kActions{"appendToFile", "touch",    "deleteFile", "createFolder",
                                "copyFile",     "moveFile", "execProcess"};
  const std::string bare = flow::bare_code(code);
  return std::ranges::any_of(kActions, [&](const char* name) { return flow::mentions(bare, name); });
}

void check_script(const Element& xml, std::string_view code, const std::string& name) {
  static const std::vector<std::pair<flow::Regex, std::string_view>> kObstacles{
      {flow::Regex(
           R"((?<![\w.$])((?:Packages|javax?|org\.(?:pentaho|apache|mozilla|json|w3c))(?:\.\w+)+|import(?:Package|Class)|JavaImporter))"),
       "Java in a script"},
      {flow::Regex(R"((?<![\w.$])(XML(?:List)?(?=\s*[(.])|for\s+each))"), "E4X in a script"},
      {flow::Regex(R"((?<![\w.$])(?<!function )(fireToDB|sendMail|resolveIP)\s*\()"), "the script function"},
      {flow::Regex(
           R"((?<![\w.$])(_step_(?!\.(?:get(?:Trans|TransMeta)\(\)\.)?(?:[gs]etVariable|getName|getStepname|environmentSubstitute)"
           R"(|log[A-Z]\w+|getLines(?:Read|Written))\()[\w.]*(?:\(\)[\w.]*)?))"),
       "Kettle's own objects in a script"}};
  const std::string bare = flow::bare_code(code);
  bool found = false;
  for (const auto& [pattern, what] : kObstacles) {
    if (flow::Regex::Groups groups; pattern.search(bare, groups)) {
      xml.unsupported(fmt::format("{} ({})", what, groups[1]));
      found = true;
    }
  }
  if (const auto error = found ? std::nullopt : ScriptEngine::syntax_error(code, name)) {
    xml.unsupported("a script that is not ECMAScript 5: " + *error);
  }
}

}  // namespace etl::kettle
