#include <algorithm>

#include "api/console_commands.hpp"
#include "base/text.hpp"
#include "master/console_edits.hpp"
#include "master/console_views.hpp"
#include "master/lineage_records.hpp"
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

// One new version of the definitions, made whole or not at all.
class Application {
 public:
  explicit Application(const Request& request)
      : request_(request),
        site_(request.site),
        version_(newest_version(*site_.store) + 1),
        next_(site_.catalog().definitions()) {}

  // Makes the files the new state of each system that they name.
  Json apply_files() {
    std::vector<JobFile> files;
    for (const Json& file : request_.arguments.at("files")) {
      if (!lineage_.take_descriptions(file.at("path"), file.at("document")))
        files.push_back({file["path"], file["document"]});
    }
    const Proposal proposal = Proposal::read(files, site_.settings, version_);
    edits_.emplace(site_);
    for (const Definition& part : proposal.parts) merge(part, proposal.definitions);
    std::erase_if(next_.jobs, [&](const auto& entry) {
      const auto& [name, job] = entry;
      if (!proposal.definitions.systems.contains(job->system) || proposal.definitions.jobs.contains(name)) return false;
      retire_job(name, fmt::format("is in none of the files of system {}, so it would be removed", job->system));
      return true;
    });
    for (const std::string& system : lineage_.redescribed())
      changes_.push_back({{"change", "changed"}, {"kind", "descriptions"}, {"name", system}});
    if (!request_.flag("overwrite_edits")) edits_->refuse_if_contradicted();
    Json result = finish(proposal, request_.text("note"));
    if (!request_.flag("dry_run")) edits_->settle(proposal.definitions);
    return result;
  }

  // Adds, changes or removes one definition, and leaves the rest of its system alone.
  Json edit() {
    const Definition target = named_definition(request_.caller, request_.arguments);
    if (target.kind == Kind::Calendar && request_.caller.limited())
      throw Forbidden(fmt::format("all systems share calendars, and {} is limited to some", request_.actor));
    require_unchanged(target);
    const bool removing = request_.flag("remove");
    const Proposal proposal = removing ? Proposal() : read_edit(target);
    if (removing) remove(target);
    for (const Definition& part : proposal.parts) {
      if (part.kind == target.kind || !next_.systems.contains(part.name)) merge(part, proposal.definitions);
    }
    Json result = finish(proposal, request_.text("reason"));
    for (const RunKey key : restarted_) result["restarted"].push_back(key.date);
    if (takes_effect()) ConsoleEdits::record(*site_.store, target, version_);
    return result;
  }

 private:
  bool takes_effect() const { return !changes_.empty() && !request_.flag("dry_run"); }

  void require_unchanged(const Definition& target) const {
    const std::int64_t current =
        site_.store->number("SELECT version FROM definitions WHERE kind = ? AND name = ? AND retired IS NULL",
                            kind_name(target.kind), target.name);
    if (current == request_.arguments.at("base_version")) return;
    if (current == 0) fail("{} {} has been removed since you read it", kind_name(target.kind), target.name);
    fail("{} {} was last changed by {}, and your edit was not made to that version; read it again",
         kind_name(target.kind), target.name, describe_version(site_, current));
  }

  Proposal read_edit(const Definition& target) const {
    const Json file = edited_file(target, request_.arguments.at("definition"));
    Proposal proposal = Proposal::read({{file["path"], file["document"]}}, site_.settings, version_);
    for (const Definition& part : proposal.parts) {
      if (part.kind == target.kind && part.name != target.name)
        fail("the definition of {} names {}; to rename, add the new one and remove the old", target.name, part.name);
    }
    return proposal;
  }

  void remove(const Definition& target) {
    if (target.kind == Kind::System) fail("a system cannot be removed; remove its jobs");
    if ((target.kind == Kind::Job ? next_.jobs.erase(target.name) : next_.calendars.erase(target.name)) == 0)
      throw NotFound(fmt::format("there is no {} {}", kind_name(target.kind), target.name));
    target.kind == Kind::Job ? retire_job(target.name, "would be removed") : retire(target.kind, target.name);
  }

  Json finish(const Proposal& proposal, const std::string& note) {
    for (const Definition* part : added_) {
      if (part->kind == Kind::Job) lineage_.take_job(*part, proposal.file_of_job.at(part->name));
    }
    std::map<std::string, JobId> new_ids;
    const auto id_of = [&](const std::string& name) {
      const auto known = site_.job_ids.find(name);
      if (known != site_.job_ids.end()) return known->second;
      const auto id = static_cast<JobId>(site_.job_ids.size() + new_ids.size());
      return new_ids.emplace_hint(new_ids.end(), name, id)->second;
    };
    const auto catalog = std::make_shared<Catalog>(std::move(next_), site_.settings, id_of, proposal.file_of_job);
    if (takes_effect()) commit(catalog, new_ids, note);
    return {{"version", takes_effect() ? version_ : version_ - 1}, {"changes", changes_}};
  }

  void note(std::string_view change, Kind kind, const std::string& name, std::vector<std::string> details = {}) {
    if (std::string undone = edits_ ? edits_->contradict(kind, name) : ""; !undone.empty())
      details.push_back(std::move(undone));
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

  void retire(Kind kind, const std::string& name) {
    note("removed", kind, name);
    retired_.emplace_back(kind, name);
  }

  void retire_job(const std::string& name, const std::string& why) {
    const auto& unfinished = site_.world().states[site_.job_ids.at(name)].open;
    if (!unfinished.empty()) {
      fail("job {} {}, but its run for {} is {}; finish or skip that first", name, why, unfinished.begin()->first.iso(),
           status_name(unfinished.begin()->second.status));
    }
    retire(Kind::Job, name);
  }

  void commit(const std::shared_ptr<const Catalog>& catalog, const std::map<std::string, JobId>& new_ids,
              const std::string& note) {
    Database& store = *site_.store;
    add_version(store, version_, site_.world().now, request_.actor, note);
    for (const auto& [kind, name] : retired_) retire_definition(store, kind, name, version_);
    for (const Definition* part : added_) add_definition(store, *part);
    for (const auto& [name, id] : new_ids) add_job(store, site_.job_ids[name] = id, catalog->job(id));
    for (const RunKey key : restarted_) {
      RunBook::start_over(site_.book().run(key));
      site_.book().save(key);
    }
    const std::shared_ptr<const Catalog> before = site_.world().catalog;
    site_.scheduler->set_catalog(catalog);
    std::vector<std::string> retired_jobs;
    for (const auto& [kind, name] : retired_) {
      if (kind == Kind::Job) retired_jobs.push_back(name);
    }
    lineage_.commit(before->definitions(), retired_jobs, version_);
    site_.record_event("applied", {}, {},
                       fmt::format("{} applied version {}, with {}", request_.actor, version_,
                                   counted(static_cast<std::int64_t>(changes_.size()), "change")));
  }

  const Request& request_;
  Site& site_;
  std::int64_t version_;
  Definitions next_;
  LineageChanges lineage_{site_};
  std::optional<ConsoleEdits> edits_;  // when files are applied
  Json changes_ = Json::array();
  std::vector<const Definition*> added_;
  std::vector<std::pair<Kind, std::string>> retired_;
  std::vector<RunKey> restarted_;
};

}  // namespace

Json apply_jobs(const Request& request) { return Application(request).apply_files(); }
Json console_edit(const Request& request) { return Application(request).edit(); }

}  // namespace etl
