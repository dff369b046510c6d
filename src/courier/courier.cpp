#include "courier/courier.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"

namespace etl {

int courier_main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    const std::string errand = argc == 2 ? argv[1] : "";
    if (errand != "agent" && errand != "mail" && errand != "webhook") fail("etlcourier is run by etlctl and etlagent");
    const Json order = Json::parse(read_all(STDIN_FILENO, "the order", std::size_t{1} << 30));
    if (errand == "agent") write_all(STDOUT_FILENO, call_agent(order), "the reply");
    if (errand == "mail") send_mail(order);
    if (errand == "webhook") post_webhook(order);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace etl
