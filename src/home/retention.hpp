#pragma once

namespace etl {

class ObjectReader;

// Days to keep each kind of thing; 0 is for ever.
struct Retention {
  int data = 0;
  int logs = 0;
  int history = 0;
};

// Reads the object under the key "keep".
Retention read_retention(const ObjectReader& reader, Retention fallback);

}  // namespace etl
