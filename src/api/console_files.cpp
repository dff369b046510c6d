#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "api/console_commands.hpp"
#include "api/encodings.hpp"
#include "api/home_files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

constexpr std::int64_t kBlock = 1 << 20;

std::int64_t size_of(const Fd& file) {
  struct stat status{};
  if (::fstat(file.get(), &status) != 0) fail_errno("cannot look at a file");
  return status.st_size;
}

std::int64_t offset_in(const Json& arguments, std::int64_t size) {
  return std::clamp<std::int64_t>(arguments.value("offset", std::int64_t{0}), 0, size);
}

Json attempt_asked(Gateway& gateway, const Json& arguments) {
  for (const Json& attempt : gateway.reports().history({{"job", arguments["job"]}, {"date", arguments["date"]}})) {
    if (attempt["attempt"] == arguments["attempt"]) return attempt;
  }
  throw NotFound("the run has no such attempt");
}

// In lower case. A log's lines may be in UTF-8 or in the home's encoding, so a text is looked for in both.
std::vector<std::string> words_sought(Gateway& gateway, const Json& arguments) {
  constexpr std::size_t kLongestText = 1000;
  if (!arguments.contains("text")) return {"error", "fail", "fatal", "exception", "rejected", "not done"};
  const std::string text = arguments["text"];
  if (text.empty() || text.size() > kLongestText) throw UsageError(fmt::format("text has 1 to {} bytes", kLongestText));
  std::vector<std::string> words{to_lower(text)};
  const Converted native = convert_text(text, "utf-8", gateway.settings().encoding);
  if (native.whole && native.text != text) words.push_back(to_lower(native.text));
  return words;
}

}  // namespace

Json console_rejects(Gateway& gateway, const Json& arguments) {
  constexpr std::size_t kRowsInPage = 50;
  const Json attempt = attempt_asked(gateway, arguments);
  const auto step = std::ranges::find_if(attempt["steps"], [&](const Json& each) {
    return each["number"] == arguments["step"] && each.contains("rejects");
  });
  if (step == attempt["steps"].end()) throw NotFound("that step has rejected nothing, or its attempt has not ended");
  const fs::path folder = gateway.home().area(Area::Error);
  const fs::path path = gateway.home().root() / (*step)["rejects"].get<std::string>();
  const Fd file = open_beneath(folder, path);
  const std::int64_t size = size_of(file);

  std::int64_t next = offset_in(arguments, size);
  const std::string block = read_range(file, next, kBlock);
  Json rows = Json::array();
  for (std::size_t begin = 0; begin < block.size() && rows.size() < kRowsInPage;) {
    const std::size_t newline = block.find('\n', begin);
    if (newline == std::string::npos && begin > 0) break;
    const std::size_t length = std::min(newline, block.size() - 1) + 1 - begin;
    Json row = Json::parse(block.substr(begin, length), nullptr, false);
    rows.push_back(row.is_object() ? std::move(row)
                                   : Json{{"reason", "this record is too long to show; see the file"}});
    begin += length;
    next += static_cast<std::int64_t>(length);
  }
  return {{"rows", std::move(rows)}, {"next", next}, {"size", size}};
}

Json console_find(Gateway& gateway, const Json& arguments) {
  constexpr std::int64_t kStretch = 64 * kBlock;
  // In a line longer than this, a match is given from here before it.
  constexpr std::size_t kLongestLead = 4096;
  const std::vector<std::string> words = words_sought(gateway, arguments);
  const fs::path name = attempt_asked(gateway, arguments)["log"].get<std::string>();
  const Fd file = open_log(gateway, name.lexically_relative("LOG"));
  const std::int64_t size = size_of(file);

  std::int64_t offset = offset_in(arguments, size);
  if (arguments.value("skip_line", false))
    offset += static_cast<std::int64_t>(std::min<std::size_t>(read_range(file, offset, kBlock).find('\n'), kBlock)) + 1;
  for (const std::int64_t end = std::min(size, offset + kStretch); offset < end;) {
    const std::string block = to_lower(read_range(file, offset, kBlock));
    std::size_t first = block.size();
    for (const std::string& word : words) {
      if (const void* match = ::memmem(block.data(), block.size(), word.data(), word.size()))
        first = std::min<std::size_t>(first, static_cast<const char*>(match) - block.data());
    }
    // Blocks begin with a line or overlap, so that no match is cut in two.
    const std::size_t line = std::max(block.rfind('\n', first) + 1, first - std::min(first, kLongestLead));
    const std::int64_t line_offset = offset + static_cast<std::int64_t>(line);
    if (first < block.size()) return {{"found", line_offset}, {"next", line_offset}, {"size", size}};
    offset = std::ssize(block) < kBlock ? size : line_offset;
  }
  return {{"next", std::min(offset, size)}, {"size", size}};
}

}  // namespace etl
