#pragma once

#include <string>

#include "base/json_fwd.hpp"

namespace etl {

// `etlcourier ERRAND` reads its order from standard input, so that no secret is on a command line.
int courier_main(int argc, char** argv);

// {address, tls, ca_file, token, line}. Returns the reply to the line, or the refusal of the token.
std::string call_agent(const Json& order);
// {url, message, timeout, ca_file}, and perhaps a bearer "token" and an idempotency "key" other than the message's id.
void post_webhook(const Json& order);
// The first four, and {from, to, require_tls, user, password}.
void send_mail(const Json& order);

}  // namespace etl
