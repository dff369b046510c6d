#include "kettle_steps/digests.hpp"

#include <md5.h>
#include <sha1.h>
#include <sha2.h>
#include <zlib.h>

#include "kettle_steps/common.hpp"

namespace etl::kettle {
namespace {

flow::Signature bind_digest(flow::Call& call) {
  call.expect({flow::kText, flow::kText});
  return on_first(
      flow::row_by_row(flow::kText, [algorithm = call.constant_text(1)](flow::Cells cells, std::string& scratch) {
        return Cell::of_bytes(scratch = digest_of(algorithm, cells[0].bytes));
      }));
}

OperatorPtr translate_checksum(Step& step) {
  const std::string algorithm = step.xml.word("checksumtype");
  const bool is_number = algorithm.ends_with("32");
  if (digest_of(algorithm, "").empty()) step.xml.unsupported("the checksum " + algorithm);
  const std::string form = to_lower(step.xml.word("resultType", "string"));
  const bool old_hex = step.xml.flag("compatibilityMode", true);
  if (!is_number && (form == "string" || (form != "binary" && old_hex)))
    step.xml.unsupported("a digest that is read as text, as it is in compatibility mode");
  step.one_copy_suffices = true;
  return chain([&step, algorithm, is_number, form](const Rows& rows) {
    // Java spells a missing value "null", which newer files ask to leave out.
    const char* missing = step.xml.flag("oldChecksumBehaviour", true) ? "'null'" : "''";
    std::string text = "concat_ws(" + quote_text(step.text("fieldSeparatorString"));
    for (const std::size_t position : positions_of(rows, names_in(step.xml, "fields/field")))
      text += fmt::format(", coalesce({}, {})", converted(rows.at(position), ValueType::String), missing);
    const std::string digest = fmt::format("kettle_digest({}), {})", text, quote_text(algorithm));
    const ValueType type = is_number ? ValueType::Integer : form == "binary" ? ValueType::Binary : ValueType::String;
    rows.add(
        make_field(step.text("resultfieldName"), type),
        type == ValueType::String ? digest : fmt::format("cast({} as {})", digest, is_number ? "integer" : "binary"));
  });
}

const flow::FunctionSet kDigests("kettle", {{"kettle_digest", bind_digest}});

const StepKinds kChecksum{
    {"CheckSum", translate_checksum, Input::Needed, "MD5 and SHA as plain text, or in compatibility mode"}};

}  // namespace

std::string digest_of(std::string_view algorithm, std::string_view bytes) {
  std::string name = to_upper(algorithm);
  std::erase(name, '-');
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.empty() ? "" : bytes.begin());
  std::array<char, SHA256_DIGEST_STRING_LENGTH> hex{};
  if (name == "CRC32") return std::to_string(crc32_z(0, data, bytes.size()));
  if (name == "ADLER32") return std::to_string(adler32_z(1, data, bytes.size()));
  if (name == "MD5") return MD5Data(data, bytes.size(), hex.data());
  if (name == "SHA1") return SHA1Data(data, bytes.size(), hex.data());
  return name == "SHA256" ? SHA256Data(data, bytes.size(), hex.data()) : "";
}

}  // namespace etl::kettle
