#include "loading/reject_log.hpp"

#include <fcntl.h>

#include <algorithm>
#include <fstream>

#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "formats/json_text.hpp"
#include "rows/converter.hpp"
#include "warehouse/table.hpp"

namespace etl::data {
namespace {

constexpr std::int64_t kRejectsInLog = 10;

std::string describe(const Reject& reject) {
  return fmt::format("{} {}{}: {}", reject.file.empty() ? "row" : reject.file + " line", reject.line,
                     reject.column.empty() ? "" : ", column " + reject.column, reject.reason);
}

Schema error_columns() {
  const auto text = [](std::int64_t length) { return Type{.length = length}; };
  return {{"job", text(200)},          {"tx_date", text(10)},     {"load_id", text(250)},
          {"table_name", text(400)},   {"file_name", text(1024)}, {"line_number", {.kind = Kind::Integer}},
          {"column_name", text(400)},  {"error_code", text(20)},  {"description", text(0)},
          {"original_record", text(0)}};
}

// Written directly, since a file may have millions and building an object for each took three times the load's own
// time.
void append_reject(std::string& out, const Reject& reject) {
  const auto member = [&](std::string_view start, const std::string& text) {
    out += start;
    is_valid_utf8(text) ? append_json_text(out, text) : void(out += dump_json(text));
  };
  member(R"({"code":)", reject.code);
  member(R"(,"column":)", reject.column);
  member(R"(,"file":)", reject.file);
  out.append(R"(,"line":)").append(std::to_string(reject.line));
  member(R"(,"reason":)", reject.reason);
  member(R"(,"record":)", escape_bytes(reject.record));
  if (reject.text != reject.record) member(R"(,"text":)", reject.text);
  out += '}';
}

}  // namespace

std::string encode_reject(const Reject& reject) {
  std::string line;
  append_reject(line, reject);
  return line;
}

Reject decode_reject(std::string_view line) {
  const Json json = Json::parse(line);
  const std::string record = unescape_bytes(json.at("record").get<std::string>());
  return {json.at("file"),   json.at("line"), json.at("column"),         json.at("code"),
          json.at("reason"), record,          json.value("text", record)};
}

Reject refused_by_database(Reject reject, const std::string& reason) {
  reject.code = "database";
  reject.reason = reason;
  return reject;
}

RejectLog::RejectLog(StepContext& context, RejectLimit limit, LoadObserver* observer)
    : context_(context), limit_(limit), observer_(observer) {}

void RejectLog::restart() {
  if (file_) fs::remove(context_.request.rejects_file);
  file_ = {};
  if (observer_ != nullptr) observer_->forget_rejects();
  context_.result.counts["rejected"] = count_ = 0;
}

void RejectLog::add(std::vector<Reject>& rejects) {
  if (rejects.empty()) return;
  if (observer_ != nullptr) {
    context_.result.counts["rejected"] = count_ += std::ssize(rejects);
    for (Reject& reject : rejects) observer_->rejected(std::move(reject));
    return rejects.clear();
  }
  const fs::path& path = context_.request.rejects_file;
  if (!file_) {
    make_folders_durably(fs::absolute(path).parent_path());
    file_ = open_file(path, O_WRONLY | O_CREAT | O_TRUNC);
  }
  if (!std::ranges::is_sorted(rejects, {}, &Reject::line)) std::ranges::stable_sort(rejects, {}, &Reject::line);
  if (count_ == 0) first_ = describe(rejects[0]);
  std::string lines;
  for (const Reject& reject : rejects) {
    if (++count_ <= kRejectsInLog) context_.log("rejected {}", describe(reject));
    append_reject(lines, reject);
    lines += '\n';
  }
  write_all(file_.get(), lines, path);
  context_.result.counts["rejected"] = count_;
  rejects.clear();
  if (would_pass_limit(0)) give_up(std::to_string(limit_.count));
}

bool RejectLog::would_pass_limit(std::size_t more) const {
  return (!limit_.percent || *limit_.percent == 0) && std::cmp_greater(count_ + more, limit_.count);
}

void RejectLog::finish(std::int64_t read) {
  if (count_ == 0 || observer_ != nullptr) return;
  if (limit_.percent && 100 * static_cast<double>(count_) > *limit_.percent * static_cast<double>(read)) {
    give_up(fmt::format("{}% of {}", *limit_.percent, read));
  }
  // Once the load commits, this file is all that says which rows it left out.
  const fs::path& path = context_.request.rejects_file;
  sync_fd(file_.get(), path);
  sync_path(fs::absolute(path).parent_path());
  context_.warn(fmt::format("{} of {} rejected; see {}", counted(count_, "row"), read, path.native()));
}

void RejectLog::give_up(const std::string& limit) const {
  fail("nothing was loaded: {} rejected, and max_rejects is {}. {} (rejects are in {})", counted(count_, "row"), limit,
       first_, context_.request.rejects_file.native());
}

void ensure_error_table(Connection& connection, const std::string& name) {
  std::vector<std::string> columns;
  for (const Field& field : error_columns())
    columns.push_back(field.name + " " + declare_type(field.type, connection.dialect()));
  ensure_table(connection, table_sql(connection, name), join(columns, ", "));
}

void fill_error_table(StepContext& context, const std::string& name, const std::string& target) {
  Connection& connection = context.warehouse();
  const Table table = describe_table(connection, name);
  const LedgerKey& key = context.request.key;
  const std::string date = key.job.empty() ? "" : key.date.iso();
  const std::string load = key.job.empty() ? "by hand" : fmt::format("{} step {}", key.delivery, key.step);
  // The table shows each load's latest attempt.
  if (!key.job.empty()) {
    connection.execute(fmt::format("DELETE FROM {} WHERE job = {} AND tx_date = '{}' AND load_id = {}", table.sql,
                                   connection.literal(key.job), date, connection.literal(trim(load))));
  }
  if (context.result.counts["rejected"] == 0) return;

  Schema schema;
  for (const Field& field : error_columns()) schema.push_back(table.column(field.name));
  Converter converter(rules_by_position(schema), {});
  const auto writer = connection.writer({table.sql, schema});
  std::ifstream file(context.request.rejects_file);
  TextRowsBuilder builder;
  TextRows rows;
  Batch batch;
  do {
    builder.clear();
    for (std::string line; !builder.full() && std::getline(file, line);) {
      const Reject reject = decode_reject(line);
      for (const std::string& value :
           {key.job, date, std::string(trim(load)), target, reject.file, std::to_string(reject.line), reject.column,
            reject.code, reject.reason, escape_bytes(reject.record)}) {
        builder.add(value.empty() ? std::string_view() : value);
      }
    }
    builder.lend(schema.size(), rows);
    if (const auto faults = converter.convert(rows, "", batch); !faults.empty()) {
      fail("the error table {} cannot take a reject: column {}: {}", table.name, faults[0].column, faults[0].reason);
    }
    writer->write(batch, 0, batch.rows);
  } while (file);
  if (!file.eof()) fail("cannot read {}", context.request.rejects_file.native());
  writer->flush();
}

}  // namespace etl::data
