#pragma once

// The binary row file: a mark, a version, the fields as JSON, then chunks, each with its size and checksum, and an
// empty one to end it.

#include <optional>
#include <string>

#include "expression/chunk.hpp"
#include "formats/compression.hpp"

namespace etl::flow {

class RowFileWriter {
 public:
  // `notes` are for a front end to say more of each field.
  RowFileWriter(const fs::path& path, data::Compression compression, const Schema& fields,
                const std::vector<std::string>& notes = {});
  void write(const Chunk& chunk);
  void finish();

 private:
  void put_part();

  data::ByteWriter file_;
  std::string part_;
};

class RowFileReader {
 public:
  explicit RowFileReader(const fs::path& path);

  const Schema& fields() const { return fields_; }
  const std::vector<std::string>& notes() const { return notes_; }
  // Empty at the end. A file that is damaged or cut short is an Error.
  std::optional<Chunk> next();

 private:
  std::string_view take_part();

  std::string name_;
  data::ByteReader file_;
  Schema fields_;
  std::vector<std::string> notes_;
  std::string part_;
};

}  // namespace etl::flow
