#include "store/schema.hpp"

namespace etl {

const char* const kAttemptRecords = "";

}  // namespace etl
