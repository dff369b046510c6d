// Inserts through standard ODBC alone, either as parameter arrays or as one INSERT of many rows. Neither is the faster
// everywhere. Drivers' row counts and status arrays are unreliable, so any error fails the whole call.

#include <algorithm>
#include <bit>
#include <map>

#include "rows/values.hpp"
#include "warehouse/cancellation.hpp"
#include "warehouse/odbc_handle.hpp"

namespace etl::data {
namespace {

constexpr std::size_t kArrayRows = 2000;
constexpr std::size_t kMostParameters = 2000;
constexpr std::size_t kMostBufferBytes = std::size_t{2} << 20;

// The values of one column for one call, each in a slot of the same width.
struct Parameter {
  SQLSMALLINT c_type = SQL_C_CHAR;
  SQLSMALLINT sql_type = SQL_VARCHAR;
  std::size_t width = 0;
  std::vector<char> values;
  std::vector<SQLLEN> lengths;

  // Decimals, dates and times go as text: drivers round, drop or leak their structs.
  explicit Parameter(const Type& type) {
    if (type.kind == Kind::Integer) {
      c_type = SQL_C_SBIGINT;
      sql_type = SQL_BIGINT;
    } else if (type.kind == Kind::Float) {
      c_type = SQL_C_DOUBLE;
      sql_type = SQL_DOUBLE;
    } else if (type.kind == Kind::Binary) {
      c_type = SQL_C_BINARY;
      sql_type = SQL_VARBINARY;
    }
  }
  bool is_number() const { return c_type == SQL_C_SBIGINT || c_type == SQL_C_DOUBLE; }
};

class OdbcWriter final : public TableWriter {
 public:
  OdbcWriter(const OdbcHandle& handle, const Connection& connection, const WriteTarget& target, bool arrays)
      : connection_(handle),
        fields_(target.fields),
        arrays_(arrays),
        most_rows_(arrays ? kArrayRows : std::clamp<std::size_t>(kMostParameters / fields_.size(), 1, 256)),
        insert_(fmt::format("INSERT INTO {} ({}) VALUES ", target.table, connection.name_list(fields_))) {
    for (const Field& field : fields_) parameters_.emplace_back(field.type);
  }

  void write(const Batch& batch, std::size_t first, std::size_t count) override {
    while (count > 0) {
      // Powers of two keep the prepared statements few.
      std::size_t rows = std::min(count, most_rows_);
      if (!arrays_) rows = std::bit_floor(rows);
      while (!make_room(batch, first, rows)) rows /= 2;
      for (std::size_t i = 0; i < fields_.size(); ++i) fill(i, batch.columns[i], first, rows);
      execute(rows);
      first += rows;
      count -= rows;
    }
  }

 private:
  struct Prepared {
    std::unique_ptr<OdbcHandle> statement;
    int layout = -1;
  };

  std::size_t needed_width(std::size_t index, const Column& column, std::size_t first, std::size_t rows) const {
    if (parameters_[index].is_number()) return sizeof(std::int64_t);
    if (!fields_[index].type.holds_bytes()) return sizeof(ValueBuffer);
    std::size_t longest = 0;
    for (std::size_t row = first; row < first + rows; ++row) longest = std::max(longest, column.bytes(row).size());
    return std::bit_ceil(std::max<std::size_t>(longest + 1, 32));
  }

  // False if so many rows would take too much memory. Buffers stay as they are while they fit, to spare rebinding.
  bool make_room(const Batch& batch, std::size_t first, std::size_t rows) {
    std::vector<std::size_t> widths;
    std::size_t row_bytes = 0;
    bool fits = rows <= capacity_;
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      row_bytes += widths.emplace_back(needed_width(i, batch.columns[i], first, rows));
      fits = fits && widths[i] <= parameters_[i].width;
    }
    if (fits) return true;
    if (rows > 1 && rows * row_bytes > kMostBufferBytes) return false;
    capacity_ = std::clamp(kMostBufferBytes / row_bytes, rows, most_rows_);
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      parameters_[i].width = widths[i];
      parameters_[i].values = std::vector<char>(widths[i] * capacity_);
      parameters_[i].lengths.resize(capacity_);
    }
    ++layout_;
    return true;
  }

