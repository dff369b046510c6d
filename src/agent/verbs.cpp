#include "agent/verbs.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "agent/desk.hpp"
#include "api/commands.hpp"
#include "api/home_files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "model/job_reader.hpp"

namespace etl {
namespace {

using Words = std::vector<std::string>;

constexpr const char* kBadParameter = "Parameter is not correct";
constexpr const char* kNoControlFile = "Can not generate control file";
constexpr const char* kCannotOpenScript = "Can not open script file";

// A file's lines, ending in CRLF, as far as it reached when they were counted.
class LineStream {
 public:
  explicit LineStream(Fd file) : file_(std::move(file)) {
    char last = '\n';
    for (std::string piece; std::ssize(piece = read_range(file_, size_, kPiece)) > 0;) {
      lines_ += std::ranges::count(piece, '\n');
      size_ += std::ssize(piece);
      last = piece.back();
      if (std::ssize(piece) < kPiece) break;
    }
    if (last != '\n') ++lines_;
  }

  std::int64_t lines() const { return lines_; }

  std::string next() {
    if (std::exchange(ended_, offset_ == size_)) return "";
    if (ended_) return previous_ == '\n' ? "+OK\r\n" : previous_ == '\r' ? "\n+OK\r\n" : "\r\n+OK\r\n";
    const std::string piece = read_range(file_, offset_, std::min(kPiece, size_ - offset_));
    if (piece.empty()) fail("a file shrank while it was being sent");
    offset_ += std::ssize(piece);
    std::string text;
    text.reserve(piece.size() + piece.size() / 16);
    for (const char c : piece) {
      if (c == '\n' && previous_ != '\r') text += '\r';
      text += previous_ = c;
    }
    return text;
  }

 private:
  static constexpr std::int64_t kPiece = 256 << 10;

