#include "host/plugin_host.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "base/object_reader.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "rows/values.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::data {
namespace {

fs::path find_plugin(const std::string& name, const fs::path& home) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (name.empty() || !std::ranges::all_of(name, is_plain)) {
    fail("{} cannot name a plugin; use letters, digits, - and _, with no folder and no .so", shown(name));
  }
  std::vector<fs::path> folders{install_prefix() / "lib/etlauto/plugins"};
  if (!home.empty()) folders.insert(folders.begin(), Home(home).plugins());
  for (const fs::path& folder : folders) {
    if (fs::path path = folder / (name + ".so"); fs::exists(path)) return path;
  }
  std::vector<std::string> known;
  for (const fs::path& folder : folders) {
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder, absent)) known.push_back(entry.path().stem());
  }
  fail("there is no plugin \"{0}\": no {0}.so is in {1} or among the built-in ones{2}", name, folders[0].native(),
       suggestion(name, known));
}

}  // namespace

void* find_plugin_entry(const std::string& name, const fs::path& home, const char* symbol) {
  const fs::path path = find_plugin(name, home);
  void* library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail("cannot load the plugin \"{}\": {}", name, ::dlerror());
  void* entry = ::dlsym(library, symbol);
  if (entry == nullptr) fail("{} is not a plugin: it exports no {}", path.native(), symbol);
  return entry;
}

etl_plugin load_plugin(const std::string& name, const fs::path& home) {
  const auto entry = reinterpret_cast<decltype(&etl_plugin_entry)>(find_plugin_entry(name, home, "etl_plugin_entry"));
  const etl_plugin* given = entry();
  if (given != nullptr && given->abi_version != ETL_ABI_VERSION) {
    fail("{}.so was built for plugin ABI version {}, but this release has version {}; rebuild it", name,
         given->abi_version, ETL_ABI_VERSION);
  }
  // Members that an older plugin lacks stay null.
  etl_plugin plugin{};
  if (given != nullptr) std::memcpy(&plugin, given, std::min<std::size_t>(given->size, sizeof plugin));
  if (plugin.run == nullptr) fail("{}.so is not a plugin: its table has no run function", name);
  return plugin;
}

PluginHost::PluginHost(StepContext& context)
    : context_(context),
      plugin_(load_plugin(context.request.step.plugin, context.request.home)),
      table_(make_host_table(*this)) {}

void PluginHost::check() {
  if (plugin_.option_keys != nullptr) {
    std::vector<std::string_view> keys;
    for (const char* const* key = plugin_.option_keys; *key != nullptr; ++key) keys.emplace_back(*key);
    const ObjectReader checked(context_.request.step.options, context_.request.step.plugin, keys);
  }
  call(plugin_.check);
}

void PluginHost::call(int (*function)(const etl_host*)) {
  const int status = function == nullptr ? ETL_OK : function(&table_);
  if (failure) throw Error(*failure);
  if (status == ETL_OK) return;
  throw_if_cancelled();
  fail("the plugin \"{}\" failed and gave no reason", context_.request.step.plugin);
}

}  // namespace etl::data
