#include "master/work_orders.hpp"

#include <fmt/core.h>

#include "store/delivery_table.hpp"

namespace etl {
namespace {

void add_delivery(const Site& site, const Part& part, WorkOrder& order) {
  const Delivery delivery = read_delivery(*site.store, part.id);
  order.key.delivery = fmt::format("{}#{}", delivery.source, delivery.part);
  order.listing = delivery.listing;
  order.listing_path = site.home.root() / delivery.note;
  for (const DeliveredFile& file : delivery.files) {
    order.files.push_back(
        {site.home.root() / delivery.folder / file.name, file.bytes, file.counted ? -1 : file.records, file.hash});
  }
}

void add_steps(const Job& job, const std::string& source, WorkOrder& order) {
  int number = 0;
  for (const Step& step : job.steps) {
    ++number;
    if (!step.source.empty() && !source.empty() && step.source != source) continue;
    const std::string kind = step.plugin.empty() ? fs::path(step.command[0]).filename().native() : step.plugin;
    order.steps.push_back({number, step.name.empty() ? kind : step.name, step.command, step.plugin, step.options,
                           step.connection, step.idempotent});
  }
}

void add_scripts_done(const Site& site, RunKey key, const Run& run, WorkOrder& order) {
  const Part* part = run.next_part();
  for (Query row = site.store->query(
           "SELECT s.value ->> 'name' FROM attempts a, json_each(a.steps) s WHERE a.job_id = ? AND a.date = ? AND "
           "a.generation = ? AND a.delivery_id IS ? AND s.value ->> 'outcome' = 'done'",
           key.job, key.date, run.generation, part != nullptr ? std::optional(part->id) : std::nullopt);
       row.next();) {
    order.scripts_done.insert(row.text(0));
  }
}

}  // namespace

std::string listing_name(const Site& site, RunKey key) {
  const Job& job = site.world().job(key.job);
  const Part* part = site.world().run(key)->next_part();
  const Source* source = part != nullptr ? job.source(part->source) : nullptr;
  return fmt::format("{}_{}_{}.dir", job.system, source != nullptr ? source->head : job.head, key.date.compact());
}

fs::path log_path(const Site& site, RunKey key, std::int64_t session) {
  const World& world = site.world();
  const Job& job = world.job(key.job);
  if (job.steps.empty()) {
    return fmt::format("LOG/{}/{}/{}.{}.log", job.system, world.today().compact(),
                       fs::path(listing_name(site, key)).stem().native(), session);
  }
  return fmt::format("LOG/{0}/{1}/{0}_{2}_{3}.{4}.log", job.system, world.today().compact(), job.short_name(),
                     key.date.compact(), world.run(key)->attempt);
}

std::string rejects_prefix(const Job& job, Date date) {
  return fmt::format("{}_{}.", job.short_name(), date.compact());
}

void add_parameters(const Site& site, const Job& job, Date date, const std::string& source, ParameterMap& parameters) {
  // The nearest level comes first, and the first value stays.
  for (const ParameterMap* level :
       {&job.params, &site.catalog().definitions().systems.at(job.system).params, &site.settings.params}) {
    parameters.insert(level->begin(), level->end());
  }
  parameters.insert({{"TXDATE", date.iso()},
                     {"SYSTEM", job.system},
                     {"JOB", job.short_name()},
                     {"SOURCE", source},
                     {"AUTO_HOME", site.home.root()}});
}

WorkOrder make_work_order(const Site& site, RunKey key, const fs::path& log, std::int64_t session) {
  const World& world = site.world();
  const Job& job = world.job(key.job);
  const Run& run = *world.run(key);
  const Date today = world.today();
  const Instant this_minute = world.now / kMinute * kMinute;
  WorkOrder order{.home = site.home.root(),
                  .key = {.home = site.home_id, .job = job.name, .date = key.date, .generation = run.generation},
                  .attempt = run.attempt,
                  .ledger_cleaned = run.generation >= kFirstGenerationAfterCleaning,
                  .scripts = job.steps.empty() ? site.home.app() / job.system / job.short_name() / "bin" : "",
                  .scripts_idempotent = job.idempotent,
                  .session = session,
                  .attachments = job.attachments,
                  .first_step = run.next_step,
                  .vouched = run.vouched,
                  .parameters = run.options.params,
                  .listing = listing_name(site, key),
                  .timeout = job.timeout,
                  .log = site.home.root() / log,
                  .rejects = site.home.area(Area::Error) / job.system / today.compact() /
                             (rejects_prefix(job, key.date) + std::to_string(run.attempt)),
                  .utc_offset = today.days * kDay + world.zone.minute_of(world.now) * kMinute - this_minute};
  const Part* part = run.next_part();
  const std::string source = part != nullptr ? part->source : "";
  if (part != nullptr) add_delivery(site, *part, order);
  add_steps(job, source, order);
  if (job.steps.empty() && run.next_step > 0) add_scripts_done(site, key, run, order);
  add_parameters(site, job, key.date, source, order.parameters);
  return order;
}

}  // namespace etl