  void fill(std::size_t index, const Column& column, std::size_t first, std::size_t rows) {
    Parameter& parameter = parameters_[index];
    const Type& type = fields_[index].type;
    const bool as_held = parameter.is_number() || type.holds_bytes();
    ValueBuffer buffer;
    for (std::size_t slot = 0; slot < rows; ++slot) {
      if (column.is_null(first + slot)) {
        parameter.lengths[slot] = SQL_NULL_DATA;
        continue;
      }
      const std::string_view value =
          as_held ? column.memory(first + slot) : format_number(type, column.number(first + slot), buffer);
      char* const place = parameter.values.data() + slot * parameter.width;
      parameter.lengths[slot] = static_cast<SQLLEN>(value.copy(place, value.size()));
      if (!parameter.is_number()) place[value.size()] = '\0';
    }
  }

  // `rows` is the number of tuples in the statement's text.
  const OdbcHandle& prepare(Prepared& prepared, std::size_t rows) {
    if (!prepared.statement) {
      std::string tuple = "(?";
      for (std::size_t i = 1; i < fields_.size(); ++i) tuple += ",?";
      std::string sql = insert_;
      for (std::size_t row = 0; row < rows; ++row) sql.append(row == 0 ? "" : ",").append(tuple).append(")");
      auto statement = std::make_unique<OdbcHandle>(SQL_HANDLE_STMT, &connection_);
      statement->check(SQLPrepare(statement->get(), odbc_text(sql), SQL_NTS));
      prepared.statement = std::move(statement);
    }
    // Some drivers read the length of a binary value when it is bound, and never again.
    const bool has_bytes = std::ranges::count(parameters_, SQL_C_BINARY, &Parameter::c_type) > 0;
    if (std::exchange(prepared.layout, layout_) != layout_ || has_bytes) bind(*prepared.statement, rows);
    return *prepared.statement;
  }

  void bind(const OdbcHandle& statement, std::size_t rows) {
    SQLUSMALLINT number = 0;
    for (std::size_t slot = 0; slot < rows; ++slot) {
      for (Parameter& parameter : parameters_) {
        statement.check(SQLBindParameter(statement.get(), ++number, SQL_PARAM_INPUT, parameter.c_type,
                                         parameter.sql_type, parameter.is_number() ? 0 : parameter.width - 1, 0,
                                         parameter.values.data() + slot * parameter.width,
                                         static_cast<SQLLEN>(parameter.width), &parameter.lengths[slot]));
      }
    }
  }

  void execute(std::size_t rows) {
    // A single row has a statement of its own: MariaDB's driver sends garbage for one where it sent an array before.
    const bool array = arrays_ && rows > 1;
    const std::size_t slot = array ? 0 : rows;
    const OdbcHandle& statement = prepare(prepared_[slot], array ? 1 : rows);
    try {
      const Interruptible scope([&] { SQLCancel(statement.get()); });
      if (array) statement.check(SQLSetStmtAttr(statement.get(), SQL_ATTR_PARAMSET_SIZE, odbc_number(rows), 0));
      // An array of which some rows failed is reported as a success with a remark.
      if (statement.check(SQLExecute(statement.get())) == SQL_SUCCESS_WITH_INFO) statement.check_remarks();
      statement.pass_further_results();
    } catch (const Error&) {
      prepared_.erase(slot);  // no driver is trusted with a statement that has failed
      throw;
    }
  }

  const OdbcHandle& connection_;
  Schema fields_;
  bool arrays_;
  std::size_t most_rows_;
  std::string insert_;
  std::vector<Parameter> parameters_;
  std::size_t capacity_ = 0;
  int layout_ = 0;  // changes when the buffers move
  std::map<std::size_t, Prepared> prepared_;
};

}  // namespace

std::unique_ptr<TableWriter> make_odbc_writer(const OdbcHandle& handle, const Connection& connection,
                                              const WriteTarget& target, bool arrays) {
  return std::make_unique<OdbcWriter>(handle, connection, target, arrays);
}

}  // namespace etl::data
