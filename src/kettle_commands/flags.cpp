#include "kettle_commands/flags.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl::kettle {
namespace {

struct FlagKind {
  std::string_view name;
  std::string_view value;  // empty for a switch
  std::string_view help;
  std::optional<Tool> only;
};

constexpr std::string_view kNoEffect = "Accepted; has no effect";
constexpr std::string_view kNotSupported = "Not supported";
constexpr std::array<FlagKind, 28> kFlagKinds{{
    {"file", "FILE", "The file to run"},
    {"param", "NAME=VALUE", "Sets a parameter, as in -param:DAY=20240601"},
    {"level", "LEVEL", "Nothing, Error, Minimal, Basic, Detailed, Debug or Rowlevel"},
    {"logfile", "FILE", "Also appends the log to this file"},
    {"log", "FILE", "The same"},
    {"rep", "NAME", "Takes the file from the folder that stands in for this repository"},
    {"dir", "FOLDER", "The folder in the repository"},
    {"trans", "NAME", "The transformation in that folder", Tool::Pan},
    {"job", "NAME", "The job in that folder", Tool::Kitchen},
    {"norep", "", "Uses no repository"},
    {"listrep", "", "Lists the repositories"},
    {"listdir", "", "Lists the folders in -dir"},
    {"listtrans", "", "Lists the transformations in -dir", Tool::Pan},
    {"listjobs", "", "Lists the jobs in -dir", Tool::Kitchen},
    {"listparam", "", "Lists the parameters, and runs nothing"},
    {"initialDir", "FOLDER", "Where a relative -file starts"},
    {"version", "", "Prints the version"},
    {"user", "NAME", kNoEffect},
    {"pass", "TEXT", kNoEffect},
    {"trustuser", "Y", kNoEffect},
    {"maxloglines", "N", kNoEffect},
    {"maxlogtimeout", "N", kNoEffect},
    {"safemode", "", "Accepted; rows are always checked", Tool::Pan},
    {"metrics", "", kNoEffect, Tool::Pan},
    {"custom", "NAME=VALUE", kNoEffect, Tool::Kitchen},
    {"exprep", "FILE", kNotSupported, Tool::Pan},
    {"jarfile", "FILE", kNotSupported, Tool::Pan},
    {"export", "", kNotSupported, Tool::Kitchen},
}};

const FlagKind* find_flag(Tool tool, std::string_view word) {
  if (!word.starts_with('-') && !word.starts_with('/')) return nullptr;
  const std::string_view name = word.substr(1, word.find_first_of("=:") - 1);
  const auto* found = std::ranges::find(kFlagKinds, name, &FlagKind::name);
  return found != kFlagKinds.end() && found->only.value_or(tool) == tool ? found : nullptr;
}

}  // namespace

Flags::Flags(Tool tool, std::span<char*> words) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    const FlagKind* kind = find_flag(tool, word);
    if (kind == nullptr) {
      if (!word.empty()) arguments.emplace_back(word);
      continue;
    }
    if (kind->help == kNotSupported) throw UsageError(fmt::format("-{} is not supported", kind->name));
    const bool joined = word.size() > kind->name.size() + 1;
    if (!joined && !kind->value.empty() && i + 1 == words.size())
      throw UsageError(fmt::format("-{} needs a value", kind->name));
    const std::string_view value = joined ? word.substr(kind->name.size() + 2) : kind->value.empty() ? "Y" : words[++i];
    if (kind->name != "param") {
      values[std::string(kind->name)] = value;
      continue;
    }
    const std::size_t equals = value.find('=');
    if (equals == 0 || equals == std::string_view::npos) throw UsageError("write a parameter as -param:NAME=VALUE");
    parameters.emplace(trim(value.substr(0, equals)), value.substr(equals + 1));
  }
}

std::string Flags::get(const std::string& name) const { return values.contains(name) ? values.at(name) : ""; }

bool Flags::is_on(const std::string& name) const { return to_upper(get(name)) == "Y" || to_lower(get(name)) == "true"; }

std::string usage_of(Tool tool) {
  std::string text = "Options:\n";
  for (const FlagKind& kind : kFlagKinds) {
    if (kind.only.value_or(tool) != tool) continue;
    text += fmt::format("  {:22} {}\n", fmt::format("-{}{}{}", kind.name, kind.value.empty() ? "" : "=", kind.value),
                        kind.help);
  }
  return text;
}

}  // namespace etl::kettle
