#include "kettle_script/script_values.hpp"

#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "flow_files/json_reader.hpp"
#include "flow_script/duktape.hpp"

namespace etl::kettle {

ScriptValues::ScriptValues(flow::ScriptEngine& engine) : engine_(engine), exact_(engine) {
  engine.guarded([&] {
    duk_get_global_string(engine.heap(), "__JavaDate");
    date_class_ = engine.keep();
  });
}

void ScriptValues::push(const Cell& cell, const Field& field) {
  duk_context* const heap = engine_.heap();
  const data::Kind kind = field.type.kind;
  if (cell.null) return duk_push_null(heap);
  if (kind == data::Kind::Boolean) return duk_push_boolean(heap, cell.number != 0 ? 1 : 0);
  if (kind == data::Kind::Integer && cell.number == static_cast<int>(cell.number)) {
    return duk_push_int(heap, static_cast<int>(cell.number));
  }
  if (kind == data::Kind::Integer &&
      (cell.number > flow::kLargestExactNumber || cell.number < -flow::kLargestExactNumber)) {
    return exact_.push(std::to_string(cell.number));
  }
  if (field.type.is_number()) return duk_push_number(heap, flow::real_value(cell, field.type));
  if (kind == data::Kind::Binary) {
    std::memcpy(duk_push_fixed_buffer(heap, cell.bytes.size()), cell.bytes.data(), cell.bytes.size());
  } else if (field.type.holds_bytes()) {
    engine_.push_text(cell.bytes);
  } else {
    duk_push_heapptr(heap, date_class_);
    duk_push_number(heap, engine_.instant_of(cell.number * (kind == data::Kind::Date ? 86'400'000'000 : 1)));
    duk_call(heap, 1);
  }
}

Cell ScriptValues::read(const Field& field, std::string& held) {
  duk_context* const heap = engine_.heap();
  const ValueType type = value_type(field);
  if (duk_is_object(heap, -1) != 0) {
    // The value of compatibility mode.
    duk_get_prop_string(heap, -1, "__value") != 0 ? duk_replace(heap, -2) : duk_pop(heap);
  }
  if (duk_is_null(heap, -1) != 0 || (duk_is_undefined(heap, -1) != 0 && type != ValueType::String)) return {};
  if (is_numeric(type)) return read_number(type, held);
  if (is_moment(type)) return read_date(held);
  if (type == ValueType::Boolean) {
    if (duk_is_boolean(heap, -1) == 0)
      throw flow::RowError(data::shown(engine_.text_at(-1, held)) + " is not true or false");
    return Cell::of_number(duk_get_boolean(heap, -1) != 0 ? 1 : 0);
  }
  std::size_t size = 0;
  const auto* bytes =
      type == ValueType::Binary ? static_cast<const char*>(duk_get_buffer_data(heap, -1, &size)) : nullptr;
  return Cell::of_bytes(held = bytes != nullptr ? std::string_view(bytes, size) : engine_.text_at(-1, scratch_));
}

Cell ScriptValues::read_number(ValueType type, std::string& held) {
  duk_context* const heap = engine_.heap();
  if (duk_is_number(heap, -1) == 0) {
    const std::string text(trim(engine_.text_at(-1, scratch_)));
    const Cell cell = flow::parse_cell(text, flow_type(type), scratch_);
    return type == ValueType::BigNumber && !cell.null ? Cell::of_bytes(held = cell.bytes) : cell;
  }
  const double number = duk_get_number(heap, -1);
  if (type == ValueType::Number) return Cell::of_real(number);
  if (type == ValueType::Integer && std::isnan(number)) return Cell::of_number(0);
  if (!std::isfinite(number) ||
      (type == ValueType::Integer && std::abs(number) > static_cast<double>(flow::kLargestExactNumber))) {
    throw flow::RowError(fmt::format("{} is too large to be exact in JavaScript; give it as text", number),
                         "precision");
  }
  if (type == ValueType::Integer) return Cell::of_number(static_cast<std::int64_t>(number));
  data::ValueBuffer buffer;
  return Cell::of_bytes(held = flow::without_exponent(data::format_double(number, buffer)));
}

Cell ScriptValues::read_date(std::string& held) {
  duk_context* const heap = engine_.heap();
  if (duk_is_string(heap, -1) != 0) {
    static const masks::DateMask kStandard(masks::kDefaultDateMask);
    if (std::int64_t micros = 0; kStandard.parse(engine_.text_at(-1, held), micros)) return Cell::of_number(micros);
  }
  return Cell::of_number(engine_.local_micros(duk_to_number(heap, -1)));
}

}  // namespace etl::kettle
