// The steps that list, test, copy, move and delete files.

#include <algorithm>

#include "base/text.hpp"
#include "kettle/rows.hpp"
#include "kettle_base/paths.hpp"
#include "kettle_files/file_input.hpp"

namespace etl::kettle {
namespace {

// "Get file names", and "Get subfolder names".
class FileLister final : public flow::Operator {
 public:
  explicit FileLister(Step& step)
      : step_(step), folders_(same_name(step.xml.word("type"), "GetSubFolders")), limit_(step.integer("limit", 0)) {
    const Element& xml = step.xml;
    constexpr std::array kKinds{FileKinds::Both, FileKinds::Files, FileKinds::Folders};
    kinds_ = folders_ ? FileKinds::Folders
                      : kKinds.at(xml.choice("filter/filterfiletype", {"all_files", "only_files", "only_folders"}));
    by_field_ = xml.flag(folders_ ? "foldername_dynamic" : "filefield");
    if (!by_field_) specs_ = read_file_specs(step);
    for (FileSpec& spec : specs_) spec.with_subfolders = spec.with_subfolders || folders_;
    adds_to_result_ = !folders_ && xml.flag("isaddresult", true);
    numbers_ = xml.flag("rownum") && xml.has("rownum_field");
  }

  Schema bind(flow::Binding& binding) override {
    using enum FileFact;
    facts_ = {{folders_ ? "folderName" : "filename", Name},
              {folders_ ? "short_folderName" : "short_filename", ShortName},
              {"path", Folder},
              {"type", Type},
              {"exists", Exists},
              {"ishidden", Hidden},
              {"isreadable", Readable},
              {"iswriteable", Writable},
              {"lastmodifiedtime", Modified},
              {"size", Size},
              {"extension", Extension},
              {"uri", Uri},
              {"rooturi", RootUri}};
    std::erase_if(facts_, [&](const auto& named) {
      return folders_ &&
             (named.second == Type || named.second == Exists || named.second == Size || named.second == Extension);
    });
    Schema output = by_field_ ? binding.input : Schema();
    for (const auto& [name, fact] : facts_) add_field(output, make_field(name, type_of(fact)));
    if (folders_) add_field(output, make_field("childrens", ValueType::Integer));
    if (numbers_) add_field(output, make_field(step_.text("rownum_field"), ValueType::Integer));
    for (const auto* tag :
         {folders_ ? "foldername_field" : "filename_Field", "wildcard_Field", "exclude_wildcard_Field"}) {
      if (!by_field_ || !binding.has_input) break;
      positions_.push_back(step_.xml.has(tag) ? flow::field_position(binding.input, step_.text(tag)) : SIZE_MAX);
    }
    rows_.emplace(output);
    return output;
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    for (std::size_t row = 0; by_field_ && row < chunk.rows; ++row) {
      const auto text = [&](std::size_t i) {
        return positions_[i] == SIZE_MAX ? std::string() : std::string(chunk.cell(row, positions_[i]).bytes);
      };
      const FileSpec spec{text(0), text(1), text(2), false, folders_ || step_.xml.flag("dynamic_include_subfolders")};
      if (spec.name.empty()) continue;
      for (const fs::path& file : find_files(step_, {spec}, kinds_)) add(file, &chunk, row, port);
    }
    port.emit(rows_->take());
  }

  void finish(flow::Port& port) override {
    for (const fs::path& file : find_files(step_, specs_, kinds_, step_.xml.flag("doNotFailIfNoFile")))
      add(file, nullptr, 0, port);
    port.emit(rows_->take());
  }

 private:
  void add(const fs::path& file, const Chunk* input, std::size_t row, flow::Port& port) {
    if (limit_ > 0 && count_ == limit_) return;
    ++count_;
    if (adds_to_result_) step_.run.result.add_file({.path = file, .origin = step_.name});
    if (input != nullptr) rows_->add(*input, row);
    std::string scratch;
    for (const auto& [name, fact] : facts_) rows_->add(file_fact(file, fact, scratch));
    std::error_code ignored;
    if (folders_) rows_->add(Cell::of_number(std::distance(fs::directory_iterator(file, ignored), {})));
    if (numbers_) rows_->add(Cell::of_number(count_));
    port.end_row(*rows_);
  }

