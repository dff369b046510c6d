#pragma once

// The functions that Kettle gives to scripts, for steps and job entries alike.

#include <functional>
#include <string>

#include "flow_script/script_engine.hpp"
#include "kettle_base/site.hpp"

namespace etl::kettle {

// It must outlive the engine, whose zone is the machine's.
struct ScriptHost {
  Site& site;
  std::string subject;  // of its lines in the log
  std::shared_ptr<Variables> variables;
  // By default, they are set in `variables`.
  std::function<void(const std::string& name, const std::string& value, Reach reach)> set_variable;
  // Asked before a file is changed or a program is run. If it says no, as in a preview, nothing is done.
  std::function<bool()> may_act;
};

void add_helpers(flow::ScriptEngine& engine, const ScriptHost& host);
// Records on `xml` what stands in the script's way: its syntax, Java classes, E4X and the few helpers that we lack.
void check_script(const Element& xml, std::string_view code, const std::string& name);
// Whether it names a helper that changes files or runs programs.
bool script_acts(std::string_view code);

// The parts that are written in JavaScript.
std::string_view helpers_code();
std::string_view row_objects_code();

}  // namespace etl::kettle
