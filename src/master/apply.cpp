#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "master/requests.hpp"
#include "store/definition_table.hpp"

namespace etl {
namespace {

using Kind = Definition::Kind;

std::string brief(const Json& body, const std::string& key) {
  constexpr std::size_t kLongest = 200;
  const std::string text = body.contains(key) ? dump_json(body[key]) : "nothing";
  return text.size() <= kLongest ? text : escape_bytes(text.substr(0, kLongest)) + "...";
}

std::vector<std::string> differences(const std::string& old_text, const std::string& new_text) {
  const Json before = Json::parse(old_text);
  const Json after = Json::parse(new_text);
  Json keys = before;
  keys.update(after);
  std::vector<std::string> lines;
  for (const auto& [key, value] : keys.items()) {
    if (before.value(key, Json()) == after.value(key, Json())) continue;
    if (key != "attachments") {
      lines.push_back(fmt::format("{}: {} -> {}", key, brief(before, key), brief(after, key)));
      continue;
    }
    for (const auto& [name, text] : value.items()) {
      if (before.value(key, Json::object()).value(name, "") != after.value(key, Json::object()).value(name, "")) {
        lines.push_back(name + " has changed");
      }
    }
  }
  return lines;
}

// Progress is kept by step number, which must go on meaning the same step.
bool same_outline(const Job& a, const Job& b) {
  return std::ranges::equal(a.steps, b.steps, [](const Step& x, const Step& y) {
    return x.plugin == y.plugin && x.connection == y.connection;
  });
}

// Makes the proposal the new state of each system that it names, whole or not at all.
class Application {
 public:
  explicit Application(const Request& request)
      : request_(request),
        site_(request.site),
        version_(newest_version(*site_.store) + 1),
        next_(site_.catalog().definitions()) {}

  Json run() {
    std::vector<JobFile> files;
    for (const Json& file : request_.arguments.at("files")) files.push_back({file.at("path"), file.at("document")});
    const Proposal proposal = Proposal::read(files, site_.settings, version_);
    for (const Definition& part : proposal.parts) merge(part, proposal.definitions);
    remove_absent_jobs(proposal.definitions);

    std::map<std::string, JobId> new_ids;
    const auto id_of = [&](const std::string& name) {
      const auto known = site_.job_ids.find(name);
      if (known != site_.job_ids.end()) return known->second;
      const auto id = static_cast<JobId>(site_.job_ids.size() + new_ids.size());
      return new_ids.emplace_hint(new_ids.end(), name, id)->second;
    };
    const auto catalog = std::make_shared<Catalog>(std::move(next_), site_.settings, id_of, proposal.file_of_job);
    const bool takes_effect = !changes_.empty() && !request_.flag("dry_run");
    if (takes_effect) commit(catalog, new_ids);
    return {{"version", takes_effect ? version_ : version_ - 1}, {"changes", std::move(changes_)}};
  }

 private:
  void note(std::string_view change, Kind kind, const std::string& name, const std::vector<std::string>& details = {}) {
    Json& entry = changes_.emplace_back(Json::object());
    entry["change"] = change;
    entry["kind"] = kind_name(kind);
    entry["name"] = name;
    if (!details.empty()) entry["details"] = details;
  }

  void merge(const Definition& part, const Definitions& proposed) {
    const std::optional<std::string> old = current_body(*site_.store, part.kind, part.name);
    if (old == part.body) return;
    std::vector<std::string> details = old ? differences(*old, part.body) : std::vector<std::string>{};
    if (part.kind == Kind::System) next_.systems[part.name] = proposed.systems.at(part.name);
    if (part.kind == Kind::Calendar) next_.calendars[part.name] = proposed.calendars.at(part.name);
    if (part.kind == Kind::Job) {
      const std::shared_ptr<const Job>& job = proposed.jobs.at(part.name);
      if (old && !same_outline(*next_.jobs.at(part.name), *job)) protect_progress(site_.job_ids.at(part.name), details);
      next_.jobs[part.name] = job;
    }
    note(old ? "changed" : "added", part.kind, part.name, details);
    if (old) retired_.emplace_back(part.kind, part.name);
    added_.push_back(&part);
  }

  void protect_progress(JobId id, std::vector<std::string>& details) {
    for (const auto& [date, run] : site_.world().states[id].open) {
      const std::string label = site_.world().label({id, date});
      if (!run.begun) continue;
      if (run.status != Status::Failed)
        fail("{} is under way; add, remove or reorder its steps when it has ended", label);
      details.push_back(label + " can no longer be resumed: it will start from its first step");
      restarted_.push_back({id, date});
    }
  }

  void remove_absent_jobs(const Definitions& proposed) {
    std::erase_if(next_.jobs, [&](const auto& entry) {
      const auto& [name, job] = entry;
      if (!proposed.systems.contains(job->system) || proposed.jobs.contains(name)) return false;
      const auto& unfinished = site_.world().states[site_.job_ids.at(name)].open;
      if (!unfinished.empty()) {
        fail(
            "job {} is in none of the files of system {}, so it would be removed, but its run for {} is {}; finish or "
            "skip that first",
            name, job->system, unfinished.begin()->first.iso(), status_name(unfinished.begin()->second.status));
      }
      note("removed", Kind::Job, name);
      retired_.emplace_back(Kind::Job, name);
      return true;
    });
  }

  void commit(const std::shared_ptr<const Catalog>& catalog, const std::map<std::string, JobId>& new_ids) {
    Database& store = *site_.store;
    add_version(store, version_, site_.world().now, request_.actor, request_.text("note"));
    for (const auto& [kind, name] : retired_) retire_definition(store, kind, name, version_);
    for (const Definition* part : added_) add_definition(store, *part);
    for (const auto& [name, id] : new_ids) add_job(store, site_.job_ids[name] = id, catalog->job(id));
    for (const RunKey key : restarted_) {
      RunBook::start_over(site_.book().run(key));
      site_.book().save(key);
    }
    site_.scheduler->set_catalog(catalog);
    site_.record_event("applied", {}, {},
                       fmt::format("{} applied version {}, with {}", request_.actor, version_,
                                   counted(static_cast<std::int64_t>(changes_.size()), "change")));
  }

  const Request& request_;
  Site& site_;
  std::int64_t version_;
  Definitions next_;
  Json changes_ = Json::array();
  std::vector<const Definition*> added_;
  std::vector<std::pair<Kind, std::string>> retired_;
  std::vector<RunKey> restarted_;
};

}  // namespace

Json apply_jobs(const Request& request) { return Application(request).run(); }

}  // namespace etl
