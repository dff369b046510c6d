#include "flow_script/script_engine.hpp"

#include <cctz/time_zone.h>
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/time_zones.hpp"
#include "expression/faults.hpp"
#include "flow_files/escapes.hpp"
#include "flow_script/duktape.hpp"
#include "rows/moments.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::flow {
namespace {

// Duktape's hook for it has no argument that would tell the engine.
thread_local bool script_uses_machine_zone = false;

int machine_offset_at(double instant) {
  const auto seconds = static_cast<std::int64_t>(std::floor(instant / 1000));
  return machine_zone().lookup(cctz::time_point<cctz::seconds>(cctz::seconds(seconds))).offset;
}

ScriptEngine& engine_of(duk_context* heap) {
  duk_memory_functions memory;
  duk_get_memory_functions(heap, &memory);
  return *static_cast<ScriptEngine*>(memory.udata);
}

}  // namespace

bool script_must_stop(void* engine) { return static_cast<ScriptEngine*>(engine)->aborted_ || data::is_cancelled(); }

int script_zone_offset(double instant) {
  return script_uses_machine_zone && std::abs(instant) < 1e17 ? machine_offset_at(instant) : 0;
}

std::string text_of(const ScriptValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  data::ValueBuffer buffer;
  const auto* number = std::get_if<double>(&value);
  return std::string(number != nullptr ? data::format_double(*number, buffer) : "null");
}

void* ScriptEngine::reallocate(void* engine, void* block, std::size_t size) {
  std::size_t& held = static_cast<ScriptEngine*>(engine)->held_;
  const std::size_t before = ::malloc_usable_size(block);
  if (size == 0) {
    held -= before;
    std::free(block);
    return nullptr;
  }
  if (size > before && held - before + size > kMaxScriptBytes) return nullptr;
  void* const moved = std::realloc(block, size);
  if (moved != nullptr) held += ::malloc_usable_size(moved) - before;
  return moved;
}

ScriptEngine::ScriptEngine(Zone zone)
    : zone_(zone),
      heap_(duk_create_heap([](void* self, std::size_t size) { return reallocate(self, nullptr, size); }, reallocate,
                            [](void* self, void* block) { reallocate(self, block, 0); }, this, nullptr)) {
  if (heap_ == nullptr) throw std::bad_alloc();
  duk_get_global_string(heap_, "Date");
  date_class_ = keep();
  // Its coroutines would call our functions with another stack than `heap_`.
  duk_eval_string_noresult(heap_, "delete this.Duktape");
}

ScriptEngine::~ScriptEngine() { duk_destroy_heap(heap_); }

std::string ScriptEngine::take_error() {
  const auto describe = [](duk_context* heap, void* /*unused*/) -> duk_ret_t {
    if (duk_is_error(heap, -1) == 0) return 1;
    duk_get_prop_string(heap, -1, "fileName");
    duk_get_prop_string(heap, -2, "lineNumber");
    const std::string_view file = duk_to_string(heap, -2);
    if (file.ends_with(".c") || file.ends_with("pp") || file == "undefined") {
      duk_pop_2(heap);
    } else {
      duk_push_sprintf(heap, "%s line %s: %s", file.begin(), duk_to_string(heap, -1), duk_to_string(heap, -3));
    }
    return 1;
  };
  duk_safe_call(heap_, describe, nullptr, 1, 1);
  std::string message = duk_safe_to_string(heap_, -1);
  duk_pop(heap_);
  return message;
}

void ScriptEngine::guarded(const std::function<void()>& work) {
  struct Attempt {
    const std::function<void()>& work;
    std::exception_ptr thrown;
  } attempt{work};
  const auto call = [](duk_context* /*heap*/, void* given) -> duk_ret_t {
    try {
      static_cast<Attempt*>(given)->work();
    } catch (const std::exception&) {
      static_cast<Attempt*>(given)->thrown = std::current_exception();
    }
    return 0;
  };
  const bool outer_zone = std::exchange(script_uses_machine_zone, zone_ == Zone::Machine);
  const bool failed = duk_safe_call(heap_, call, &attempt, 0, 1) != DUK_EXEC_SUCCESS;
  const std::string message = failed ? take_error() : (duk_pop(heap_), "");
  script_uses_machine_zone = outer_zone;
  if (aborted_) std::rethrow_exception(aborted_);
  if (attempt.thrown) std::rethrow_exception(attempt.thrown);
  if (!failed) return;
  data::throw_if_cancelled();
  if (message.ends_with("alloc failed") || message.ends_with("error in error handling")) {
    fail("the script needs more memory than its limit of {} MiB", kMaxScriptBytes >> 20);
  }
  throw RowError(message, "script");
}

int ScriptEngine::dispatch(duk_hthread* heap) {
  ScriptEngine& engine = engine_of(heap);
  try {
    if (engine.aborted_) fail("the script has been stopped");
    return engine.functions_[duk_get_current_magic(heap)]();
  } catch (const std::exception& error) {
    duk_push_error_object_raw(heap, DUK_ERR_ERROR, nullptr, 0, "%s", error.what());
  }
  return duk_throw(heap);
}

void ScriptEngine::define_raw(const std::string& name, std::function<int()> function) {
  guarded([&] {
    duk_push_c_function(heap_, dispatch, DUK_VARARGS);
    duk_set_magic(heap_, -1, static_cast<int>(functions_.size()));
    duk_put_global_string(heap_, name.c_str());
  });
  functions_.push_back(std::move(function));
}

