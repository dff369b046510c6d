#include "base/script_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "base/error.hpp"
#include "base/saved_text.hpp"

namespace etl {

ScriptFlaw script_flaw(const fs::path& file) {
  std::array<char, 512> buffer;
  const Fd opened(::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  const ssize_t size = opened ? ::read(opened.get(), buffer.data(), buffer.size()) : 0;
  const std::string_view start(buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0);
  if (const auto mark = byte_order_mark(start)) {
    return {
        fmt::format("{} starts with a byte order mark of {}, which a shell cannot read; save it as UTF-8 without one",
                    file.native(), mark->encoding),
        std::string_view(mark->encoding) != "UTF-8"};
  }
  const std::string_view line = start.substr(0, start.find('\n'));
  if (line.find('\r') == std::string_view::npos || line.find('\0') != std::string_view::npos) return {};
  // The CR is then part of the interpreter's name.
  const bool fatal = line.starts_with("#!") && line.find_first_of(" \t") > line.find('\r');
  return {fmt::format("{} ends its lines with CRLF or CR, which a shell cannot read; save it with LF, as dos2unix does",
                      file.native()),
          fatal};
}

void require_unix_script(const fs::path& file) {
  if (const ScriptFlaw flaw = script_flaw(file); !flaw.message.empty()) throw Error(flaw.message);
}

}  // namespace etl
