#pragma once

#include <optional>
#include <set>
#include <string>

#include "etlauto/plugin.h"
#include "host/step_context.hpp"

namespace etl::data {

// Loads NAME.so from the home's plugins, or else from the installed ones. It is never unloaded.
void* find_plugin_entry(const std::string& name, const fs::path& home, const char* symbol);
etl_plugin load_plugin(const std::string& name, const fs::path& home);

// One plugin, and the table of functions through which it reaches its step.
class PluginHost {
 public:
  explicit PluginHost(StepContext& context);
  PluginHost(const PluginHost&) = delete;
  PluginHost& operator=(const PluginHost&) = delete;

  bool has_flag(std::uint32_t flag) const { return (plugin_.flags & flag) != 0; }
  // Each throws the plugin's reason for failing.
  void check();
  void prepare() { call(plugin_.prepare); }
  void run() { call(plugin_.run); }

  // For the table's functions.
  StepContext& context() const { return context_; }
  const char* keep(std::string text) { return kept_.insert(std::move(text)).first->c_str(); }
  std::optional<std::string> failure;

 private:
  void call(int (*function)(const etl_host*));

  StepContext& context_;
  etl_plugin plugin_;
  etl_host table_;
  std::set<std::string> kept_;
};

etl_host make_host_table(PluginHost& host);

}  // namespace etl::data
