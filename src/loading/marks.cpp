#include "loading/marks.hpp"

#include "warehouse/table.hpp"

namespace etl::data {

void ensure_marks_table(Connection& connection) {
  ensure_table(
      connection, "etl_marks",
      fmt::format("mark_name {0}(440) NOT NULL PRIMARY KEY, mark_value {0}(400) NOT NULL, set_by {0}(200) NOT NULL, "
                  "uses {1} NOT NULL",
                  connection.dialect().varchar, connection.dialect().big_integer));
}

std::optional<Mark> take_mark(Connection& connection, const std::string& name) {
  const std::string where = " WHERE mark_name = " + connection.literal(name);
  connection.execute("UPDATE etl_marks SET uses = uses + 1" + where);
  const std::vector<Row> rows = connection.rows("SELECT mark_value, set_by FROM etl_marks" + where);
  if (rows.empty()) return std::nullopt;
  return Mark{rows[0][0].value(), rows[0][1].value()};
}

void set_mark(Connection& connection, const std::string& name, const Mark& mark) {
  const std::string key = connection.literal(name);
  const std::string value = connection.literal(mark.value);
  const std::string set_by = connection.literal(mark.set_by);
  if (connection.execute(
          fmt::format("UPDATE etl_marks SET mark_value = {}, set_by = {}, uses = uses + 1 WHERE mark_name = {}", value,
                      set_by, key)) == 0) {
    connection.execute(fmt::format("INSERT INTO etl_marks VALUES ({}, {}, {}, 1)", key, value, set_by));
  }
}

}  // namespace etl::data
