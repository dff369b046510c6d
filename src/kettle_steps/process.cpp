#include "base/process.hpp"

#include "kettle_steps/common.hpp"

namespace etl::kettle {
namespace {

std::string joined_lines(std::string_view output, std::string_view delimiter) {
  std::string text;
  if (output.ends_with('\n')) output.remove_suffix(1);
  for (std::string_view line : split(output, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (!text.empty()) text += delimiter;
    text += line;
  }
  return text;
}

Values run_command(const Step& step, const Texts& words) {
  if (words.empty() || words[0].empty()) throw flow::RowError("there is no command", "command");
  Finished finished;
  try {
    finished = run_program({.argv = words});
  } catch (const Error& error) {
    finished = {.exit_code = 1, .err = error.what()};
  }
  const std::string delimiter = step.text("outputlinedelimiter");
  const std::string out = joined_lines(finished.out, delimiter);
  const std::string err = joined_lines(finished.err, delimiter);
  if (finished.exit_code != 0 && step.xml.flag("failwhennotsuccess"))
    throw flow::RowError(
        fmt::format("{} exited with code {}: {}", words[0], finished.exit_code, escape_bytes(err.empty() ? out : err)),
        "command");
  const Texts facts{out, err, std::to_string(finished.exit_code)};
  return {facts.begin(), facts.end()};
}

// As in Java, no shell reads the command: it is split at white space, unless its arguments have fields of their own.
OperatorPtr translate_process(Step& step) {
  step.error_code = "ExecProcess001";
  step.one_copy_suffices = true;
  return chain([&step](const Rows& rows) {
    const bool apart = step.xml.flag("argumentsInFields");
    std::vector<FieldText> parts{FieldText(rows, step.xml.text("processfield"))};
    for (const std::string& name : names_in(step.xml, "argumentFields/argumentField", "argumentFieldName")) {
      if (apart) parts.emplace_back(rows, name);
    }
    Schema added;
    std::vector<std::size_t> unnamed;
    for (const char* tag : {"resultfieldname", "errorfieldname", "exitvaluefieldname"}) {
      if (!step.xml.has(tag)) unnamed.push_back(rows.fields().size() + added.size());
      added.push_back(make_field(step.text(tag, tag), added.size() < 2 ? ValueType::String : ValueType::Integer));
    }
    const auto run = [&step, apart, parts](const Chunk& chunk, std::size_t row) {
      Texts words;
      for (const FieldText& part : parts) words.push_back(part(chunk, row));
      if (apart) return run_command(step, words);
      const std::vector<std::string_view> pieces = split_words(words[0]);
      return run_command(step, Texts(pieces.begin(), pieces.end()));
    };
    rows.add_by_row(added, run, true);
    rows.drop(unnamed);
  });
}

const StepKinds kProcess{{"ExecProcess", translate_process}};

}  // namespace
}  // namespace etl::kettle
