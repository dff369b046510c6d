#pragma once

#include <string>

#include "rig/live_site.hpp"

namespace etl::test {

class Page;

// Headless Chromium, driven through console/testing/driver.ts.
class Browser {
 public:
  Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  // Each page has its own cookies, like another person's browser.
  Page page(const LiveSite& site, const std::string& locale = "en", const std::string& scheme = "light");
  // The pages' uncaught errors, alerts, and breaches of the Content-Security-Policy.
  Json faults() { return order("faults", 0, "", ""); }

 private:
  friend class Page;
  // Throws with what the page shows.
  Json order(const std::string& verb, int page, const std::string& target, const std::string& value);

  Fd channel_;
  pid_t driver_ = 0;
};

// Selectors are Playwright's. Whatever needs an element waits for it, and takes the first that fits.
class Page {
 public:
  const std::string& address() const { return address_; }

  void visit(const std::string& url) const { order("open", url); }
  // An empty page on another port of this host, which the driver serves.
  void visit_other_origin() const { order("elsewhere", ""); }
  // `route` follows "#/".
  void open(const std::string& route) const { visit(address_ + "/#/" + route); }
  // With the link that `etlctl console` prints, as an admin.
  void sign_in() const;
  // Makes the user, with more options of `etlctl user add`, and signs in by password.
  void sign_in(const std::string& name, const std::vector<std::string>& options) const;

  void click(const std::string& selector) const { order("click", selector); }
  void fill(const std::string& selector, const std::string& text) const { order("fill", selector, text); }
  void press(const std::string& key) const { order("press", key); }
  // Waits for an element that contains the text.
  void see(const std::string& selector, const std::string& text = "") const { order("see", selector, text); }
  void gone(const std::string& selector) const { order("gone", selector); }
  // Gives the open dialog a reason, confirms it, and waits until it has closed.
  void confirm(const std::string& reason) const;

  std::string text(const std::string& selector) const { return order("text", selector); }
  int count(const std::string& selector) const { return order("count", selector); }
  Json evaluate(const std::string& script) const { return order("evaluate", script); }
  void screenshot(const fs::path& file) const { order("screenshot", file); }

 private:
  friend class Browser;
  Page(Browser& browser, const LiveSite& site, int index);
  Json order(const std::string& verb, const std::string& target, const std::string& value = "") const {
    return browser_.order(verb, index_, target, value);
  }

  Browser& browser_;
  const LiveSite& site_;
  int index_;
  std::string address_;
};

}  // namespace etl::test
