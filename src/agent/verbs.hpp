#pragma once

// The verbs of ETL Automation's agent, on top of the table of commands. They block.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "api/gateway.hpp"

namespace etl {

struct VerbReply {
  std::string text;
  // If set, it gives the rest piece by piece, and an empty piece at the end.
  std::function<std::string()> more;
  // If set, the client now sends `upload_lines` lines, and this gives the last of the reply.
  std::function<std::string(Gateway& gateway, const std::string& upload)> take_upload;
  std::int64_t upload_lines = 0;
};

struct VerbLine {
  std::string verb;  // in upper case
  std::string rest;

  static VerbLine parse(std::string_view line);
  bool is_known() const;
  // The command that it stands for, whose role it needs.
  std::string command() const;
};

VerbReply answer_verb(Gateway& gateway, const VerbLine& line);

// "-ERROR <cause>", on one line.
std::string error_line(std::string cause);
inline constexpr const char* kBareQueryReply = "+OK QUERY\r\n\r\n+OK\r\n";

}  // namespace etl
