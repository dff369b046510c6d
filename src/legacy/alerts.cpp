// Notifications become the users, groups and rules of "alerts".

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/machine.hpp"
#include "base/object_reader.hpp"
#include "base/text.hpp"
#include "home/alert_settings.hpp"
#include "legacy/job_files.hpp"

namespace etl::legacy {
namespace {

// The site's own sender takes a file with the number and the subject.
constexpr const char* kSendSms =
    R"(file=$(mktemp tmp/sms.XXXXXX) || exit; printf '%s\n' "$1" "$ETL_ALERT_SUBJECT" >"$file"; )"
    R"(perl bin/smssender.pl "$PWD/$file"; code=$?; rm -f "$file"; exit $code)";

std::vector<std::string> occasions_of(const std::string& timing) {
  if (timing == "D") return {"done"};
  if (timing == "F") return {"failed"};
  if (timing == "M") return {"late"};
  if (timing == "R") return {"corrupt", "duplicate", "bypass"};
  if (timing == "E") return {"rejects"};
  return {};
}

class AlertWriter {
 public:
  explicit AlertWriter(OldSite& site) : site_(site) {
    const std::string server = environment_value("AUTO_SMTP_SERVER", "localhost");
    smtp_ = {{"server", server.find(':') == std::string::npos ? server + ":25" : server},
             {"from", environment_value("AUTO_SENDER", "Automation@Server")}};
  }

  Json write() {
    for (Query row = site_.copy.query(
             "SELECT ETL_System, ETL_Job, DestType, iif(DestType = 'G', GroupName, UserName), Timing, Email, "
             "ShortMessage, coalesce(MessageSubject, MessageContent, nullif(AttachLog, 'N')) FROM ETL_Notification "
             "ORDER BY 1, 2");
         row.next();) {
      if (const OldJob* job = site_.job_in(row, 0, "ETL_Notification")) add(row, *job);
    }
    for (const std::string& name : with_own_text_) site_.report.add("message_text", name);
    if (rules_.empty()) return nullptr;
    // Recipients who follow the same jobs on the same occasion share a rule.
    std::map<std::pair<std::string, std::set<std::string>>, std::vector<std::string>> shared;
    for (const auto& [key, jobs] : rules_) shared[{key.first, jobs}].push_back(key.second);
    for (const auto& [key, to] : shared)
      alerts_["rules"].push_back({{"on", occasions_of(key.first)}, {"jobs", key.second}, {"to", to}});
    return alerts_;
  }

 private:
  void add(const Query& row, const OldJob& job) {
    if (occasions_of(row.text(4)).empty())
      return site_.report.add("bad_value", job.name, "a notification's timing, " + row.text(4));
    for (const bool sms : {false, true}) {
      if (row.text(sms ? 6 : 5) != "Y") continue;
      const std::string to = row.text(2) == "G" ? group(row.text(3), sms) : user(row.text(3), sms);
      if (!to.empty()) rules_[{row.text(4), to}].insert(job.name);
    }
    if (!row.is_null(7)) with_own_text_.insert(job.name);
  }

  // These two give the name to send to, or nothing if no one is reached. Mail and SMS are users of their own, because
  // a notification chooses between them.
  std::string user(const std::string& old_name, bool sms) {
    const std::string name = to_lower(old_name) + (sms ? " sms" : "");
    if (const auto known = reached_.find(name); known != reached_.end()) return known->second ? name : "";
    const std::string problem = add_user(old_name, name, sms);
    if (!problem.empty()) site_.report.add("recipient", old_name, problem);
    return (reached_[name] = problem.empty()) ? name : "";
  }

  std::string group(const std::string& old_name, bool sms) {
    const std::string name = "group " + to_lower(old_name) + (sms ? " sms" : "");
    if (const auto known = reached_.find(name); known != reached_.end()) return known->second ? name : "";
    std::set<std::string> members;
    for (Query row = site_.copy.query("SELECT UserName FROM ETL_GroupMember WHERE GroupName = ? ORDER BY 1", old_name);
         row.next();)
      members.insert(user(row.text(0), sms));
    members.erase("");
    if (members.empty()) {
      site_.report.add("recipient", old_name, fmt::format("no member of the group takes {}", sms ? "SMS" : "mail"));
    } else {
      alerts_["groups"][name] = members;
    }
    return (reached_[name] = !members.empty()) ? name : "";
  }

  // Returns what is wrong, if anything.
  std::string add_user(const std::string& old_name, const std::string& name, bool sms) {
    Query row = site_.copy.query("SELECT Status, Email, Mobile FROM ETL_User WHERE UserName = ?", old_name);
    if (!row.next()) return "there is no such user";
    if (row.text(0) != "1") return "the user is not active";
    if (row.is_null(sms ? 2 : 1)) return sms ? "there is no mobile number" : "there is no mail address";
    if (sms) {
      alerts_["users"][name]["command"] = Json::array({"sh", "-c", kSendSms, "sms", row.text(2)});
      return {};
    }
    std::string addresses = row.text(1);
    std::ranges::replace_if(addresses, [](char c) { return c == ';' || c == ','; }, ' ');
    const Json entry{{"mail", split_words(addresses)}};
    try {
      const Json trial{{"alerts", {{"smtp", smtp_}, {"users", {{name, entry}}}}}};
      AlertSettings::read(ObjectReader(trial, "etl.json", {"alerts"}), {});
    } catch (const Error& error) {
      return error.what();
    }
    alerts_["smtp"] = smtp_;
    alerts_["users"][name] = entry;
    return {};
  }

  OldSite& site_;
  Json smtp_;
  Json alerts_;
  std::map<std::string, bool> reached_;
  std::map<std::pair<std::string, std::string>, std::set<std::string>> rules_;  // jobs, by timing and recipient
  std::set<std::string> with_own_text_;
};

}  // namespace

Json make_alerts(OldSite& site) { return AlertWriter(site).write(); }

}  // namespace etl::legacy
