#pragma once

#include <string>
#include <thread>

namespace etl::data {

// While it lives, a thread asks the kernel to start writing a SQLite file to disk, so that the sync at the
// commit finds little left to wait for. It changes nothing in what is durable, or when.
std::jthread start_writeback(const std::string& path);

}  // namespace etl::data
