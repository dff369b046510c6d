#pragma once

#include <dlfcn.h>

#include "base/error.hpp"
#include "base/process.hpp"

namespace etl {

// A function of one of our libraries under lib/etlauto, which is loaded now and for good.
template <typename Function>
Function* module_function(const char* library, const char* name, int binding = RTLD_LAZY) {
  void* module = ::dlopen((install_prefix() / "lib/etlauto" / library).c_str(), binding | RTLD_LOCAL);
  void* function = module != nullptr ? ::dlsym(module, name) : nullptr;
  if (function == nullptr) fail("cannot load {}: {}", library, ::dlerror());
  return reinterpret_cast<Function*>(function);
}

}  // namespace etl
