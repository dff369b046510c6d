#pragma once

#include "base/object_reader.hpp"
#include "etlauto/plugin.hpp"
#include "host/step_context.hpp"

namespace etl::data {

StepContext& context_of(const etl_host* host);

// Puts a built-in step behind the same entry point as any plugin. `Step` has kFlags, a static keys(), a constructor
// from the context and the options, which checks them, run(), and perhaps check() and prepare().
template <typename Step>
const etl_plugin* describe_builtin() {
  static const std::vector<std::string_view> keys = Step::keys();
  static const std::vector<const char*> key_list = [] {
    std::vector<const char*> list(keys.size() + 1);
    for (std::size_t i = 0; i < keys.size(); ++i) list[i] = keys[i].data();
    return list;
  }();
  static constexpr auto kWithStep = [](const etl_host* host, auto use) {
    return etlauto::guarded(host, [&] {
      StepContext& context = context_of(host);
      Step step(context, ObjectReader(context.request.step.options, context.request.step.plugin, keys));
      use(step);
    });
  };
  static const etl_plugin plugin{
      .size = sizeof(etl_plugin),
      .abi_version = ETL_ABI_VERSION,
      .flags = Step::kFlags,
      .option_keys = key_list.data(),
      .check =
          [](const etl_host* host) {
            return kWithStep(host, []([[maybe_unused]] auto& step) {
              if constexpr (requires { step.check(); }) step.check();
            });
          },
      .prepare =
          [](const etl_host* host) {
            return kWithStep(host, []([[maybe_unused]] auto& step) {
              if constexpr (requires { step.prepare(); }) step.prepare();
            });
          },
      .run = [](const etl_host* host) { return kWithStep(host, [](Step& step) { step.run(); }); }};
  return &plugin;
}

// Joins lists of keys, which must be string literals.
inline std::vector<std::string_view> all_keys(std::initializer_list<std::vector<std::string_view>> lists) {
  std::vector<std::string_view> keys;
  for (const auto& list : lists) keys.insert(keys.end(), list.begin(), list.end());
  return keys;
}

}  // namespace etl::data
