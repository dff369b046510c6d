#include "kettle/ktr_rig.hpp"
#include "transfer/rig/servers.hpp"

namespace etl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class KettleWeb : public KtrRig {
 protected:
  Json calling(const std::vector<std::string>& rows, const char* steps) const {
    return {{"params", {{"SERVER", servers.origin("http")}}}, {"rows", rows}, {"steps", Json::parse(steps)}};
  }

  Servers servers{{"http"}};
};

TEST_F(KettleWeb, GetsWithEscapedArgumentsAndHeaders) {
  servers.offer("page", "北京");
  EXPECT_THAT(rows_at(calling({"q|key", "a&b c|secret"}, R"([{"type": "HTTP", "url": "${SERVER}/page",
                "lookup/arg": {"name": "q", "parameter": "query"}, "lookup/header": {"name": "key", "parameter": "X-Key"},
                "result/name": "body", "result/code": "status"}])")),
              ElementsAre("q|key|body|status:Integer", "a&b c|secret|北京|200"));
  EXPECT_EQ(servers.requests().at(0)["path"], "/page?query=a%26b%20c");
  EXPECT_EQ(servers.requests().at(0)["X-Key"], "secret");
}

TEST_F(KettleWeb, PutsAFieldAndPostsAForm) {
  EXPECT_THAT(rows_at(calling({"text", "{\"a\": 1}"}, R"([
                {"type": "Rest", "method": "PUT", "url": "${SERVER}/put", "applicationType": "JSON", "bodyField": "text", "result/code": "status"},
                {"type": "HTTPPOST", "url": "${SERVER}/form", "lookup/arg": {"name": "status", "parameter": "s"}, "result/name": "answer"}])")),
              ElementsAre("text|status:Integer|answer", "{\"a\": 1}|201|thanks"));
  EXPECT_EQ(contents(servers.served()), "form=s=201 put={\"a\": 1}");
  EXPECT_EQ(servers.requests().at(0)["Content-Type"], "application/json");
}

TEST_F(KettleWeb, LogsInAndFailsIfRefused) {
  servers.offer("secret", "gold");
  Json transformation = calling({"k", "1"}, R"([{"type": "HTTP", "url": "${SERVER}/secret", "result/name": "body"}])");
  EXPECT_THAT(run(transformation).message, HasSubstr("asks for a valid user and password"));
  transformation["steps"][0].update({{"httpLogin", "etl"}, {"httpPassword", "open sesame"}});
  EXPECT_THAT(rows_at(transformation), ElementsAre("k|body", "1|gold"));
}

TEST_F(KettleWeb, IsNotCalledByACheck) {
  EXPECT_THAT(obstacles(calling({"k", "1"}, R"([{"type": "HTTP", "url": "${SERVER}/page"}])")), testing::IsEmpty());
  EXPECT_TRUE(servers.requests().empty());
}

}  // namespace
}  // namespace etl::test
