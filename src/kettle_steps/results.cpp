#include "kettle_steps/results.hpp"

#include <algorithm>

#include "kettle_base/paths.hpp"

namespace etl::kettle {
namespace {

OperatorPtr translate_rows_to_result(Step& step) {
  step.run.result.rows_set = true;
  step.one_copy_suffices = true;
  return chain([&step](const Rows& rows) {
    rows.add_by_row({}, [&step, make = ResultRowMaker(rows.fields())](const Chunk& chunk, std::size_t row) {
      step.run.result.rows.push_back(make(chunk, row));
      return Values();
    });
  });
}

// The rows bring their own fields. Those of the file serve only if there are none.
OperatorPtr translate_rows_from_result(Step& step) {
  const std::vector<ResultRow>& given = step.run.call.previous.rows;
  const Schema fields = given.empty() ? declared_fields(step.xml.list("fields/field")) : *given[0].fields;
  if (given.empty() && fields.empty()) return nullptr;
  return make_source(fields, [&given, fields] {
    std::vector<Values> rows;
    rows.reserve(given.size());
    for (const ResultRow& row : given) rows.push_back(result_values(row, fields));
    return rows;
  });
}

OperatorPtr translate_files_to_result(Step& step) {
  step.one_copy_suffices = true;
  return chain([&step](const Rows& rows) {
    rows.add_by_row(
        {}, [&step, name = FieldText(rows, step.xml.text("filename_field"))](const Chunk& chunk, std::size_t row) {
          step.run.result.add_file(
              {step.run.site.path(name(chunk, row)), to_upper(step.xml.word("file_type", "GENERAL")), step.name});
          return Values();
        });
  });
}

OperatorPtr translate_files_from_result(Step& step) {
  Schema fields;
  for (const char* name : {"type", "filename", "path", "parentorigin", "origin", "comment"})
    fields.push_back(make_field(name, ValueType::String));
  fields.push_back(make_field("timestamp", ValueType::Date));
  return make_source(fields, [&step] {
    static const std::map<std::string, std::string> kTypes{
        {"LOG", "Log"}, {"ERRORLINE", "Error line"}, {"ERROR", "Error"}, {"WARNING", "Warning"}};
    std::string scratch;
    const std::string now(flow::cell_text(Cell::of_number(step.run.started), flow::kTimestamp, scratch));
    std::vector<Values> rows;
    rows.reserve(step.run.call.previous.files.size());
    for (const ResultFile& file : step.run.call.previous.files) {
      rows.push_back({kTypes.contains(file.type) ? kTypes.at(file.type) : "General", file.path.filename().native(),
                      file_uri(file.path), std::nullopt, file.origin, std::nullopt, now});
    }
    return rows;
  });
}

class VariableSetter : public flow::Operator {
 public:
  explicit VariableSetter(const Step& step) : step_(step), rules_(step.xml.list("fields/field")) {
    for (const Element& rule : rules_) reach_of(rule);
  }

  Schema bind(flow::Binding& binding) override {
    fields_ = binding.input;
    return fields_;
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    rows_ += chunk.rows;
    if (rows_ > 1) fail("it sets variables from one row, but more came");
    for (const Element& rule : rules_) {
      const std::size_t position = position_in(fields_, rule.text("field_name"));
      const Field& field = fields_[position];
      set(rule, Printer(step_.xml.flag("use_formatting") ? field : unformatted(field)).text(chunk.cell(0, position)));
    }
    port.emit(chunk);
  }

  void finish(flow::Port& /*port*/) override {
    for (const Element& rule : rules_) {
      if (rows_ == 0 && rule.has("default_value")) set(rule, step_.variables->expand(rule, "default_value"));
    }
  }

 private:
  static Reach reach_of(const Element& rule) {
    return std::array{Reach::Root, Reach::Root, Reach::Parent,
                      Reach::Grandparent}[rule.choice("variable_type", {"JVM", "ROOT_JOB", "PARENT_JOB", "GP_JOB"})];
  }

  // The value is not logged: it may be a password.
  void set(const Element& rule, const std::string& value) const {
    if (!rule.has("variable_name")) fail("a variable has no name");
    set_variable(step_, rule.text("variable_name"), value, reach_of(rule));
    step_.log(Level::Detailed, "sets " + rule.text("variable_name"));
  }

  const Step& step_;
  std::vector<Element> rules_;
  Schema fields_;
  std::size_t rows_ = 0;
};

OperatorPtr translate_set_variable(Step& step) { return std::make_unique<VariableSetter>(step); }

const StepKinds kResults{{"RowsToResult", translate_rows_to_result},
                         {"RowsFromResult", translate_rows_from_result, Input::Optional},
                         {"FilesToResult", translate_files_to_result},
                         {"FilesFromResult", translate_files_from_result, Input::Optional},
                         {"SetVariable", translate_set_variable, Input::Optional}};

}  // namespace

ResultRowMaker::ResultRowMaker(const Schema& fields)
    : fields_(std::make_shared<const Schema>(fields)), printers_(fields.begin(), fields.end()) {}

ResultRow ResultRowMaker::operator()(const Chunk& chunk, std::size_t row) const {
  ResultRow made{fields_};
  std::string scratch;
  for (std::size_t i = 0; i < printers_.size(); ++i) {
    const Cell cell = chunk.cell(row, i);
    made.values.emplace_back();
    if (!cell.null) made.values.back() = flow::cell_text(cell, (*fields_)[i].type, scratch);
    made.printed.push_back(printers_[i].text(cell));
  }
  return made;
}

Values result_values(const ResultRow& row, const Schema& fields) {
  Values values = row.values;
  for (std::size_t i = 0; i < std::min(values.size(), fields.size()); ++i) {
    const Field& own = (*row.fields)[i];
    if (!values[i] || value_type(own) == value_type(fields[i])) continue;
    std::array<std::string, 3> scratch;
    const ValueType type = value_type(fields[i]);
    const Cell cell = Converter(own, type).convert(flow::parse_cell(*values[i], own.type, scratch[0]), scratch[1]);
    values[i] =
        cell.null ? std::nullopt : std::optional(std::string(flow::cell_text(cell, flow_type(type), scratch[2])));
  }
  return values;
}

Schema declared_fields(const std::vector<Element>& fields) {
  Schema declared;
  for (const Element& each : fields) {
    const ValueType type = read_type(each);
    add_field(declared,
              make_field(each.text("name"), type,
                         plain_style(type, each.small_integer("length", -1), each.small_integer("precision", -1))));
  }
  return declared;
}

}  // namespace etl::kettle
