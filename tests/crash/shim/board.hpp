#pragma once

// The memory that a test shares with every program into which it has preloaded the shim.

#include <array>
#include <atomic>

namespace etl::test {

inline constexpr const char* kBoardVariable = "ETL_TEST_BOARD";

// Ways to break the programs on purpose, to show that the checks notice.
enum class Sabotage { None, DropSyncs, RenameByLinking, DropSignals };

struct Board {
  // A point is described as "etlmaster before fdatasync".
  using Point = std::array<char, 48>;

  Sabotage sabotage = Sabotage::None;

  // The process that passes `wanted` for the `countdown`th time halts there, until `halted` is no longer its pid.
  Point wanted{};
  std::atomic<int> countdown = 0;
  std::atomic<int> halted = 0;

  std::atomic<int> refused_writes = 0;  // for want of space
  std::atomic<unsigned> passed = 0;
  std::array<Point, 4096> trace{};
};

}  // namespace etl::test
