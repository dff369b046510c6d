// The C++ way to write a step plugin. Header-only, C++17.
//
//   struct Purge : etlauto::Plugin {
//     static constexpr const char* kOptions[] = {"days", nullptr};
//     static void run(etlauto::Step& step) { step.execute("DELETE FROM calls WHERE age > ?", {step.option("days")}); }
//   };
//   ETLAUTO_PLUGIN(Purge)
//
// An exception fails the step with its message, and rolls its work back.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "etlauto/plugin.h"

namespace etlauto {

// Text, a whole number or NULL. A decimal goes as text, so that it keeps its digits.
class Value {
 public:
  Value(std::nullopt_t /*null*/) {}
  Value(const char* text) : text_(text) {}
  Value(std::string text) : text_(std::move(text)) {}
  Value(std::string_view text) : text_(text) {}
  Value(std::optional<std::string_view> text) : text_(text) {}
  template <typename Number, typename = std::enable_if_t<std::is_integral_v<Number>>>
  Value(Number number) : text_(std::to_string(number)), number_(true) {}

  etl_text text() const { return text_ ? etl_text{text_->data(), text_->size()} : etl_text{nullptr, 0}; }
  bool is_number() const { return number_; }

 private:
  std::optional<std::string> text_;
  bool number_ = false;
};

// One row of a query, valid while its handler runs.
using Row = std::vector<std::optional<std::string_view>>;

// Runs `work` for the host: an exception must not cross into it.
template <typename Work>
int guarded(const etl_host* host, Work work) noexcept {
  try {
    work();
    return ETL_OK;
  } catch (const std::exception& error) {
    host->fail(host, error.what());
  } catch (...) {
    host->fail(host, "the plugin threw something that is not a std::exception");
  }
  return ETL_FAILED;
}

// What the host offers; plugin.h describes each function.
class Step {
 public:
  explicit Step(const etl_host* host) : host_(host) {}
  const etl_host* host() const { return host_; }

  std::string options_json() const { return host_->options(host_); }
  // Throws if there is neither the option nor a fallback.
  std::string option(const std::string& key, const char* fallback = nullptr) const {
    const char* value = host_->option(host_, key.c_str());
    return required(value != nullptr ? value : fallback, "\"" + key + "\" is required");
  }
  std::string attachment() const { return required(host_->attachment(host_), "\"file\" is required"); }
  std::string parameter(const std::string& expression) const {
    return required(host_->parameter(host_, expression.c_str()), "${" + expression + "} has no value");
  }
  // The business date, as YYYY-MM-DD.
  std::string date() const { return parameter("TXDATE"); }
  std::vector<std::string> files() const {
    std::vector<std::string> paths;
    while (const char* path = host_->file(host_, paths.size())) paths.emplace_back(path);
    return paths;
  }

  void log(const std::string& line) const { host_->log(host_, line.c_str()); }
  void warn(const std::string& message) const { host_->warn(host_, message.c_str()); }
  void progress(std::int64_t rows, double fraction = -1) const { host_->progress(host_, rows, fraction); }
  void count(const std::string& name, std::int64_t amount) const { host_->count(host_, name.c_str(), amount); }
  bool cancelled() const { return host_->cancelled(host_) != 0; }

  // Returns the number of rows changed.
  std::int64_t execute(const std::string& sql, const std::vector<Value>& values = {}) const {
    const std::vector<etl_argument> given = arguments(values);
    std::int64_t rows = 0;
    check(host_->execute(host_, sql.c_str(), given.data(), given.size(), &rows));
    return rows;
  }

  void query(const std::string& sql, const std::vector<Value>& values,
             const std::function<void(const Row&)>& each) const {
    Receiver receiver{host_, each, {}};
    const std::vector<etl_argument> given = arguments(values);
    check(host_->query(host_, sql.c_str(), given.data(), given.size(), &Receiver::take, &receiver));
  }

  // Each call has a fixed cost, so pass thousands of rows at a time.
  void insert(const std::string& table, const std::vector<std::string>& columns,
              const std::vector<std::vector<Value>>& rows) const {
    std::vector<const char*> names;
    names.reserve(columns.size());
    for (const std::string& column : columns) names.push_back(column.c_str());
    std::vector<etl_text> fields;
    for (const std::vector<Value>& row : rows) {
      if (row.size() != columns.size()) throw std::invalid_argument("a row for " + table + " has the wrong width");
      for (const Value& value : row) fields.push_back(value.text());
    }
    check(host_->insert(host_, table.c_str(), names.data(), names.size(), fields.data(), rows.size()));
  }

 private:
  struct Receiver {
    const etl_host* host;
    const std::function<void(const Row&)>& each;
    Row row;

    static int take(void* user, const etl_text* fields, size_t count) {
      Receiver& self = *static_cast<Receiver*>(user);
      return guarded(self.host, [&] {
        self.row.assign(count, std::nullopt);
        for (size_t i = 0; i < count; ++i) {
          if (fields[i].data != nullptr) self.row[i].emplace(fields[i].data, fields[i].size);
        }
        self.each(self.row);
      });
    }
  };

  static std::string required(const char* value, const std::string& complaint) {
    if (value == nullptr) throw std::runtime_error(complaint);
    return value;
  }
  static std::vector<etl_argument> arguments(const std::vector<Value>& values) {
    std::vector<etl_argument> given;
    given.reserve(values.size());
    for (const Value& value : values) given.push_back({value.text(), value.is_number() ? 1 : 0});
    return given;
  }
  void check(int status) const {
    if (status != ETL_OK) throw std::runtime_error(host_->error(host_));
  }

  const etl_host* host_;
};

// Derive from this, add `static void run(Step&)`, and hide what should differ.
struct Plugin {
  static constexpr std::uint32_t kFlags = ETL_WRITES_WAREHOUSE;
  static constexpr const char* kOptions[] = {nullptr};
  static void check(Step& /*step*/) {}
  static void prepare(Step& /*step*/) {}
};

template <void (*Function)(Step&)>
int call_with_step(const etl_host* host) {
  return guarded(host, [host] {
    Step step(host);
    Function(step);
  });
}

template <typename Type>
const etl_plugin* describe() {
  static const etl_plugin plugin{sizeof(etl_plugin),
                                 ETL_ABI_VERSION,
                                 Type::kFlags,
                                 Type::kOptions,
                                 call_with_step<Type::check>,
                                 call_with_step<Type::prepare>,
                                 call_with_step<Type::run>};
  return &plugin;
}

}  // namespace etlauto

#define ETLAUTO_PLUGIN(Type) \
  extern "C" const etl_plugin* etl_plugin_entry(void) { return etlauto::describe<Type>(); }
