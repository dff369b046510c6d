#include "home/retention.hpp"

#include "base/object_reader.hpp"

namespace etl {

Retention read_retention(const ObjectReader& reader, Retention fallback) {
  constexpr int kMostDays = 36500;
  if (!reader.has("keep")) return fallback;
  const ObjectReader keep(*reader.find("keep"), reader.where("keep"), {"data", "logs", "history"});
  return {keep.small_integer("data", fallback.data, 0, kMostDays),
          keep.small_integer("logs", fallback.logs, 0, kMostDays),
          keep.small_integer("history", fallback.history, 0, kMostDays)};
}

}  // namespace etl
