#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <boost/dynamic_bitset.hpp>

#include "base/json.hpp"
#include "base/text.hpp"
#include "home/lineage_settings.hpp"
#include "home/settings.hpp"
#include "lineage/questions.hpp"
#include "model/catalog.hpp"
#include "store/definition_table.hpp"

namespace etl::lineage {
namespace {

Catalog applied_catalog(const Database& store, const Settings& settings) {
  Definitions definitions;
  read_definitions(store, std::nullopt, [&](const Definition& each) { definitions.add(each, settings); });
  return {std::move(definitions), settings, [&](const std::string& name) {
            return static_cast<JobId>(store.number("SELECT id FROM jobs WHERE name = ?", name));
          }};
}

class Linter {
 public:
  Linter(Graph& graph, const Settings& settings)
      : graph_(graph), naming_(settings.lineage->naming), catalog_(applied_catalog(graph.store(), settings)) {}

  Json run() {
    before_.assign(catalog_.id_limit(), boost::dynamic_bitset<>(catalog_.id_limit()));
    for (const JobId id : catalog_.in_order()) {
      for (const Edge& edge : catalog_.node(id).upstreams) {
        if (edge.link->includes_own_date() && edge.link->holds)
          (before_[id] |= before_[edge.upstream]).set(edge.upstream);
      }
      if (graph_.grant().sees(catalog_.job(id).system)) take_job(id);
    }
    for (const auto& [name, use] : uses_) {
      check_readers(name, use);
      check_writers(name, use.writers);
      if (!use.writers.empty() && !name.starts_with(kFilePrefix)) check_table_names(name, use);
    }
    Json unknown = graph_.opaque_jobs(-1);
    unknown.insert(unknown.end(), unknown_.begin(), unknown_.end());
    return {{"problems", std::move(problems_)}, {"unknown", std::move(unknown)}};
  }

 private:
  struct Use {
    Id object = 0;
    std::vector<JobId> writers;  // each after those that it waits for
    std::set<JobId> readers;
  };

  void take_job(JobId id) {
    const Job& job = catalog_.job(id);
    if (systems_.insert(job.system).second) check_name("system", job.system, job.system, id);
    check_name("job", job.short_name(), job.name, id);
    for (const Step& step : job.steps) {
      if (!step.name.empty()) check_name("step", step.name, step.name, id);
    }
    for (const StoredWrite* write : graph_.writes_of(id)) {
      if (write->mode == "view") continue;
      for (const Node& read : graph_.reads_of(write->id)) uses_[column_ref(read.label).object].readers.insert(id);
      if (write->target.empty()) continue;
      Use& use = uses_[write->target];
      use.object = write->target_id;
      if (use.writers.empty() || use.writers.back() != id) use.writers.push_back(id);
      if (write->partial)
        unknown_.push_back({{"job", job.name},
                            {"reason", write->unknown.empty() ? "not all sources of " + write->target + " are known"
                                                              : write->unknown}});
    }
  }

  // Also for an earlier date.
  bool depends_on(JobId reader, JobId writer) const {
    return before_[reader][writer] || std::ranges::any_of(catalog_.node(reader).upstreams, [&](const Edge& edge) {
             return edge.link->holds && (edge.upstream == writer || before_[edge.upstream][writer]);
           });
  }

  void check_readers(const std::string& table, const Use& use) {
    for (const JobId reader : use.readers) {
      if (std::ranges::count(use.writers, reader) > 0) continue;
      for (const JobId writer : use.writers) {
        if (depends_on(reader, writer)) continue;
        report("missing_dependency", reader,
               fmt::format("{} reads {}, which {} writes, but does not depend on it", name_of(reader), table,
                           name_of(writer)))
            .update({{"table", table}, {"other", name_of(writer)}});
      }
    }
  }

  void check_writers(const std::string& table, const std::vector<JobId>& writers) {
    for (std::size_t i = 1; i < writers.size(); ++i) {
      if (before_[writers[i]][writers[i - 1]]) continue;
      report("unordered_writers", writers[i],
             fmt::format("{} and {} both write {}, in no fixed order", name_of(writers[i - 1]), name_of(writers[i]),
                         table))
          .update({{"table", table}, {"other", name_of(writers[i - 1])}});
    }
  }

  void check_table_names(const std::string& table, const Use& use) {
    check_name("table", table.substr(table.find_last_of(".:") + 1), table, use.writers[0]);
    if (!naming_.contains("column")) return;
    const Json described = describe_object(graph_, use.object);
    for (const Json& column : described["columns"])
      check_name("column", column["name"], table + "." + column["name"].get<std::string>(), use.writers[0]);
  }

  void check_name(const std::string& kind, const std::string& name, const std::string& shown, JobId job) {
    const auto patterns = naming_.find(kind);
    const auto fits = [&](const std::string& pattern) {
      return ::fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD | FNM_EXTMATCH) == 0;
    };
    if (patterns != naming_.end() && std::ranges::none_of(patterns->second, fits))
      report("naming", job,
             fmt::format("the name of {} {} is not like {}", kind, shown, join(patterns->second, " or ")));
  }

  const std::string& name_of(JobId id) const { return catalog_.job(id).name; }
  Json& report(const char* kind, JobId job, const std::string& message) {
    return problems_.emplace_back(Json{{"kind", kind}, {"job", name_of(job)}, {"message", message}});
  }

  Graph& graph_;
  const std::map<std::string, std::vector<std::string>>& naming_;
  const Catalog catalog_;
  std::vector<boost::dynamic_bitset<>> before_;  // for each job, those whose run of the same date it waits for
  std::map<std::string, Use> uses_;
  std::set<std::string> systems_;
  Json problems_ = Json::array();
  Json unknown_ = Json::array();
};

}  // namespace

Json lint(Graph& graph, const Settings& settings) { return Linter(graph, settings).run(); }

}  // namespace etl::lineage
