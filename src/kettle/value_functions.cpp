// The functions by which expressions convert and compare as Kettle does, each beside the code that writes its calls.

#include <algorithm>

#include "base/json.hpp"
#include "expression/unicode.hpp"
#include "kettle/rows.hpp"
#include "kettle/switches.hpp"

namespace etl::kettle {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Style, mask, decimal, grouping, currency, zone, length, precision, trim,
                                   lenient_dates, lenient_numbers)

namespace {

using flow::Cells;
using flow::Faults;
using flow::quote_text;
using flow::Signature;
using Columns = std::span<const ColumnPtr>;

std::string_view declaration(ValueType type) {
  constexpr std::array<std::string_view, 9> kDeclarations{"text",         "text",      "integer", "float", "decimal",
                                                          "timestamp(3)", "timestamp", "boolean", "binary"};
  return kDeclarations[static_cast<std::size_t>(type)];
}

// Only what differs from no style at all.
std::string style_literal(const Style& style) {
  const Json blank = Style{};
  const Json all = style;
  Json differences = Json::object();
  for (const auto& [key, value] : all.items()) {
    if (value != blank[key]) differences[key] = value;
  }
  return quote_text(dump_json(differences));
}

Style style_argument(flow::Call& call, std::size_t argument) {
  Json style = Style{};
  style.update(Json::parse(call.constant_text(argument)));
  return style.get<Style>();
}

Signature bind_conversion(flow::Call& call) {
  call.expect(2, 3);
  Field from = call.field(0);
  if (call.size() == 3) from.style = style_argument(call, 2);
  const ValueType to = find_type(call.constant_text(1));
  Signature signature{flow_type(to),
                      [converter = Converter(from, to)](Columns arguments, std::size_t rows, Faults& faults) {
                        return converter.column(arguments[0], rows, faults);
                      }};
  if (to == value_type(from)) signature.style = from.style;
  return on_first(signature);
}

Signature bind_parse(flow::Call& call) {
  call.expect({flow::kText, flow::kText, flow::kText, flow::kText, flow::kText});
  const Field field = make_field({}, find_type(call.constant_text(1)), style_argument(call, 2));
  const Parser parser(field, call.constant_text(3), call.constant_text(4));
  return on_first(flow::row_by_row(
      field.type, [parser](Cells cells, std::string& scratch) { return parser.parse(cells[0].bytes, scratch); },
      flow::Nulls::Pass));
}

// UTF-16 puts U+E000 to U+FFFF, whose first bytes are EE and EF, after all other characters.
constexpr unsigned char kLateLead = 0xEE;
constexpr unsigned char kLateShift = 0xF5 - kLateLead;

bool has_empty(const Column& texts, std::size_t rows) {
  const std::int32_t* offsets = texts.offsets();
  int empty = 0;
  for (std::size_t row = 0; row < rows; ++row) empty |= static_cast<int>(offsets[row] == offsets[row + 1]);
  return empty != 0;
}

ColumnPtr text_keys(const ColumnPtr& texts, std::size_t rows, bool ignore_case, bool empty_is_null) {
  const std::int32_t* offsets = texts->offsets();
  const auto* bytes = reinterpret_cast<const unsigned char*>(texts->data());
  unsigned char highest = 0;
  unsigned char capital = 0xFF;  // the least distance above 'A'
  // The compiler uses vectors only for a count that it knows to be a multiple of theirs.
  const std::size_t size = offsets[rows];
  const auto scan = [&](std::size_t from, std::size_t to) {
    for (std::size_t at = from; at < to; ++at) {
      highest = std::max(highest, bytes[at]);
      capital = std::min(capital, static_cast<unsigned char>(bytes[at] - 'A'));
    }
  };
  scan(0, size / 16 * 16);
  scan(size / 16 * 16, size);
  const bool wide = highest >= (ignore_case ? 0x80 : kLateLead);
  const bool changes = wide || (ignore_case && capital < 26) || (empty_is_null && has_empty(*texts, rows));
  if (!changes) return texts;

  auto keys = std::make_shared<Column>(flow::kText, rows);
  keys->reserve_bytes(offsets[rows]);
  // Letters with a case start below E3 or at EA and above; the scripts of East Asia lie between.
  const auto cased = [](unsigned char c) { return c >= 0xC2 && (c < 0xE3 || c > 0xE9); };
  std::string upper;
  std::string lower;
  for (std::size_t row = 0; row < rows; ++row) {
    std::string_view text = texts->bytes(row);
    if (texts->is_null(row) || (text.empty() && empty_is_null)) {
      keys->set_null(row);
      continue;
    }
    if (wide && ignore_case && std::ranges::any_of(text, cased))
      text = flow::lower_case(flow::upper_case(text, upper), lower);
    keys->set_bytes(row, text);
  }
  auto* key = reinterpret_cast<unsigned char*>(keys->data());
  const unsigned char fold = ignore_case ? 'a' - 'A' : 0;
  for (std::int32_t at = 0, end = keys->offsets()[rows]; at < end; ++at) {
    const unsigned char c = key[at];
    key[at] = c + (static_cast<unsigned char>(c - 'A') < 26 ? fold : 0) + ((c & 0xFE) == kLateLead ? kLateShift : 0);
  }
  return keys;
}

Signature bind_key(flow::Call& call) {
  call.expect(1, 2);
  const data::Type type = call.type(0);
  if (value_type(type) != ValueType::String)
    return {type, [](Columns arguments, std::size_t, Faults&) { return arguments[0]; }};
  const bool ignore_case = call.size() == 2 ? call.constant_integer(1) != 0 : style_of(call.field(0)).ignore_case;
  return on_first(
      {flow::kText, [=, empty_is_null = !switches().empty_differs](Columns arguments, std::size_t rows, Faults&) {
         return text_keys(arguments[0], rows, ignore_case, empty_is_null);
       }});
}

Signature bind_present(flow::Call& call) {
  call.expect(1, 1);
  const bool empty_is_null = value_type(call.type(0)) == ValueType::String && !switches().empty_differs;
  return {call.type(0), [=](Columns arguments, std::size_t rows, Faults&) -> ColumnPtr {
            if (!empty_is_null || !has_empty(*arguments[0], rows)) return arguments[0];
            auto result = std::make_shared<Column>(*arguments[0]);
            for (std::size_t row = 0; row < rows; ++row) {
              if (result->bytes(row).empty()) result->set_null(row);
            }
            return result;
          }};
}

Signature bind_is_null(flow::Call& call) {
  call.expect(1, 1);
  const bool empty_too = value_type(call.type(0)) == ValueType::String && !switches().empty_differs;
  return {flow::kBoolean, [=](Columns arguments, std::size_t rows, Faults&) {
            auto result = std::make_shared<Column>(flow::kBoolean, rows);
            const Column& values = *arguments[0];
            for (std::size_t row = 0; row < rows; ++row)
              result->set_number(row, empty_too ? values.bytes(row).empty() : values.is_null(row));
            return result;
          }};
}

// Negative, zero or positive, NULL being least.
Signature bind_order(flow::Call& call) {
  call.expect(2, 2);
  const data::Kind kind = call.unify({0, 1}).kind;
  return flow::row_by_row(
      flow::kInteger,
      [kind](Cells cells, std::string&) { return Cell::of_number(flow::compare_cells(cells[0], cells[1], kind)); },
      flow::Nulls::Pass);
}

Signature bind_unformatted(flow::Call& call) {
  call.expect(1, 1);
  const Converter converter(unformatted(call.field(0)), ValueType::String);
  return {flow::kText, [=](Columns arguments, std::size_t rows, Faults& faults) {
            return converter.column(arguments[0], rows, faults);
          }};
}

const flow::FunctionSet kValueFunctions("kettle", {{"kettle_as", bind_conversion},
                                                   {"kettle_read", bind_parse},
                                                   {"kettle_present", bind_present},
                                                   {"kettle_key", bind_key},
                                                   {"kettle_null", bind_is_null},
                                                   {"kettle_order", bind_order},
                                                   {"kettle_text", bind_unformatted}});

}  // namespace

