#include <algorithm>

#include "base/text.hpp"
#include "flow/workers.hpp"
#include "flow_files/zip_archive.hpp"
#include "formats/encoding.hpp"
#include "kettle_files/file_input.hpp"
#include "kettle_files/line_sieve.hpp"
#include "kettle_files/record_blocks.hpp"

namespace etl::kettle {
namespace {

// Reads blocks of whole records, which all cores cut and convert.
class TextInput : public FileInput {
 public:
  Schema bind(flow::Binding& binding) override {
    Schema output = FileInput::bind(binding);
    first_own_ = passes_input_ && source_field_ ? binding.input.size() : 0;
    return output;
  }

  // A field that is not used is still checked, unless Kettle would never have converted it.
  void prune(const std::vector<flow::Needs>& outputs, flow::Needs& /*input*/,
             std::vector<flow::Needs>& /*sides*/) override {
    for (std::size_t i = 0; i < columns_.size() && !step_.handles_errors; ++i) {
      TextColumn& column = columns_[i];
      column.needed = outputs[0][first_own_ + i] || (!lazy_ && column.field.type.kind != data::Kind::Text);
    }
  }

 protected:
  struct TextColumn {
    Field field;
    std::optional<Parser> parser;  // none for text that is only trimmed
    bool needed = true;
  };
  struct Piece {
    Chunk rows;
    std::vector<flow::Faults> faults;  // for each column
    std::vector<std::uint32_t> lines;
    std::uint32_t line_count = 0;
    std::optional<std::size_t> bad_line;  // that is not UTF-8
  };

  TextInput(Step& step, LineSieve sieve) : FileInput(step), sieve_(std::move(sieve)), encoding_(read_encoding(step)) {
    dialect_.separator = step.text("separator");
    dialect_.enclosure = step.text("enclosure");
    for (const char* tag : {"separator", "enclosure", "escapechar"}) {
      if (step.text(tag).find_first_of("\r\n") != std::string::npos)
        step.xml.unsupported(fmt::format("a line break as the {}", tag));
    }
  }

  void add_column(const Field& field, std::optional<Parser> parser, bool repeats = false) {
    add_own(field, repeats);
    columns_.push_back({field, std::move(parser)});
    dialect_.width = columns_.size();
  }

  void read(const flow::Document& document, std::uint32_t /*source*/) override {
    if (!zipped_) return void(read_text(flow::bytes_of(document), document.name()));
    const flow::ZipArchive archive(document);
    for (const std::string& entry : archive.entries()) {
      if (!read_text(archive.open(entry), document.name() + ": " + escape_bytes(entry))) return;
    }
  }

  // Returns false if no more is wanted.
  virtual bool settle(Piece& piece) {
    flow::Faults faults;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      for (const auto& [row, fault] : piece.faults[i].rows()) {
        faults.add(row, {columns_[i].field.name, fault.code, placed(piece, row, fault)});
      }
    }
    return deliver(std::move(piece.rows), faults);
  }

  std::string placed(const Piece& piece, std::size_t row, const flow::RowFault& fault) const {
    return fmt::format("{} line {}: {}", name_, line_ + piece.lines[row], fault.reason);
  }

  TextDialect dialect_;
  std::vector<TextColumn> columns_;
  LineSieve sieve_;
  std::string encoding_;
  bool zipped_ = false;
  bool lazy_ = false;
  std::int64_t line_ = 1;  // the first of the piece in hand

 private:
  Piece convert(std::string& text, bool checked) const {
    if (!checked && !data::is_valid_utf8(text)) return {.bad_line = first_bad_line(text)};
    CutText cut = cut_text(text, dialect_);
    Piece piece{{cut.lines.size()}, std::vector<flow::Faults>(columns_.size()), std::move(cut.lines), cut.line_count};
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const auto& [field, parser, needed] = columns_[i];
      piece.rows.columns.push_back(!needed  ? nullptr
                                   : parser ? parser->column(cut.rows, i, piece.faults[i])
                                            : text_column(cut.rows, i, style_of(field).trim));
    }
    return piece;
  }

