#include "docs/command_lines.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "docs/page.hpp"
#include "rig/live_site.hpp"

namespace etl::test {
namespace {

using Words = std::vector<std::string>;

bool has(std::string_view text, std::string_view piece) { return text.find(piece) != std::string_view::npos; }

// What is in single quotes becomes one word.
std::string without_comment(std::string_view line) {
  std::string text(line);
  bool quoted = false;
  for (char& c : text) {
    quoted = quoted != (c == '\'');
    if (quoted && c == ' ') c = '_';
  }
  return text.substr(0, text.find(" #"));
}

// Without quotes, and the brackets of what is optional.
Words words_of(std::string_view line) {
  std::string text = without_comment(line);
  std::erase_if(text, [](char c) { return has("[]'\"", std::string_view(&c, 1)); });
  const std::vector<std::string_view> words = split_words(text);
  return {words.begin(), words.end()};
}

const std::string& help_for(const Words& command) {
  static std::map<Words, std::string> known;
  if (!known.contains(command)) {
    Words argv{program("etlctl")};
    argv.insert(argv.end(), command.begin(), command.end());
    argv.emplace_back("--help");
    known[command] = run_program({.argv = argv}).out;
  }
  return known[command];
}

bool offers_command(const Words& group, const std::string& word) {
  const std::string& help = help_for(group);
  const std::size_t list = help.find("Subcommands:");
  return list != std::string::npos && has(help.substr(list), "\n  " + word + " ");
}

bool offers_option(const Words& command, const std::string& option) {
  const std::string help = replaced(help_for(command) + help_for({}), ",", " ");
  const std::vector<std::string_view> lines = split(help, '\n');
  return std::ranges::any_of(lines, [&](std::string_view line) {
    return line.starts_with("  -") && has(line.substr(0, line.find("  ", 2) + 1), " " + option + " ");
  });
}

// The first word that is neither `sudo` nor an assignment.
Words::const_iterator program_in(const Words& words) {
  return std::ranges::find_if(words, [](const std::string& word) { return word != "sudo" && !has(word, "="); });
}

bool is_target(const std::string& name) {
  static const std::string rules = read_file(install_prefix() / "build.ninja");
  return has(rules, "\nbuild " + name + ": ");
}

bool is_label(const std::string& name) {
  static const std::string labels =
      run_program({.argv = {"grep", "-rhw", "LABELS", "--include=*.cmake", install_prefix() / "tests"}}).out;
  return has(labels, name);
}

bool is_preset(const std::string& name) {
  return has(read_file(source_tree() / "CMakePresets.json"), R"("name": ")" + name + '"');
}

bool is_read_variable(const std::string& name) {
  return run_program({.argv = {"grep", "-rqw", name, "scripts", "tests"}, .folder = source_tree()}).exit_code == 0;
}

bool filter_finds_tests(const fs::path& tests, const std::string& filter) {
  // Only a build of a few targets lacks the program.
  return !fs::exists(tests) || has(run_program({.argv = {tests, filter, "--gtest_list_tests"}}).out, "\n  ");
}

bool is_known(const std::string& program, const std::string& previous, const std::string& word) {
  if (word.ends_with('/') || has(word, "<")) return true;
  if (word.starts_with("scripts/")) return ::access((source_tree() / word).c_str(), X_OK) == 0;
  if (word.starts_with("tests/")) return fs::exists(source_tree() / word);
  if (word.starts_with("build/test-bin/")) return is_target(fs::path(word).filename());
  if (word.starts_with("PRESET=")) return is_preset(word.substr(7));
  if (word.starts_with("ETL_")) return is_read_variable(word.substr(0, word.find('=')));
  if (word.starts_with("--gtest_filter="))
    return filter_finds_tests(install_prefix() / "test-bin" / fs::path(program).filename(), word);
  if (previous == "--preset") return is_preset(word);
  if (previous == "-L") return is_label(word);
  const bool is_ninjas_target = program == "ninja" && word != program && word != "-C" && previous != "-C";
  return (previous != "--target" && !is_ninjas_target) || is_target(word);
}

}  // namespace

std::string fault_in_etlctl_line(std::string_view line) {
  Words words = words_of(line);
  const bool named = !words.empty() && words[0] == "etlctl";
  if (named) words.erase(words.begin());
  if (words.empty() || (!named && !offers_command({}, words[0]))) return "";
  Words command;
  for (const std::string& word : words) {
    const bool is_placeholder = word == to_upper(word);
    if (word.starts_with('-') || is_placeholder || !has(help_for(command), "Subcommands:")) break;
    if (!offers_command(command, word)) return fmt::format("there is no command {} {}", join(command, " "), word);
    command.push_back(word);
  }
  for (const std::string& word : words) {
    if (word.size() > 1 && word[0] == '-' && !offers_option(command, word))
      return fmt::format("etlctl {} has no option {}", join(command, " "), word);
  }
  return "";
}

bool is_developers_line(std::string_view line) {
  const Words words = words_of(line);
  const auto program = program_in(words);
  if (program == words.end()) return false;
  return *program == "cmake" || *program == "ninja" || program->starts_with("build/test-bin/") ||
         (program->ends_with(".sh") && (program->starts_with("scripts/") || program->starts_with("tests/")));
}

std::string fault_in_developers_line(std::string_view line) {
  const std::string commands = replaced(without_comment(line), "&&", "\n");
  for (const std::string_view command : split(commands, '\n')) {
    if (!is_developers_line(command)) return fmt::format("`{}` is no command of the project's", trim(command));
    const Words words = words_of(command);
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (!is_known(*program_in(words), i > 0 ? words[i - 1] : "", words[i])) return "there is no " + words[i];
    }
  }
  return "";
}

}  // namespace etl::test
