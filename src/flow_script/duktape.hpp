#pragma once

// Duktape with our options. It is compiled with this same header.

#include <duk_config.h>

#include <exception>
#include <stdexcept>

namespace etl::flow {
bool script_must_stop(void* engine);
// In seconds, at these milliseconds since 1970.
int script_zone_offset(double instant);
}  // namespace etl::flow

#define DUK_USE_CPP_EXCEPTIONS
#define DUK_USE_FASTINT
#define DUK_USE_INTERRUPT_COUNTER
#define DUK_USE_EXEC_TIMEOUT_CHECK(engine) etl::flow::script_must_stop(engine)
#undef DUK_USE_DATE_TZO_GMTIME_R
#undef DUK_USE_DATE_GET_LOCAL_TZOFFSET
#define DUK_USE_DATE_GET_LOCAL_TZOFFSET(instant) etl::flow::script_zone_offset(instant)

#include <duktape.h>
