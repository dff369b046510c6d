// Steps that number, repeat and mark rows.

#include <random>

#include "kettle_steps/running.hpp"

namespace etl::kettle {
namespace {

// The steps of a transformation that name one counter draw from it in turn.
class SharedCounter : public flow::Operator {
 public:
  explicit SharedCounter(const Step& step)
      : field_(make_field(step.xml.text("valuename"), ValueType::Integer)),
        start_(step.integer("start_at", 1)),
        increment_(step.integer("increment_by", 1)),
        most_(step.integer("max_value", 999'999'999)),
        next_(step.run.counters.try_emplace(step.text("counter_name", field_.name), start_).first->second) {
    field_.origin = data::derived_from({}, "a counter");
  }

  Schema bind(flow::Binding& binding) override {
    Schema fields = binding.input;
    add_field(fields, field_);
    return fields;
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    auto numbers = std::make_shared<Column>(field_.type, chunk.rows);
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      numbers->set_number(row, next_);
      if (__builtin_add_overflow(next_, increment_, &next_)) fail("the counter is out of range for an Integer");
      if (increment_ > 0 ? most_ > start_ && next_ > most_ : most_ < start_ && next_ < most_) next_ = start_;
    }
    port.emit(flow::beside(chunk, {chunk.rows, {numbers}}));
  }

 private:
  Field field_;
  std::int64_t start_;
  std::int64_t increment_;
  std::int64_t most_;
  std::int64_t& next_;
};

OperatorPtr translate_sequence(Step& step) {
  step.one_copy_suffices = true;
  if (step.xml.flag("use_database") && !step.xml.flag("use_counter")) {
    const StepKind* kind = find_step_kind(kDatabaseSequence);
    if (kind == nullptr) fail("a database's sequence");
    return kind->translate(step);
  }
  for (const char* tag : {"start_at", "increment_by", "max_value"}) {
    const std::string text = step.text(tag, "1");
    if (!parse_integer(trim(text)) && !(step.checking() && names_variable(text)))
      fail("{} is \"{}\", not a whole number", tag, text);
  }
  return std::make_unique<SharedCounter>(step);
}

OperatorPtr translate_change_sequence(Step& step) {
  return chain([&step](const Rows& rows) {
    Texts keys = names_in(step.xml, "fields/field");
    if (keys.empty()) keys = data::field_names(rows.fields());
    add_running_total(rows, keys, make_field(step.text("resultfieldName"), ValueType::Integer), "1");
    const std::size_t number = rows.fields().size() - 1;
    rows.set(number, fmt::format("({} - 1) * ({}) + ({})", rows.at(number), step.integer("increment", 1),
                                 step.integer("start", 1)));
  });
}

// Appends the number of each clone; the row itself has 0.
class Cloner : public flow::Operator {
 public:
  explicit Cloner(std::string count) : text_(std::move(count)) {}

  Schema bind(flow::Binding& binding) override {
    count_ = binding.bind(flow::Expression(text_));
    chunk_rows_ = binding.context.session.chunk_rows;
    fields_ = binding.input;
    add_field(fields_, make_field("the clone", ValueType::Integer));
    return fields_;
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    flow::Faults faults;
    const ColumnPtr counts = count_.evaluate(chunk, faults);
    if (!faults.empty()) port.reject(chunk, faults);
    flow::ChunkBuilder built(fields_, chunk_rows_);
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      for (std::int64_t clone = 0; !faults.has(row) && clone <= std::max<std::int64_t>(counts->number(row), 0);
           ++clone) {
        built.add(chunk, row);
        built.add(Cell::of_number(clone));
        port.end_row(built);
      }
    }
    port.emit(built.take());
  }

 private:
  std::string text_;
  flow::BoundExpression count_;
  Schema fields_;
  std::size_t chunk_rows_ = 0;
};

OperatorPtr translate_clone(Step& step) {
  step.one_copy_suffices = true;
  return chain([&step](const Rows& rows) {
    const bool in_field = step.xml.flag("nrcloneinfield");
    rows.link(std::make_unique<Cloner>(in_field ? converted(rows.at(step.xml.text("nrclonefield")), ValueType::Integer)
                                                : std::to_string(step.integer("nrclones", 0))));
    const std::size_t number = rows.fields().size() - 1;
    if (step.xml.flag("addcloneflag"))
      rows.add(make_field(step.text("cloneflagfield"), ValueType::Boolean), rows.at(number) + " > 0");
    if (step.xml.flag("addclonenum"))
      rows.add(make_field(step.text("clonenumfield"), ValueType::Integer), rows.at(number));
    rows.drop({number});
  });
}

std::string random_value(std::size_t sort, std::mt19937_64& random) {
  const std::uint64_t high = random();
  const std::uint64_t low = random();
  if (sort == 0) return fmt::format("{}", static_cast<double>(high >> 11) * 0x1p-53);
  if (sort == 1) return std::to_string(static_cast<std::int32_t>(high));
  if (sort > 2) {
    return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32, high >> 16 & 0xFFFF, high & 0xFFF,
                       0x8000 | low >> 50, low & 0xFFFF'FFFF'FFFF);
  }
  std::string text;
  for (std::uint64_t rest = high >> 1; rest > 0; rest /= 32) text += "0123456789abcdefghijklmnopqrstuv"[rest % 32];
  return text;
}

OperatorPtr translate_random(Step& step) {
  Schema fields;
  std::vector<std::size_t> sorts;
  for (const Element& each : step.xml.list("fields/field")) {
    const std::size_t sort = sorts.emplace_back(
        each.choice("type", {"random number", "random integer", "random string", "random uuid", "random uuid4"}));
    fields.push_back(make_field(each.text("name"), sort == 0   ? ValueType::Number
                                                   : sort == 1 ? ValueType::Integer
                                                               : ValueType::String));
  }
  return chain([fields, sorts](const Rows& rows) {
    std::random_device device;
    std::seed_seq seeds{device(), device(), device(), device(), device(), device()};
    rows.start_with_one_row();
    rows.add_by_row(fields, [sorts, random = std::mt19937_64(seeds)](const Chunk&, std::size_t) mutable {
      Values values;
      for (const std::size_t sort : sorts) values.emplace_back(random_value(sort, random));
      return values;
    });
  });
}

const StepKinds kNumbering{
    {"Sequence", translate_sequence},
    {"FieldsChangeSequence", translate_change_sequence},
    {"CloneRow", translate_clone},
    {"RandomValue", translate_random, Input::Optional, "Keys for HMAC. Every UUID is of version 4"}};

}  // namespace
}  // namespace etl::kettle
