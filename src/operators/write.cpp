// {"write": "out/totals.csv", "format": "csv", "header": true}

#include <mutex>

#include "flow/registry.hpp"
#include "flow/text_files.hpp"
#include "host/builtin.hpp"
#include "operators/plain_lines.hpp"

namespace etl::flow {
namespace {

class WriteText final : public Operator {
 public:
  WriteText(const ObjectReader& options, Context& context)
      : context_(context),
        name_(options.required_text("write")),
        format_(data::read_file_format(options, context.session.step.settings.encoding)) {
    data::prepare_for_spreadsheet(format_, options, name_);
  }

  Schema bind(Binding& binding) override {
    fields_ = binding.input;
    if (fields_.empty()) fail("there is no field to write");
    data::RecordSpeller speller(format_, fields_);
    speller.add_heading();
    heading_ = std::move(speller.text());
    binding.writes({data::Dataset::Sort::File, {}, name_}, "replace", fields_);
    return fields_;
  }

  void open(Port& /*port*/) override {
    if (context_.previewing()) return;
    const fs::path path = context_.path(name_);
    writer_.emplace(context_.session.files.add(path), data::compression_of(path), format_.encoding);
    writer_->write_text(heading_);
  }

  void push(const Chunk& chunk, Port& port) override {
    if (writer_) {
      writer_->write([this, chunk, first_row = rows_ + 1] { return spell(chunk, first_row); });
      rows_ += static_cast<std::int64_t>(chunk.rows);
      port.count("written", static_cast<std::int64_t>(chunk.rows));
    }
    port.emit(chunk);
  }

  void finish(Port& /*port*/) override {
    if (writer_) writer_->finish();
    writer_.reset();
    for (const std::string& warning : losses_.warnings()) context_.session.step.warn(name_ + ": " + warning);
  }

 private:
  std::string spell(const Chunk& chunk, std::int64_t first_row) {
    data::RecordSpeller speller(format_, fields_);
    spell_chunk(chunk, fields_, format_, first_row, speller);
    const std::lock_guard lock(mutex_);
    losses_.add(speller.losses());
    return std::move(speller.text());
  }

  Context& context_;
  std::string name_;
  data::FileFormat format_;
  Schema fields_;
  std::string heading_;
  std::int64_t rows_ = 0;
  std::mutex mutex_;
  data::SpellingLosses losses_;
  std::optional<TextFileWriter> writer_;
};

const OperatorKind kWrite(kind_of<WriteText>("write", data::all_keys({data::format_keys(), {"for_spreadsheet"}})));

}  // namespace
}  // namespace etl::flow
