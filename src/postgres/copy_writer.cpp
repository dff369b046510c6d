// COPY in the binary format, or in text if a column has a type whose binary form is not known here.

#include <algorithm>
#include <boost/endian/conversion.hpp>

#include "base/text.hpp"
#include "postgres/session.hpp"
#include "rows/moments.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::data {
namespace {

using namespace std::string_view_literals;

constexpr std::int64_t kDaysTo2000 = 10957;

template <typename Number>
char* put(char* out, Number value) {
  boost::endian::endian_store<Number, sizeof(Number), boost::endian::order::big>(reinterpret_cast<unsigned char*>(out),
                                                                                 value);
  return out + sizeof(Number);
}

template <typename Number>
char* put_field(char* out, Number value) {
  return put(put<std::int32_t>(out, sizeof(Number)), value);
}

// A numeric is a count, a weight, a sign and a scale, and then digits in base 10000 aligned at the point.
char* put_numeric(char* out, std::string_view text) {
  constexpr std::uint16_t kNegative = 0x4000;
  const DecimalDigits digits = split_decimal(text).value();
  const std::size_t point = text.find('.');
  const auto whole = std::ssize(digits.whole);
  const auto whole_groups = (whole + 3) / 4;
  const auto groups = whole_groups + (std::ssize(digits.fraction) + 3) / 4;
  out = put(out, static_cast<std::int32_t>(8 + 2 * groups));
  out = put(put(out, static_cast<std::int16_t>(groups)), static_cast<std::int16_t>(whole_groups - 1));
  out = put<std::uint16_t>(out, digits.negative ? kNegative : 0);
  out = put(out, static_cast<std::int16_t>(point == std::string_view::npos ? 0 : text.size() - point - 1));
  for (std::ptrdiff_t group = 0, at = whole - 4 * whole_groups; group < groups; ++group) {
    int value = 0;
    for (int i = 0; i < 4; ++i, ++at) {
      const bool within = at >= 0 && at < whole + std::ssize(digits.fraction);
      value = value * 10 + (!within ? 0 : (at < whole ? digits.whole[at] : digits.fraction[at - whole]) - '0');
    }
    out = put(out, static_cast<std::int16_t>(value));
  }
  return out;
}

char* put_binary(char* out, const Type& type, const Column& column, std::size_t row) {
  if (column.is_null(row)) return put<std::int32_t>(out, -1);
  switch (type.kind) {
    case Kind::Boolean:
      return put_field(out, static_cast<char>(column.number(row)));
    case Kind::Integer:
      if (type.bits == 16) return put_field(out, static_cast<std::int16_t>(column.number(row)));
      if (type.bits == 32) return put_field(out, static_cast<std::int32_t>(column.number(row)));
      return put_field(out, column.number(row));
    case Kind::Float:
      return type.bits == 32 ? put_field(out, static_cast<float>(column.real(row))) : put_field(out, column.real(row));
    case Kind::Decimal: {
      ValueBuffer buffer;
      return put_numeric(out, format_number(type, column.number(row), buffer));
    }
    case Kind::WideDecimal:
      return put_numeric(out, column.bytes(row));
    case Kind::Date:
      return put_field(out, static_cast<std::int32_t>(column.number(row) - kDaysTo2000));
    case Kind::Time:
      return put_field(out, column.number(row));
    case Kind::Timestamp:
      return put_field(out, column.number(row) - kDaysTo2000 * kMicrosPerDay);
    default: {
      const std::string_view bytes = column.bytes(row);
      out = put(out, static_cast<std::int32_t>(bytes.size()));
      return out + bytes.copy(out, bytes.size());
    }
  }
}

char* put_text(char* out, const Type& type, const Column& column, std::size_t row) {
  if (column.is_null(row)) return std::ranges::copy("\\N"sv, out).out;
  if (type.kind == Kind::Binary) return std::ranges::copy("\\\\x" + to_hex(column.bytes(row)), out).out;
  ValueBuffer buffer;
  for (const char c : type.holds_bytes() ? column.bytes(row) : format_number(type, column.number(row), buffer)) {
    if (c == '\\' || c == '\t' || c == '\n' || c == '\r') *out++ = '\\';
    *out++ = c == '\t' ? 't' : c == '\n' ? 'n' : c == '\r' ? 'r' : c;
  }
  return out;
}

class CopyWriter final : public TableWriter {
 public:
  CopyWriter(const PgSession& session, const Connection& connection, const WriteTarget& target)
      : session_(session),
        connection_(connection),
        fields_(target.fields),
        binary_(std::ranges::none_of(fields_, [](const Field& field) { return field.type.kind == Kind::Other; })),
        // Frozen rows need no later pass to be marked visible.
        sql_(fmt::format("COPY {} ({}) FROM STDIN (FORMAT {}, FREEZE {})", target.table, connection.name_list(fields_),
                         binary_ ? "binary" : "text", target.truncated)) {}
  ~CopyWriter() override {
    if (copying_) session_.drain();
  }

