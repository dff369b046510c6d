#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "browser/rig/browser.hpp"

namespace etl::test {

inline constexpr const char* kDate = "2024-06-03";

// Running daemons and a browser. No page of any test may throw, or lean on what its security policy forbids.
class Console : public testing::Test {
 protected:
  Console() { site.up(); }
  void TearDown() override { EXPECT_EQ(browser.faults(), Json::array()); }

  Page admin(const std::string& route = "overview") {
    const Page page = browser.page(site);
    page.sign_in();
    page.open(route);
    return page;
  }

  // The link comes first, as it does for someone who is sent one.
  Page user(const std::string& name, const std::vector<std::string>& options, const std::string& route = "overview") {
    const Page page = browser.page(site);
    page.open(route);
    page.sign_in(name, options);
    return page;
  }

  static std::string run_route(const std::string& job) { return "overview?run=T." + job + "&on=" + kDate; }
  Json last_audited() const { return site.json({"audit", "--limit", "1"})[0]; }

  Browser browser;
  LiveSite site;
};

}  // namespace etl::test
