#include "flow_files/row_file.hpp"

#include <zlib.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "flow/chunk_codec.hpp"
#include "flow_files/document.hpp"
#include "flow_files/little_endian.hpp"

namespace etl::flow {
namespace {

constexpr std::string_view kRowFileMark = "ETLROWS\n";
constexpr std::uint32_t kRowFileVersion = 1;
constexpr std::array<std::string_view, 11> kStoredKinds{
    "boolean", "integer", "decimal", "float", "date", "time", "timestamp", "wide decimal", "text", "binary", "other"};

std::uint32_t checksum_of(std::string_view bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

Json stored_field(const Field& field, const std::string& note) {
  const Type& type = field.type;
  return {{"name", field.name},         {"kind", kStoredKinds.at(static_cast<std::size_t>(type.kind))},
          {"bits", type.bits},          {"precision", type.precision},
          {"scale", type.scale},        {"length", type.length},
          {"nullable", field.nullable}, {"note", note}};
}

Field restored_field(const Json& stored) {
  const auto* kind = std::ranges::find(kStoredKinds, stored.at("kind").get<std::string>());
  const Type type{.kind = static_cast<Kind>(kind - kStoredKinds.begin()),
                  .bits = stored.at("bits"),
                  .precision = stored.at("precision"),
                  .scale = stored.at("scale"),
                  .length = stored.at("length")};
  const bool narrow_fits = type.kind != Kind::Decimal || (type.scale >= 0 && type.scale <= data::kMaxNarrowDigits);
  if (kind == kStoredKinds.end() || !narrow_fits) fail("a field has an unknown type");
  return {stored.at("name"), type, stored.at("nullable")};
}

}  // namespace

RowFileWriter::RowFileWriter(const fs::path& path, data::Compression compression, const Schema& fields,
                             const std::vector<std::string>& notes)
    : file_(path, compression), part_(kRowFileMark) {
  append_as<std::uint32_t>(part_, kRowFileVersion);
  file_.write(part_);
  Json header = Json::array();
  for (std::size_t i = 0; i < fields.size(); ++i)
    header.push_back(stored_field(fields[i], notes.empty() ? "" : notes[i]));
  part_ = dump_json(header);
  put_part();
}

void RowFileWriter::put_part() {
  if (part_.size() > kMaxHeldBytes) fail("a chunk of rows is larger than the limit of {} MiB", kMaxHeldBytes >> 20);
  std::string frame;
  append_as<std::uint32_t>(frame, part_.size(), checksum_of(part_));
  file_.write(frame);
  file_.write(part_);
  part_.clear();
}

void RowFileWriter::write(const Chunk& chunk) {
  encode_chunk(chunk, part_);
  put_part();
}

void RowFileWriter::finish() {
  put_part();
  file_.finish();
}

RowFileReader::RowFileReader(const fs::path& path) : name_(escape_bytes(path.filename().native())), file_(path) {
  std::string start(kRowFileMark.size() + sizeof kRowFileVersion, 0);
  file_.read(start.data(), start.size());
  if (!start.starts_with(kRowFileMark)) fail("{} is not a row file that etlauto has written", name_);
  if (const auto version = number_at<std::uint32_t>(start, kRowFileMark.size()); version != kRowFileVersion) {
    fail("{} is a row file of version {}, and this release reads version {}", name_, version, kRowFileVersion);
  }
  const std::string_view header = take_part();
  try {
    for (const Json& stored : parse_user_json(header, name_)) {
      fields_.push_back(restored_field(stored));
      notes_.push_back(stored.at("note"));
    }
  } catch (const std::exception& error) {
    fail("{} is damaged: {}", name_, error.what());
  }
}

std::string_view RowFileReader::take_part() {
  std::string frame(8, 0);
  if (file_.read(frame.data(), frame.size()) < frame.size()) fail("{} is cut short", name_);
  const auto size = number_at<std::uint32_t>(frame, 0);
  if (size > kMaxHeldBytes) fail("{} is damaged", name_);
  if (part_.size() < size) part_.resize(size);
  if (size > 0 && file_.read(part_.data(), size) < size) fail("{} is cut short", name_);
  const std::string_view part(part_.data(), size);
  if (checksum_of(part) != number_at<std::uint32_t>(frame, 4)) fail("{} is damaged: a checksum is wrong", name_);
  return part;
}

std::optional<Chunk> RowFileReader::next() {
  std::string_view part = take_part();
  if (part.empty()) {
    if (char more = 0; file_.read(&more, 1) > 0) fail("{} goes on after its end; row files cannot be joined", name_);
    return std::nullopt;
  }
  Chunk chunk = decode_chunk(part);
  const auto fits = [&](const ColumnPtr& column, const Field& field) {
    return column && column->size() == chunk.rows && column->holds_bytes() == field.type.holds_bytes();
  };
  if (!std::ranges::equal(chunk.columns, fields_, fits)) fail("{} is damaged: its rows do not fit its fields", name_);
  return chunk;
}

}  // namespace etl::flow
