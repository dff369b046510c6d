// Kettle's cube file is only ever read by Kettle, so our row file takes its place.

#include "base/json.hpp"
#include "flow_files/row_file.hpp"
#include "kettle_files/file_input.hpp"

namespace etl::kettle {
namespace {

std::string style_note(const Field& field) {
  const Style style = style_of(field);
  return dump_json(
      Json::array({style.mask, style.decimal, style.grouping, style.currency, style.length, style.precision}));
}

Field with_noted_style(Field field, const std::string& note) {
  if (note.empty()) return field;
  const Json parts = parse_user_json(note, field.name);
  const Style style{.mask = parts.at(0),
                    .decimal = parts.at(1),
                    .grouping = parts.at(2),
                    .currency = parts.at(3),
                    .length = parts.at(4),
                    .precision = parts.at(5)};
  field.style = make_field(field.name, value_type(field), style).style;
  return field;
}

class CubeInput final : public FileInput {
 public:
  explicit CubeInput(Step& step) : FileInput(step) {
    specs_ = {{.name = read_file_name(step, "file/name"), .required = true}};
    adds_to_result_ = step.xml.flag("addfilenameresult");
  }

  Schema bind(flow::Binding& binding) override {
    file_.emplace(listed_files().at(0));
    for (std::size_t i = 0; i < file_->fields().size(); ++i)
      add_own(with_noted_style(file_->fields()[i], file_->notes()[i]));
    return FileInput::bind(binding);
  }

 private:
  void read(const flow::Document& /*document*/, std::uint32_t /*source*/) override {
    for (auto chunk = file_->next(); chunk && deliver(std::move(*chunk));) chunk = file_->next();
  }

  std::optional<flow::RowFileReader> file_;
};

class CubeOutput final : public flow::Operator {
 public:
  explicit CubeOutput(Step& step) : step_(step), name_(read_file_name(step, "file/name")) {}

  Schema bind(flow::Binding& binding) override {
    binding.writes({.name = name_}, "replace", binding.input);
    return fields_ = binding.input;
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    if (!step_.previewing()) file().write(chunk);
    port.count("written", static_cast<std::int64_t>(chunk.rows));
    port.emit(chunk);
  }

  void finish(flow::Port& /*port*/) override {
    if (file_ || (!step_.previewing() && !step_.xml.flag("file/do_not_open_newfile_init"))) file().finish();
  }

 private:
  flow::RowFileWriter& file() {
    if (file_) return *file_;
    const fs::path path = local_path(step_, name_);
    if (step_.xml.flag("file/add_to_result_filenames")) step_.run.result.add_file({.path = path, .origin = step_.name});
    std::vector<std::string> notes;
    for (const Field& field : fields_) notes.push_back(style_note(field));
    return file_.emplace(step_.run.context.session.files.add(path), data::Compression::Zstd, fields_, notes);
  }

  Step& step_;
  std::string name_;
  Schema fields_;
  std::optional<flow::RowFileWriter> file_;
};

const StepKinds kCubeSteps{
    {"CubeInput", translate_as<CubeInput>, Input::Optional,
     "Reads only what our CubeOutput wrote; a file from Kettle fails the run"},
    {"CubeOutput", translate_as<CubeOutput>, Input::Needed, "Writes our row file, which Kettle cannot read"}};

}  // namespace
}  // namespace etl::kettle
