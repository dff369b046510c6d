#pragma once

#include <span>

#include "flow_tables/link.hpp"

namespace etl::flow {

// What a column of the table must be, for a row of the input.
struct KeyTest {
  enum class Is : std::uint8_t { Equal, Same, Unequal, Less, AtMost, Greater, AtLeast, Like, Between, Null, NotNull };

  std::string column;
  Is is = Is::Equal;  // Same is Equal, but NULL matches NULL
  std::string value;  // an expression
  std::string upper;  // for Between
};

// A list of "column", "column = expression", or the same with <>, <, <=, >, >= or like.
std::vector<KeyTest> read_key_tests(const ObjectReader& options, std::string_view key);

// For a message.
std::string shown_key(const Row& key);

// Finds a table's rows by such tests, for many keys in one statement, and just as the database compares them.
class TableKey {
 public:
  TableKey(const Binding& binding, const Link& link, const data::Table& table, const std::vector<KeyTest>& tests);

  const Operands& operands() const { return operands_; }
  // The key of each row, in comparable text.
  std::vector<Row> keys(const Chunk& chunk, Faults& faults) const;
  std::string where(Connection& connection, const Row& key) const;

  // Whether each test is Equal or Same.
  bool by_equality() const { return by_equality_; }
  // Whether the database calls two keys equal only if their text is.
  bool exact() const { return exact_; }
  // The same for any two keys that the database may call equal; empty if there is no telling.
  std::optional<std::string> likeness(const Row& key) const;

  // For each key, these columns of the rows that match.
  std::vector<std::vector<Row>> find(Connection& connection, std::span<const Row* const> keys, const Schema& columns,
                                     const std::string& order = {}) const;

 private:
  struct Search;
  void find_by_text(Search& search, std::span<const std::size_t> wanted) const;
  void find_one_by_one(Search& search, std::span<const std::size_t> wanted) const;

  std::string table_;
  std::vector<KeyTest> tests_;  // with the table's own names
  Operands operands_;
  bool by_equality_ = true;
  bool exact_ = true;
};

}  // namespace etl::flow
