// Times the console's views in headless Chromium on a large site, or photographs them.

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "browser/rig/browser.hpp"
#include "large_night.hpp"
#include "support/timing.hpp"

namespace etl::bench {
namespace {

using test::Page;

constexpr const char* kSettings = R"({"timezone": "UTC", "slots": 8})";

struct View {
  std::string name;
  std::string route;
  std::string ready;  // a selector that matches once the view has its data
};

std::vector<View> views_of(const Night& night) {
  const std::string on = "&on=" + night.date.iso();
  const std::string past = "?date=" + (night.date - 20).iso();
  const std::string next = "?date=" + (night.date + 1).iso();
  return {
      {"overview", "overview", ".verdict"},
      {"overview-next", "overview" + next, ".verdict"},
      {"overview-past", "overview" + past, ".verdict"},
      {"grid", "grid?toggled=BIL", ".rows .mark"},
      {"grid-62-days", "grid?days=62&filter=FEES", ".rows .mark"},
      {"graph", "graph?job=" + night.waiting_job, ".node"},
      {"timeline", "timeline", ".track .predicted"},
      {"timeline-next", "timeline" + next, ".track .predicted"},
      {"timeline-critical", "timeline?critical=1", ".track .bar"},
      {"timeline-past", "timeline" + past, ".track .bar"},
      {"run-waiting", "graph?job=" + night.waiting_job + "&run=" + night.waiting_job + on, "body:has(.node) .chain"},
      {"run-log", "grid?days=14&filter=BIL.FACT&run=" + night.failed_job + on, "body:has(.rows .mark) .log pre"},
      {"deliveries", "deliveries", ".page > .card:last-child td"},
      {"events", "events?show=all", "td"},
      {"audit", "audit", "td"},
      {"jobs", "jobs", ".row"},
      {"editor", "edit?name=" + night.waiting_job, ".form"}};
}

// From the start of a fresh page load until the frame after the data has been drawn, by the browser's clock.
double millis_to_open(const Page& page, const View& view) {
  page.visit("about:blank");
  page.open(view.route);
  return page.evaluate(fmt::format(R"(new Promise((resolve) => {{
      const look = () => document.querySelector('{}') ? requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
                                                      : setTimeout(look, 5);
      look();
    }}))",
                                   view.ready));
}

std::pair<double, double> median_and_worst(const Page& page, const View& view) {
  std::vector<double> times(3);
  for (double& time : times) time = millis_to_open(page, view);
  std::ranges::sort(times);
  return {times[1], times[2]};
}

void grow_to_a_gigabyte(const fs::path& log) {
  std::string block;
  while (block.size() < 1'000'000)
    block += fmt::format("2027-01-01 02:03:04.567 copied the batch of rows from {}\n", block.size());
  const Fd file = open_file(log, O_WRONLY | O_APPEND);
  for (int i = 0; i < 1074; ++i) write_all(file.get(), block, log);
  write_all(file.get(), "the very last line\n", log);
  sync_fd(file.get(), log);
}

std::vector<Fd> idle_connections(const std::string& address, int count) {
  const auto port = static_cast<std::uint16_t>(parse_integer(split(address, ':').back()).value());
  const sockaddr_in console{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  std::vector<Fd> sockets;
  for (int i = 0; i < count; ++i) {
    const Fd& socket = sockets.emplace_back(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&console), sizeof console) != 0)
      fail_errno("cannot connect to the console");
  }
  return sockets;
}

void measure() {
  test::LiveSite site(kSettings);
  const Night night = stage_night(site, 10'000, 365);
  grow_to_a_gigabyte(night.failed_log);
  fmt::print("10,000 jobs, 365 past dates, a store of {} MB, a log of {} MB\n",
             fs::file_size(site.home().store_file()) / 1'000'000, fs::file_size(night.failed_log) / 1'000'000);
  test::Browser browser;
  const Page page = browser.page(site);
  page.sign_in();
  fmt::print("{:20} {:>9} {:>9} {:>24}\n", "view", "median ms", "worst ms", "500 idle: median, worst");
  for (const View& view : views_of(night)) {
    const auto [median, worst] = median_and_worst(page, view);
    const std::vector<Fd> idle = idle_connections(page.address(), 500);
    const auto [crowded_median, crowded_worst] = median_and_worst(page, view);
    fmt::print("{:20} {:9.0f} {:9.0f} {:17.0f} {:6.0f}\n", view.name, median, worst, crowded_median, crowded_worst);
  }

  page.open(fmt::format("audit?run={}&on={}", night.failed_job, night.date.iso()));
  page.see(".log", "the very last line");
  page.fill(".log input", "very last");
  const Millis began = steady_clock();
  page.press("Enter");
  page.see(".log mark", "the very last line");
  fmt::print("searching the whole log: {} ms\n", steady_clock() - began);
}

void photograph(const fs::path& folder) {
  test::LiveSite site(kSettings);
  const Night night = stage_night(site, 2000, 40);
  test::Browser browser;
  fs::create_directories(folder);
  for (const auto& [locale, scheme] : {std::pair("en", "light"), {"zh", "light"}, {"en", "dark"}}) {
    const Page page = browser.page(site, locale, scheme);
    const std::string suffix = fmt::format("-{}-{}.png", locale, scheme);
    const auto shoot = [&](const std::string& name, const std::string& ready) {
      page.see(ready);
      page.screenshot(folder / (name + suffix));
    };
    page.open("overview");
    shoot("sign-in", ".sign-in");
    page.sign_in();
    for (const View& view : views_of(night)) {
      millis_to_open(page, view);
      shoot(view.name, ".daemons i");
    }
    page.fill("[name=deadline]", "06:00+1");
    page.click("button.primary");
    shoot("review", "dialog .good");
    page.press("Escape");
    page.open("overview");
    page.click(".columns .list button");
    shoot("rerun", ".preview");
  }
}

}  // namespace
}  // namespace etl::bench

int main(int argc, char** argv) {
  using namespace etl::bench;
  return run_main(argc, argv, "console_bench [screenshots FOLDER]",
                  [](const Words& words) { words.empty() ? measure() : photograph(words.at(1)); });
}
