#include "flow_files/dbase_table.hpp"
#include "kettle_files/file_input.hpp"

namespace etl::kettle {
namespace {

class XBaseInput final : public DocumentInput {
 public:
  explicit XBaseInput(Step& step)
      : DocumentInput(step),
        model_(read_file_name(step, "file_dbf")),
        encoding_(step.xml.has("charset_name") ? read_encoding(step, "charset_name") : "") {
    choose_source("accept_filenames", "accept_field");
    passes_input_ = false;
    if (!source_field_) specs_ = {{.name = model_, .required = true}};
    if (model_.empty()) step.xml.unsupported("no file of its own, from which to learn the fields");
  }

  Schema bind(flow::Binding& binding) override {
    const flow::DbaseTable table(find_files(step_, {{.name = model_, .required = true}}).at(0), encoding_);
    std::vector<std::string> names;
    for (const auto& column : table.columns()) {
      const ValueType type = column.field.type.is_number() ? ValueType::Number : value_type(column.field);
      const bool sized = type == ValueType::Number || type == ValueType::String;
      add_standard(make_field(column.field.name, is_moment(type) ? ValueType::Date : type,
                              plain_style(type, sized ? static_cast<int>(column.size) : -1,
                                          type == ValueType::Number ? column.decimals : -1)));
      names.push_back(column.field.name);
    }
    if (step_.xml.flag("add_rownr")) add_row_number(step_.text("field_rownr"));
    if (step_.xml.flag("include")) add_fact(step_.text("include_field"), FileFact::Name);
    set_reader(flow::make_dbase_reader(std::move(names), encoding_));
    return DocumentInput::bind(binding);
  }

 private:
  std::string model_;
  std::string encoding_;
};

const StepKinds kXBaseInput{{"XBaseInput", translate_as<XBaseInput>, Input::Optional,
                             "Names from a field with no file of its own to give the fields"}};

}  // namespace
}  // namespace etl::kettle
