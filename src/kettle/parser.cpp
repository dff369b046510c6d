#include "kettle/switches.hpp"
#include "kettle/values.hpp"
#include "rows/numbers.hpp"

namespace etl::kettle {
namespace {

// Text with no mask is read by the locale's own format, which allows grouping.
constexpr std::string_view kLocaleMask = "#,##0.###";

// Whether it reads -1.5 as everyone does, whatever else it allows, such as grouping.
bool reads_plain_numbers(const masks::NumberMask& mask) {
  double positive = 0;
  double negative = 0;
  return mask.parse_double("1.5", positive) && mask.parse_double("-1.5", negative) && positive == 1.5 &&
         negative == -1.5;
}

}  // namespace

Parser::Parser(const Field& field, std::string null_if, std::string if_null)
    : name_(field.name),
      type_(value_type(field)),
      null_if_(std::move(null_if)),
      if_null_(std::move(if_null)),
      keeps_empty_(type_ == ValueType::String && switches().empty_differs) {
  const Style style = style_of(field);
  trim_ = style.trim;
  if (is_moment(type_)) date_ = date_mask(type_, style);
  if (!is_numeric(type_)) return;
  number_.emplace(style.mask.empty() ? kLocaleMask : style.mask,
                  masks::NumberSymbols{style.decimal, style.grouping, style.currency},
                  style.lenient_numbers || switches().lenient_numbers);
}

bool Parser::is_null_text(std::string_view text) const {
  if (text.size() < null_if_.size()) return text.empty();
  return text.find_first_not_of(' ', null_if_.size()) == std::string_view::npos &&
         same_name(text.substr(0, null_if_.size()), null_if_);
}

Cell Parser::parse(std::string_view text, std::string& scratch) const {
  if (!if_null_.empty() && is_null_text(text)) text = if_null_;
  text = is_null_text(text) ? std::string_view() : trimmed(text, trim_, type_ == ValueType::String);
  if (text.empty()) return keeps_empty_ ? Cell::of_bytes("") : Cell{};
  return convert(text, scratch);
}

void Parser::refuse(std::string_view text) const {
  throw flow::RowError(fmt::format("{} is no {} by the mask {}", data::shown(text), name_of(type_),
                                   date_ ? date_->pattern() : number_->pattern()),
                       "malformed");
}

Cell Parser::convert(std::string_view text, std::string& scratch) const {
  std::int64_t number = 0;
  double real = 0;
  switch (type_) {
    case ValueType::Integer:
      if (!number_->parse_integer(text, number)) refuse(text);
      return Cell::of_number(number);
    case ValueType::Number:
      if (!number_->parse_double(text, real)) refuse(text);
      return Cell::of_real(real);
    case ValueType::BigNumber:
      if (!number_->parse_digits(text, scratch)) refuse(text);
      return Cell::of_bytes(scratch);
    case ValueType::Date:
    case ValueType::Timestamp:
      if (!date_->parse(text, number)) refuse(text);
      return Cell::of_number(number);
    case ValueType::Boolean:
      return Cell::of_number(same_name(text, "y") || same_name(text, "yes") || same_name(text, "true") || text == "1");
    default:
      return Cell::of_bytes(text);
  }
}

// `quick` sets a row from text that needs no trimming and stands for no NULL, or returns false.
template <typename Convert>
ColumnPtr Parser::fill(const data::TextRows& rows, std::size_t position, flow::Faults& faults, Convert quick) const {
  const std::size_t count = rows.size();
  auto column = std::make_shared<Column>(flow_type(type_), count);
  const bool plain = null_if_.empty();
  std::string scratch;
  for (std::size_t row = 0; row < count; ++row) {
    const std::string_view text = rows.at(row, position);
    if (plain && !text.empty() && text.front() != ' ' && text.back() != ' ' && quick(text, *column, row)) continue;
    if (text.empty() && type_ != ValueType::String && if_null_.empty()) {
      column->set_null(row);
      continue;
    }
    try {
      column->set(row, parse(text, scratch));
    } catch (const flow::RowError& error) {
      faults.add(row, error, name_);
      column->set_null(row);
    }
  }
  return column;
}

ColumnPtr Parser::column(const data::TextRows& rows, std::size_t position, flow::Faults& faults) const {
  using Text = std::string_view;
  static const masks::NumberMask kPlain("0.0");
  const bool plain = number_ && reads_plain_numbers(*number_);
  switch (type_) {
    case ValueType::String:
      return fill(rows, position, faults, [](Text text, Column& column, std::size_t row) {
        column.set_bytes(row, text);
        return true;
      });
    case ValueType::Integer:
      return fill(rows, position, faults, [&](Text text, Column& column, std::size_t row) {
        std::int64_t& value = column.numbers()[row];
        return (plain && data::read_plain_integer(text, value)) || number_->parse_integer(text, value);
      });
    case ValueType::Number:
      return fill(rows, position, faults, [&](Text text, Column& column, std::size_t row) {
        double value = 0;
        const bool fits = (plain ? kPlain : *number_).parse_double(text, value);
        column.set_number(row, std::bit_cast<std::int64_t>(value));
        return fits;
      });
    case ValueType::Date:
    case ValueType::Timestamp:
      return fill(rows, position, faults, [&](Text text, Column& column, std::size_t row) {
        return date_->parse(text, column.numbers()[row]);
      });
    default:
      return fill(rows, position, faults, [](Text, Column&, std::size_t) { return false; });
  }
}

}  // namespace etl::kettle
