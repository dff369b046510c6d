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

  bool is_rerun() const { return is_rerun_; }
  // In a rerun, until its first rows for the table have passed: later ones might only meet those.
  bool watches(const data::Table& table) const;
  // `sample` is some of the rows that are about to be added, and `columns` have their values' origins. Throws if the
  // table has one of them and would take it again.
  void check(const data::Table& table, const Schema& columns, const std::vector<Row>& sample) const;

 private:
  const Link& link_;
  bool is_rerun_ = false;
};

}  // namespace etl::flow