  static std::size_t first_bad_line(std::string_view text) {
    const auto lines = split(text, '\n');
    return std::ranges::find_if_not(lines, data::is_valid_utf8) - lines.begin();
  }

  [[noreturn]] void refuse_line(std::size_t line) const {
    throw flow::RowError(
        fmt::format("{} line {} is not valid UTF-8; is the step's encoding right?", name_, line_ + line));
  }

  bool take(flow::OrderedWork<Piece>& work) {
    Piece piece = work.take();
    if (piece.bad_line) refuse_line(*piece.bad_line);
    const bool wanted = settle(piece);
    line_ += piece.line_count;
    return wanted;
  }

  bool read_text(flow::Blocks bytes, std::string name) {
    // Blocks of long records are not held side by side.
    constexpr std::size_t kLongBlock = std::size_t{1} << 20;
    name_ = std::move(name);
    line_ = 1;
    RecordBlocks blocks(flow::text_of(std::move(bytes), name_, encoding_), name_, dialect_);
    LineSieve sieve = sieve_;
    flow::OrderedWork<Piece> work;
    for (bool last = false; !last;) {
      std::string text = sieve.stopped() ? "" : blocks.next();
      last = text.empty();
      const bool drains = last || text.size() > kLongBlock;
      const bool sifts = last || sieve.has_work();
      if (sifts && !data::is_valid_utf8(text)) {
        while (!work.empty()) take(work);
        refuse_line(first_bad_line(text));
      }
      if (sifts) last ? void(text = sieve.rest()) : sieve.sift(text);
      work.add([this, text = std::move(text), sifts]() mutable { return convert(text, sifts); });
      while (drains ? !work.empty() : work.full()) {
        if (!take(work)) return false;
      }
    }
    return true;
  }

  std::size_t first_own_ = 0;
  std::string name_;
};

class CsvInput final : public TextInput {
 public:
  explicit CsvInput(Step& step) : TextInput(step, LineSieve(step.xml.flag("header") ? 1 : 0)) {
    const Element& xml = step.xml;
    dialect_.breaks_in_enclosures = true;
    lazy_ = xml.flag("lazy_conversion");
    adds_to_result_ = xml.flag("add_filename_result");
    passes_input_ = false;
    step.one_copy_suffices = xml.flag("parallel");
    step.error_code = "CSVINPUT001";
    for (const Element& each : xml.list("fields/field")) {
      const Field field = read_field(each);
      add_column(field, field.type.kind == data::Kind::Text ? std::nullopt : std::optional(Parser(field)));
    }
    if (step.sources.empty()) {
      specs_ = {{.name = read_file_name(step, "filename"), .required = true}};
    } else {
      source_field_ = step.text("filename_field");
      if (xml.flag("include_filename")) add_fact(*source_field_, FileFact::Name);
    }
    add_row_number(step.text("rownum_field"), true);
  }
};

class TextFileInput final : public TextInput {
 public:
  explicit TextFileInput(Step& step)
      : TextInput(step, LineSieve(step)), ignores_errors_(step.xml.flag("error_ignored")) {
    const Element& xml = step.xml;
    choose_source("accept_filenames", "accept_field");
    passes_input_ = xml.flag("passing_through_fields");
    adds_to_result_ = xml.flag("add_to_result_filenames", true);
    tolerates_missing_ = ignores_errors_;
    zipped_ = xml.choice("file/compression", {"None", "Zip", "GZip"}) == 1 || xml.flag("file/zipped");
    dialect_.escape = step.text("escapechar");
    dialect_.keeps_empty_lines = !xml.flag("noempty", true);
    dialect_.returns_end_lines = !same_name(xml.word("format"), "mixed");
    const bool fixed = xml.choice("file/type", {"CSV", "Fixed"}) == 1;
    if (fixed && same_name(xml.word("length"), "Bytes")) dialect_.slot_encoding = encoding_;
    for (const Element& field : xml.list("fields/field")) add_text_field(field, fixed);
    if (ignores_errors_) add_error_fields();
    add_name_and_number(xml.flag("rownumByFile"));
    add_further_facts();
  }