std::string converted(const std::string& value, ValueType to) {
  return to == ValueType::None ? value : fmt::format("kettle_as({}, '{}')", value, name_of(to));
}

std::string converted(const std::string& value, ValueType to, const Style& style) {
  return to == ValueType::None ? value
                               : fmt::format("kettle_as({}, '{}', {})", value, name_of(to), style_literal(style));
}

std::string parsed(const std::string& text, const Field& field, const std::string& null_if,
                   const std::string& if_null) {
  return fmt::format("kettle_read({}, '{}', {}, {}, {})", text, name_of(value_type(field)),
                     style_literal(style_of(field)), quote_text(null_if), quote_text(if_null));
}

std::string constant(const Field& field, std::string_view text) {
  const ValueType type = value_type(field);
  const auto cast = [&](const std::string& literal) {
    return fmt::format("cast({} as {})", literal, declaration(type));
  };
  if (type != ValueType::String) text = trimmed(text, style_of(field).trim);
  if (text.empty()) return cast("null");
  if (type == ValueType::String) return quote_text(text);
  std::string scratch;
  std::string more;
  try {
    return cast(quote_text(flow::cell_text(Parser(field).convert(text, scratch), flow_type(type), more)));
  } catch (const flow::RowError& error) {
    fail("the value for {}: {}", field.name, error.what());
  }
}

std::string present(const std::string& value) { return fmt::format("kettle_present({})", value); }

std::string key_of(const std::string& value) { return fmt::format("kettle_key({})", value); }

std::string key_of(const std::string& value, bool ignore_case) {
  return fmt::format("kettle_key({}, {:d})", value, ignore_case);
}

std::string is_null(const std::string& value) { return fmt::format("kettle_null({})", value); }

std::string unformatted_text(const std::string& value) { return fmt::format("kettle_text({})", value); }

}  // namespace etl::kettle
