#include "dry_load/dry_load.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "base/object_reader.hpp"
#include "formats/file_source.hpp"
#include "host/chosen_files.hpp"
#include "loading/mapping.hpp"

namespace etl::data {
namespace {

constexpr std::size_t kBadRowsListed = 20;

// The delivery is at fault, and not the warehouse or the job.
struct Refusal : Error {
  using Error::Error;
};

class DryLoad {
 public:
  DryLoad(const StepContext& context, const ObjectReader& options, std::vector<std::string>& lines)
      : context_(context),
        plan_(read_load_plan(options)),
        format_(read_file_format(options, context.settings.encoding)),
        patterns_(options.texts("files")),
        name_(context.parameters.expand(plan_.table)),
        lines_(lines) {}

  // Says what was checked.
  std::string run() {
    const std::optional<Table> table = find_table();
    if (!table) return fmt::format("there is no table {} yet, so its rows are not checked", name_);
    try {
      read_rows(*table);
    } catch (const Error& error) {
      throw Refusal(error.what());
    }
    if (past_limit(true)) {
      throw Refusal(fmt::format("{}{} would be rejected from {}, which is more than max_rejects. {}",
                                ended_ ? "" : "at least ", counted(rejected_, "row"), name_, first_));
    }
    return fmt::format("{} for {}{}", counted(read_, "row"), name_,
                       rejected_ > 0 ? fmt::format(", of which {} will be rejected", rejected_) : "");
  }

 private:
  // The connection is closed again before the rows are read, so that it holds up no one.
  std::optional<Table> find_table() const {
    const auto connection = connect(context_.connection_settings());
    if (!table_answers(*connection, table_sql(*connection, name_))) return std::nullopt;
    return describe_table(*connection, name_);
  }

  void read_rows(const Table& table) {
    FileSource source(chosen_files(context_, patterns_, name_), format_);
    const DateSpan dates{context_.date(), context_.date()};
    const Mapping mapping = map_columns(plan_, table, source.names(), context_.parameters, dates);
    Converter converter(mapping.rules, format_.notation);
    source.know_columns(mapping.rules);
    source.start(mapping.width);
    TextRows rows;
    Batch batch;
    for (std::vector<Reject> rejects; source.next(rows, rejects); rejects.clear()) {
      for (Fault& fault : converter.convert(rows, source.origin(), batch)) {
        Reject& reject = rejects.emplace_back(source.locate(fault.row));
        reject.column = std::move(fault.column);
        reject.reason = std::move(fault.reason);
      }
      read_ += static_cast<std::int64_t>(batch.rows + rejects.size());
      note(rejects);
      if (past_limit(false) && lines_.size() >= kBadRowsListed) return;
    }
    ended_ = true;
  }

  void note(std::vector<Reject>& rejects) {
    std::ranges::stable_sort(rejects, {}, &Reject::line);
    for (const Reject& reject : rejects) {
      if (++rejected_ > 1 && lines_.size() >= kBadRowsListed) continue;
      lines_.push_back(fmt::format("{} line {}{}: {}", reject.file, reject.line,
                                   reject.column.empty() ? "" : ", column " + reject.column, reject.reason));
      if (rejected_ == 1) first_ = lines_.back();
    }
  }

  bool past_limit(bool finished) const {
    const RejectLimit& limit = plan_.limit;
    if (!limit.percent) return rejected_ > limit.count;
    return finished && 100 * static_cast<double>(rejected_) > *limit.percent * static_cast<double>(read_);
  }

  const StepContext& context_;
  LoadPlan plan_;
  FileFormat format_;
  std::vector<std::string> patterns_;
  std::string name_;
  std::vector<std::string>& lines_;
  std::int64_t read_ = 0;
  std::int64_t rejected_ = 0;
  std::string first_;
  bool ended_ = false;
};

std::string check_loads(const Json& given, std::vector<std::string>& lines) {
  StepRequest request{.home = given.at("home").get<std::string>(),
                      .parameters = given.at("parameters").get<ParameterMap>(),
                      .files = given.at("files").get<std::vector<InputFile>>()};
  const Settings settings = Settings::load(Home(request.home));
  std::vector<std::string> checked;
  for (const Json& load : given.at("loads")) {
    request.connection = load.at("connection");
    const StepContext context(request, settings, {});
    // They were checked when the job was applied.
    std::vector<std::string_view> keys;
    for (const auto& option : load.at("options").get_ref<const Json::object_t&>()) keys.emplace_back(option.first);
    checked.push_back(DryLoad(context, ObjectReader(load.at("options"), "load", keys), lines).run());
  }
  return join(checked, "; ");
}

}  // namespace

int etlprecheck_main() {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  Json answer;
  std::vector<std::string> lines;
  try {
    answer["text"] = check_loads(Json::parse(read_all(STDIN_FILENO, "the request")), lines);
    answer["outcome"] = "passed";
  } catch (const std::exception& error) {
    answer["text"] = error.what();
    answer["outcome"] = dynamic_cast<const Refusal*>(&error) != nullptr ? "failed" : "unknown";
  }
  answer["lines"] = lines;
  const std::string text = dump_json(answer);
  return ::write(kStepAnswerFd, text.data(), text.size()) == std::ssize(text) ? 0 : 1;
}

}  // namespace etl::data
