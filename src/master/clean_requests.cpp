// The master's part in cleaning: etlclean finds what has expired, and the master, which alone knows what is still
// needed, gives it up. clean/cleaner.cpp is the other side.

#include <algorithm>

#include "base/text.hpp"
#include "master/requests.hpp"
#include "master/work_orders.hpp"
#include "schedule/staging.hpp"
#include "store/delivery_table.hpp"

namespace etl {
namespace {

// What unfinished runs and unresolved failures still need.
class Needs {
 public:
  explicit Needs(const Request& request) : request_(request), world_(request.site.world()) {
    std::vector<RunKey> pending;
    for (const JobId id : world_.catalog->in_order()) {
      for (const auto& entry : world_.states[id].open) pending.push_back({id, entry.first});
      for (const Date date : world_.states[id].displaced.dates()) pending.push_back({id, date});
    }
    // Their staging inputs may have to be replayed.
    while (!pending.empty()) {
      const RunKey key = pending.back();
      pending.pop_back();
      if (!runs_.insert(key).second) continue;
      for (const StagedInput& input : staged_inputs(world_, key)) pending.push_back(input.run);
    }
  }

  bool include(RunKey key) const {
    return runs_.contains(key) || (world_.catalog->has(key.job) && world_.states[key.job].holds == key.date &&
                                   find_unread(world_, key, [](RunKey) { return true; }));
  }

  bool include(const Delivery& delivery) const {
    if (request_.spooler.is_moving(delivery.id)) return true;
    if (!delivery.job || !delivery.date || !world_.catalog->has(*delivery.job)) return false;
    const RunKey key{*delivery.job, *delivery.date};
    if (!delivery.set_aside) return include(key);
    return world_.run(key) != nullptr || (delivery.set_aside == Area::Corrupt && world_.status(key) == Status::Absent);
  }

 private:
  const Request& request_;
  const World& world_;
  std::set<RunKey> runs_;
};

void remove_delivery(Database& store, std::int64_t id) {
  store.write("DELETE FROM files WHERE delivery_id = ?", id);
  store.write("DELETE FROM deliveries WHERE id = ?", id);
}

RunKey run_key(const Json& pair) { return {pair.at(0), pair.at(1)}; }

}  // namespace

// {folders} -> {files, rejects}: the files to keep, and how the paths of rejects to keep begin. All else may go.
Json release_folders(const Request& request) {
  Site& site = request.site;
  const Needs needs(request);
  Json files = Json::array();
  for (const std::string folder : request.arguments.at("folders")) {
    std::vector<std::int64_t> ids;
    // Every name under the folder sorts before the folder's own with a "0" after it.
    for (Query row = site.store->query(
             "SELECT id FROM deliveries WHERE NOT cleaned AND folder >= ?1 AND folder < ?1 || '0'", folder);
         row.next();) {
      ids.push_back(row.integer(0));
    }
    for (const std::int64_t id : ids) {
      const Delivery delivery = read_delivery(*site.store, id);
      if (needs.include(delivery)) {
        files.push_back(escape_bytes(delivery.note.native()));
        files.push_back(escape_bytes((delivery.folder / delivery.control.name).native()));
        for (const DeliveredFile& file : delivery.files)
          files.push_back(escape_bytes((delivery.folder / file.name).native()));
      } else if (!request.flag("dry_run")) {
        site.store->write("UPDATE deliveries SET cleaned = 1 WHERE id = ?", id);
      }
    }
  }
  Json rejects = Json::array();
  for (const JobId id : site.catalog().in_order()) {
    for (const auto& entry : site.world().states[id].open) {
      rejects.push_back(site.catalog().job(id).system + "/" + rejects_prefix(site.catalog().job(id), entry.first));
      for (Query row = site.store->query("SELECT log FROM attempts WHERE job_id = ? AND date = ?", id, entry.first);
           row.next();) {
        files.push_back(row.text(0));
      }
    }
  }
  return {{"files", std::move(files)}, {"rejects", std::move(rejects)}};
}

// {runs: [[job id, date, updated]], deliveries: [id], events: [id]} -> how many of each went.
Json remove_history(const Request& request) {
  Database& store = *request.site.store;
  const World& world = request.site.world();
  const Needs needs(request);
  const bool dry_run = request.flag("dry_run");
  std::map<std::string, std::int64_t> removed;
  for (const Json& entry : request.arguments.value("runs", Json::array())) {
    const RunKey key = run_key(entry);
    const bool unchanged =
        store.number("SELECT updated FROM runs WHERE job_id = ? AND date = ?", key.job, key.date) == entry.at(2);
    const bool moving = store.number(
                            "SELECT count(*) FROM moves CROSS JOIN deliveries d ON d.id = delivery_id WHERE d.job_id = "
                            "? AND d.date = ?",
                            key.job, key.date) > 0;
    if (!unchanged || moving || needs.include(key)) continue;
    ++removed["runs"];
    if (dry_run) continue;
    store.write(
        "DELETE FROM files WHERE delivery_id IN (SELECT id FROM deliveries WHERE job_id = ? AND date = ? AND set_aside "
        "IS NULL)",
        key.job, key.date);
    store.write("DELETE FROM deliveries WHERE job_id = ? AND date = ? AND set_aside IS NULL", key.job, key.date);
    store.write("DELETE FROM attempts WHERE job_id = ? AND date = ?", key.job, key.date);
    store.write("DELETE FROM runs WHERE job_id = ? AND date = ?", key.job, key.date);
    const auto is_plugin = [](const Step& step) { return !step.plugin.empty(); };
    if (!world.catalog->has(key.job) || std::ranges::any_of(world.job(key.job).steps, is_plugin)) {
      store.write("INSERT OR IGNORE INTO cleaned_runs VALUES (?, ?)", key.job, key.date);
    }
  }
  for (const std::int64_t id : request.arguments.value("deliveries", std::vector<std::int64_t>{})) {
    if (store.number("SELECT set_aside IS NOT NULL FROM deliveries WHERE id = ?", id) == 0) continue;
    if (needs.include(read_delivery(store, id))) continue;
    ++removed["deliveries"];
    if (!dry_run) remove_delivery(store, id);
  }
  for (const std::int64_t id : request.arguments.value("events", std::vector<std::int64_t>{})) {
    ++removed["events"];
    if (!dry_run) store.write("DELETE FROM events WHERE id = ?", id);
  }
  return removed;
}

// {runs: [[job id, date]]}, whose ledger rows are gone.
Json confirm_ledger_cleaned(const Request& request) {
  for (const Json& entry : request.arguments.at("runs")) {
    const RunKey key = run_key(entry);
    request.site.store->write("DELETE FROM cleaned_runs WHERE job_id = ? AND date = ?", key.job, key.date);
  }
  return nullptr;
}

}  // namespace etl
