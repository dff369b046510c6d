#include <array>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/object_reader.hpp"
#include "base/text.hpp"
#include "home/connection_settings.hpp"
#include "model/job_reader.hpp"

namespace etl {
namespace {

// With one of these options a line is not a record, so only the load can count them.
constexpr std::array kRecordShapingOptions{"format", "quote", "header", "skip_rows"};

std::string text_option(const Json& options, const char* key) {
  const auto found = options.find(key);
  return found != options.end() && found->is_string() ? found->get<std::string>() : "";
}

// A flow of our own checks the count as it reads; Kettle's files know nothing of it.
bool counts_records(const std::string& plugin, const Json& options) {
  const std::string file = to_lower(text_option(options, "file"));
  if (plugin == "flow") return !file.ends_with(".ktr") && !file.ends_with(".kjb");
  return plugin == "load" &&
         std::ranges::any_of(kRecordShapingOptions, [&](const char* key) { return options.contains(key); });
}

void read_common_keys(const ObjectReader& reader, Step& step) {
  step.name = reader.text("name");
  step.idempotent = reader.flag("idempotent");
  if (reader.has("source")) step.source = read_name(reader.text("source"), reader.where("source"));
}

Step read_command_step(const Json& object, const std::string& where) {
  const ObjectReader reader(object, where, {"command", "plugin", "name", "idempotent", "source"});
  if (!reader.has("command")) fail(R"({}: a step needs "plugin" or "command")", where);
  Step step{.command = reader.texts("command")};
  if (!reader.find("command")->is_array() || step.command.empty() || step.command[0].empty()) {
    reader.reject("command", R"(must list the program and each argument, as in ["/opt/report", "${TXDATE}"])");
  }
  read_common_keys(reader, step);
  return step;
}

}  // namespace

Step read_step(const Json& object, const std::string& where) {
  if (!object.contains("plugin")) return read_command_step(object, where);
  if (object.contains("command")) fail(R"({}: a step has "plugin" or "command", not both)", where);

  static const std::vector<std::string_view> kCommonKeys{"plugin", "name", "connection", "idempotent", "source"};
  Json common = Json::object();
  Json options = Json::object();
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    (std::ranges::find(kCommonKeys, key) != kCommonKeys.end() ? common : options)[key] = value;
  }
  const ObjectReader reader(common, where, kCommonKeys);
  Step step{.plugin = reader.required_text("plugin"),
            .options = dump_json(options),
            .connection = reader.text("connection", kDefaultConnection),
            .mode = text_option(options, "mode"),
            .from_connection = text_option(options, "from_connection")};
  read_common_keys(reader, step);
  step.counts_records = counts_records(step.plugin, options);
  return step;
}

}  // namespace etl
