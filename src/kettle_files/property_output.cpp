#include "flow_files/escapes.hpp"
#include "kettle_files/file_input.hpp"
#include "kettle_files/output_files.hpp"

namespace etl::kettle {
namespace {

// As Java's Properties.store does, in ASCII.
void append_property_text(std::string& out, std::string_view text, bool is_key) {
  constexpr std::u16string_view kControls = u"\t\n\r\f";
  bool first = true;
  for (const char16_t unit : flow::to_utf16(text)) {
    if (const std::size_t control = kControls.find(unit); control != kControls.npos) {
      out.append({'\\', "tnrf"[control]});
    } else if (unit < ' ' || unit > '~') {
      out += fmt::format("\\u{:04X}", static_cast<int>(unit));
    } else {
      if (std::u16string_view(u"\\=:#!").find(unit) != kControls.npos || (unit == ' ' && (is_key || first)))
        out += '\\';
      out += static_cast<char>(unit);
    }
    first = false;
  }
}

// A key that comes twice is written twice; whoever reads the file takes the last.
class PropertyOutput final : public flow::Operator {
 public:
  explicit PropertyOutput(Step& step)
      : step_(step), files_(step, TextOutputs::Packing::None, step.xml.flag("file/addtoresult")) {
    step.xml.refuse_flag("fileNameInField", "the file's name in a field");
    files_.set_encoding("UTF-8");
  }

  Schema bind(flow::Binding& binding) override {
    const std::size_t key = flow::field_position(binding.input, step_.xml.text("keyfield"));
    const std::size_t value = flow::field_position(binding.input, step_.xml.text("valuefield"));
    const auto spell = [key, value, keys = Printer(binding.input[key]), values = Printer(binding.input[value])](
                           const Chunk& chunk, std::string& text) {
      for (std::size_t row = 0; row < chunk.rows; ++row) {
        append_property_text(text, keys.text(chunk.cell(row, key)), true);
        append_property_text(text += '=', values.text(chunk.cell(row, value)), false);
        text += '\n';
      }
    };
    const std::string comment = data::one_line(step_.text("comment"));
    files_.set_layout({spell, comment.empty() ? "" : "#" + comment + "\n"});
    binding.writes({.name = files_.name().stem()}, "replace", {binding.input[key], binding.input[value]});
    return binding.input;
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    files_.write(chunk, files_.name().stem());
    port.count("written", static_cast<std::int64_t>(chunk.rows));
    port.emit(chunk);
  }
  void finish(flow::Port& /*port*/) override { files_.finish(); }

 private:
  Step& step_;
  TextOutputs files_;
};

const StepKinds kPropertyOutput{
    {"PropertyOutput", translate_as<PropertyOutput>, Input::Needed, "The file's name in a field"}};

}  // namespace
}  // namespace etl::kettle
