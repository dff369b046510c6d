#include "api/home_files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "api/encodings.hpp"
#include "api/secrets.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "model/job_reader.hpp"

namespace etl {
namespace {

constexpr std::int64_t kUsualRange = 256 << 10;
constexpr std::int64_t kLongestRange = 4 << 20;
constexpr std::size_t kLargestScript = 16 << 20;

bool is_plain_name(std::string_view name) {
  constexpr std::size_t kLongest = 240;
  return !name.empty() && name.size() <= kLongest && !name.starts_with('.') &&
         std::ranges::none_of(name, [](unsigned char c) { return c == '/' || c == '\\' || c < ' '; });
}

fs::path script_folder(const Gateway& gateway, const std::string& job) {
  const auto parts = split(job, '.');
  if (parts.size() != 2) throw UsageError(fmt::format("a job is named SYS.JOB, unlike \"{}\"", job));
  const std::string system = read_name(parts[0], "the system");
  gateway.caller().require_system(system);
  return gateway.home().app() / system / read_name(parts[1], "the job") / "bin";
}

struct stat status_of(const Fd& file) {
  struct stat status{};
  if (::fstat(file.get(), &status) != 0) fail_errno("cannot look at a file");
  return status;
}

std::string chosen_log(Gateway& gateway, const Json& arguments) {
  if (arguments.contains("file")) return arguments["file"];
  if (!arguments.contains("job") || !arguments.contains("date")) throw UsageError("give a job and a date, or a file");
  const std::string job = arguments["job"];
  const std::string date = arguments["date"];
  const Reports& reports = gateway.reports();
  Query row = reports.store().query(
      "SELECT log FROM attempts WHERE job_id = ? AND date = ? AND ?3 IN (0, number) ORDER BY number DESC LIMIT 1",
      reports.job_id(job), date, arguments.value("attempt", std::int64_t{0}));
  if (!row.next()) throw NotFound(fmt::format("{} for {} has no such attempt", to_upper(job), date));
  return fs::path(row.text(0)).lexically_relative("LOG");
}

// A log mixes our UTF-8 with whatever the job's programs print, so each line may have its own encoding.
std::string decode_lines(std::string_view bytes, const std::string& home_encoding) {
  if (convert_text(bytes, "utf-8", "utf-8").whole) return std::string(bytes);
  std::vector<std::string> lines;
  for (const std::string_view line : split(bytes, '\n')) {
    Decoded decoded = is_ascii(line) ? Decoded{std::string(line)} : decode_text(line, home_encoding);
    // Left as it is, a line in no known encoding loses only its bad bytes.
    lines.push_back(decoded.encoding == kBytewiseEncoding ? std::string(line) : std::move(decoded.text));
  }
  return join(lines, "\n");
}

void write_draft(const fs::path& path, std::string_view bytes) {
  fs::remove(path);
  const Fd draft = open_file(path, O_WRONLY | O_CREAT | O_EXCL);
  write_all(draft.get(), bytes, path);
  if (::fchmod(draft.get(), 0750) != 0) fail_errno("cannot set the mode of {}", path.native());
  sync_fd(draft.get(), path);
}

}  // namespace

Fd open_beneath(const fs::path& folder, const fs::path& name) {
  std::error_code absent;
  const fs::path root = fs::canonical(folder, absent);
  const fs::path path = absent ? fs::path() : fs::canonical(root / name, absent);
  if (absent || !path.native().starts_with(root.native() + "/") || !fs::is_regular_file(path, absent))
    throw NotFound(fmt::format("there is no file {}", escape_bytes(name.native())));
  return open_file(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
}

std::string read_range(const Fd& file, std::int64_t offset, std::int64_t length) {
  std::string bytes(std::clamp<std::int64_t>(status_of(file).st_size - offset, 0, length), '\0');
  ::lseek(file.get(), offset, SEEK_SET);
  bytes.resize(read_some(file.get(), bytes.data(), bytes.size(), "a file"));
  return bytes;
}

Fd open_log(const Gateway& gateway, const std::string& file) {
  const auto parts = split(file, '/');
  if (parts.size() != 3 || !std::ranges::all_of(parts, is_plain_name))
    throw NotFound(fmt::format("a log is named SYS/YYYYMMDD/file, unlike {}", escape_bytes(file)));
  const std::string system = to_upper(parts[0]);
  gateway.caller().require_system(system);
  return open_beneath(gateway.home().log() / system, fs::path(parts[1]) / parts[2]);
}

Fd open_script(const Gateway& gateway, const std::string& job, const std::string& name) {
  const fs::path folder = script_folder(gateway, job);
  if (!is_plain_name(name)) throw NotFound(fmt::format("there is no script {}", escape_bytes(name)));
  return open_beneath(folder, name);
}

fs::path script_path(Gateway& gateway, const std::string& job, const std::string& name) {
  const fs::path folder = script_folder(gateway, job);
  if (!is_plain_name(name))
    throw UsageError(fmt::format("a script's name has no folder and no leading dot, unlike {}", escape_bytes(name)));
  // A mistyped job gets no folder.
  if (!fs::is_directory(folder)) gateway.reports().job_id(job);
  const fs::file_status status = fs::symlink_status(folder / name);
  if (fs::exists(status) && !fs::is_regular_file(status)) fail("{} is a link or a folder, and is left alone", name);
  return folder / name;
}

Json read_log(Gateway& gateway, const Json& arguments) {
  const std::int64_t length = arguments.value("length", kUsualRange);
  if (length < 1 || length > kLongestRange) throw UsageError(fmt::format("length is from 1 to {}", kLongestRange));
  const std::string name = chosen_log(gateway, arguments);
  const Fd file = open_log(gateway, name);
  const std::int64_t size = status_of(file).st_size;
  const std::int64_t wanted = arguments.value("offset", std::int64_t{0});
  // From the end, one byte more shows whether the range starts with a line.
  const bool seeks_line = wanted < 0 && size + wanted > 0;
  std::int64_t offset = std::clamp<std::int64_t>(wanted < 0 ? size + wanted : wanted, 0, size) - (seeks_line ? 1 : 0);
  std::string bytes = read_range(file, offset, std::min(length + (seeks_line ? 1 : 0), size - offset));

  const std::size_t last_newline = bytes.rfind('\n');
  const bool reaches_end = offset + std::ssize(bytes) >= size;
  if (!reaches_end && last_newline != std::string::npos && (last_newline > 0 || !seeks_line))
    bytes.resize(last_newline + 1);
  if (seeks_line && !bytes.empty()) {
    const std::size_t newline = bytes.find('\n');
    const std::size_t skipped = newline < bytes.size() - 1 ? newline + 1 : 1;
    bytes.erase(0, skipped);
    offset += static_cast<std::int64_t>(skipped);
  }
  return {{"file", name},
          {"size", size},
          {"offset", offset},
          {"next", offset + std::ssize(bytes)},
          {"text", arguments.value("bytewise", false) ? convert_text(bytes, kBytewiseEncoding, "utf-8").text
                                                      : decode_lines(bytes, gateway.settings().encoding)}};
}

Json list_scripts(Gateway& gateway, const Json& arguments) {
  const fs::path folder = script_folder(gateway, arguments["job"]);
  if (!fs::is_directory(folder)) gateway.reports().job_id(arguments["job"]);
  std::set<std::string> names;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) names.insert(entry.path().filename());
  Json scripts = Json::array();
  for (const std::string& name : names) {
    struct stat status{};
    if (!is_plain_name(name) || ::lstat((folder / name).c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    scripts.push_back({{"name", name},
                       {"bytes", status.st_size},
                       {"modified", gateway.reports().zone().format(status.st_mtime * kSecond)}});
  }
  return scripts;
}

Json get_script(Gateway& gateway, const Json& arguments) {
  const std::string name = arguments["name"];
  const std::string bytes = read_all(open_script(gateway, arguments["job"], name).get(), name, kLargestScript);
  const Decoded decoded = decode_text(bytes, gateway.settings().encoding);
  return {{"name", name}, {"text", decoded.text}, {"encoding", decoded.encoding}, {"digest", digest_of(bytes)}};
}

Json put_script(Gateway& gateway, const Json& arguments) {
  const std::string name = arguments["name"];
  const fs::path path = script_path(gateway, arguments["job"], name);
  if (!arguments["text"].is_string()) throw UsageError("text must be text");
  Converted content{arguments["text"], true};
  if (arguments.contains("encoding")) content = convert_text(content.text, "utf-8", arguments["encoding"]);
  if (!content.whole) {
    fail("line {} has a character that {} lacks", std::ranges::count(content.text, '\n') + 1,
         arguments["encoding"].get<std::string>());
  }
  if (content.text.size() > kLargestScript) fail("a script has at most {} bytes", kLargestScript);

  const fs::path folder = path.parent_path();
  make_folders_durably(folder);
  const Fd lock = open_file(folder, O_RDONLY);
  if (::flock(lock.get(), LOCK_EX) != 0) fail_errno("cannot lock {}", folder.native());
  const auto old = fs::exists(path) ? std::optional(read_file(path, kLargestScript)) : std::nullopt;
  const std::string old_digest = old ? digest_of(*old) : "";
  if (arguments.value("replaces", old_digest) != old_digest)
    fail("{} has been changed since it was read; read it again", name);

  // The audit trail comes first, so that no crash leaves a change that it lacks.
  Json audited = arguments;
  audited["text"] = "";
  audited["replaces"] = old_digest;
  gateway.forward("script put", audited);
  const fs::path draft = folder / ".draft";
  if (old) {
    write_draft(draft, *old);
    fs::rename(draft, path.native() + ".bak");
  }
  write_draft(draft, content.text);
  fs::rename(draft, path);
  sync_fd(lock.get(), folder);
  return {{"name", name}, {"bytes", content.text.size()}, {"digest", digest_of(content.text)}};
}

}  // namespace etl
