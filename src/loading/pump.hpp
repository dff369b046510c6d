#pragma once

#include "loading/load.hpp"
#include "loading/reject_log.hpp"
#include "loading/work_table.hpp"

namespace etl::data {

// Runs `work` on all of `count` items from `first`, or if the database refuses that on each half, and so on down to
// the single items that it refuses.
void bisect(Connection& connection, std::int64_t first, std::int64_t count,
            const std::function<void(std::int64_t first, std::int64_t count)>& work,
            const std::function<void(std::int64_t item, const std::string& reason)>& refused);

// Moves a source's rows into a table, or into the work table if there is one.
class Pump {
 public:
  Pump(StepContext& context, const LoadInput& input, const Mapping& mapping, RejectLog& rejects, WorkTable* work);

  // At full speed, reading on another thread. A row that the database refuses fails it all.
  void stream(const WriteTarget& target);
  // Each batch under a savepoint, so that the rows the database refuses can be found and rejected.
  void sift(const WriteTarget& target);

  std::int64_t read() const { return read_; }

 private:
  struct Chunk {
    Batch batch;
    std::vector<Reject> rejects;
    std::int64_t bytes_read = 0;
  };

  bool fill(Chunk& chunk);
  bool fill_from_text(Chunk& chunk);
  // The record that a row of the last batch came from.
  Reject locate(std::size_t row);
  void account(Chunk& chunk);

  StepContext& context_;
  RowSource& source_;
  Converter converter_;
  RejectLog& rejects_;
  WorkTable* work_;
  std::optional<std::int64_t> total_bytes_;
  TextRows rows_;
  bool typed_ = false;  // the last batch did not go through the converter
  std::int64_t read_ = 0;
};

}  // namespace etl::data
