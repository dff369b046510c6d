#pragma once

// What must be true whatever has crashed. Each check throws an Error that says what is not.

#include <cstdint>
#include <string>
#include <vector>

#include "home/home.hpp"

namespace etl::test {

struct SentFile {
  std::string name;
  std::string content;
  Area resting_place = Area::Complete;
};

// A data file of the numbers from `first` on, one a line, and its control file.
std::vector<SentFile> make_delivery(const std::string& source, const std::string& date, const std::string& name,
                                    int first, int rows);

// The first column of the first row, from the store as it is on disk.
std::int64_t ask_store(const Home& home, const std::string& sql);
// Nothing waits, runs or is being moved. False also while the store cannot be read.
bool is_at_rest(const Home& home);

// Each file is in exactly one folder, unchanged. Files may not be moving meanwhile.
void check_files_kept(const Home& home, const std::vector<SentFile>& files);
// The same, and each is where it belongs, with nothing left on the way and a reason beside what was set aside.
void check_files_at_rest(const Home& home, const std::vector<SentFile>& files);
// The table's ids are the numbers below `rows`, each once.
void check_rows_once(const Home& home, const std::string& table, std::int64_t rows);
void check_all_done(const Home& home);

}  // namespace etl::test
