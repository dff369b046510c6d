#include "agent/web.hpp"

#include <algorithm>

#include "agent/pages.hpp"
#include "api/commands.hpp"
#include "api/secrets.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "version.hpp"

namespace etl {
namespace {

constexpr std::string_view kApi = "/api/";

HttpResponse json_response(const Json& result) {
  HttpResponse response{.body = dump_json(result)};
  response.body += '\n';
  return response;
}

HttpResponse wrong_method(const std::string& allowed) {
  HttpResponse response = http_error(405, "this takes " + allowed);
  response.headers["Allow"] = allowed;
  return response;
}

bool is_get(const HttpRequest& request) { return request.method == "GET" || request.method == "HEAD"; }

std::string command_in(const HttpRequest& request) {
  std::string name = request.path.starts_with(kApi) ? request.path.substr(kApi.size()) : "";
  std::ranges::replace(name, '/', ' ');
  return name;
}

// Browsers keep cookies by host alone, and two homes on one machine must not sign each other out.
std::string cookie_name(const HttpRequest& request) {
  return "etlauto_" + digest_of(request.header("host")).substr(0, 8);
}

void set_cookie(HttpResponse& response, const HttpRequest& request, const std::string& session) {
  const bool secure = request.peer.encrypted || request.header("origin").starts_with("https:");
  response.headers["Set-Cookie"] =
      fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict{}", cookie_name(request), session,
                  session.empty() ? 0 : Doorkeeper::kSessionLifetime / kSecond, secure ? "; Secure" : "");
}

// No form can send this type, and no other origin's script without asking first.
void require_json_type(const HttpRequest& request) {
  if (!to_lower(request.header("content-type")).starts_with("application/json"))
    throw Forbidden("without a token, a POST needs Content-Type: application/json");
}

// What does not fit its kind stays text, for the command's own check to name.
Json query_arguments(const CommandSpec& spec, const HttpRequest& request) {
  Json arguments = Json::object();
  for (const auto& [name, text] : request.query) {
    const auto argument = std::ranges::find(spec.arguments, name, &Argument::name);
    const ArgumentKind kind = argument == spec.arguments.end() ? ArgumentKind::Text : argument->kind;
    const bool is_text = kind == ArgumentKind::Text || kind == ArgumentKind::Date || kind == ArgumentKind::List;
    Json value =
        is_text || text.find_first_of("[{") != std::string::npos ? Json(text) : Json::parse(text, nullptr, false);
    if (value.is_discarded()) value = text;
    if (kind == ArgumentKind::Flag && (text.empty() || text == "1" || text == "0")) value = text != "0";
    if (kind == ArgumentKind::List || kind == ArgumentKind::Integers) {
      arguments[name].push_back(value);
    } else if (!arguments.emplace(name, value).second) {
      throw UsageError(name + " is given twice");
    }
  }
  return arguments;
}

HttpResponse run_command(Gateway& gateway, const HttpRequest& request) {
  const OperatorCommand& command = command_named(command_in(request));
  authorise(command, gateway.caller());
  const bool only_reads = command.role == Role::Viewer;
  if (is_get(request) && only_reads)
    return json_response(gateway.call(command.spec.name, query_arguments(command.spec, request)));
  if (request.method != "POST") return wrong_method(only_reads ? "GET, POST" : "POST");
  // An ignored ?dry_run=true would do the real thing.
  if (!request.query.empty()) throw UsageError("a POST takes its arguments in the body, not in the query string");
  return json_response(gateway.call(command.spec.name, parse_arguments(request.body)));
}

HttpResponse who_is_calling(Gateway& gateway) {
  const Zone& zone = gateway.reports().zone();
  Json who = gateway.caller();
  who.update({{"version", ETL_VERSION},
              {"timezone", gateway.settings().timezone},
              {"today", zone.day_of(wall_clock())},
              {"now", zone.format(wall_clock())}});
  return json_response(who);
}

}  // namespace

Web::Web(EventLoop& loop, Desk& desk, CountConnections count_connections)
    : desk_(desk),
      guard_(*desk.settings.network),
      changes_(loop, desk),
      count_connections_(std::move(count_connections)) {}

void Web::off_loop(Workers& workers, const Request& request, Respond respond, std::function<HttpResponse()> work) {
  workers.run([this, request, respond = std::move(respond), work = std::move(work)] {
    HttpResponse response;
    try {
      if (request->path != "/healthz") guard_.check_host(*request);
      response = work();
    } catch (const std::exception& error) {
      const Refusal refusal = desk_.refuse(error, request->peer);
      response = http_error(refusal.status, refusal.text);
    }
    return [respond, response = std::move(response)]() mutable { respond(std::move(response)); };
  });
}

