#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/text.hpp"
#include "edge/rig/edge_site.hpp"
#include "store/schema.hpp"

namespace etl::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

inline std::string sql_job(const std::string& name, const std::string& sql, const std::string& more = "") {
  return fmt::format(R"({{"name": "{}", {} "steps": [{{"plugin": "sql", "sql": {}}}]}})", name, more, dump_json(sql));
}

class LineageSite : public EdgeSite {
 public:
  using EdgeSite::EdgeSite;

  void run_job(const std::string& job, const std::string& date = kDate) const {
    ctl({"run", job, "--date", date});
    ctl({"wait", job, "--date", date, "--timeout", "60"});
  }

  // Every column that a trace reaches.
  std::vector<std::string> reached(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "lineage");
    return json(arguments)["columns"];
  }

  // The store's rows, with | between the fields.
  std::vector<std::string> stored(const std::string& sql) const {
    std::vector<std::string> rows;
    const auto store = open_store_for_reading(home().store_file());
    for (Query row = store->query(sql); row.next();) {
      std::vector<std::string> fields(row.object().size());
      for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = row.text(static_cast<int>(i));
      rows.push_back(join(fields, "|"));
    }
    return rows;
  }
};

}  // namespace etl::test