  void write(const Batch& batch, std::size_t first, std::size_t count) override {
    if (count == 0) return;
    const Interruptible scope([this] { session_.cancel(); });
    if (!copying_) start();
    // No value grows by more than this, or to more than twice its bytes.
    constexpr std::size_t kOverhead = 48;
    std::size_t most = count * fields_.size() * kOverhead;
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (!fields_[i].type.holds_bytes()) continue;
      most += 2 * (batch.columns[i].bytes(first + count - 1).end() - batch.columns[i].bytes(first).begin());
    }
    if (most > capacity_) buffer_ = std::make_unique_for_overwrite<char[]>(capacity_ = most);
    char* out = buffer_.get();
    for (std::size_t row = first; row < first + count; ++row) out = put_row(out, batch, row);
    send({buffer_.get(), out});
    rows_ += static_cast<std::int64_t>(count);
  }

  void flush() override {
    if (!copying_) return;
    const Interruptible scope([this] { session_.cancel(); });
    if (binary_) send("\xFF\xFF");
    copying_ = false;
    PQputCopyEnd(session_.get(), nullptr);
    const std::int64_t sent = std::exchange(rows_, 0);
    const std::int64_t stored = parse_integer(PQcmdTuples(session_.next_result().get())).value_or(sent);
    while (session_.next_result()) continue;
    if (stored < sent && connection_.on_notice)
      connection_.on_notice(fmt::format("a trigger dropped {} of {} rows, or put them elsewhere", sent - stored, sent));
    session_.check(PQstatus(session_.get()) == CONNECTION_OK ? 1 : 0);
  }

 private:
  void start() {
    session_.check(PQsendQuery(session_.get(), sql_.c_str()));
    session_.next_result();
    copying_ = true;
    if (binary_) send("PGCOPY\n\xFF\r\n\0\0\0\0\0\0\0\0\0"sv);
  }

  char* put_row(char* out, const Batch& batch, std::size_t row) const {
    if (binary_) out = put(out, static_cast<std::int16_t>(fields_.size()));
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (binary_) {
        out = put_binary(out, fields_[i].type, batch.columns[i], row);
      } else {
        out = put_text(out, fields_[i].type, batch.columns[i], row);
        *out++ = i + 1 == fields_.size() ? '\n' : '\t';
      }
    }
    return out;
  }

  void send(std::string_view bytes) {
    session_.check(PQputCopyData(session_.get(), bytes.data(), static_cast<int>(bytes.size())));
  }

  const PgSession& session_;
  const Connection& connection_;
  Schema fields_;
  bool binary_;
  std::string sql_;
  bool copying_ = false;
  std::int64_t rows_ = 0;  // in the COPY under way
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
};

}  // namespace

std::unique_ptr<TableWriter> make_copy_writer(const PgSession& session, const Connection& connection,
                                              const WriteTarget& target) {
  return std::make_unique<CopyWriter>(session, connection, target);
}

}  // namespace etl::data
