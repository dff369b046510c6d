#include "derive/facts.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/process.hpp"
#include "derive/query.hpp"
#include "derive/tree.hpp"

namespace etl::lineage {
namespace {

class Derivation {
 public:
  Derivation(const Json& facts, const Remembered& remembered)
      : workspace_{.remembered = remembered}, failed_(facts.at("actions").empty()) {
    if (facts.contains("objects")) facts["objects"].get_to(workspace_.objects);
    if (facts.contains("dialects")) facts["dialects"].get_to(workspace_.dialects);
    for (const Json& action : facts.at("actions")) take(action);
  }

  Mapping finish() {
    // What the step made and removed again was only a stop on the way.
    for (const std::string& name : workspace_.created) {
      const auto lasts = [&](const auto& entry) {
        return !entry.second.kind.empty() && undated(entry.second.name) == name;
      };
      if (std::ranges::none_of(workspace_.objects, lasts)) look_through(name);
    }
    Mapping mapping;
    std::set<std::string> seen;
    std::set<std::string> used;
    for (Write& write : workspace_.writes) {
      if (!seen.insert(dump_json(write)).second) continue;
      used.insert(write.target);
      used.insert(write.rows.reads.begin(), write.rows.reads.end());
      mapping.writes.push_back(std::move(write));
    }
    for (auto& [written, object] : workspace_.objects) {
      object.name = undated(object.name);
      if (!object.kind.empty() && (failed_ || used.erase(object.name) > 0))
        mapping.objects.push_back(std::move(object));
    }
    return mapping;
  }

 private:
  void take(const Json& action) {
    if (action.contains("write")) return take_write(action["write"]);
    if (action.contains("inserted")) return take_insert(action);
    Relation result{.unknown = action.value("unknown", "")};
    if (action.contains("sql")) {
      result = analyse_statement(workspace_, action["sql"].get<std::string>(), action["connection"]);
    } else {
      workspace_.write({.mode = "unknown", .unknown = result.unknown});
    }
    if (!action.contains("query")) return;
    if (result.is_whole() && result.columns.size() == action["fields"].size()) rename_columns(result, action["fields"]);
    queries_[action["query"]] = result;
  }

  // The plugin's own code lies between what it read and what it wrote.
  void take_insert(const Json& action) {
    Write write{.target = workspace_.proper_name(action["inserted"]), .mode = "append"};
    for (const Write& earlier : workspace_.writes) {
      if (earlier.target.empty()) write.rows.reads.insert(earlier.rows.reads.begin(), earlier.rows.reads.end());
    }
    for (const std::string column : action["fields"])
      write.rules.push_back(
          {.column = to_lower(column), .unknown = "a plugin computes it, and the job declares no map"});
    workspace_.write(write);
  }

  const Relation& source(const std::string& name) {
    if (const auto found = queries_.find(name); found != queries_.end()) return found->second;
    const std::size_t colon = name.find(':');
    return queries_[name] =
               name.starts_with(kFilePrefix)
                   ? Relation{.rows = {.reads = {name}}, .open = {name}}
                   : workspace_.read(name, colon == std::string::npos ? "warehouse" : name.substr(0, colon));
  }

  Rule traced(const ColumnRef& column) {
    const Relation& relation = source(column.object);
    if (auto rule = relation.resolve(column.column)) return *rule;
    for (const Rule& each : relation.columns) {
      if (to_lower(each.expression) == column.column) return each;
    }
    return {.unknown = fmt::format("its query is not known to give {}", column.column)};
  }

