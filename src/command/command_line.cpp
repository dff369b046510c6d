#include "command/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "version.hpp"

namespace etl {
namespace {

std::string option_name(const Argument& argument) {
  if (argument.positional) return argument.name;
  std::string name = "--" + argument.name;
  std::ranges::replace(name, '_', '-');
  return argument.letter != 0 ? fmt::format("-{},{}", argument.letter, name) : name;
}

template <typename Value>
CLI::Option* add_value(CLI::App& app, const Argument& argument, Json& given) {
  return app.add_option_function<Value>(
      option_name(argument), [&](const Value& value) { given[argument.name] = value; }, argument.help);
}

CLI::Option* add_argument(CLI::App& app, const Argument& argument, Json& given) {
  switch (argument.kind) {
    case ArgumentKind::Flag:
      return app.add_flag_callback(option_name(argument), [&] { given[argument.name] = true; }, argument.help);
    case ArgumentKind::List:
      return add_value<std::vector<std::string>>(app, argument, given)->allow_extra_args(argument.positional);
    case ArgumentKind::Integer:
      return add_value<std::int64_t>(app, argument, given);
    case ArgumentKind::Integers:
      return add_value<std::vector<std::int64_t>>(app, argument, given)->allow_extra_args(argument.positional);
    case ArgumentKind::Number:
      return add_value<double>(app, argument, given);
    case ArgumentKind::Date:
      return add_value<std::string>(app, argument, given)->type_name("DATE");
    case ArgumentKind::Text:
    case ArgumentKind::Document:
    case ArgumentKind::Secret:
      break;
  }
  return add_value<std::string>(app, argument, given);
}

CLI::App* add_command(CLI::App& root, const CommandSpec& spec) {
  CLI::App* app = &root;
  for (const std::string_view word : split_words(spec.name)) {
    const auto existing = app->get_subcommands([&](CLI::App* sub) { return sub->get_name() == word; });
    app->require_subcommand(1);
    app =
        existing.empty() ? app->add_subcommand(std::string(word), spec.summary)->require_subcommand(0, 0) : existing[0];
    // A group is described by the commands in it.
    const std::size_t rest = word.data() + word.size() + 1 - spec.name.data();
    if (rest < spec.name.size())
      app->description((existing.empty() ? "" : app->get_description() + ", ") + spec.name.substr(rest));
  }
  return app;
}

// CLI11 would only say that a subcommand is required.
void explain_unknown_command(const CLI::App& root, const std::vector<CliCommand>& commands) {
  if (!root.get_subcommands().empty() || root.remaining().empty() || commands[0].spec.name.empty()) return;
  std::vector<std::string> names;
  names.reserve(commands.size());
  for (const CliCommand& command : commands) names.push_back(command.spec.name);
  const std::string word = root.remaining()[0];
  throw UsageError(fmt::format("there is no command \"{}\"{}", word, suggestion(word, names)));
}

int dispatch(CLI::App& root, const std::vector<CliCommand>& commands, int argc, char** argv) {
  std::string home;
  std::string agent;
  bool json = false;
  Json given = Json::object();
  root.fallthrough();
  root.set_version_flag("--version", "etlauto " ETL_VERSION);
  root.add_option("--home", home, "The home folder (default: $AUTO_HOME)");
  root.add_flag("--json", json, "Report as JSON");
  if (!commands[0].spec.name.empty())
    root.add_option("--agent", agent, "Work through the etlagent at HOST:PORT, with $ETL_TOKEN or $ETL_TOKEN_FILE");
  std::vector<CLI::App*> parsers;
  for (const CliCommand& command : commands) {
    parsers.push_back(add_command(root, command.spec));
    for (const Argument& argument : command.spec.arguments) {
      add_argument(*parsers.back(), argument, given)->required(argument.required);
    }
  }
  try {
    root.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    explain_unknown_command(root, commands);
    return root.exit(error) == 0 ? 0 : 2;
  }
  const auto chosen = std::ranges::find_if(parsers, [](const CLI::App* parser) { return parser->parsed(); });
  const CliCommand& command = commands.at(chosen - parsers.begin());
  const Json arguments = check_arguments(command.spec, given);
  const int code = command.run({arguments, home, json, agent});
  if (std::fflush(stdout) != 0) fail_errno("cannot write the result");
  return code;
}

}  // namespace

int run_command_line(const std::string& program, const std::string& summary, const std::vector<CliCommand>& commands,
                     int argc, char** argv) {
  try {
    CLI::App root(summary, program);
    return dispatch(root, commands, argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", program.c_str(), error.what());
    return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace etl
