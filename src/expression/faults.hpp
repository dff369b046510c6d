#pragma once

#include <map>
#include <string>

#include "base/error.hpp"
#include "expression/chunk.hpp"

namespace etl::flow {

struct RowFault {
  std::string field;  // may be empty
  std::string code;   // a short word for programs
  std::string reason;
};

// Thrown by the work on one row, to reject that row alone.
class RowError : public Error {
 public:
  explicit RowError(const std::string& reason, const char* code = "value") : Error(reason), code(code) {}
  const char* code;
};

// The rows of one chunk that cannot go on, each with its first fault.
class Faults {
 public:
  void add(std::size_t row, const RowFault& fault) { rows_.try_emplace(static_cast<std::uint32_t>(row), fault); }
  void add(std::size_t row, const RowError& error, std::string field = {}) {
    add(row, {std::move(field), error.code, error.what()});
  }
  // Gives the name to the faults that have none yet.
  void blame(const std::string& field);

  bool empty() const { return rows_.empty(); }
  bool has(std::size_t row) const { return rows_.contains(static_cast<std::uint32_t>(row)); }
  const std::map<std::uint32_t, RowFault>& rows() const { return rows_; }
  RowList bad_rows() const;
  // The chunk without the faulty rows.
  Chunk spare(const Chunk& chunk) const;

 private:
  std::map<std::uint32_t, RowFault> rows_;
};

}  // namespace etl::flow