  Step& step_;
  bool folders_;
  std::int64_t limit_;
  FileKinds kinds_ = FileKinds::Both;
  bool by_field_ = false;
  bool adds_to_result_ = false;
  bool numbers_ = false;
  std::vector<FileSpec> specs_;
  std::vector<std::pair<std::string, FileFact>> facts_;
  std::vector<std::size_t> positions_;
  std::optional<flow::ChunkBuilder> rows_;
  std::int64_t count_ = 0;
};

flow::OperatorPtr translate_file_exists(Step& step) {
  step.one_copy_suffices = true;
  return chain([&step](const Rows& rows) {
    Schema added{make_field(step.text("resultfieldname"), ValueType::Boolean)};
    const bool typed = step.xml.flag("includefiletype") && step.xml.has("filetypefieldname");
    if (typed) added.push_back(make_field(step.text("filetypefieldname"), ValueType::String));
    rows.add_by_row(added, [&step, typed, name = FieldText(rows, step.xml.text("filenamefield"))](const Chunk& chunk,
                                                                                                  std::size_t row) {
      const std::string given = name(chunk, row);
      const fs::path file = given.empty() ? fs::path() : in_any_case(local_path(step, given));
      std::error_code ignored;
      const bool exists = fs::exists(file, ignored);
      if (exists && step.xml.flag("addresultfilenames") && !fs::is_directory(file)) {
        step.run.result.add_file({.path = file, .origin = step.name});
      }
      Values values{exists ? "true" : "false"};
      if (typed) values.push_back(exists ? std::optional(fs::is_directory(file) ? "folder" : "file") : std::nullopt);
      return values;
    });
  });
}

enum class FileAction : std::uint8_t { Copy, Move, Delete };

void process_file(const Step& step, FileAction action, const std::string& from, const std::string& to) {
  const fs::path source = from.empty() ? fs::path() : in_any_case(local_path(step, from));
  if (!fs::is_regular_file(source)) fail("{} is not a file", data::shown(from));
  const bool acts = !step.xml.flag("simulate");
  if (action == FileAction::Delete) return void(acts && fs::remove(source));
  if (to.empty()) fail("the target has no name");
  const fs::path target = local_path(step, to);
  if (fs::is_directory(target)) fail("{} is a folder", target.native());
  if (!fs::exists(target.parent_path())) {
    if (!step.xml.flag("createparentfolder")) fail("the folder {} does not exist", target.parent_path().native());
    if (acts) make_folders_durably(target.parent_path());
  }
  if (acts && (step.xml.flag("overwritetargetfile") || !fs::exists(target)))
    transfer_file(source, target, action == FileAction::Move);
  if (step.xml.flag("addresultfilenames")) step.run.result.add_file({.path = target, .origin = step.name});
}

flow::OperatorPtr translate_process_files(Step& step) {
  const auto action = static_cast<FileAction>(step.xml.choice("operation_type", {"copy", "move", "delete"}));
  step.error_code = "ProcessFiles001";
  step.one_copy_suffices = true;
  return chain([&step, action](const Rows& rows) {
    const FieldText source(rows, step.xml.text("sourcefilenamefield"));
    const FieldText target =
        action == FileAction::Delete ? source : FieldText(rows, step.xml.text("targetfilenamefield"));
    const auto work = [&step, action, source, target](const Chunk& chunk, std::size_t row) {
      try {
        process_file(step, action, source(chunk, row), target(chunk, row));
      } catch (const std::runtime_error& error) {
        throw flow::RowError(error.what(), "file");
      }
      return Values();
    };
    rows.add_by_row({}, work, true);
  });
}

const StepKinds kFolderSteps{{"GetFileNames", translate_as<FileLister>, Input::Optional, ""},
                             {"GetSubFolders", translate_as<FileLister>, Input::Optional, ""},
                             {"FileExists", translate_file_exists, Input::Needed, ""},
                             {"ProcessFiles", translate_process_files, Input::Needed, ""}};

}  // namespace
}  // namespace etl::kettle
