#pragma once

#include "flow_tables/link.hpp"

namespace etl::flow {

// Keeps a rerun from adding rows that the table still has, where the ledger cannot tell: the job's own SQL, a script or
// an operator may have removed them since, or the job may add only what is new. So the table itself is asked.
class DoublingGuard {
 public:
  static constexpr std::size_t kSampleRows = 16;

  // Outside any savepoint.
  explicit DoublingGuard(const Link& link);

  bool is_rerun() const { return !earlier_.empty(); }
  // In a rerun, until the sample is full or another step has added to the table: later rows might only meet those.
  bool watches(const data::Table& table) const;
  // `sample` is some of the rows that are about to be added, or in several calls the first ones. `columns` have their
  // values' origins. Throws if the table has one of them and would take it again.
  void check(const data::Table& table, const Schema& columns, const std::vector<Row>& sample);

 private:
  const Link& link_;
  std::vector<std::pair<Instant, Instant>> earlier_;  // when the step ran before
  std::vector<Row> checked_;
};

}  // namespace etl::flow