void ScriptEngine::define(const std::string& name, Function function) {
  define_raw(name, [this, function = std::move(function)] {
    std::vector<ScriptValue> arguments(duk_get_top(heap_));
    for (int i = 0; i < std::ssize(arguments); ++i) arguments[i] = value_at(i);
    push(function(arguments));
    return 1;
  });
}

void ScriptEngine::set(const std::string& name, const ScriptValue& value) {
  guarded([&] {
    push(value);
    duk_put_global_string(heap_, name.c_str());
  });
}

void ScriptEngine::compile(std::string_view code, const std::string& name, bool is_function) {
  push_text(name);
  duk_compile_lstring_filename(heap_, is_function ? DUK_COMPILE_FUNCTION : 0, code.empty() ? "" : code.begin(),
                               code.size());
}

ScriptValue ScriptEngine::run(std::string_view code, const std::string& name) {
  ScriptValue result;
  guarded([&] {
    compile(code, name);
    duk_call(heap_, 0);
    result = value_at(-1);
  });
  return result;
}

std::optional<std::string> ScriptEngine::syntax_error(std::string_view code, const std::string& name) {
  try {
    ScriptEngine engine;
    engine.guarded([&] { engine.compile(code, name); });
    return std::nullopt;
  } catch (const RowError& error) {
    return error.what();
  }
}

void* ScriptEngine::keep() {
  void* const address = duk_get_heapptr(heap_, -1);
  duk_push_heap_stash(heap_);
  duk_swap_top(heap_, -2);
  duk_put_prop_index(heap_, -2, kept_++);
  duk_pop(heap_);
  return address;
}

// Scripts see a character beyond U+FFFF as two halves, which Duktape encodes one by one.
void ScriptEngine::push_text(std::string_view text) {
  if (std::ranges::none_of(text, [](unsigned char byte) { return byte >= 0xF0; })) {
    duk_push_lstring(heap_, text.begin(), text.size());
    return;
  }
  std::string halves;
  for (const char16_t unit : to_utf16(text)) append_utf8(halves, unit);
  duk_push_lstring(heap_, halves.data(), halves.size());
}

std::string_view ScriptEngine::text_at(int index, std::string& scratch) {
  std::size_t size = 0;
  const char* const start = duk_to_lstring(heap_, index, &size);
  const std::string_view text(start, size);
  if (text.find('\xED') == std::string_view::npos) return text;
  scratch.clear();
  for (std::size_t at = 0; at < size;) {
    const auto half = [&](std::size_t from) {
      const bool is_half = from + 3 <= size && text[from] == '\xED' && (text[from + 1] & 0x20) != 0;
      return static_cast<char16_t>(is_half ? 0xD000 | (text[from + 1] & 0x3F) << 6 | (text[from + 2] & 0x3F) : 0);
    };
    const std::u16string pair{half(at), half(at + 3)};
    if (pair[0] == 0) {
      scratch += text[at++];
    } else if (pair[0] < 0xDC00 && pair[1] >= 0xDC00) {
      scratch += from_utf16(pair);
      at += 6;
    } else {
      throw RowError("the script's text holds half of a character", "encoding");
    }
  }
  return scratch;
}

void ScriptEngine::push(const ScriptValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return push_text(*text);
  if (const auto* number = std::get_if<double>(&value)) return duk_push_number(heap_, *number);
  const auto* flag = std::get_if<bool>(&value);
  flag != nullptr ? duk_push_boolean(heap_, *flag ? 1 : 0) : duk_push_null(heap_);
}

ScriptValue ScriptEngine::value_at(int index) {
  if (duk_is_null_or_undefined(heap_, index)) return {};
  if (duk_is_boolean(heap_, index) != 0) return duk_get_boolean(heap_, index) != 0;
  if (duk_is_number(heap_, index) != 0 || is_date(index)) return duk_to_number(heap_, index);
  std::string scratch;
  return std::string(text_at(index, scratch));
}

bool ScriptEngine::is_date(int index) {
  if (duk_is_object(heap_, index) == 0) return false;
  index = duk_normalize_index(heap_, index);
  duk_push_heapptr(heap_, date_class_);
  const bool date = duk_instanceof(heap_, index, -1) != 0;
  duk_pop(heap_);
  return date;
}

std::int64_t ScriptEngine::local_micros(double instant) const {
  constexpr double kFirst = -62'135'596'800'000;
  constexpr double kEnd = 253'402'300'800'000;
  if (std::abs(instant) < 1e17 && zone_ == Zone::Machine) instant += machine_offset_at(instant) * 1000.0;
  if (std::isnan(instant) || instant < kFirst || instant >= kEnd) {
    throw RowError("the script's date is invalid, or not of the years 1 to 9999", "range");
  }
  return std::llround(instant) * 1000;
}

double ScriptEngine::instant_of(std::int64_t local_micros) const {
  const auto millis = static_cast<double>(
      std::chrono::floor<std::chrono::milliseconds>(std::chrono::microseconds(local_micros)).count());
  if (zone_ == Zone::Utc) return millis;
  const auto seconds = static_cast<std::int64_t>(std::floor(millis / 1000));
  const auto instant = machine_zone().lookup(cctz::civil_second() + seconds).pre;
  return millis + static_cast<double>(instant.time_since_epoch().count() - seconds) * 1000;
}

}  // namespace etl::flow
