#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>

#include "base/files.hpp"
#include "formats/encoding.hpp"

namespace etl::data {

// Where a script's output goes, and the encodings of all that it touches.
class Transcript {
 public:
  // `output` gets whole lines in `script_encoding`, in which the script also spells the names of files.
  // `file_encoding` is that of their content. Names are relative to `folder`.
  Transcript(std::function<void(std::string_view)> output, std::string script_encoding, std::string file_encoding,
             fs::path folder = {});

  template <typename... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    write(bytes_of(fmt::format(format, std::forward<Args>(args)...)) + "\n");
  }
  void write(std::string_view bytes) const { output_(bytes); }
  // Before work that may take long or be killed, if `output` keeps lines back.
  std::function<void()> flush = [] {};
  // A character that the encoding lacks is escaped.
  std::string bytes_of(std::string_view text);

  Encoding& encoding() { return encoding_; }
  const std::string& file_encoding() const { return file_encoding_; }
  const fs::path& folder() const { return folder_; }
  fs::path path_of(const std::string& name) { return folder_ / bytes_of(name); }
  // The text of a file that the script runs.
  std::string read_script(const std::string& name);

 private:
  std::function<void(std::string_view)> output_;
  Encoding encoding_;
  std::string file_encoding_;
  fs::path folder_;
};

}  // namespace etl::data
