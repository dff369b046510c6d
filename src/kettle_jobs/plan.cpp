#include "kettle_jobs/plan.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "kettle_base/log_table.hpp"
#include "kettle_base/paths.hpp"
#include "kettle_jobs/job.hpp"

namespace etl::kettle {
namespace {

using EntryKey = std::pair<std::string, int>;

std::map<std::string, EntryKind>& entry_kinds() {
  static std::map<std::string, EntryKind> kinds;
  return kinds;
}

EntryKey entry_key(const Element& xml, std::string_view name, std::string_view number) {
  return {to_lower(xml.word(name)), xml.small_integer(number)};
}

bool names_local_file(const Element& xml, const Element& parent) {
  const std::string tag = to_lower(xml.tag());
  return tag.find("filename") != std::string::npos || tag.find("folder") != std::string::npos ||
         tag == "targetdirectory" || tag == "localdirectory" || tag == "sourcedirectory" ||
         (tag == "name" && same_name(parent.tag(), "field"));
}

void check_file_names(const Element& parent) {
  for (const Element& xml : parent.children()) {
    check_file_names(xml);
    if (!names_local_file(xml, parent)) continue;
    const std::string text = xml.word();
    const std::size_t start = text.starts_with("EMPTY_") ? text.find('-', text.find('-') + 1) + 1 : 0;
    if (const std::string scheme = foreign_scheme(text.substr(start)); !scheme.empty())
      xml.unsupported(fmt::format("a file named with {}: ({})", scheme, xml.tag()));
  }
}

void check_limit(const Element& xml, const Limit& limit) {
  const std::string value = xml.word(limit.tag);
  if (value.empty() || std::ranges::any_of(limit.allowed, [&](auto each) { return same_name(each, value); })) return;
  xml.unsupported(limit.what.empty() ? fmt::format("option {} = {}", limit.tag, value)
                                     : fmt::format("{} ({})", limit.what, limit.tag));
}

PlannedEntry plan_entry(const Element& element) {
  PlannedEntry entry{.name = element.word("name"), .copy = element.small_integer("nr")};
  entry.xml = element.labelled(fmt::format("entry \"{}\"", entry.name));
  const auto found = entry_kinds().find(to_upper(element.word("type")));
  if (found == entry_kinds().end()) {
    entry.xml.unsupported("the type " + element.word("type", "(none)"));
    return entry;
  }
  entry.kind = &found->second;
  for (const Limit& limit : entry.kind->limits) check_limit(entry.xml, limit);
  if (entry.kind->check != nullptr) entry.kind->check(entry.xml);
  check_file_names(entry.xml);
  return entry;
}

Hop::When hop_condition(const Element& hop) {
  if (hop.flag("unconditional")) return Hop::When::Always;
  return hop.flag("evaluation", true) ? Hop::When::True : Hop::When::False;
}

}  // namespace

EntryKinds::EntryKinds(std::initializer_list<EntryKind> kinds) {
  for (const EntryKind& kind : kinds) entry_kinds().emplace(kind.type, kind);
}

std::vector<PlannedEntry> plan_job(const Element& root) {
  if (!same_name(root.tag(), "job")) fail("{} is not a Kettle job: it holds <{}>", root.file().native(), root.tag());
  LogTables::check(root);
  std::map<EntryKey, Element> written;
  std::map<EntryKey, std::size_t> positions;
  std::vector<PlannedEntry> plan;
  for (const Element& xml : root.list("entries/entry")) {
    if (!written.emplace(entry_key(xml, "name", "nr"), xml).second)
      root.unsupported(fmt::format("two entries are called \"{}\"", xml.word("name")));
    if (plan.empty() && same_name(xml.word("type"), "SPECIAL") && xml.flag("start")) {
      positions[entry_key(xml, "name", "nr")] = 0;
      plan.push_back(plan_entry(xml));
    }
  }
  if (plan.empty()) root.unsupported("the job has no start entry");
  std::multimap<EntryKey, Element> hops;
  for (const Element& hop : root.list("hops/hop")) {
    if (!hop.flag("enabled", true)) continue;
    hops.emplace(entry_key(hop, "from", "from_nr"), hop);
    for (const std::string end : {"from", "to"}) {
      if (!written.contains(entry_key(hop, end, end + "_nr")))
        root.unsupported(fmt::format("a hop names the entry \"{}\", which is not there", hop.word(end)));
    }
  }
  for (std::size_t from = 0; from < plan.size(); ++from) {
    for (auto [hop, end] = hops.equal_range(entry_key(plan[from].xml, "name", "nr")); hop != end; ++hop) {
      const auto target = written.find(entry_key(hop->second, "to", "to_nr"));
      if (target == written.end()) continue;
      const auto [position, added] = positions.emplace(target->first, plan.size());
      if (added) plan.push_back(plan_entry(target->second));
      plan[from].hops.push_back({position->second, hop_condition(hop->second)});
    }
  }
  return plan;
}

void check_job(const Element& root) { plan_job(root); }

std::string entry_support_table() {
  std::string table = "| Type | Entry | Reported as unsupported |\n|---|---|---|\n";
  for (const auto& [type, kind] : entry_kinds()) {
    std::vector<std::string> reported;
    for (const Limit& limit : kind.limits) {
      if (!limit.what.empty() && std::ranges::count(reported, limit.what) == 0) reported.emplace_back(limit.what);
    }
    if (!kind.checked.empty()) reported.emplace_back(kind.checked);
    table += fmt::format("| `{}` | {} | {} |\n", type, kind.title, join(reported, "; "));
  }
  return table;
}

}  // namespace etl::kettle
