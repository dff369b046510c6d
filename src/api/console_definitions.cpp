#include "api/console_commands.hpp"
#include "api/gateway.hpp"
#include "api/job_files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

using DefinitionKind = Definition::Kind;

DefinitionKind kind_asked(const Json& arguments) {
  for (const DefinitionKind kind : {DefinitionKind::Job, DefinitionKind::System, DefinitionKind::Calendar}) {
    if (arguments.value("kind", "") == kind_name(kind)) return kind;
  }
  throw UsageError("kind is job, system or calendar");
}

std::string system_of(const std::string& name) { return name.substr(0, name.find('.')); }

// For reading and comparing: a member to a line, what names it first and its steps last. Attachments go separately.
std::string editable_text(const Json& body) {
  nlohmann::ordered_json ordered = nlohmann::ordered_json::object();
  for (const char* key : {"system", "name", "description"}) {
    if (body.contains(key)) ordered[key] = body[key];
  }
  for (const auto& [key, value] : body.items()) {
    if (key != "steps" && key != "attachments") ordered[key] = value;
  }
  if (body.contains("steps")) ordered["steps"] = body["steps"];
  return ordered.dump(2) + "\n";
}

Json body_of_edit(const Definition& target, const Json& arguments) {
  const Json given = arguments.value("definition", Json());
  Json body = given.is_string() ? parse_user_json(given.get<std::string>(), target.name) : given;
  if (!body.is_object()) throw UsageError(fmt::format("the definition of {} must be a JSON object", target.name));
  const Json attachments = arguments.value("attachments", Json::object());
  if (attachments.empty()) return body;
  if (body.contains("attachments")) throw UsageError("give attachments beside the definition or in it, not both");
  body["attachments"] = attachments;
  return body;
}

}  // namespace

Definition named_definition(const Caller& caller, const Json& arguments) {
  Definition target{.kind = kind_asked(arguments), .name = arguments.at("name")};
  if (target.kind == DefinitionKind::Calendar) return target;
  target.name = to_upper(target.name);
  caller.require_system(system_of(target.name));
  return target;
}

Json edited_file(const Definition& target, const Json& body) {
  Json document = Json::object();
  if (target.kind == DefinitionKind::Job) {
    document["system"] = system_of(target.name);
    document["jobs"].push_back(body);
  } else if (target.kind == DefinitionKind::Calendar) {
    document["calendars"][target.name] = body;
  } else {
    if (!body.is_object() || body.contains("jobs") || body.contains("calendars"))
      throw UsageError("a system's definition is an object without its jobs and calendars");
    document = body;
    document["jobs"] = Json::array();
  }
  return {{"path", "the edit"}, {"document", std::move(document)}};
}

Json check_and_edit(Gateway& gateway, const Json& arguments) {
  const Definition target = named_definition(gateway.caller(), arguments);
  Json edit = arguments;
  edit.erase("attachments");
  if (arguments.value("remove", false)) return gateway.forward("console edit", edit);

  Json& body = edit["definition"] = body_of_edit(target, arguments);
  if (target.kind == DefinitionKind::Job) {
    Json files = Json::array({edited_file(target, body)});
    check_job_steps(gateway.home(), files);
    body = files[0]["document"]["jobs"][0];
  }
  Json result = gateway.forward("console edit", edit);
  result["text"] = editable_text(body);
  return result;
}

Json console_names(Gateway& gateway, const Json& arguments) {
  const Reports& reports = gateway.reports();
  const DefinitionKind kind = kind_asked(arguments);
  const PageWanted page(arguments);
  const std::string filter = to_upper(trim(arguments.value("filter", "")));
  const std::string matching = fmt::format(
      "FROM definitions d WHERE d.kind = ?1 AND d.retired IS NULL AND {} AND "
      "(?2 = '' OR instr(upper(d.name), ?2) OR instr(upper(d.body ->> 'description'), ?2))",
      kind == DefinitionKind::Calendar ? "1" : reports.visible("substr(d.name, 1, instr(d.name || '.', '.') - 1)"));
  Json rows = Json::array();
  for (Query row = reports.store().query(
           "SELECT d.kind, d.name, d.body ->> 'description' AS description, d.version, "
           "(SELECT count(*) FROM console_edits e WHERE e.kind = d.kind AND e.name = d.name) AS edited, "
           "(SELECT hold_reason FROM jobs j WHERE j.name = d.name) AS hold " +
               matching + " ORDER BY d.name LIMIT ?3 OFFSET ?4",
           kind_name(kind), filter, page.limit, page.offset);
       row.next();) {
    rows.push_back(row.object());
  }
  return {{"total", reports.store().number("SELECT count(*) " + matching, kind_name(kind), filter)},
          {"offset", page.offset},
          {"rows", std::move(rows)}};
}

Json console_definition(Gateway& gateway, const Json& arguments) {
  const Reports& reports = gateway.reports();
  const Definition target = named_definition(gateway.caller(), arguments);
  const std::int64_t wanted = arguments.value("version", INT64_MAX);
  Json result;
  Json history = Json::array();
  for (Query row = reports.store().query(
           "SELECT d.version, v.at, v.author, v.note, d.retired, d.body FROM definitions d "
           "JOIN versions v ON v.id = d.version WHERE d.kind = ? AND d.name = ? ORDER BY d.version DESC",
           kind_name(target.kind), target.name);
       row.next();) {
    history.push_back({{"version", row.integer(0)},
                       {"at", reports.zone().format(row.integer(1))},
                       {"author", row.text(2)},
                       {"note", row.text(3)}});
    if (row.integer(0) > wanted || (!row.is_null(4) && row.integer(4) <= wanted)) continue;
    const Json body = Json::parse(row.text(5));
    result = history.back();
    result["text"] = editable_text(body);
    result["attachments"] = body.value("attachments", Json::object());
  }
  if (result.is_null()) throw NotFound(fmt::format("there is no {} {}", kind_name(target.kind), target.name));
  result["history"] = std::move(history);
  result["edited"] = reports.store().number("SELECT 1 FROM console_edits WHERE kind = ? AND name = ?",
                                            kind_name(target.kind), target.name) != 0;
  return result;
}

}  // namespace etl
