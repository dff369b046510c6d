#pragma once

#include <string>
#include <vector>

namespace etl {

struct Mail {
  std::string from;
  std::vector<std::string> to;
  std::string id;
  std::string subject;
  std::string text;
};

// Headers and body in short lines of ASCII, whatever the subject and the text hold.
std::string mail_text(const Mail& mail);

}  // namespace etl
