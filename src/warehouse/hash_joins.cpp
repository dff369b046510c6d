#include "warehouse/hash_joins.hpp"

#include <algorithm>

namespace etl::data {

bool joins_row_by_row(Connection& connection, const std::string& table, const Schema& keys) {
  constexpr std::size_t kColumnName = 4;
  if (connection.dialect().name != "mariadb") return false;
  return std::ranges::none_of(
      connection.rows("SHOW INDEX FROM " + table + " WHERE Seq_in_index = 1"),
      [&](const Row& index) { return find_field(keys, index.at(kColumnName).value_or("")).has_value(); });
}

// They are off otherwise, as the planner would then prefer them to a good index. MySQL skips these comments.
void with_hash_joins(Connection& connection, const std::function<void()>& work) {
  connection.execute(
      "SET @etl = 0 /*M!, join_cache_level = 4, join_buffer_size = 134217728, join_buffer_space_limit = 268435456 */");
  work();
  connection.execute(
      "SET @etl = 0 /*M!, join_cache_level = DEFAULT, join_buffer_size = DEFAULT, join_buffer_space_limit = DEFAULT "
      "*/");
}

}  // namespace etl::data
