#include "ops/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace etl {
namespace {

constexpr const char* kCompletion = R"sh(_etlctl() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} path='' offers='' takes_job='' home=() i
  for ((i = 1; i < COMP_CWORD; i++)); do
    if [[ ${{COMP_WORDS[i]}} == --home ]]; then home=(--home "${{COMP_WORDS[++i]}}")
    elif [[ ${{COMP_WORDS[i]}} != -* ]]; then path+="${{COMP_WORDS[i]}} "; fi
  done
  case $path in
{}  esac
  if [[ $word == -* ]]; then
    offers+=' --home --json --help'
  elif [[ -n $takes_job && ${{COMP_WORDS[COMP_CWORD - 1]}} != -* ]]; then
    offers=$("$1" "${{home[@]}}" jobs list 2>/dev/null | tail -n +2 | cut -d' ' -f1)
  elif [[ $offers == ' -'* ]]; then
    offers=''
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")
}}
complete -o default -F _etlctl etlctl
)sh";

std::string completion_script(const std::vector<CommandSpec>& specs) {
  std::string cases;
  std::map<std::string, std::vector<std::string>> next_words;
  for (const CommandSpec& spec : specs) {
    std::string path;
    for (const std::string_view word : split_words(spec.name)) {
      if (std::ranges::count(next_words[path], word) == 0) next_words[path].emplace_back(word);
      path.append(word).append(" ");
    }
    std::string options;
    for (const Argument& argument : spec.arguments) options += argument.positional ? "" : " --" + argument.name;
    std::ranges::replace(options, '_', '-');
    const bool takes_job = std::ranges::count(spec.arguments, "job", &Argument::name) > 0;
    cases += fmt::format("    '{}'*) offers='{}'{} ;;\n", path, options, takes_job ? " takes_job=1" : "");
  }
  for (const auto& [path, words] : next_words)
    cases += fmt::format("    '{}') offers='{}' ;;\n", path, join(words, " "));
  return fmt::format(fmt::runtime(kCompletion), cases);
}

}  // namespace

void add_ops_commands(std::vector<CliCommand>& commands) {
  const Argument file{"file", ArgumentKind::Text, "The backup file", true, true};
  commands.push_back({{"doctor", "Check the settings, folders, disk, store, connections and daemons"}, examine_home});
  commands.push_back({{"backup", "Copy the store to a new file, while all goes on running", {file}}, back_up_store});
  commands.push_back({{"restore", "Replace the store by a backup, and hold every job", {file}}, restore_store});
  commands.push_back({{"completion", "Print the completion script for bash"}, [&commands](const Invocation&) {
                        std::vector<CommandSpec> specs;
                        specs.reserve(commands.size());
                        for (const CliCommand& command : commands) specs.push_back(command.spec);
                        fmt::print("{}", completion_script(specs));
                        return 0;
                      }});
}

}  // namespace etl
