// The facts are {"fingerprint", "actions", "objects", "dialects"}; src/derive/facts.cpp reads them.

#include "host/witness.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <unordered_set>

#include "base/text.hpp"
#include "host/catalogue.hpp"
#include "step/protocol.hpp"
#include "warehouse/connection.hpp"
#include "warehouse/sql_tokens.hpp"

namespace etl::data {
namespace {

constexpr std::size_t kMostNotedActions = 2000;
constexpr std::size_t kMostNotedBytes = std::size_t{512} << 10;
constexpr std::size_t kLargestFacts = 1'000'000;
constexpr Millis kTimeForCatalogue = 2 * kSecond;

}  // namespace

struct Witness::Notes {
  struct Action {
    std::string connection;
    std::string sql;
    bool generated = false;
    Json rest = Json::object();
  };

  const StepRequest& request;
  std::vector<Action> actions;
  std::size_t bytes = 0;
  bool overflowed = false;
  std::unordered_set<std::string> repeated;
  std::map<std::string, std::set<std::string>> wanted;  // the names to look up, by connection
  Json objects = Json::object();                        // by the name that the step used
  Json dialects = Json::object();

  std::string named(std::string_view connection) const {
    if (!connection.empty()) return std::string(connection);
    return request.connection.empty() ? kDefaultConnection : request.connection;
  }

  void add(Action action) {
    overflowed = overflowed || actions.size() >= kMostNotedActions || (bytes += action.sql.size()) > kMostNotedBytes;
    if (!overflowed && !request.key.job.empty()) actions.push_back(std::move(action));
  }

  std::string add_file(std::string_view name, const char* kind, const std::vector<std::string>& fields) {
    lineage::DataObject object{lineage::undated(std::string(lineage::kFilePrefix) + to_lower(name)), kind};
    for (const std::string& field : fields) object.columns.push_back({to_lower(field)});
    objects[object.name] = object;
    return object.name;
  }

  // Parameters that make up names are filled in, and the others become literals that name them.
  std::string steady_text(const Action& action, const Syntax& syntax) const {
    const Parameters parameters(request.parameters);
    const std::string_view sql = action.sql;
    const auto joins = [](char c) { return is_word_byte(c) || c == '.'; };
    std::string out;
    for (std::size_t at = 0; at < sql.size();) {
      const Token token = token_at(sql, at, syntax);
      const bool after_name = at > 0 && (joins(sql[at - 1]) || sql[at - 1] == '}');
      at += token.text.size();
      const bool is_text = token.sort == Token::Sort::Text;
      if (token.sort == Token::Sort::Placeholder) {
        const bool in_name = after_name || (at < sql.size() && (joins(sql[at]) || sql[at] == '$'));
        out += in_name ? parameters.expand(token.text) : fmt::format("'{}'", token.text);
      } else if (action.generated && (is_text || all_digits(token.text))) {
        out += is_text ? "'?'" : "0";
      } else if (is_text || all_digits(token.text)) {
        const char* compact = is_text ? "${TXDATE:YYYYMMDD}" : "'${TXDATE:YYYYMMDD}'";
        const bool whole = is_text || (token.text.size() == 8 && !after_name);
        const std::string text = boost::replace_all_copy(std::string(token.text), request.key.date.iso(), "${TXDATE}");
        out += whole ? boost::replace_all_copy(text, request.key.date.compact(), compact) : text;
      } else {
        out += token.sort == Token::Sort::Name ? parameters.expand(token.text) : std::string(token.text);
      }
    }
    return out;
  }

  // Returns whether the SQL changes the session's schema.
  bool settle_texts(const std::string& connection, const Syntax& syntax) {
    bool moved = false;
    for (Action& action : actions) {
      if (action.connection != connection || action.sql.empty()) continue;
      try {
        const std::string sql = steady_text(action, syntax);
        wanted[connection].merge(table_names_in(sql, syntax));
        const std::string start = to_lower(sql.substr(0, 40));
        moved = moved || start.starts_with("use ") || start.find("search_path") != std::string::npos;
        action.rest["sql"] = sql;
        action.rest["connection"] = connection;
      } catch (const Error& error) {
        action.rest["unknown"] = error.what();
      }
      action.sql.clear();
    }
    return moved;
  }

