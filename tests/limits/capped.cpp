#include "limits/capped.hpp"

#include <sys/resource.h>

#include "base/error.hpp"

namespace etl::test {
namespace {

#ifdef ETL_SANITIZED
constexpr rlim_t kMemoryCap = RLIM_INFINITY;
constexpr rlim_t kSecondsCap = 150;
#else
constexpr rlim_t kMemoryCap = rlim_t{1} << 30;
constexpr rlim_t kSecondsCap = 15;
#endif

}  // namespace

CappedSite::CappedSite(const std::string& settings) : EdgeSite(settings) {
  // Each arena reserves address space, and there would be more of them on more cores.
  environment["MALLOC_ARENA_MAX"] = "2";
}

void CappedSite::up_capped() {
  up();
  const rlimit memory{kMemoryCap, kMemoryCap};
  const rlimit time{kSecondsCap, kSecondsCap};
  for (const char* daemon : {"etlmaster", "etlrecv", "etlagent"}) {
    const pid_t pid = pid_of(daemon);
    if (::prlimit(pid, RLIMIT_AS, &memory, nullptr) != 0 || ::prlimit(pid, RLIMIT_CPU, &time, nullptr) != 0)
      fail_errno("cannot cap {}", daemon);
  }
}

Finished CappedSite::run_capped(std::vector<std::string> argv, std::string_view input) const {
  argv[0] = program(argv[0]).lexically_normal();
  argv.insert(argv.begin(), {"prlimit", fmt::format("--as={}", kMemoryCap), fmt::format("--cpu={}", kSecondsCap)});
  Launch launch{.argv = std::move(argv), .environment = environment, .folder = scratch().path()};
  launch.environment["AUTO_HOME"] = home().root();
  return run_program(launch, input);
}

std::string copies(std::string_view text, std::size_t count, std::size_t first) {
  std::string all;
  if (text.find_first_of("@^") == std::string_view::npos) {
    const std::size_t size = text.size() * count;
    all.reserve(size);
    for (all = text.substr(0, size); all.size() < size;) all.append(all, 0, size - all.size());
    return all;
  }
  for (std::size_t number = first; number < first + count; ++number) {
    for (const char c : text) c == '@' || c == '^' ? all += std::to_string(number + (c == '^' ? 1 : 0)) : all += c;
  }
  return all;
}

}  // namespace etl::test
