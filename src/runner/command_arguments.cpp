#include "runner/command_arguments.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"

namespace etl {
namespace {

constexpr std::array<std::string_view, 8> kShells{"sh", "bash", "dash", "ash", "ksh", "mksh", "zsh", "rbash"};
// These hand their arguments to a shell whose environment or quoting is not ours.
constexpr std::array<std::string_view, 9> kOtherShells{"ssh",  "rsh",  "su",     "runuser", "csh",
                                                       "tcsh", "fish", "script", "watch"};

bool is_plain(std::string_view value) {
  constexpr std::string_view kPlain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-./:";
  return !value.empty() && value.find_first_not_of(kPlain) == std::string_view::npos;
}

bool is_among(const std::string& argument, const auto& programs) {
  return std::ranges::count(programs, fs::path(argument).filename().native()) > 0;
}

// The position of the script in `... sh -ec SCRIPT ...`; past the end if there is none.
std::size_t find_script(const std::vector<std::string>& command) {
  const auto shell = std::ranges::find_if(command, [](const std::string& each) { return is_among(each, kShells); });
  bool has_script = false;
  for (std::size_t i = shell - command.begin() + 1; i < command.size(); ++i) {
    const std::string& word = command[i];
    if (!word.starts_with('-') && !word.starts_with('+')) return has_script ? i : command.size();
    if (word.starts_with("--")) continue;
    has_script = has_script || word.find('c') != std::string::npos;
    if (word.ends_with('o') || word.ends_with('O')) ++i;  // takes the name of an option
  }
  return command.size();
}

// The quote that is open at the end of `script`, or 0.
char open_quote(std::string_view script) {
  char quote = 0;
  for (std::size_t i = 0; i < script.size(); ++i) {
    if (script[i] == '\\' && quote != '\'') {
      ++i;
    } else if (script[i] == quote) {
      quote = 0;
    } else if (quote == 0 && (script[i] == '\'' || script[i] == '"')) {
      quote = script[i];
    }
  }
  return quote;
}

std::string expand_script(std::string_view text, const Parameters& parameters, const std::vector<std::string>& files,
                          Launch& launch) {
  std::string script;
  const auto insert = [&](const std::string& value, char quote) {
    if (is_plain(value)) return script += value, void();
    const std::string variable = fmt::format("ETL_VALUE_{}", launch.environment.size() + 1);
    launch.environment[variable] = value;
    const std::string_view around = quote == '"' ? "" : "\"";
    const std::string_view pause = quote == '\'' ? "'" : "";
    script += fmt::format("{0}{1}${{{2}}}{1}{0}", pause, around, variable);
  };
  while (const auto found = find_placeholder(text)) {
    script += text.substr(0, found->begin);
    if (script.ends_with('$')) {
      script += fmt::format("{{{}}}", found->expression);
    } else if (found->expression == "FILES") {
      const char quote = open_quote(script);
      for (const std::string& file : files) {
        if (&file != files.data()) script += ' ';
        insert(file, quote);
      }
    } else if (parameters.defines(found->expression)) {
      insert(parameters.evaluate(found->expression), open_quote(script));
    } else {
      script += text.substr(found->begin, found->end - found->begin);  // the shell's own variable
    }
    text.remove_prefix(found->end);
  }
  return script.append(text);
}

// Linux takes 128 KiB in one argument or variable, which the names of a few thousand files exceed.
std::string fit_into_argument(const std::string& script, Launch& launch) {
  constexpr std::size_t kLongestPart = 100'000;
  if (script.size() <= kLongestPart) return script;
  std::string names;
  std::string parts;
  for (std::size_t at = 0; at < script.size(); at += kLongestPart) {
    const std::string name = fmt::format("ETL_SCRIPT_{}", at / kLongestPart + 1);
    launch.environment[name] = script.substr(at, kLongestPart);
    names += " " + name;
    parts += "$" + name;
  }
  return fmt::format(R"(eval "unset{}; {}")", names, parts);
}

void refuse_unless_plain(const std::string& value, const std::string& program) {
  if (!is_plain(value))
    fail("the value \"{}\" would be parsed by the shell behind {}; pass it in a file", value, program);
}

}  // namespace

Launch prepare_command(const std::vector<std::string>& command, const Parameters& parameters,
                       const std::vector<std::string>& files) {
  Launch launch;
  const std::size_t script = find_script(command);
  const std::string* relay = nullptr;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const std::string& argument = command[i];
    for (auto found = find_placeholder(argument); found && relay != nullptr;
         found = find_placeholder(argument, found->end)) {
      if (parameters.defines(found->expression)) refuse_unless_plain(parameters.evaluate(found->expression), *relay);
      if (found->expression != "FILES") continue;
      for (const std::string& file : files) refuse_unless_plain(file, *relay);
    }
    if (i == script) {
      launch.argv.push_back(fit_into_argument(expand_script(argument, parameters, files, launch), launch));
    } else if (argument == "${FILES}" && i > 0) {
      launch.argv.insert(launch.argv.end(), files.begin(), files.end());
    } else {
      launch.argv.push_back(parameters.expand(argument));
    }
    if (is_among(argument, kOtherShells)) relay = &argument;
  }
  return launch;
}

}  // namespace etl
