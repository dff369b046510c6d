// etlctl flow run, flow preview and flow check.

#include "base/json.hpp"
#include "base/text.hpp"
#include "data_commands/printing.hpp"
#include "data_commands/session.hpp"
#include "expression/conversion.hpp"
#include "flow_commands/flow_step.hpp"
#include "host/step_runner.hpp"

namespace etl::flow {
namespace {

// A flow of files alone needs no home.
class ByHand {
 public:
  ByHand(const Invocation& invocation, Purpose purpose)
      : surroundings_(invocation, false),
        request_(make_request(invocation.arguments)),
        step_(request_, surroundings_.settings,
              {[](std::string_view line) { std::fputs(fmt::format("{}\n", line).c_str(), stderr); },
               [](std::int64_t, double) {}}),
        session(step_, purpose) {
    session.memory = parse_memory(invocation.arguments.value("memory", ""));
  }

  Context context(const fs::path& file) { return {session, {step_.parameters}, fs::absolute(file).parent_path()}; }
  const StepResult& result() const { return step_.result; }

 private:
  StepRequest make_request(const Json& arguments) const {
    StepRequest request{.home = surroundings_.home,
                        .connection = surroundings_.connection,
                        .parameters = surroundings_.parameters,
                        .rejects_file = surroundings_.rejects_file("flow")};
    for (const std::string& name : arguments.value("input", std::vector<std::string>())) {
      if (!fs::is_regular_file(name)) fail("there is no file {}", name);
      request.files.push_back({name, static_cast<std::int64_t>(fs::file_size(name))});
    }
    return request;
  }

  data::Session surroundings_;
  StepRequest request_;
  data::StepContext step_;

 public:
  Session session;
};

class PreviewRows final : public data::Cursor {
 public:
  void add(const Schema& fields, const Chunk& chunk) {
    columns_ = fields;
    if (chunk.rows > 0) chunks_.push_back(chunk);
  }

 private:
  bool fetch(data::TextRowsBuilder& rows) override {
    if (next_ == chunks_.size()) return false;
    spell_rows(chunks_[next_++], columns_, rows);
    return true;
  }
  void interrupt() override {}

  std::vector<Chunk> chunks_;
  std::size_t next_ = 0;
};

std::string count_table(const Json& picture) {
  std::string text;
  for (const Json& step : picture.value("steps", Json::array())) {
    text += fmt::format("{:>12} in {:>12} out {:>9} rejected  {}\n", step.value("in", std::int64_t{0}),
                        step.value("out", std::int64_t{0}), step.value("rejected", std::int64_t{0}),
                        escape_bytes(step.value("name", "")));
  }
  return text;
}

// Empty if nothing stands in its way.
std::string obstacles_of(const fs::path& path, ByHand& hand) {
  try {
    Context context = hand.context(path);
    return data::one_line(join(front_end_of(path).check({path}, context), "; "));
  } catch (const std::exception& error) {
    return data::one_line(error.what());
  }
}

}  // namespace
}  // namespace etl::flow

using namespace etl;
using namespace etl::flow;

extern "C" int etl_flow_run_command(const Invocation& invocation) {
  const FlowFile file{invocation.arguments.at("file").get<std::string>()};
  ByHand hand(invocation, Purpose::Run);
  Json picture = Json::object();
  hand.session.watch = [&](const Json& latest) { picture = latest; };
  if (const auto& prepare = front_end_of(file.path).prepare) {
    Context context = hand.context(file.path);
    prepare(file, context);
    hand.session.databases.commit();
  }
  Context context = hand.context(file.path);
  run_and_commit(file, context);
  picture["counts"] = hand.result().counts;
  if (!invocation.json) std::fputs(count_table(picture).c_str(), stderr);
  const std::string summary = data::describe_counts(hand.result().counts);
  data::print((invocation.json ? dump_json(picture) : summary.empty() ? "done" : summary) + "\n");
  return 0;
}

extern "C" int etl_flow_preview_command(const Invocation& invocation) {
  constexpr std::int64_t kMostRows = 100'000;
  const Json& arguments = invocation.arguments;
  const FlowFile file{arguments.at("file").get<std::string>()};
  ByHand hand(invocation, Purpose::Preview);
  PreviewRows rows;
  hand.session.preview = {arguments.value("step", ""), arguments.value("rows", std::int64_t{20}),
                          [&](const Schema& fields, const Chunk& chunk) { rows.add(fields, chunk); }};
  if (hand.session.preview.rows < 1 || hand.session.preview.rows > kMostRows)
    throw UsageError("--rows is from 1 to 100000");
  Context context = hand.context(file.path);
  run_and_commit(file, context);
  if (!rows.columns().empty()) data::print_rows(rows, invocation.json, true);
  return 0;
}

extern "C" int etl_flow_check_command(const Invocation& invocation) {
  ByHand hand(invocation, Purpose::Check);
  Json report = Json::array();
  bool all_ok = true;
  for (const std::string& name : invocation.arguments.at("files").get<std::vector<std::string>>()) {
    const std::string obstacles = obstacles_of(name, hand);
    all_ok = all_ok && obstacles.empty();
    report.push_back({{"file", name}, {"ok", obstacles.empty()}, {"problem", obstacles}});
    if (invocation.json) continue;
    data::print(obstacles.empty() ? fmt::format("ok {}\n", name)
                                  : fmt::format("unsupported {}: {}\n", name, obstacles));
  }
  if (invocation.json) data::print(dump_json(report) + "\n");
  return all_ok ? 0 : 1;
}
