#pragma once

#include <optional>
#include <string>
#include <vector>

#include "teradata_script/script_reader.hpp"

namespace etl::data {

// A value in a loader's statement: a :field of the record, or a constant that goes straight into a column.
struct Operand {
  enum class Role : std::uint8_t {
    Other,     // part of an expression
    Assigned,  // the whole value of a column
    Key        // compared with a column by an = that the row must meet
  };

  std::string field;    // in capitals; empty for a constant
  std::string pattern;  // from a FORMAT, in the form of rows/moments.hpp
  bool trimmed = false;
  std::optional<std::string> constant;
  Role role = Role::Other;
  std::string column;        // or else it goes by position
  std::size_t position = 0;  // among the table's columns

  bool same_value(const Operand& other) const {
    return field == other.field && pattern == other.pattern && trimmed == other.trimmed && constant == other.constant;
  }
};

// An INSERT, UPDATE or DELETE of FastLoad or MultiLoad.
struct Dml {
  enum class Verb : std::uint8_t { Insert, Update, Delete };

  Verb verb = Verb::Insert;
  int line = 1;
  std::string table;
  std::size_t target = 0;  // the table's place among those of its task
  std::vector<Operand> operands;
  std::vector<std::string> fragments;  // the SQL around the operands that are fields, so one more than those
  bool plain = true;                   // the operands say all that it does
  bool whole_record = false;           // INSERT INTO table.*, until `name_all_fields` has been called
};

bool is_dml_keyword(std::string_view keyword);
// The reader is at the start of the statement, and is left at its end.
Dml read_dml(ScriptReader& in);
void name_all_fields(Dml& insert, const std::vector<std::string>& fields);

}  // namespace etl::data
