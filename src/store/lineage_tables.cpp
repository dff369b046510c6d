#include "store/schema.hpp"

namespace etl {

const char* const kLineageTables = "";

}  // namespace etl
