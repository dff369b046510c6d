#pragma once

// Between the types of a flow. As in a load, a value that the new type cannot hold exactly is a fault.

#include <optional>
#include <string>

#include "expression/faults.hpp"
#include "rows/text_rows.hpp"
#include "rows/values.hpp"

namespace etl::flow {

inline const Type kBoolean{.kind = Kind::Boolean};
inline const Type kInteger{.kind = Kind::Integer};
inline const Type kFloat{.kind = Kind::Float};
inline const Type kDecimal{.kind = Kind::WideDecimal, .scale = data::kAnyScale};  // of any size
inline const Type kDate{.kind = Kind::Date};
inline const Type kTime{.kind = Kind::Time, .scale = data::kMicroDigits};
inline const Type kTimestamp{.kind = Kind::Timestamp, .scale = data::kMicroDigits};
inline const Type kText{.kind = Kind::Text};
inline const Type kBinary{.kind = Kind::Binary};

// "integer", "decimal(12,2)", "varchar(20)"... Throws for an unknown name.
Type parse_type(std::string_view declaration);
// "fee decimal(12,2)", or "caller not null"; with no type a field is text. A name with spaces is in double quotes.
Field parse_field(std::string_view declaration);
// The type that holds the values of both, if there is one.
std::optional<Type> common_type(const Type& left, const Type& right);

// The standard text of a value that is not NULL. It may point into `scratch`.
std::string_view cell_text(const Cell& cell, const Type& type, std::string& scratch);
// These two throw a RowError. The result may point into `scratch`.
Cell parse_cell(std::string_view text, const Type& type, std::string& scratch, const data::Notation& notation = {});
Cell convert_cell(const Cell& cell, const Type& from, const Type& to, std::string& scratch);
// Faulty rows come out as NULL.
ColumnPtr convert(const ColumnPtr& column, const Type& from, const Type& to, Faults& faults);

// One field of the rows as a column. An empty text is NULL for all types but text and bytes.
ColumnPtr parse_column(const data::TextRows& rows, std::size_t position, const Field& field,
                       const data::Notation& notation, Faults& faults);
// All their fields, by position.
Chunk parse_rows(const data::TextRows& rows, const Schema& fields, Faults& faults, const data::Notation& notation = {});
// Fills a column, which has room for all their bytes, from every stride-th text.
void copy_texts(const std::string_view* texts, std::size_t stride, bool empty_is_null, Column& column);
// Adds the chunk's rows in standard text.
void spell_rows(const Chunk& chunk, const Schema& fields, data::TextRowsBuilder& rows);

// Of two values of one type, NULL being least: negative, zero or positive. Text goes by its bytes.
int compare_cells(const Cell& left, const Cell& right, Kind kind);
// The nearest double, for any kind of number.
double real_value(const Cell& cell, const Type& type);

}  // namespace etl::flow
