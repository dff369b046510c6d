#include "cluster/cases/cluster_test.hpp"

#include <thread>

#include "base/text.hpp"
#include "data/support/server.hpp"

namespace etl::test {
namespace {

ConnectionSettings new_database() {
  static const TempFolder kRules;
  static int count = 0;
  fs::permissions(kRules.path(), fs::perms::others_exec, fs::perm_options::add);
  const fs::path rules = kRules.write("hba", "host all all all scram-sha-256\n");
  fs::permissions(rules, fs::perms::others_read, fs::perm_options::add);
  static const Server kServer(
      "postgresql", {"-h", fmt::format("127.0.0.1,{}", Cluster::kHost), "-c", "hba_file=" + rules.native(), "-F"});
  const std::string name = fmt::format("test{}", ++count);
  data::connect(kServer.settings())->execute("CREATE DATABASE " + name);
  ConnectionSettings settings = kServer.settings(name);
  constexpr std::string_view kLoopback = "127.0.0.1";
  settings.odbc.replace(settings.odbc.find(kLoopback), kLoopback.size(), Cluster::kHost);
  return settings;
}

std::string cluster_site_settings(const ConnectionSettings& warehouse) {
  Json settings = Json::parse(R"({"slots": 1, "pools": {"big": {"size": 2, "cluster": {"cpus": 2, "memory": "300M"}}},
      "cluster": {"poll": "300ms", "file_delay": "1s", "environment": "WANTED", "servers": {"etl2": {"node": "n2"}}}})");
  settings["connections"]["warehouse"] = {
      {"odbc", warehouse.odbc}, {"user", warehouse.user}, {"password_file", warehouse.password_file}};
  return settings.dump();
}

}  // namespace

ClusterTest::ClusterTest()
    : warehouse(new_database()), site(cluster_site_settings(warehouse)), db(data::connect(warehouse)) {
  cluster.mend();
  for (const char* folder : {"var", "etc"}) cluster.hide(site.home().root() / folder);
}

void ClusterTest::start(const std::string& jobs) {
  site.apply(jobs, R"("cluster": true,)");
  site.up();
}

std::vector<std::string> ClusterTest::outcomes(const std::string& job) const {
  std::vector<std::string> all;
  for (const Json& attempt : attempts(job)) all.push_back(attempt["outcome"]);
  return all;
}

bool ClusterTest::in_time(const std::function<bool()>& condition) {
  return eventually(
      [&] {
        if (condition()) return true;
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        return false;
      },
      2 * kMinute);
}

std::string ClusterTest::await_reason(const std::string& job, const std::string& words) const {
  std::string reason;
  if (!in_time([&] { return (reason = site.why(job, kDate)).find(words) != std::string::npos; }))
    fail("`why` never said \"{}\", but: {}{}", words, reason, site.daemon_output());
  return reason;
}

std::string ClusterTest::file(const std::string& name) const {
  const fs::path path = site.home().root() / name;
  return fs::exists(path) ? std::string(trim(read_file(path))) : "";
}

}  // namespace etl::test

int main(int argc, char** argv) {
  etl::test::enter_namespaces(argv);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
