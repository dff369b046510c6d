#include "job_rig.hpp"

#include "base/text.hpp"
#include "transfer/rig/servers.hpp"

namespace etl::test {
namespace {

std::string name_in(const std::string& xml) {
  const std::size_t start = xml.find("<name>") + 6;
  return xml.substr(start, xml.find("</name>") - start);
}

std::string wrapped(const std::string& tag, const std::string& inside) {
  return fmt::format("<{0}>{1}</{0}>\n", tag, inside);
}

}  // namespace

std::string tags(const Lines& items) {
  std::string xml;
  for (const std::string& item : items) {
    if (item.starts_with('<')) {
      xml += item;
      continue;
    }
    std::string text;
    for (const char c : item.substr(item.find('=') + 1))
      text += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
    for (fs::path path = item.substr(0, item.find('=')); !path.empty(); path = path.parent_path())
      text = wrapped(path.filename(), text);
    xml += text;
  }
  return xml;
}

std::string fields(const std::vector<Lines>& each) {
  std::string xml;
  for (const Lines& field : each) xml += wrapped("field", tags(field));
  return wrapped("fields", xml);
}

std::string entry(const std::string& name, const std::string& type, const Lines& options) {
  return wrapped("entry", tags({"name=" + name, "type=" + type}) + tags(options));
}

std::string says(const std::string& name, const std::string& words, const Lines& options) {
  return entry(name, "SHELL",
               {"insertScript=Y", "script=printf '%s\\n' \"" + words + "\" >> out", "<a/>" + tags(options)});
}

std::string job(const Lines& entries, const std::string& hops, const Lines& more) {
  std::string wanted = hops;
  std::string last = "start";
  for (std::size_t i = 0; hops.empty() && i < entries.size(); last = name_in(entries[i++]))
    wanted += fmt::format("{}{}{} ", last, i == 0 ? '>' : '+', name_in(entries[i]));
  std::string xml;
  for (const std::string_view hop : split_words(wanted)) {
    const std::size_t sign = hop.find_first_of(">+-");
    xml += wrapped("hop", tags({fmt::format("from={}", hop.substr(0, sign)), fmt::format("to={}", hop.substr(sign + 1)),
                                hop[sign] == '>'   ? "unconditional=Y"
                                : hop[sign] == '+' ? "evaluation=Y"
                                                   : "evaluation=N"}));
  }
  return wrapped("job", tags(more) + wrapped("entries", entry("start", "SPECIAL", {"start=Y"}) + join(entries, "")) +
                            wrapped("hops", xml));
}

std::string parameters(const std::vector<std::pair<std::string, std::string>>& defaults) {
  std::string xml;
  for (const auto& [name, value] : defaults)
    xml += wrapped("parameter", tags({"name=" + name, "default_value=" + value}));
  return wrapped("parameters", xml);
}

std::string step(const std::string& name, const std::string& type, const Lines& options) {
  return wrapped("step", tags({"name=" + name, "type=" + type}) + tags(options));
}

std::string transformation(const Lines& steps, const Lines& info) {
  std::string hops;
  for (std::size_t i = 1; i < steps.size(); ++i)
    hops += wrapped("hop", tags({"from=" + name_in(steps[i - 1]), "to=" + name_in(steps[i]), "enabled=Y"}));
  return wrapped("transformation", wrapped("info", tags(info)) + wrapped("order", hops) + join(steps, ""));
}

std::string rows_to_result(const Lines& names, const std::vector<Lines>& rows, const Lines& info) {
  std::vector<Lines> declared;
  for (const std::string& name : names) declared.push_back({"name=" + name, "type=String"});
  std::string data;
  for (const Lines& row : rows) {
    std::string line;
    for (const std::string& value : row) line += tags({"item=" + value});
    data += wrapped("line", line);
  }
  return transformation(
      {step("grid", "DataGrid", {fields(declared), wrapped("data", data)}), step("keep", "RowsToResult")}, info);
}

Finished JobRig::tool(const std::string& name, Lines arguments) const {
  arguments.insert(arguments.begin(), install_prefix() / "bin" / name);
  return run_program({.argv = arguments, .environment = environment, .folder = home.root()});
}

Finished JobRig::kitchen(const std::string& xml, Lines arguments) const {
  arguments.push_back("-file=" + folder.write("main.kjb", xml).native());
  return tool("kitchen", arguments);
}

std::string JobRig::outcome(const std::string& xml, const Lines& arguments) const {
  const fs::path out = folder.write("out", "");
  const Finished finished = kitchen(xml, arguments);
  if (finished.exit_code != 0) return fmt::format("exit {}: {}{}", finished.exit_code, finished.out, finished.err);
  std::string text(trim(read_file(out)));
  std::ranges::replace(text, '\n', ' ');
  return text;
}

std::string JobRig::verdict(const std::string& type, const Lines& options, Lines before) const {
  before.push_back(entry("it", type, options));
  const Finished finished = kitchen(job(before));
  const auto logged = [&](const char* text) { return finished.out.find(text) != std::string::npos; };
  if (logged("[it] (result=[true])")) return "true";
  if (!logged("[it] (result=[false])")) return finished.out + finished.err;
  return finished.exit_code == 0 ? "false" : "error: " + finished.out.substr(finished.out.rfind("with errors: "));
}

std::string JobRig::under(const std::string& name) const { return contents(folder.path() / name); }

}  // namespace etl::test
