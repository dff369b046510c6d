#include "host/step_context.hpp"

namespace etl::data {

StepContext::StepContext(const StepRequest& request, const Settings& settings, Reporter reporter)
    : request(request), settings(settings), parameters(request.parameters), reporter(std::move(reporter)) {}

Connection& StepContext::warehouse() const {
  if (connection == nullptr) fail("the plugin cannot use the warehouse here: it is being checked, or its flags say so");
  return *connection;
}

std::string StepContext::connection_name() const {
  return request.connection.empty() ? kDefaultConnection : request.connection;
}

const ConnectionSettings& StepContext::connection_settings() const { return settings.connection(connection_name()); }

Date StepContext::date() const {
  if (!request.key.job.empty()) return request.key.date;
  if (!parameters.defines("TXDATE")) fail("this needs a business date; give one with --date");
  return Date::parse(parameters.evaluate("TXDATE"));
}

const std::string* StepContext::attachment() const {
  const auto name = request.step.options.find("file");
  if (name == request.step.options.end() || !name->is_string()) return nullptr;
  const auto found = request.step.attachments.find(name->get<std::string>());
  return found == request.step.attachments.end() ? nullptr : &found->second;
}

fs::path StepContext::scratch_folder() const {
  return request.home.empty() ? fs::temp_directory_path() : Home(request.home).tmp();
}

void StepContext::warn(const std::string& message) {
  log("warning: {}", message);
  result.warnings.push_back(message);
}

void StepContext::show_detail(Json detail) {
  constexpr std::size_t kLargest = 1 << 20;  // it is stored with every attempt
  if (dump_json(detail).size() > kLargest) return;
  result.detail = std::move(detail);
  if (reporter.detail) reporter.detail(result.detail);
}

void StepContext::leave_transaction() {
  if (ledger != nullptr) ledger->pass_fence();
  warehouse().commit();
  left_transaction = true;
}

}  // namespace etl::data
