// The limits of deliveries, attempts and requests, with the daemons under the caps.

#include <gmock/gmock.h>

#include "ipc/master_client.hpp"
#include "ipc/request_size.hpp"
#include "limits/capped.hpp"
#include "support/eventually.hpp"

namespace etl::test {
namespace {

using testing::HasSubstr;

std::vector<pid_t> daemons_of(const LiveSite& site) {
  return {site.pid_of("etlmaster"), site.pid_of("etlrecv"), site.pid_of("etlagent")};
}

TEST(DeliveryLimits, AControlFilePastOneIsSetAsideWhole) {
  CappedSite site;
  site.apply(shell_job("A", "true", R"("source": "S",)"));
  site.up_capped();
  const std::vector<pid_t> daemons = daemons_of(site);
  const std::vector<std::pair<std::string, std::string>> controls{
      {copies("\n", 33 << 20), "larger than the limit of 33554432 bytes"},
      {copies("f@.dat\n", 100'001), "more than 100000 files"},
      {copies("\n", 8 << 20) + copies("a ", 11 << 20),
       "line 8388609 of the control file is longer than the limit of 65536"},
      {copies("n", 256) + "\n", "longer than 255 bytes"}};
  int day = 0;
  for (const auto& [content, reason] : controls) {
    const std::string name = fmt::format("dir.S2024060{}", ++day);
    site.drop(name, content);
    EXPECT_THAT(site.reason(Area::Corrupt, name), HasSubstr(reason));
    ASSERT_TRUE(site.arrives(Area::Corrupt, name));
    EXPECT_EQ(fs::file_size(site.files(Area::Corrupt).find(name)->second), content.size());
  }
  EXPECT_EQ(daemons_of(site), daemons);
}

TEST(DeliveryLimits, TenThousandFilesAreLoadedAndNamedToAScript) {
  constexpr int kFiles = 10'000;
  CappedSite site;
  site.sql("CREATE TABLE t (a INTEGER)");
  site.apply(R"({"name": "A", "source": "S", "steps": [{"plugin": "load", "table": "t"},
      {"command": ["sh", "-c", "set -- ${FILES}; echo $# files and $(env | grep -c ETL_SCRIPT) parts"]}]})");
  const fs::path receive = site.home().area(Area::Receive);
  for (int i = 0; i < kFiles; ++i) write_file(receive / fmt::format("f{}.dat", i), "1\n");
  site.up_capped();
  site.drop("dir.S20240603", copies("f@.dat 2 1\n", kFiles));
  ASSERT_EQ(site.wait("A", kDate), 0) << site.why("A", kDate);
  EXPECT_EQ(site.sql("SELECT sum(a) FROM t"), "10000");
  EXPECT_THAT(site.ctl({"logs", "T.A", "--date", kDate}), HasSubstr("10000 files and 0 parts"));
}

TEST(AttemptLimits, AStepWhoseLogGrowsTooLongIsStopped) {
  CappedSite site;
  // The file is sparse, and takes no room.
  site.apply(shell_job("A", "truncate -s 11G /proc/self/fd/1; exec sleep 1000"));
  site.up_capped();
  site.ctl({"run", "T.A", "--date", kDate});
  EXPECT_EQ(site.wait("A", kDate), 1);
  EXPECT_THAT(site.why("A", kDate), HasSubstr("its log is larger than the limit of 10 GiB"));
}

TEST(RequestLimits, TheMasterRefusesAndGoesOn) {
  CappedSite site;
  site.up_capped();
  const std::vector<pid_t> daemons = daemons_of(site);
  const auto refused = [](const char* text) { return testing::ThrowsMessage<Error>(HasSubstr(text)); };
  const std::string deep =
      R"({"command": "why", "arguments": {"job": )" + copies("[", 200'000) + copies("]", 200'000) + "}}\n";
  EXPECT_THAT([&] { MasterClient(site.home()).exchange(deep); }, refused("nested deeper than the limit of 100"));
  EXPECT_THAT([&] { MasterClient(site.home()).exchange(std::string(kLongestRequest + 1, ' ')); },
              refused("larger than the limit of 1073741824 bytes"));
  EXPECT_EQ(daemons_of(site), daemons);
}

TEST(RequestLimits, TheAgentRefusesAndGoesOn) {
  CappedSite site;
  site.apply(shell_job("A", "true"));
  site.up_capped();
  const std::vector<pid_t> daemons = daemons_of(site);
  const std::string admin = site.token("admin");
  const std::string viewer = site.token("viewer");
  const auto padded = [](std::size_t size) { return "{}" + copies(" ", size - 2); };
  const auto post = [](const std::string& token, const std::string& body) {
    return http_request("POST /api/status", bearer(token), body);
  };
  const std::string in_chunks = "POST /api/status HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + viewer +
                                "\r\nTransfer-Encoding: chunked\r\n\r\n" +
                                copies("10000\r\n" + copies(" ", 0x10000) + "\r\n", 33) + "0\r\n\r\n";
  const std::vector<std::tuple<std::string, int, std::string>> requests{
      {post(viewer, padded(2 << 20)), 200, "[]"},
      {post(viewer, padded((2 << 20) + 1)), 413, "limit of 2097152 bytes"},
      {in_chunks, 413, "limit of 2097152 bytes"},
      {post(admin, padded(3 << 20)), 200, "[]"},
      {post(admin, padded((32 << 20) + 1)), 413, "limit of 33554432 bytes"},
      {post(viewer, copies("[", 1 << 20)), 400, "nested deeper than 64"},
      {post(viewer, R"({"job": ")" + copies("j", (1 << 20) + 1) + R"("})"), 400, "longer than 1048576 bytes"},
      {post(viewer, R"({"limit": 1000001})"), 400, "from 1 to 1000000"},
      {http_request("GET /healthz", {{"X", copies("x", 17'000)}}), 431, "limit of 16384 bytes"}};
  for (const auto& [request, status, text] : requests) {
    Wire wire(site.port("console"));
    wire.send(request);
    const Answer answer = read_answer(wire);
    EXPECT_EQ(answer.status, status) << text;
    EXPECT_THAT(answer.body, HasSubstr(text));
  }
  EXPECT_THAT(site.talk(copies("Q", 1 << 20)), HasSubstr("limit of 8192 bytes"));
  EXPECT_THAT(site.talk_as(viewer, "CALL status " + padded(3 << 20) + "\n"), HasSubstr("limit of 2097152 bytes"));
  EXPECT_THAT(site.talk_as(admin, "CALL status " + padded(3 << 20) + "\n"), HasSubstr("[]"));
  EXPECT_EQ(daemons_of(site), daemons);
}

TEST(RequestLimits, ACallerWhoAsksTooOftenWaitsAlone) {
  CappedSite site(R"({"access": {"max_rate": 2}})");
  site.up_capped();
  const std::string eager = site.token("viewer");
  int served = 0;
  Answer answer;
  while ((answer = site.post(eager, "status")).status == 200) ASSERT_LT(++served, 1000);
  EXPECT_GE(served, 20);
  EXPECT_EQ(answer.status, 429);
  EXPECT_EQ(answer.error(), "viewer asks more often than the limit of 2 a second");
  EXPECT_EQ(site.post(site.token("operator"), "status").status, 200);
  EXPECT_TRUE(eventually([&] { return site.talk_as(eager, "CALL status {}\n").starts_with("-ERROR viewer asks"); }));
  EXPECT_TRUE(eventually([&] { return site.post(eager, "status").status == 200; }));
}

}  // namespace
}  // namespace etl::test