void Web::screen(Request head, Respond respond) {
  off_loop(desk_.readers, head, std::move(respond), [this, head] {
    const Gateway gateway = authenticate(*head);
    authorise(command_named(command_in(*head)), gateway.caller());
    return HttpResponse{.status = 100,
                        .largest_body = desk_.settings.network->console.largest_request(gateway.caller().role)};
  });
}

void Web::handle(Request request, Respond respond) {
  ++desk_.requests;
  if (request->path == "/api/changes" && is_get(*request)) return await_change(request, respond);
  if (request->path != "/api/session" || request->method != "POST") {
    return off_loop(desk_.workers_for(command_in(*request)), request, std::move(respond),
                    [this, request] { return route(*request); });
  }
  // Passwords are checked one at a time, and a code, which needs the master, must not stand in their way.
  const bool has_code = Json::parse(request->body, nullptr, false).contains("code");
  off_loop(has_code ? desk_.forwarders : desk_.password_checker, request, std::move(respond),
           [this, request] { return sign_in(*request); });
}

Gateway Web::authenticate(const HttpRequest& request) {
  BrowserGuard::check_origin(request);
  const std::string authorization = request.header("authorization");
  const std::string session = request.cookie(cookie_name(request));
  const bool has_token = to_lower(authorization).starts_with("bearer ");
  if (!has_token && session.empty()) throw Unauthenticated("a token is needed; send Authorization: Bearer <token>");
  if (!has_token && request.method == "POST") require_json_type(request);
  std::unique_ptr<Database> store = desk_.open_store();
  const Caller caller = has_token
                            ? Doorkeeper::by_token(*store, std::string(trim(authorization.substr(7))), request.peer)
                            : desk_.doorkeeper.by_session(*store, session, request.peer);
  return desk_.gateway(caller, std::move(store));
}

HttpResponse Web::route(const HttpRequest& request) {
  const std::string& path = request.path;
  if (!path.starts_with(kApi) && path != "/metrics") {
    if (!is_get(request)) return wrong_method("GET");
    return path == "/healthz" ? health(desk_) : console_file(request);
  }
  if (path == "/api/session" && request.method == "DELETE") return sign_out(request);
  Gateway gateway = authenticate(request);
  if (path != "/metrics" && path != "/api/session" && path != "/api/openapi.json" && path != "/api/changes")
    return run_command(gateway, request);
  if (!is_get(request)) return wrong_method(path == "/api/session" ? "GET, POST, DELETE" : "GET");
  if (path == "/metrics") return metrics(desk_, gateway, count_connections_());
  return path == "/api/session" ? who_is_calling(gateway) : json_response(openapi_description());
}

HttpResponse Web::sign_in(const HttpRequest& request) {
  BrowserGuard::check_origin(request);
  require_json_type(request);
  const Json given = parse_arguments(request.body);
  check_argument_kinds(
      {"signing in", "", {{"name"}, {"password", ArgumentKind::Secret}, {"code", ArgumentKind::Secret}}}, given);
  std::unique_ptr<Database> store = desk_.open_store();
  Doorkeeper& doorkeeper = desk_.doorkeeper;
  const std::string session = given.contains("code") ? doorkeeper.redeem(given["code"], request.peer)
                                                     : doorkeeper.sign_in(*store, given.value("name", ""),
                                                                          given.value("password", ""), request.peer);
  const Caller caller = doorkeeper.by_session(*store, session, request.peer);
  Gateway gateway = desk_.gateway(caller, std::move(store));
  HttpResponse response = who_is_calling(gateway);
  set_cookie(response, request, session);
  return response;
}

HttpResponse Web::sign_out(const HttpRequest& request) {
  BrowserGuard::check_origin(request);
  desk_.doorkeeper.sign_out(request.cookie(cookie_name(request)));
  HttpResponse response = json_response(Json::object());
  set_cookie(response, request, "");
  return response;
}

void Web::await_change(const Request& request, const Respond& respond) {
  const auto since = std::ranges::find(request->query, "since", [](const auto& pair) { return pair.first; });
  const std::int64_t known = since == request->query.end() ? 0 : parse_integer(since->second).value_or(0);
  const auto once_admitted = [this, known, respond](HttpResponse verdict) {
    if (verdict.status != 200) return respond(std::move(verdict));
    changes_.wait(known, [respond](std::int64_t version) { respond(json_response({{"version", version}})); });
  };
  off_loop(desk_.readers, request, once_admitted, [this, request] {
    authenticate(*request);
    return HttpResponse();
  });
}

}  // namespace etl
