#pragma once

#include <string>
#include <vector>

#include "kettle_base/element.hpp"

namespace etl::kettle {

class Entry;

// An option of which only some values are implemented. With none listed it must be empty.
struct Limit {
  std::string_view tag;
  std::vector<std::string_view> allowed;
  std::string_view what;  // what another value asks for; empty if Kettle knows no other
};

struct EntryKind {
  std::string_view type;
  std::string_view title;
  // It starts with a result that is true and, unless it `sees_errors`, has none. What it throws is an error of the
  // entry.
  void (*run)(Entry& entry);
  std::vector<Limit> limits;
  void (*check)(const Element& xml) = nullptr;
  std::string_view checked;  // what that reports
  bool sees_errors = false;
};

// Made once in each file of entries, at namespace scope.
struct EntryKinds {
  EntryKinds(std::initializer_list<EntryKind> kinds);
};

struct Hop {
  enum class When : std::uint8_t { Always, True, False };
  std::size_t to = 0;
  When when = When::Always;
};

struct PlannedEntry {
  Element xml;
  std::string name;
  int copy = 0;
  const EntryKind* kind = nullptr;
  std::vector<Hop> hops;  // the enabled ones, in the file's order
};

// The entries that can be reached from the start, which comes first. Obstacles are recorded on `root`.
std::vector<PlannedEntry> plan_job(const Element& root);

}  // namespace etl::kettle
