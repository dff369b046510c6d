// For the commands that add to etc/etl.json. The order of its keys, its mode and a link to it are kept.

#pragma once

#include <optional>

#include "base/json.hpp"
#include "home/home.hpp"

namespace etl {

// Nothing if the file is not plain JSON: writing it anew would lose its comments.
std::optional<nlohmann::ordered_json> editable_settings(const Home& home);
void save_settings(const Home& home, const nlohmann::ordered_json& settings);

// Durably, and never open to more than `mode`. It sets the umask meanwhile, so it is not for threads.
void write_with_mode(const fs::path& path, std::string_view bytes, mode_t mode);

}  // namespace etl
