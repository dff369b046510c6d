#pragma once

#include <string>
#include <vector>

#include "flow/operator.hpp"
#include "flow_script/script_engine.hpp"

namespace etl::flow {

inline constexpr std::int64_t kLargestExactNumber = (std::int64_t{1} << 53) - 1;

// Stands in a script for a number that a double cannot hold. It can be copied, compared for equality and made text by
// String(); arithmetic on it throws.
class ExactNumbers {
 public:
  explicit ExactNumbers(ScriptEngine& engine);
  void push(std::string_view digits);
  bool is_at(int index);

 private:
  ScriptEngine& engine_;
  void* make_ = nullptr;
  void* prototype_ = nullptr;
};

// Collects the rows that a script makes. The fields that it cannot change are taken from the input row each came from.
class ScriptRows {
 public:
  // `written` are the positions of the fields that it can.
  ScriptRows(const Schema& output, std::vector<std::size_t> written, std::size_t most_rows);

  // With no chunk, as before the first row and after the last, the input's fields are NULL.
  void begin(const Chunk* input, Port& port);
  // `cells` has one for each written field. May emit.
  void add(std::uint32_t source_row, const std::vector<Cell>& cells);
  void flush();

 private:
  Schema output_;
  std::vector<std::size_t> written_;
  ChunkBuilder builder_;
  RowList sources_;
  const Chunk* input_ = nullptr;
  Port* port_ = nullptr;
};

// Whether the code has this name as a whole word.
bool mentions(std::string_view code, std::string_view name);
// The code with its comments blanked and its strings and regular expressions emptied, for looking at its names.
std::string bare_code(std::string_view code);
bool is_name_character(char c);

}  // namespace etl::flow
