#pragma once

// Delimited and fixed-width files on all cores, by the parser that `load` uses.

#include <functional>

#include "flow/session.hpp"
#include "flow/workers.hpp"
#include "formats/compression.hpp"
#include "formats/encoding.hpp"
#include "formats/file_format.hpp"

namespace etl::flow {

struct TextLayout {
  data::FileFormat format;
  std::size_t width = 0;
  // Makes a row for each of these, and notes those that are faulty. It is called on several threads at once.
  std::function<Chunk(const data::TextRows& rows, Faults& faults)> convert;
  bool number_lines = false;
  std::vector<std::string> names;  // of the fields, to tell a header that was not declared from data
};

struct TextBlock {
  Chunk rows;                         // without the faulty ones
  std::vector<std::int64_t> lines;    // where each starts in the file, if the layout asks
  std::vector<data::Reject> rejects;  // in the file's order
};

// The names in the first record, after the format's skipped rows.
std::vector<std::string> read_header(const fs::path& path, const data::FileFormat& format);
// Passes over the header, if the format has one, and gives the blocks in order until `take` returns false.
void read_text_file(const fs::path& path, const TextLayout& layout, const Session& session,
                    const std::function<bool(TextBlock& block)>& take);

// How a reader of files presents its rejects: as rows of file, line and record.
Schema text_reject_fields();
class Port;
void reject_records(const std::vector<data::Reject>& rejects, Port& port);

// Writes the text that `spell` makes of each chunk, in order, converted from UTF-8 and packed.
class TextFileWriter {
 public:
  // Appends the rows' lines. It is called on several threads at once.
  using Spell = std::function<void(const Chunk& chunk, std::string& text)>;

  TextFileWriter(const fs::path& path, data::Compression compression, const std::string& encoding, Spell spell = {});

  void write(const Chunk& chunk);
  // The same, by a function of its own.
  void write(std::function<std::string()> make);
  // Such as a header.
  void write_text(std::string_view text);
  // Completes the file and syncs it.
  void finish();

 private:
  void put(std::string_view text);
  void drain();

  data::ByteWriter output_;
  data::Encoding encoding_;
  Spell spell_;
  OrderedWork<std::string> work_;
};

}  // namespace etl::flow