  Fd file_;
  std::int64_t size_ = 0;
  std::int64_t lines_ = 0;
  std::int64_t offset_ = 0;
  char previous_ = '\n';
  bool ended_ = false;
};

VerbReply send_file(const char* heading, const std::function<Fd()>& open, const char* if_absent,
                    const char* if_closed) {
  try {
    const auto stream = std::make_shared<LineStream>(open());
    return {fmt::format("+OK {}\r\n{}\r\n", heading, stream->lines()), [stream] { return stream->next(); }};
  } catch (const Forbidden&) {
    throw;
  } catch (const NotFound&) {
    return {error_line(if_absent)};
  } catch (const Error&) {
    return {error_line(if_closed)};
  }
}

bool is_name(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

// `stem` is <SYS>_<HEAD>, and either part may hold underscores.
std::string job_of_stem(const Reports& reports, const std::string& stem) {
  std::vector<std::string> by_name;
  std::vector<std::string> by_head;
  for (Query row = reports.store().query(
           "SELECT j.system, j.name, d.body FROM jobs j CROSS JOIN definitions d ON d.kind = 'job' AND d.name = j.name "
           "AND d.retired IS NULL WHERE substr(?, 1, length(j.system) + 1) = j.system || '_' ORDER BY j.name",
           stem);
       row.next();) {
    const std::string system = row.text(0);
    const std::string head = stem.substr(system.size() + 1);
    const std::string body = row.text(2);
    if (row.text(1) == system + "." + head) by_name.push_back(row.text(1));
    if (to_upper(body).find(head) == std::string::npos) continue;
    if (std::ranges::count(read_job(Json::parse(body), system, "the store").sources, head, &Source::head) > 0)
      by_head.push_back(row.text(1));
  }
  const std::vector<std::string>& found = by_head.empty() ? by_name : by_head;
  if (found.empty()) fail("no job goes by {}", stem);
  if (found.size() > 1) fail("{} could be {}", stem, join(found, " or "));
  return found[0];
}

VerbReply start_job(Gateway& gateway, const Words& words, bool force) {
  const char* verb = force ? "FORCE" : "INVOKE";
  if (words.empty()) return {error_line(force ? kBadParameter : verb)};
  constexpr std::size_t kTail = std::string_view("_YYYYMMDD.DIR").size();
  const std::string name = to_upper(words[0]);
  const std::size_t tail = name.size() - std::min(name.size(), kTail);
  const std::string stem = name.substr(0, tail);
  const auto date = is_name(stem) && name[tail] == '_' && name.ends_with(".DIR")
                        ? Date::try_parse(name.substr(tail + 1, 8))
                        : std::nullopt;
  if (!date) return {error_line(kNoControlFile)};
  try {
    Json arguments{{"job", job_of_stem(gateway.reports(), stem)}, {"date", *date}, {"reason", verb + (" " + words[0])}};
    if (force) arguments["force"] = true;
    gateway.call("run", arguments);
  } catch (const Forbidden&) {
    throw;
  } catch (const Error& error) {
    if (force && dynamic_cast<const MasterUnavailable*>(&error) != nullptr) return {error_line(verb) + "+OK\r\n"};
    return {error_line(fmt::format("{}: {}", kNoControlFile, error.what()))};
  }
  return {fmt::format("+OK {}\r\n+OK\r\n", verb)};
}

VerbReply get_log(Gateway& gateway, const Words& words) {
  if (words.size() < 3) return {error_line(kBadParameter)};
  const auto open = [&] { return open_log(gateway, join({words[0], words[1], words[2]}, "/")); };
  return send_file("GETLOG", open, "Log file does not exist", "Can not open log file");
}

VerbReply get_script_lines(Gateway& gateway, const Words& words) {
  if (words.size() < 3) return {error_line(kBadParameter)};
  const auto open = [&] {
    if (!is_name(words[0]) || !is_name(words[1])) throw NotFound("no such job");
    return open_script(gateway, words[0] + "." + words[1], words[2]);
  };
  return send_file("GETSRC", open, "Script file does not exist", kCannotOpenScript);
}

VerbReply put_script_lines(Gateway& gateway, const Words& words) {
  const std::int64_t lines = words.size() < 4 ? -1 : parse_integer(words[3]).value_or(-1);
  if (lines < 0) return {error_line(kBadParameter)};
  const std::string job = words[0] + "." + words[1];
  try {
    script_path(gateway, job, words[2]);
  } catch (const Forbidden&) {
    throw;
  } catch (const Error&) {
    return {error_line(kCannotOpenScript)};
  }
  const auto take = [job, name = words[2], lines](Gateway& later, const std::string& upload) {
    std::vector<std::string_view> pieces = split(upload, '\n');
    pieces.pop_back();
    std::string text;
    for (const std::string_view line : pieces) (text += line.substr(0, line.find_last_not_of(" \t\r\f\v") + 1)) += '\n';
    later.call("script put", {{"job", job}, {"name", name}, {"text", text}});
    return fmt::format("+OK {}\r\n", lines);
  };
  return {.text = "+OK PUTSRC\r\n", .take_upload = take, .upload_lines = lines};
}

VerbReply query(Gateway& gateway, const Words& words) {
  if (words.size() < 2) return {kBareQueryReply};
  const std::string job = words[0] + "." + words[1];
  authorise(command_named("status"), gateway.caller(), {{"job", job}});
  std::string status;
  if (words.size() > 2) {
    const auto date = Date::try_parse(words[2]);
    if (!date) return {error_line(kBadParameter)};
    status = gateway.reports().run_status(job, *date);
  } else if (const Json newest = gateway.call("status", {{"job", job}, {"limit", 1}}); !newest.empty()) {
    status = newest[0]["status"];
  }
  return {fmt::format("+OK QUERY\r\n{}\r\n+OK\r\n", status.empty() ? "absent" : status)};
}

VerbReply call(Gateway& gateway, const VerbLine& line) {
  const std::string command = line.command();
  if (command.empty()) return {error_line(kBadParameter)};
  const std::string_view arguments =
      std::string_view(line.rest).substr(std::min(line.rest.find('{'), line.rest.size()));
  return {fmt::format("+OK CALL\r\n{}\r\n+OK\r\n", dump_json(gateway.call(command, parse_arguments(arguments))))};
}

struct Verb {
  const char* command;
  VerbReply (*answer)(Gateway&, const Words&);
};

const std::map<std::string, Verb>& old_verbs() {
  static const std::map<std::string, Verb> kVerbs{
      {"INVOKE", {"run", [](Gateway& gateway, const Words& words) { return start_job(gateway, words, false); }}},
      {"FORCE", {"run", [](Gateway& gateway, const Words& words) { return start_job(gateway, words, true); }}},
      {"GETLOG", {"log read", get_log}},
      {"GETSCR", {"script get", get_script_lines}},
      {"PUTSCR", {"script put", put_script_lines}},
      {"QUERY", {"status", query}}};
  return kVerbs;
}

}  // namespace

VerbLine VerbLine::parse(std::string_view line) {
  line = trim(line);
  const std::size_t end = std::min(line.find_first_of(" \t"), line.size());
  return {to_upper(line.substr(0, end)), std::string(trim(line.substr(end)))};
}

bool VerbLine::is_known() const { return verb == "CALL" || old_verbs().contains(verb); }

std::string VerbLine::command() const {
  if (verb != "CALL") return old_verbs().at(verb).command;
  constexpr std::size_t kLongestName = 200;
  std::string name = rest.substr(0, std::min(rest.find('{'), kLongestName));
  std::ranges::replace(name, '/', ' ');
  const auto words = split_words(name);
  return to_lower(join({words.begin(), words.end()}, " "));
}

VerbReply answer_verb(Gateway& gateway, const VerbLine& line) {
  if (const std::string command = line.command(); !command.empty()) authorise(command_named(command), gateway.caller());
  if (line.verb == "CALL") return call(gateway, line);
  const auto words = split_words(line.rest);
  return old_verbs().at(line.verb).answer(gateway, {words.begin(), words.end()});
}

std::string error_line(std::string cause) { return "-ERROR " + printable(std::move(cause)) + "\r\n"; }

}  // namespace etl
