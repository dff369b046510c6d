#pragma once

// The operators on databases, for front ends. Values are expressions on the input. Tables' names and native SQL may
// hold parameters.

#include "flow_tables/table_key.hpp"
#include "loading/load_plan.hpp"

namespace etl::flow {

// Runs a query once, or for each row of the input.
struct QueryPlan {
  std::string sql;                     // with `sql_from`, only to learn the columns; then it may be empty
  std::string table;                   // in place of `sql`: all of it
  std::string sql_from;                // gives each row's own SQL
  std::vector<std::string> arguments;  // for its ?
  bool all_rows_as_arguments = false;  // it runs once, with the arguments of one row after another
  bool keeps_input = false;            // the columns come after the input's fields
  bool outer = false;                  // a row with no result is kept
  bool cached = false;                 // the same arguments give the same rows
  std::int64_t limit = 0;              // of rows from each run; 0 for none
};
OperatorPtr make_table_reader(Link link, QueryPlan plan);
OperatorPtr make_row_query(Link link, QueryPlan plan);

struct WritePlan {
  data::LoadPlan load;
  std::string table_from;  // gives each row's own table
  bool skips_rejects = false;
  // Whether the ledger judges a rerun of an append, and whether it may pass over rows that it has seen before.
  std::function<bool()> judged = [] { return true; };
  bool fingerprinted = true;
};
OperatorPtr make_table_writer(Link link, WritePlan plan);

struct LookupPlan {
  enum class Missing : std::uint8_t { Keep, Reject, Drop };
  struct Taken {
    std::string column;
    std::string name;
    Value fallback;  // in standard text
  };

  std::string table;
  std::vector<KeyTest> key;
  std::vector<Taken> taken;
  std::string order;  // SQL; the first row counts
  bool refuses_several = false;
  Missing missing = Missing::Keep;
  bool cached = true;
  // With a key of equalities, the whole table is read once and keys match by their text: NULL matches NULL, and the
  // last row counts.
  bool preloaded = false;
  std::string found_field;  // a further field, true or false
};
// From the options "take" and "defaults".
std::vector<LookupPlan::Taken> read_taken(const ObjectReader& options);
OperatorPtr make_table_lookup(Link link, LookupPlan plan);

struct ChangePlan {
  std::string table;
  std::vector<KeyTest> key;
  std::vector<ColumnValue> values;
  std::vector<std::string> only_inserted;  // columns that an update leaves alone
  std::string action;                      // gives insert, update, upsert or delete; NULL leaves the table alone
  bool refuses_missing = false;            // an update or delete that finds no row
  std::string found_field;
  std::string generated_field;  // gets the key that the database gives an inserted row
};
OperatorPtr make_table_changer(Link link, ChangePlan plan);

// A table whose rows have keys of their own: one for each combination of values, or for each version of one.
struct DimensionPlan {
  enum class Change : std::uint8_t { NewVersion, InPlace, AllVersions, StampBoth, StampInsert, StampUpdate, IsLatest };
  struct Attribute {
    std::string column;
    std::string value;  // empty from StampBoth on
    Change change = Change::NewVersion;
  };
  enum class Numbering : std::uint8_t { Maximum, Database, Sequence };

  std::string table;
  std::vector<KeyTest> key;
  std::string id_column;
  std::string id_field;
  Numbering numbering = Numbering::Maximum;
  std::string sequence;
  std::vector<Attribute> attributes;

  // With no start column there are no versions. One holds from its start up to, but not including, its end.
  std::string start_column;
  std::string end_column;
  std::string version_column;
  std::string moment;    // that the row is true for
  std::string start;     // of a new version, if it is not the moment; also of a first one
  std::string earliest;  // the start of a first version, in standard text
  std::string latest;    // the end of the current one
  std::string now;       // what is stamped, in standard text

  bool updates = true;
  bool has_unknown_row = false;  // with the id 0, which is also what a failed lookup gives
  std::vector<LookupPlan::Taken> taken;
};
OperatorPtr make_dimension(Link link, DimensionPlan plan);

// Runs statements once, or for each row.
struct StatementPlan {
  enum class When : std::uint8_t { First, EachRow, Last };

  std::string sql;
  When when = When::Last;
  // Gives a row's own SQL from its arguments, in place of putting them where ? stands.
  std::function<std::string(Connection& connection, const Row& arguments)> compose;
  std::vector<std::string> arguments;
  bool single = false;         // the text is not split
  bool gives_one_row = false;  // with the counts, in place of the input
  // Pairs of a count (read, inserted, updated, deleted) and the field that gets it.
  std::vector<std::pair<std::string, std::string>> count_fields;
};
OperatorPtr make_statements(Link link, StatementPlan plan);

struct CallPlan {
  struct Argument {
    std::string value;         // empty for one that only comes out
    std::optional<Field> out;  // the field that gets it
  };

  std::string procedure;
  std::vector<Argument> arguments;
  std::optional<Field> result;  // of a function
};
OperatorPtr make_procedure_call(Link link, CallPlan plan);

OperatorPtr make_database_sequence(Link link, std::string sequence, std::string field);
std::vector<std::int64_t> next_in_sequence(Connection& connection, const std::string& sequence, std::size_t count);

}  // namespace etl::flow
