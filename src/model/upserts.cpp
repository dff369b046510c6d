#include "model/upserts.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

using Attachments = std::map<std::string, std::string>;

// As Kettle saves the steps, and the fields of a dimension, that overwrite by key.
constexpr std::array kKettleUpserts{"<type>InsertUpdate</type>", "<type>Update</type>",
                                    "<type>SynchronizeAfterMerge</type>", "<update>Update</update>",
                                    "<update>Punch through</update>"};

std::string lower_text(const Json& value) { return value.is_string() ? to_lower(value.get<std::string>()) : ""; }
Json member(const Json& object, const char* key) { return object.contains(key) ? object[key] : Json(); }

// With the business date in the key, each date has rows of its own.
bool key_has_date(const Json& step) {
  const std::string date_column = lower_text(member(step, "date_column"));
  return std::ranges::any_of(member(step, "key"), [&](const Json& part) {
    return part.is_string() &&
           (lower_text(part) == date_column || lower_text(part).find("${txdate}") != std::string::npos);
  });
}

bool overwrites_by_key(const Json& step) {
  if (step.contains("change_table")) {
    const std::string action(trim(lower_text(member(step, "action"))));
    return action != "'insert'" && action != "'i'" && !key_has_date(step);
  }
  return (member(step, "mode") == "upsert" || step.contains("type1")) && !key_has_date(step);
}

class FlowJudge {
 public:
  explicit FlowJudge(const Attachments& attachments) : attachments_(attachments) {}

  void read_steps(const Json& flow, const fs::path& folder) {
    for (const Json& step : flow.contains("steps") ? flow["steps"] : flow) {
      verdict.undoes_later_dates = verdict.undoes_later_dates || overwrites_by_key(step);
      if (step.contains("sql") || step.contains("call") || step.contains("operator")) verdict.repeatable = false;
      if (member(step, "subflow").is_string())
        read_file((folder / step["subflow"].get<std::string>()).lexically_normal());
    }
  }

  void read_file(const fs::path& name) {
    if (!seen_.insert(name).second) return;
    const auto found = attachments_.find(name);
    const std::string_view text = found != attachments_.end() ? found->second : std::string_view();
    try {
      read_steps(parse_user_json(text, name), name.parent_path());
    } catch (const Error&) {
      // It is one of Kettle's, or the plugin will report it.
      verdict.repeatable = false;
      for (const char* tag : kKettleUpserts) verdict.undoes_later_dates |= text.find(tag) != std::string_view::npos;
    }
  }

  GoingBack verdict{.repeatable = true};

 private:
  const Attachments& attachments_;
  std::set<fs::path> seen_;
};

}  // namespace

GoingBack judge_going_back(const Json& step, const Attachments& attachments) {
  const std::string plugin = step.value("plugin", "");
  if (plugin != "flow") return {overwrites_by_key(step), plugin == "load" || plugin == "copy" || plugin == "check"};
  FlowJudge judge(attachments);
  member(step, "file").is_string() ? judge.read_file(step["file"].get<std::string>()) : judge.read_steps(step, {});
  return judge.verdict;
}

}  // namespace etl
