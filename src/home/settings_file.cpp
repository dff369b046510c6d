#include "home/settings_file.hpp"

#include <sys/stat.h>

namespace etl {

std::optional<nlohmann::ordered_json> editable_settings(const Home& home) {
  const fs::path file = home.settings_file();
  auto settings = nlohmann::ordered_json::parse(fs::exists(file) ? read_file(file) : "{}", nullptr, false);
  if (!settings.is_object()) return std::nullopt;
  return std::make_optional(std::move(settings));
}

void save_settings(const Home& home, const nlohmann::ordered_json& settings) {
  const fs::path file = fs::weakly_canonical(home.settings_file());
  write_with_mode(file, settings.dump(2, ' ', false, Json::error_handler_t::replace) + "\n",
                  fs::exists(file) ? static_cast<mode_t>(fs::status(file).permissions()) : 0640);
}

void write_with_mode(const fs::path& path, std::string_view bytes, mode_t mode) {
  const mode_t mask = ::umask(~mode & 0777);
  write_file_durably(path, bytes);
  ::umask(mask);
  fs::permissions(path, static_cast<fs::perms>(mode));
}

}  // namespace etl
