#include <sys/stat.h>

#include "agent/pages.hpp"
#include "api/home_files.hpp"
#include "base/process.hpp"

namespace etl {

HttpResponse console_file(const HttpRequest& request) {
  static const std::map<std::string, std::string> kTypes{{".html", "text/html; charset=utf-8"},
                                                         {".js", "text/javascript; charset=utf-8"},
                                                         {".css", "text/css; charset=utf-8"},
                                                         {".txt", "text/plain; charset=utf-8"},
                                                         {".json", "application/json"},
                                                         {".map", "application/json"},
                                                         {".svg", "image/svg+xml"},
                                                         {".png", "image/png"},
                                                         {".ico", "image/x-icon"},
                                                         {".woff2", "font/woff2"}};
  const fs::path folder = install_prefix() / "share/etlauto/console";
  if (!fs::is_directory(folder)) throw NotFound("this installation has no console");
  const fs::path name = request.path == "/" ? "index.html" : fs::path(request.path).relative_path();
  const auto type = kTypes.find(name.extension());
  if (type == kTypes.end() || request.path.find('\0') != std::string::npos) throw NotFound("there is no such page");
  const Fd file = open_beneath(folder, name);
  struct stat status{};
  ::fstat(file.get(), &status);
  const std::string tag = fmt::format("\"{}-{}-{}\"", status.st_ctim.tv_sec, status.st_ctim.tv_nsec, status.st_size);
  const bool unchanged = request.header("if-none-match") == tag;
  return {unchanged ? 304 : 200,
          type->second,
          unchanged ? "" : read_all(file.get(), name),
          {{"ETag", tag}, {"Cache-Control", "no-cache"}}};
}

}  // namespace etl
