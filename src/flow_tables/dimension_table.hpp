#pragma once

#include "flow_tables/keyed_rows.hpp"
#include "flow_tables/operators.hpp"

namespace etl::flow {

// A dimension's rows for some keys, held in memory while they are changed. New rows go to the database together.
class DimensionTable {
 public:
  DimensionTable(const Binding& binding, const Link& link, const DimensionPlan& plan, const std::string& name);

  const TableKey& key() const { return key_; }
  // The attributes that have values, then the moment and the start, if there are versions.
  const Operands& values() const { return values_; }
  const Schema& taken() const { return taken_; }
  // The columns that get values from the input, with their origins.
  Schema written() const;

  enum class Outcome : std::uint8_t { Unchanged, Inserted, Updated };
  struct Answer {
    std::int64_t id = 0;
    bool found = false;
    Row taken;
    Outcome outcome = Outcome::Unchanged;
  };

  // Adds the row with the id 0, if that is asked for, and learns the highest id.
  void prepare(Connection& connection);
  // Deals with the rows in order. If it throws, the database's part must be undone.
  void apply(Connection& connection, RowSpan rows, const std::vector<Row>& keys, const std::vector<Row>& values,
             bool updates, std::vector<Answer>& answers);

 private:
  // A version has its id, the attributes, the taken columns, and then its start, its end and its number.
  using Versions = std::vector<Row>;

  bool versioned() const { return !plan_.start_column.empty(); }
  Row* version_at(Versions& versions, const Row& values) const;
  Outcome change(Connection& connection, const Row& key, const Row& values, Versions& versions, Row*& version);
  Row& add_version(Connection& connection, const Row& key, const Row& values, Versions& versions, Row* ended);
  void update(Connection& connection, Schema columns, Row values, bool ends_version, const std::string& condition);
  std::string by_id(Connection& connection, const Row& version) const;
  void flush(Connection& connection);

  const DimensionPlan& plan_;
  data::Table table_;
  TableKey key_;
  Operands values_;
  std::vector<DimensionPlan::Change> changes_;  // of the attributes with values
  std::vector<std::pair<Field, DimensionPlan::Change>> stamps_;
  Schema taken_;
  Schema fetched_;
  Schema inserted_;
  std::size_t start_at_ = 0;  // in a version
  std::int64_t last_id_ = 0;
  std::vector<Row> pending_;
};

}  // namespace etl::flow
