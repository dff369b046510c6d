#pragma once

#include "base/json.hpp"
#include "spool/delivery.hpp"

namespace etl {

// The move of a delivery out of the pre-check's folder. It is written down before it is made, and making it a second
// time, from any point, does no harm.
struct Handover {
  struct File {
    std::string name;
    FileState state;
  };

  fs::path from;
  fs::path to;
  std::vector<File> files;  // the control file last
  std::string reason;       // for the file beside it, if it failed
  Json event;               // for the master, once it is moved

  const std::string& control() const { return files.back().name; }
  // The first name that `to` has already, or "".
  std::string clash() const;
  // Durably. Throws, leaving each file in one place or the other, if one cannot be moved.
  void make() const;

  std::string serialise() const;
  static Handover parse(const std::string& text);
};

}  // namespace etl
