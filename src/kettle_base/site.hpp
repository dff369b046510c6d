#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "home/connection_settings.hpp"
#include "kettle_base/element.hpp"
#include "kettle_base/variables.hpp"

namespace etl {
struct KettleSettings;
namespace data {
struct StepContext;
}
}  // namespace etl

namespace etl::kettle {

enum class Level : std::uint8_t { Nothing, Error, Minimal, Basic, Detailed, Debug, Rowlevel };
// By Kettle's code for it, in any letter case.
std::optional<Level> find_level(std::string_view code);

struct FoundConnection {
  std::string name;  // the home's name for it, or else the file's
  bool in_home = false;
  ConnectionSettings settings;  // may hold a password: never to be shown
};

// All that Kettle's files see of this machine, for one run or one check. Safe from any thread.
class Site {
 public:
  // The context may be of a step by hand, with no home.
  explicit Site(data::StepContext& context);
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;

  data::StepContext& context() const { return context_; }
  const KettleSettings& settings() const;
  // The outermost scope: what a JVM would know, then kettle.properties, then the step's parameters, such as TXDATE.
  const std::shared_ptr<Variables>& variables() const { return variables_; }
  // The scope of a file that is run by itself. The step's parameters, then `given`, fill those that it declares.
  std::shared_ptr<Variables> outer_scope(const Element& root, const ParameterMap& given = {}) const;

  // The file that an expanded name means here; see map_path.
  fs::path path(std::string_view name) const;
  // The .ktr or .kjb (`extension`) that an entry or step calls, by <filename>, or else by <directory> and the name in
  // `name_tag` as in a repository. Throws if there is none.
  fs::path called_file(const Element& caller, std::string_view name_tag, std::string_view extension,
                       const Variables& variables) const;
  // The folder that stands in for a repository; empty if none is set.
  fs::path repository;

  // What the connection `name` of `user`'s file means here. Does not connect; call it only in a run. The home's
  // connection of that name comes first. The file's own definition serves only where there is no home, where the
  // settings allow it, or for SQLite; otherwise this throws, and says what to add.
  FoundConnection connection(const Element& user, std::string_view name, const Variables& variables) const;

  Level level = Level::Basic;
  void log(Level at, std::string_view subject, std::string_view text) const;

  // While it lives, it also hears each line up to its own level.
  class Listener {
   public:
    Listener(const Site& site, Level level, std::function<void(std::string_view)> hear);
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener();

   private:
    friend Site;
    const Site& site_;
    Level level_;
    std::function<void(std::string_view)> hear_;
  };

 private:
  data::StepContext& context_;
  std::shared_ptr<Variables> variables_;
  mutable std::mutex log_mutex_;
  mutable std::list<const Listener*> listeners_;
};

// Where Kettle keeps kettle.properties and shared.xml: .kettle under KETTLE_HOME, or else under HOME.
fs::path kettle_folder();

}  // namespace etl::kettle
