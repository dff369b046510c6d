#include <cstdint>

#include "fuzz/target.hpp"

// A fuzzer is linked with one target.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  etl::fuzz::accepts(etl::fuzz::targets().begin()->second, {reinterpret_cast<const char*>(bytes), size});
  return 0;
}