 private:
  void add_text_field(const Element& xml, bool fixed) {
    Field field = read_field(xml);
    Style style = style_of(field);
    style.lenient_dates = step_.xml.flag("date_format_lenient", true);
    const std::string locale = step_.xml.word("date_format_locale", "en");
    if (is_moment(value_type(field)) && !locale.starts_with("en") && !style.mask.empty() &&
        masks::DateMask(style.mask).depends_on_locale()) {
      xml.unsupported(fmt::format("the date mask {} in the locale {}", style.mask, locale));
    }
    if (fixed) {
      const auto size = [](int number) { return static_cast<std::size_t>(std::max(number, 0)); };
      dialect_.slots.push_back({size(xml.small_integer("position")), size(style.length)});
    }
    field = make_field(field.name, value_type(field), std::move(style));
    add_column(field, Parser(field, xml.text("nullif"), xml.text("ifnull")), xml.flag("repeat"));
  }

  void add_error_fields() {
    const Element& xml = step_.xml;
    refuse_error_folders(xml);
    for (const auto* tag : {"error_count_field", "error_fields_field", "error_text_field"}) {
      error_fields_.push_back(
          make_field(xml.text(tag), error_fields_.empty() ? ValueType::Integer : ValueType::String));
      if (xml.has(tag)) add_own(error_fields_.back());
    }
    if (!xml.flag("skip_bad_files")) return;
    rejected_.emplace();
    for (const auto* tag : {"file_error_field", "file_error_message_field"}) {
      if (xml.has(tag)) rejected_->push_back(make_field(step_.text(tag), ValueType::String));
    }
  }

  void read(const flow::Document& document, std::uint32_t source) override {
    try {
      TextInput::read(document, source);
    } catch (const flow::RowError& error) {
      if (!rejected_) throw;
      step_.handles_errors ? reject_file(error.what()) : step_.log(Level::Minimal, error.what());
    }
  }

  bool settle(Piece& piece) override {
    if (!ignores_errors_) return TextInput::settle(piece);
    flow::ChunkBuilder told(error_fields_);
    flow::Faults skipped;
    for (std::size_t row = 0; row < piece.rows.rows; ++row) {
      std::vector<std::string> names;
      std::vector<std::string> reasons;
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        if (!piece.faults[i].has(row)) continue;
        names.push_back(columns_[i].field.name);
        reasons.push_back(placed(piece, row, piece.faults[i].rows().at(static_cast<std::uint32_t>(row))));
        step_.log(Level::Basic, reasons.back());
      }
      told.add(Cell::of_number(std::ssize(names)));
      if (!names.empty()) {
        told.add(Cell::of_bytes(join(names, "\t")));
        told.add(Cell::of_bytes(join(reasons, "\n")));
        if (step_.xml.flag("error_line_skipped")) skipped.add(row, {});
      }
      told.end_row();
    }
    const Chunk errors = told.take();
    for (std::size_t i = 0; i < error_fields_.size(); ++i) {
      if (!error_fields_[i].name.empty()) piece.rows.columns.push_back(errors.columns[i]);
    }
    return deliver(skipped.spare(piece.rows));
  }

  bool ignores_errors_;
  Schema error_fields_;
};

constexpr std::string_view kTextInputLimits =
    "Snappy; month and day names in other languages than English; folders for error and line-number files";

const StepKinds kTextInputs{{"CsvInput", translate_as<CsvInput>, Input::Optional, ""},
                            {"TextFileInput", translate_as<TextFileInput>, Input::Optional, kTextInputLimits},
                            {"OldTextFileInput", translate_as<TextFileInput>, Input::Optional, kTextInputLimits}};

}  // namespace
}  // namespace etl::kettle
