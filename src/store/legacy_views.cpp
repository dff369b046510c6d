#include "store/schema.hpp"

namespace etl {

const char* const kLegacyViews = "";

}  // namespace etl