  void consult(const std::string& name, Connection& connection) {
    const Syntax syntax{connection.dialect(), [&] { return connection.dialect().mysql_text; }};
    dialects[name] = connection.dialect().name;
    const bool moved = settle_texts(name, syntax);
    const Millis give_up = steady_clock() + kTimeForCatalogue;
    std::set<std::string> asked;
    for (std::set<std::string>& open = wanted[name]; !open.empty() && steady_clock() < give_up;) {
      const std::string table = std::move(open.extract(open.begin()).value());
      if (!asked.insert(table).second) continue;
      try {
        auto object = look_up_object(connection, table, moved);
        if (!object) continue;
        object->name = lineage::table_label(name, object->name);
        objects[lineage::table_label(name, table)] = *object;
        open.merge(table_names_in(object->definition, syntax));
      } catch (const Error&) {
        continue;  // no table, or none for this account; what needs its columns will be unknown
      }
    }
  }
};

Witness::Witness(const StepRequest& request) : notes_(new Notes{request}) {}
Witness::~Witness() = default;

void Witness::ran(std::string_view sql) { notes_->add({notes_->named({}), std::string(sql)}); }

void Witness::ran_generated(std::string_view sql) {
  if (!notes_->overflowed && notes_->repeated.emplace(sql).second)
    notes_->add({notes_->named({}), std::string(sql), true});
}

void Witness::inserted(std::string_view table_name, const std::vector<std::string>& columns) {
  if (!notes_->repeated.insert(fmt::format("{}({})", table_name, join(columns, ","))).second) return;
  notes_->add({.rest = {{"inserted", table(table_name)}, {"fields", columns}}});
}

void Witness::unknown(const std::string& reason) { notes_->add({.rest = {{"unknown", reason}}}); }

std::string Witness::table(std::string_view name, std::string_view connection) {
  notes_->wanted[notes_->named(connection)].emplace(name);
  return lineage::table_label(notes_->named(connection), name);
}

std::string Witness::query(std::string_view sql, const std::vector<std::string>& fields, std::string_view connection) {
  std::string name = fmt::format("query#{}", notes_->actions.size());
  notes_->add({notes_->named(connection), std::string(sql), false, {{"query", name}, {"fields", fields}}});
  return name;
}

std::string Witness::delivery(const std::vector<std::string>& fields, std::string_view pattern) {
  const std::string& delivery = notes_->request.key.delivery;
  const std::string source = delivery.substr(0, delivery.find('#'));
  return notes_->add_file(pattern.empty() ? source : fmt::format("{}/{}", source, pattern), "delivery", fields);
}

std::string Witness::file(std::string_view path, const std::vector<std::string>& fields) {
  const std::string home = notes_->request.home.native() + "/";
  return notes_->add_file(path.substr(path.starts_with(home) ? home.size() : 0), "file", fields);
}

void Witness::wrote(const lineage::Write& write) { notes_->add({.rest = {{"write", write}}}); }

void Witness::consult(std::string_view name, Connection& connection) try {
  if (!notes_->request.key.job.empty()) notes_->consult(notes_->named(name), connection);
} catch (const std::exception& error) {
  unknown(error.what());
}

Json Witness::facts(Connection* connection) {
  if (notes_->request.key.job.empty()) return nullptr;
  if (connection != nullptr) consult({}, *connection);
  Json actions = Json::array();
  for (Notes::Action& action : notes_->actions) {
    if (!action.sql.empty()) notes_->settle_texts(action.connection, {find_dialect("standard"), [] { return false; }});
    const bool repeats = action.generated && std::ranges::find(actions, action.rest) != actions.end();
    if (!repeats) actions.push_back(std::move(action.rest));
  }
  const auto add_unknown = [&](const std::string& reason) { actions.emplace_back()["unknown"] = reason; };
  if (notes_->overflowed)
    add_unknown(fmt::format("it ran more than {} statements or 512 KiB of SQL", kMostNotedActions));
  if (actions.empty()) add_unknown(fmt::format("the plugin {} does not say what it does", notes_->request.step.plugin));
  Json facts{{"actions", std::move(actions)}, {"objects", std::move(notes_->objects)}, {"dialects", notes_->dialects}};
  const std::string text = dump_json(facts);
  if (text.size() > kLargestFacts) facts = Json::parse(R"({"actions": [{"unknown": "its description is over 1 MB"}]})");
  facts["fingerprint"] = lineage::digest_of(text);
  return facts;
}

}  // namespace etl::data
