#include "step/protocol.hpp"

#include "base/process.hpp"
#include "base/text.hpp"

namespace etl {

NLOHMANN_JSON_SERIALIZE_ENUM(StepOutcome, {{StepOutcome::Failed, "failed"},
                                           {StepOutcome::Done, "done"},
                                           {StepOutcome::Interrupted, "interrupted"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LedgerKey, home, job, date, delivery, step, generation)

fs::path etlstep_program() { return install_prefix() / "lib/etlauto/etlstep"; }

void to_json(Json& json, const InputFile& file) {
  json["path"] = escape_bytes(file.path.native());
  json["bytes"] = file.bytes;
  json["records"] = file.records;
  json["hash"] = file.hash;
}

void from_json(const Json& json, InputFile& file) {
  file = {unescape_bytes(json.at("path").get<std::string>()), json.at("bytes"), json.at("records"), json.at("hash")};
}

void to_json(Json& json, const StepCheck& step) {
  json["plugin"] = step.plugin;
  json["options"] = step.options;
  json["attachments"] = step.attachments;
}

void from_json(const Json& json, StepCheck& step) {
  json.at("plugin").get_to(step.plugin);
  step.options = json.at("options");
  json.at("attachments").get_to(step.attachments);
}

void to_json(Json& json, const StepRequest& request) {
  json["step"] = request.step;
  json["home"] = request.home.native();
  json["connection"] = request.connection;
  json["key"] = request.key;
  json["idempotent"] = request.idempotent;
  json["ledger_cleaned"] = request.ledger_cleaned;
  json["parameters"] = request.parameters;
  json["files"] = request.files;
  json["rejects_file"] = request.rejects_file.native();
}

void from_json(const Json& json, StepRequest& request) {
  json.at("step").get_to(request.step);
  request.home = json.at("home").get<std::string>();
  json.at("connection").get_to(request.connection);
  json.at("key").get_to(request.key);
  json.at("idempotent").get_to(request.idempotent);
  json.at("ledger_cleaned").get_to(request.ledger_cleaned);
  json.at("parameters").get_to(request.parameters);
  json.at("files").get_to(request.files);
  request.rejects_file = json.at("rejects_file").get<std::string>();
}

void to_json(Json& json, const StepResult& result) {
  json["outcome"] = result.outcome;
  json["message"] = result.message;
  json["counts"] = result.counts;
  json["warnings"] = result.warnings;
  json["out_of_space"] = result.out_of_space;
}

void from_json(const Json& json, StepResult& result) {
  json.at("outcome").get_to(result.outcome);
  json.at("message").get_to(result.message);
  json.at("counts").get_to(result.counts);
  json.at("warnings").get_to(result.warnings);
  json.at("out_of_space").get_to(result.out_of_space);
}

}  // namespace etl
