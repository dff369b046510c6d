#pragma once

#include "master/requests.hpp"

namespace etl {

// What etlrecv asks besides admission: for the pre-check, scripts' messages, and corrections that wait.
std::map<std::string, RequestHandler> intake_handlers();

}  // namespace etl
