#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace etl {

// The folders that delivered files pass through.
enum class Area { Receive, Queue, Process, Complete, Bypass, Corrupt, Duplicate, Error, Unknown };
inline constexpr std::array kAreas{Area::Receive, Area::Queue,     Area::Process, Area::Complete, Area::Bypass,
                                   Area::Corrupt, Area::Duplicate, Area::Error,   Area::Unknown};

// "queue", "fail/corrupt".
std::string_view area_name(Area area);

// Where everything lies under AUTO_HOME.
class Home {
 public:
  explicit Home(const fs::path& root);
  // `option` is the value of --home; without it AUTO_HOME counts. Does not look at the disk.
  static Home locate(const std::string& option);
  // As locate, but the home must have been initialised.
  static Home open(const std::string& option);

  const fs::path& root() const { return root_; }
  fs::path area(Area area) const { return root_ / "DATA" / area_name(area); }
  fs::path app() const { return root_ / "APP"; }
  fs::path log() const { return root_ / "LOG"; }
  fs::path lock() const { return root_ / "lock"; }
  fs::path tmp() const { return root_ / "tmp"; }
  fs::path plugins() const { return root_ / "plugins"; }
  fs::path settings_file() const { return root_ / "etc/etl.json"; }
  fs::path store_file() const { return root_ / "var/store.db"; }
  fs::path warehouse_file() const { return root_ / "var/warehouse.db"; }
  fs::path attempts() const { return root_ / "var/attempts"; }
  fs::path master_socket() const { return root_ / "var/master.sock"; }
  // What the master and the cluster's nodes hand each other.
  fs::path cluster() const { return root_ / "DATA/cluster"; }

  // One of ETL Automation's variables. Empty if it is unset, or if AUTO_HOME shows it to be meant for another home.
  std::string variable(const char* name) const;
  std::optional<int> number_variable(const char* name, int least, int most) const;

  // Creates the missing folders, and links to those that AUTO_DATA_* put elsewhere. Changes no file that exists.
  void create_folders() const;

 private:
  fs::path root_;
};

}  // namespace etl
