#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/date.hpp"
#include "base/json_fwd.hpp"
#include "base/time.hpp"
#include "home/home.hpp"

namespace etl {

// Enough to notice that a name has come to mean another file, or that the file has changed.
struct FileState {
  std::int64_t inode = 0;
  std::int64_t bytes = 0;
  std::int64_t modified = 0;  // nanoseconds
  bool regular = false;

  // Does not follow a symbolic link. Nothing if there is no such name.
  static std::optional<FileState> of(const fs::path& path);
  bool operator==(const FileState&) const = default;
};

struct DeliveredFile {
  std::string name;
  std::int64_t bytes = -1;    // -1: listed, but it never came
  std::int64_t records = -1;  // as the control file states; -1 if it does not
  bool counted = false;       // intake has checked `records`
  std::string hash;
  std::int64_t modified = 0;

  bool matches(const std::optional<FileState>& state) const {
    return state && state->bytes == bytes && state->modified == modified;
  }
};

void to_json(Json& json, const DeliveredFile& file);
void from_json(const Json& json, DeliveredFile& file);

// A control file and the data files it lists. They travel together.
struct Delivery {
  std::int64_t id = 0;
  std::string source;
  std::optional<Date> date;  // none if the name has an impossible one
  std::optional<std::int32_t> job;
  std::string system;
  int part = 0;         // from 1, among its source's for the date
  std::string listing;  // the name of its .dir file
  Instant received = 0;
  DeliveredFile control;
  std::vector<DeliveredFile> files;

  std::optional<Area> set_aside;
  std::string reason;

  // Where it is, relative to the home.
  Area area = Area::Receive;
  fs::path folder = "DATA/receive";
  fs::path note;  // its .dir or .reason file
  bool cleaned = false;
};

// Whether two deliveries have the same data, whatever the names and order of their files.
bool same_content(const Delivery& a, const Delivery& b);

}  // namespace etl