  void take_write(const Write& given) {
    Write write{.target = given.target.empty() ? "" : workspace_.proper_name(given.target),
                .mode = given.mode,
                .unknown = given.unknown};
    write.rows = {.filters = given.rows.filters, .joins = given.rows.joins};
    for (const std::string& name : given.rows.reads) {
      write.rows.absorb(source(name).rows);
      // It was noted as a mere read when its SQL came.
      if (!name.starts_with("query#")) continue;
      std::erase_if(workspace_.writes, [&](const Write& each) {
        return each.target.empty() && each.unknown == source(name).unknown &&
               each.rows.reads == source(name).rows.reads && !given.target.empty();
      });
    }
    for (const ColumnRef& column : given.rows.deciding) write.rows.deciding.merge(traced(column).sources);
    for (const Rule& each : given.rules) {
      Rule& rule =
          write.rules.emplace_back(Rule{.column = each.column, .expression = each.expression, .unknown = each.unknown});
      for (const ColumnRef& column : each.sources) {
        const Rule inner = traced(column);
        const bool by_position = column.object.starts_with("query#") && rule.expression.starts_with("field ");
        if (by_position) rule.expression.replace(0, rule.expression.find(','), column.column);
        if (each.sources.size() == 1 && (rule.expression.empty() || rule.expression == column.column)) {
          rule.expression = inner.expression;
        } else if (!inner.expression.empty()) {
          add_once(rule.via, column.column + " = " + inner.expression);
        }
        rule.absorb(inner);
      }
      for (const Lookup& lookup : each.lookups) {
        for (const std::string& table : source(lookup.table).rows.reads) rule.absorb({.lookups = {{table}}});
      }
    }
    workspace_.write(std::move(write));
  }

  static void substitute(Rule& rule, const std::string& name, const Relation& passed) {
    for (const ColumnRef& column : std::set(rule.sources)) {
      if (column.object != name) continue;
      rule.sources.erase(column);
      if (column.column == kRows) {
        for (const std::string& table : passed.rows.reads) rule.sources.insert({table, kRows});
      } else {
        rule.absorb(
            passed.resolve(column.column).value_or(Rule{.unknown = "nothing is known to write " + column.label()}));
      }
    }
    std::erase_if(rule.lookups, [&](const Lookup& lookup) { return lookup.table == name; });
  }

  void look_through(const std::string& name) {
    const auto reads_it = [&](const Write& write) { return write.target != name && write.rows.reads.contains(name); };
    if (std::ranges::none_of(workspace_.writes, reads_it)) return;
    workspace_.temporary[name] = {};
    for (Write& write : std::exchange(workspace_.writes, {})) {
      const Relation passed = workspace_.temporary[name].passed_through(name);
      for (Rule& rule : write.rules) substitute(rule, name, passed);
      Rule deciding{.sources = write.rows.deciding};
      substitute(deciding, name, passed);
      write.rows.deciding = deciding.sources;
      if (write.rows.reads.erase(name) > 0) write.rows.absorb(passed.rows);
      workspace_.write(std::move(write));
    }
    workspace_.temporary.erase(name);
  }

  Workspace workspace_;
  bool failed_;
  std::map<std::string, Relation> queries_;
};

void derive_as_child(const std::string& facts, const Remembered& remembered, const Fd& answer) try {
  constexpr rlim_t kSeconds = 20;
  const rlimit time{kSeconds, kSeconds};
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CPU, &time);
  ::setrlimit(RLIMIT_CORE, &no_core);
#ifndef ETL_SANITIZED
  const rlimit memory{rlim_t{2} << 30, rlim_t{2} << 30};
  ::setrlimit(RLIMIT_AS, &memory);
#endif
  write_all(answer.get(), dump_json(derive_mapping(Json::parse(facts), remembered)), "the mapping");
  ::_exit(0);
} catch (const std::exception&) {
  ::_exit(1);
}

}  // namespace

Mapping derive_mapping(const Json& facts, const Remembered& remembered) {
  return Derivation(facts, remembered).finish();
}

Mapping derive_in_isolation(const std::string& facts, const Remembered& remembered) {
  const Fd answer = memory_file();
  const pid_t child = ::fork();
  if (child < 0) fail_errno("cannot start a process");
  if (child == 0) derive_as_child(facts, remembered, answer);
  const int status = wait_for(child);
  try {
    if (status == 0) return Json::parse(read_memory_file(answer));
  } catch (const std::exception& error) {
    return {.writes = {{.mode = "unknown", .unknown = fmt::format("its mapping cannot be read: {}", error.what())}}};
  }
  return {.writes = {{.mode = "unknown", .unknown = "the analysis of its SQL " + describe_exit(status)}}};
}

}  // namespace etl::lineage
