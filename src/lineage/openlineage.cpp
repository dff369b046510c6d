#include <cctz/time_zone.h>
#include <fmt/core.h>

#include "base/json.hpp"
#include "lineage/questions.hpp"
#include "store/schema.hpp"
#include "version.hpp"

namespace etl::lineage {
namespace {

constexpr const char* kProducer = "urn:etlauto:" ETL_VERSION;

Json facet(const char* version, const char* name, Json members) {
  members["_producer"] = kProducer;
  members["_schemaURL"] = fmt::format("https://openlineage.io/spec/facets/{0}/{1}.json#/$defs/{1}", version, name);
  return members;
}

std::string in_utc(Instant instant) {
  const std::chrono::sys_time<std::chrono::milliseconds> time{std::chrono::milliseconds(instant)};
  return cctz::format("%Y-%m-%dT%H:%M:%E3SZ", time, cctz::utc_time_zone());
}

// A UUID of version 7, the same for both events of an attempt.
std::string run_uuid(const Database& store, Id attempt, Instant started) {
  const std::string seed = fmt::format("{} {}", read_home_id(store), attempt);
  const std::string rest = digest_of(seed) + digest_of(seed + "+");
  return fmt::format("{:08x}-{:04x}-7{}-8{}-{}", started >> 16, started & 0xFFFF, rest.substr(0, 3), rest.substr(3, 3),
                     rest.substr(6, 12));
}

class Datasets {
 public:
  Datasets(const Database& store, const std::string& name_space) : graph_(store, {}), name_space_(name_space) {}

  void add_job(Id job, Instant started, const Json& steps) {
    for (Query row = graph_.store().query(
             "SELECT w.id FROM lineage_versions v JOIN lineage_writes w ON version_id = v.id WHERE job_id = ?1 AND "
             "(number = 1 OR since <= ?2) AND (until IS NULL OR until > ?2) ORDER BY w.id",
             job, started);
         row.next();) {
      if (const StoredWrite& write = graph_.write(row.integer(0)); write.shown && write.mode != "view")
        add(write, steps);
    }
  }

  Json list(bool outputs) const {
    Json all = Json::array();
    for (const auto& [name, dataset] : outputs ? outputs_ : inputs_) all.push_back(dataset);
    return all;
  }

 private:
  Json identity(const std::string& object) const {
    const std::size_t colon = object.find(':');
    return {{"namespace", name_space_ + "://" + (colon == std::string::npos ? "warehouse" : object.substr(0, colon))},
            {"name", object.substr(colon + 1)}};
  }

  Json& dataset(std::map<std::string, Json>& all, Id id, const std::string& name) const {
    Json& entry = all[name];
    if (!entry.is_null()) return entry;
    Json fields = describe_object(graph_, id)["columns"];
    for (Json& field : fields) {
      field.erase("required");
      for (const char* key : {"type", "description"}) {
        if (field[key].get<std::string>().empty()) field.erase(key);
      }
    }
    entry = identity(name);
    entry["facets"]["schema"] = facet("1-2-0", "SchemaDatasetFacet", {{"fields", fields}});
    return entry;
  }

  Json input_field(const Node& source, const Arrow& rule) const {
    const ColumnRef column = column_ref(source.label);
    const bool copied = rule.expression.empty() || rule.expression.starts_with("field ");
    Json how{{"type", rule.decides_rows ? "INDIRECT" : "DIRECT"},
             {"subtype", rule.decides_rows            ? "FILTER"
                         : copied && rule.via.empty() ? "IDENTITY"
                                                      : "TRANSFORMATION"}};
    if (!rule.expression.empty()) how["description"] = rule.expression;
    Json field = identity(column.object);
    field["field"] = column.column;
    field["transformations"].push_back(std::move(how));
    return field;
  }

  void add(const StoredWrite& write, const Json& steps) {
    for (const Node& read : graph_.reads_of(write.id)) dataset(inputs_, read.object_id, column_ref(read.label).object);
    if (write.target.empty()) return;
    Json& output = dataset(outputs_, write.target_id, write.target);
    add_statistics(output, write, steps);
    for (const Arrow& rule : graph_.rules_of(write)) {
      // An empty list would claim that it has no inputs.
      if (rule.sources.empty() && !rule.unknown.empty()) continue;
      Json& lineage = output["facets"]["columnLineage"];
      if (lineage.is_null()) lineage = facet("1-2-0", "ColumnLineageDatasetFacet", {{"fields", Json::object()}});
      Json& inputs = rule.decides_rows ? lineage["dataset"]
                                       : lineage["fields"][column_ref(rule.target->label).column]["inputFields"];
      if (inputs.is_null()) inputs = Json::array();
      for (const Node& source : rule.sources) inputs.push_back(input_field(source, rule));
    }
  }

  // Counts are kept by step, so they are a table's only if the step wrote no other.
  void add_statistics(Json& output, const StoredWrite& write, const Json& steps) const {
    const bool alone = graph_.store().number(
                           "SELECT count(DISTINCT target_id) = 1 FROM lineage_writes WHERE version_id = (SELECT "
                           "version_id FROM lineage_writes WHERE id = ?)",
                           write.id) != 0;
    for (const Json& step : steps) {
      if (!alone || step["number"] != write.step || !step.contains("counts")) continue;
      const Json& counts = step["counts"];
      const std::int64_t rows =
          write.mode == "export" ? counts.value("read", std::int64_t{0})
                                 : counts.value("inserted", std::int64_t{0}) + counts.value("updated", std::int64_t{0});
      output["outputFacets"]["outputStatistics"] =
          facet("1-0-2", "OutputStatisticsOutputDatasetFacet", {{"rowCount", rows}});
    }
  }

  Graph graph_;
  const std::string& name_space_;
  std::map<std::string, Json> inputs_;
  std::map<std::string, Json> outputs_;
};

}  // namespace

Json openlineage_event(const Database& store, Id attempt, bool start, const std::string& name_space) {
  Query row = store.query(
      "SELECT job_id, name, date, started, ended, outcome, message, steps FROM attempts a JOIN jobs j ON j.id = job_id "
      "WHERE a.id = ?",
      attempt);
  if (!row.next()) return nullptr;
  const std::string outcome = row.text(5);
  Json event{{"eventType", start                 ? "START"
                           : outcome == "done"   ? "COMPLETE"
                           : outcome == "failed" ? "FAIL"
                                                 : "ABORT"},
             {"eventTime", in_utc(row.integer(start ? 3 : 4))},
             {"producer", kProducer},
             {"schemaURL", "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent"}};
  event["job"] = {{"namespace", name_space}, {"name", row.text(1)}};
  Json& run = event["run"];
  run["runId"] = run_uuid(store, attempt, row.integer(3));
  run["facets"]["nominalTime"] =
      facet("1-0-1", "NominalTimeRunFacet", {{"nominalStartTime", row.text(2) + "T00:00:00Z"}});
  if (start) return event;
  if (outcome != "done")
    run["facets"]["errorMessage"] =
        facet("1-0-1", "ErrorMessageRunFacet", {{"message", row.text(6)}, {"programmingLanguage", "etlauto"}});
  Datasets datasets(store, name_space);
  datasets.add_job(row.integer(0), row.integer(3), row.is_null(7) ? Json::array() : Json::parse(row.text(7)));
  event["inputs"] = datasets.list(false);
  event["outputs"] = datasets.list(true);
  return event;
}

}  // namespace etl::lineage
