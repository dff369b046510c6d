// A line with the dialect, then the statements of one step, a line each.

#include "base/json.hpp"
#include "base/text.hpp"
#include "derive/facts.hpp"
#include "fuzz/target.hpp"

namespace etl::fuzz {
namespace {

lineage::Mapping mapping_of(std::string_view dialect, std::string_view statements, std::string_view before) {
  Json facts{{"dialects", {{"warehouse", dialect}}}, {"actions", Json::array()}};
  for (const std::string_view statement : split(statements, '\n')) {
    facts["actions"].push_back({{"sql", fmt::format("{}{}", before, statement)}, {"connection", "warehouse"}});
  }
  return lineage::derive_mapping(facts, [](const std::string& table) {
    return table == "t" ? std::vector<lineage::Attribute>{{.name = "a"}, {.name = "b"}}
                        : std::vector<lineage::Attribute>();
  });
}

bool fuzz_lineage_sql(std::string_view input) {
  const std::string_view dialect = take_line(input);
  const lineage::Mapping mapping = mapping_of(dialect, input, "");
  const bool understood = std::ranges::all_of(mapping.writes, &std::string::empty, &lineage::Write::unknown);
  if (!understood || mapping.writes.empty()) return false;
  require_same(dump_json(mapping.writes), dump_json(mapping_of(dialect, input, "/* a remark */\r\n").writes),
               "a comment changes nothing");
  return true;
}

const bool kLineageSqlAdded = add_target("lineage_sql", fuzz_lineage_sql);

}  // namespace
}  // namespace etl::fuzz
