#pragma once

#include <functional>
#include <list>
#include <memory>
#include <set>

#include "flow/text_files.hpp"
#include "kettle/values.hpp"
#include "kettle_files/file_list.hpp"

namespace etl::kettle {

// How Kettle names what a step writes, by the options under <file>.
class OutputName {
 public:
  explicit OutputName(const Step& step, std::string_view split_tag = "file/splitevery");

  const std::string& stem() const { return stem_; }
  // Counts lines or rows, as the step has it; 0 for one file.
  std::int64_t split_every() const { return split_every_; }
  fs::path path(const std::string& stem, int part, bool with_extension = true) const;

 private:
  const Step& step_;
  std::string stem_;
  std::string suffix_;
  std::string extension_;
  std::int64_t split_every_;
};

// The text files of one step. They take their names when the run has succeeded; a preview writes none.
class TextOutputs {
 public:
  enum class Packing : std::uint8_t { None, Zip, Gzip };
  struct Layout {
    flow::TextFileWriter::Spell spell;
    std::string header;  // not written when appending to a file that exists
    std::string footer;
    std::int64_t rows_per_file = 0;
  };

  TextOutputs(const Step& step, Packing packing, bool adds_to_result, std::string_view split_tag = "file/splitevery");

  const OutputName& name() const { return name_; }
  void set_encoding(std::string encoding) { encoding_ = std::move(encoding); }
  void set_layout(Layout layout) { layout_ = std::move(layout); }
  void write(const Chunk& rows, const std::string& stem);
  // Makes the file even though no row has come.
  void write_text(std::string_view text);
  bool any() const { return !seen_.empty(); }
  // `last_words` follow the footer of the file that was written last.
  void finish(std::string_view last_words = {});

 private:
  struct File {
    std::string stem;
    fs::path draft;
    std::string entry;  // in a zip archive
    Fd unpacked;
    std::unique_ptr<flow::TextFileWriter> writer;
  };

  File& file_for(const std::string& stem);
  void close_last_used(std::string_view ending);

  const Step& step_;
  OutputName name_;
  Packing packing_;
  bool adds_to_result_;
  bool appends_;
  std::string encoding_;
  Layout layout_;
  std::list<File> open_;  // the last used is first
  std::set<fs::path> seen_;
  int part_ = 0;
  std::int64_t rows_in_part_ = 0;
};

// A field of a writer's list: the input's, with the mask, symbols, length and precision that the list gives it.
Field restyled(const Field& input, const Style& listed);

}  // namespace etl::kettle
