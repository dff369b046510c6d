#pragma once

// Where a flow's values come from and go to. Every field carries its origin, so lineage needs no second reading of a
// flow.

#include <memory>
#include <string>
#include <vector>

#include "rows/schema.hpp"

namespace etl::data {

struct Dataset {
  enum class Sort : std::uint8_t { Delivery, File, Table, Query };

  Sort sort = Sort::File;
  std::string connection;  // of a table or query
  std::string name;        // a path as written, a table's name, or the query's SQL

  auto operator<=>(const Dataset&) const = default;
};

struct SourceColumn {
  Dataset dataset;
  std::string column;

  auto operator<=>(const SourceColumn&) const = default;
};

struct Origin {
  std::vector<SourceColumn> sources;  // none for a constant
  std::vector<Dataset> lookups;       // that were consulted on the way
  std::vector<std::string> rules;     // the expressions applied, first to last
  bool complete = true;               // otherwise there are further sources, which are unknown
};

// Gives each field the column of its own name in the data set.
Schema read_from(Schema fields, const Dataset& dataset);
// The origin of a value that `rule` makes from these fields.
std::shared_ptr<const Origin> derived_from(const Schema& fields, const std::string& rule);
// The same field, fetched by a lookup: its own data sets count as lookups too.
Field looked_up(Field field);

struct DataWrite {
  Dataset dataset;
  std::string mode;  // append, replace, upsert, history, update, delete...
  Schema columns;    // under the data set's own names
  std::string step;
};

// What the flows of one run touch.
struct DataTrail {
  std::vector<Dataset> reads;
  std::vector<DataWrite> writes;
  std::vector<std::string> filters;
  std::vector<Dataset> statements;  // SQL that is run for its effect
};

}  // namespace etl::data
