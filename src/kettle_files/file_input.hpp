#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flow_files/document_rows.hpp"
#include "kettle/values.hpp"
#include "kettle_files/file_list.hpp"

namespace etl::kettle {

// What Kettle's steps that read files have in common: where the files come from, and the fields that tell of them.
// A step's constructor describes its output with the `add_` functions, in order.
class FileInput : public flow::Operator {
 public:
  Schema bind(flow::Binding& binding) override;
  void prune(const std::vector<flow::Needs>& outputs, flow::Needs& input, std::vector<flow::Needs>& sides) override;
  void push(const Chunk& chunk, flow::Port& port) final;
  void finish(flow::Port& port) final;

 protected:
  explicit FileInput(Step& step) : step_(step), limit_(step.integer("limit", 0)) {}

  // Calls `deliver`, now or in `flush`. A RowError rejects the input's row, if there is one.
  virtual void read(const flow::Document& document, std::uint32_t source) = 0;
  virtual void flush() {}
  // `own` has a column for each of add_own; `sources` is as given to `read`. False once the limit is reached.
  bool deliver(Chunk own, const flow::Faults& faults, const flow::RowList& sources);
  bool deliver(Chunk own, const flow::Faults& faults = {});
  void reject_file(const std::string& reason);

  void add_own(Field field, bool repeats = false) { parts_.push_back({std::move(field), Part::Own, {}, repeats}); }
  // These add nothing for an empty name.
  void add_fact(const std::string& name, FileFact fact);
  void add_row_number(const std::string& name, bool by_file = false);
  // Those of the tags include and rownum, and those of the page "Additional output fields".
  void add_name_and_number(bool by_file = false);
  void add_further_facts();
  // For the steps that list their files, or else take names or content from a field if `flag` is set.
  void choose_source(std::string_view flag, std::string_view field_tag);
  std::vector<fs::path> listed_files() const;

  Step& step_;
  std::int64_t limit_;
  std::vector<FileSpec> specs_;
  std::optional<std::string> source_field_;
  bool field_is_content_ = false;
  bool passes_input_ = true;
  bool drops_source_field_ = false;
  bool adds_to_result_ = false;
  bool needs_a_file_ = false;
  bool tolerates_missing_ = false;
  bool skips_empty_ = false;
  std::optional<Schema> rejected_;  // by default the input's fields if they are passed on, else the output's
  flow::Port* port_ = nullptr;

 private:
  struct Part {
    Field field;
    enum : std::uint8_t { Own, Fact, RowNumber, RowInFile } from;
    FileFact fact{};
    bool repeats = false;  // a NULL takes the value above it
    std::optional<Column> last;
  };

  void read_file(const fs::path& file, std::uint32_t source);
  void emit(const Chunk& rows, const flow::Faults& faults, const flow::RowList& sources);
  ColumnPtr numbering(std::int64_t before, std::size_t rows, const flow::Faults& faults) const;
  static ColumnPtr filled_down(Part& part, const Column& column);
  bool satisfied() const { return limit_ > 0 && count_ >= limit_; }

  std::vector<Part> parts_;
  std::vector<std::size_t> passed_;
  flow::Needs passed_used_;
  std::size_t source_position_ = 0;
  std::optional<Printer> source_printer_;
  const Chunk* input_ = nullptr;
  bool rejects_input_ = false;
  fs::path file_;
  std::uint32_t source_ = 0;
  std::int64_t count_ = 0;
  std::int64_t count_in_file_ = 0;
};

// One whose format has a DocumentReader, and whose texts become values as Kettle converts between types.
class DocumentInput : public FileInput {
 protected:
  using FileInput::FileInput;

  // Adds the field as an own one. Its text is the reader's next.
  void add_converted(const Element& field, const Field& as);
  void add_converted(const Element& field) { add_converted(field, read_field(field)); }
  // The same for a field that the reader gives in standard text.
  void add_standard(Field field, bool repeats = false);
  void set_reader(std::unique_ptr<flow::DocumentReader> reader);
  void read(const flow::Document& document, std::uint32_t source) override;
  void flush() override;

  bool drops_faulty_rows_ = false;

 private:
  struct Conversion {
    Field field;
    std::optional<Converter> converter;
  };
  ColumnPtr convert(const data::TextRows& rows, std::size_t position, flow::Faults& faults) const;

  std::vector<Conversion> conversions_;
  std::optional<flow::DocumentRows> rows_;
  std::string document_;
};

template <typename Class>
flow::OperatorPtr translate_as(Step& step) {
  return std::make_unique<Class>(step);
}

// The text field that converts to this one by its style.
Field as_text(const Field& field);
// Text as it is but for the style's trim; empty text is NULL.
ColumnPtr text_column(const data::TextRows& rows, std::size_t position, Trim trim);
void refuse_error_folders(const Element& xml);

}  // namespace etl::kettle
