#include "warehouse/writeback.hpp"

#include <fcntl.h>

#include <condition_variable>
#include <map>
#include <mutex>

namespace etl::data {

std::jthread start_writeback(const std::string& path) {
  // Never closed: closing any descriptor of a file drops all the process's locks on it, SQLite's among them.
  static std::map<std::string, int> descriptors;
  if (!descriptors.contains(path)) descriptors[path] = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  return std::jthread([file = descriptors[path]](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    while (!timer.wait_for(lock, stop, std::chrono::milliseconds(50), [&] { return stop.stop_requested(); })) {
      ::sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
    }
  });
}

}  // namespace etl::data
