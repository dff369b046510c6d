#include "home/settings.hpp"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "home/alert_settings.hpp"
#include "home/network_settings.hpp"
#include "source_dir.hpp"
#include "support/temp_folder.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;

constexpr const char* kSchema = ETL_SOURCE_DIR "/config/schema/etl.schema.json";

// It has every kind of object that etc/etl.json can hold.
constexpr const char* kFull = R"({
  "slots": 4, "pools": {"heavy": 2}, "settle": "1s", "keep": {"logs": 30}, "params": {"REGION": "north"},
  "connections": {"warehouse": {"odbc": "DSN=dw", "user": "etl", "password_file": "etc/secrets/dw"}},
  "agent": {"listen": "0.0.0.0:6346", "tls": {"certificate": "a.crt", "key": "a.key", "listen": "0.0.0.0:6348"}},
  "console": {"listen": "[::]:6347", "names": ["etl.example.com"], "idle_timeout": 60},
  "access": {"addresses": [{"address": "10.1.0.0/16", "role": "operator", "systems": ["BIL"]}],
             "local": [{"group": "ops", "role": "viewer"}]},
  "alerts": {"smtp": {"server": "mail.example.com:587", "from": "etl@example.com"},
             "users": {"ann": {"mail": "ann@example.com", "command": ["/opt/sms"]}}, "groups": {"night": ["ann"]},
             "rules": [{"on": ["failed", "set_aside"], "jobs": "BIL", "to": "night"}], "report": {"to": "ann"}}})";

Settings load(const std::string& text) {
  const TempFolder folder;
  folder.write("etc/etl.json", text);
  return Settings::load(Home(folder.path()));
}

std::string problem_with(const std::string& text) {
  try {
    load(text);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(EdgeSettings, ByDefaultOnlyThisMachineIsServedAndNobodyIsTrusted) {
  const Settings settings = load("{}");
  EXPECT_EQ(settings.network->agent.listeners.at(0).endpoint.text(), "127.0.0.1:6346");
  EXPECT_EQ(settings.network->console.listeners.at(0).endpoint.text(), "127.0.0.1:6347");
  EXPECT_TRUE(settings.network->trusted.empty() && settings.network->local.empty() && settings.alerts->rules.empty());
  EXPECT_TRUE(load(kFull).alerts->smtp.require_tls);
}

TEST(EdgeSettings, MistakesAreNamed) {
  for (const auto& [change, cause] : std::vector<std::pair<const char*, const char*>>{
           {R"({"access": {"addresses": [{"address": "10.1.", "role": "viewer"}]}})", "an address or a block"},
           {R"({"access": {"addresses": [{"address": "10.1.0.0/33", "role": "viewer"}]}})", "an address or a block"},
           {R"({"access": {"addresses": [{"address": "10.1.0.1"}]}})", R"("role" is required)"},
           {R"({"access": {"local": [{"user": "a", "role": "admin", "systems": []}]}})", R"("systems" is empty)"},
           {R"({"access": {"local": [{"role": "admin"}]}})", R"(either "user" or "group")"},
           {R"({"agent": {"tls": {"key": null}}})", R"("key" is required)"},
           {R"({"alerts": {"rules": [{"on": "faild", "to": "ann"}]}})", R"(did you mean "failed")"},
           {R"({"alerts": {"rules": [{"to": "nigth"}]}})", R"(did you mean "night")"},
           {R"({"alerts": {"rules": [{"to": "ann", "jobs": "BIL.*"}]}})", "no patterns"},
           {R"({"alerts": {"smtp": null}})", R"(needs "smtp")"},
           {R"({"alerts": {"smtp": {"tls": "none", "user": "u", "password_file": "p"}}})", "where a password is sent"},
           {R"({"alerts": {"users": {"ann": {"mail": "a@b\r\nRCPT"}}}})", "a bare address"},
           {R"({"alerts": {"users": {"ann": {"webhook": "ftp://example.com"}}}})", "must begin with https://"},
           {R"({"alerts": {"report": {"at": "25:00"}}})", "must be a time"}}) {
    Json settings = Json::parse(kFull);
    settings.merge_patch(Json::parse(change));
    EXPECT_THAT(problem_with(settings.dump()), HasSubstr(cause));
  }
}

TEST(EdgeSettings, ABlockHoldsTheAddressesWithItsPrefix) {
  std::mt19937 random(1);
  const auto text = [](std::uint32_t n) {
    return fmt::format("{}.{}.{}.{}", n >> 24, n >> 16 & 255, n >> 8 & 255, n & 255);
  };
  for (int round = 0; round < 2000; ++round) {
    const std::uint32_t base = random();
    const std::uint64_t difference = (random() & UINT32_MAX) >> (random() % 33);
    const std::uint32_t bits = random() % 33;
    EXPECT_EQ(AddressBlock::try_parse(fmt::format("{}/{}", text(base), bits))->contains(text(base ^ difference)),
              difference >> (32 - bits) == 0);
  }
  EXPECT_FALSE(AddressBlock::try_parse("0.0.0.0/0")->contains("2001:db8::1"));
  EXPECT_TRUE(AddressBlock::try_parse("2001:db8::/32")->contains("2001:db8:1::1"));
  EXPECT_TRUE(is_loopback("::1") && is_loopback("127.9.9.9") && !is_loopback("0.0.0.0") &&
              !is_loopback("127.example.com"));
}

TEST(EdgeSettings, TheSchemaKnowsTheKeysThatTheReaderKnows) {
  const auto validate = [](const std::string& document) {
    return run_program({.argv = {"/usr/bin/python3", "-c",
                                 "import json, sys, jsonschema; jsonschema.validate(json.load(sys.stdin), "
                                 "json.load(open(sys.argv[1])))",
                                 kSchema}},
                       document)
        .err;
  };
  EXPECT_EQ(validate(kFull), "");
  EXPECT_THAT(validate(R"({"agent": {"listne": "x"}})"), HasSubstr("listne"));

  const Json schema = Json::parse(read_file(kSchema));
  for (const std::string place :
       {"", "/keep", "/connections/warehouse", "/agent", "/agent/tls", "/console", "/access", "/access/addresses/0",
        "/access/local/0", "/alerts", "/alerts/smtp", "/alerts/users/ann", "/alerts/rules/0", "/alerts/report"}) {
    Json node = schema;
    for (const std::string_view step : split(place, '/')) {
      if (step.empty()) continue;
      node = Json(node.contains("items")        ? node["items"]
                  : node.contains("properties") ? node["properties"][step]
                                                : node["additionalProperties"]);
      if (node.contains("$ref")) node = schema[Json::json_pointer(node["$ref"].get<std::string>().substr(1))];
    }
    std::set<std::string> described;
    for (const auto& entry : node["properties"].items()) described.insert(entry.key());
    // The reader lists the keys that it knows when none is near.
    Json settings = Json::parse(kFull);
    settings[Json::json_pointer(place + "/no such key at all")] = 1;
    const std::string problem = problem_with(settings.dump());
    std::set<std::string> known;
    for (const std::string_view key : split(std::string_view(problem).substr(problem.find("one of:") + 7), ','))
      known.emplace(trim(key));
    EXPECT_EQ(described, known) << place;
  }
}

}  // namespace
}  // namespace etl::test
