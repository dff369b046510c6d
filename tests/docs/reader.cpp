#include "docs/reader.hpp"

#include <algorithm>
#include <regex>

#include "base/error.hpp"
#include "base/text.hpp"
#include "docs/command_lines.hpp"
#include "docs/exceptions.hpp"
#include "docs/json_examples.hpp"
#include "docs/terminal.hpp"

namespace etl::test {
namespace {

// What follows the marker on each line that has it.
std::vector<std::string> comments_after(const std::string& commands, std::string_view marker) {
  std::vector<std::string> comments;
  for (const std::string_view line : split(commands, '\n')) {
    if (const std::size_t at = line.find(marker); at != std::string_view::npos)
      comments.emplace_back(trim(line.substr(at + marker.size())));
  }
  return comments;
}

// Times, durations, the day's folder and the port differ from run to run.
std::string without_accidents(const std::string& output) {
  static const std::regex accidents(
      R"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?|\b(\d+m)?\d+(\.\d+)?m?s\b|/\d{8}\b|127\.0\.0\.1:\d+)");
  return std::regex_replace(output, accidents, "~");
}

class Reader {
 public:
  explicit Reader(const Page& page)
      : page_(page), topic_(page.name.stem()), scene_(source_tree() / "tests/docs/scenes" / (topic_ + ".sh")) {}

  void set_scene() {
    for (const Block& block : page_.blocks) {
      if (!block.file.empty()) site_.scratch().write(block.file, block.text);
    }
    expect_success(R"(source "$SOURCE_TREE/tests/docs/scenes/common.sh")");
    if (fs::exists(scene_)) expect_success(fmt::format("source '{}'", scene_.native()));
  }

  // `output` is the block that shows what this one prints, if there is one.
  void take(const Block& block, const Block* output) {
    const bool exempt = std::ranges::any_of(kExemptions, [&](const Exemption& exemption) {
      return exemption.page == topic_ && block.text.find(exemption.text) != std::string::npos;
    });
    if (!block.file.empty()) return expect_use_of(block.file);
    if (block.language == "json") return take_json(block, exempt);
    if (exempt) return;
    if (block.language != "sh") fail("nothing checks this block; see docs/testing.md");
    is_developers_line(block.text) ? check_developers_lines(block.text) : type(with_stand_ins(block.text), output);
  }

  void leave_scene() { expect_success("afterwards"); }

 private:
  void expect_success(const std::string& commands) {
    const Terminal::Typed typed = terminal_.type(commands);
    if (!typed.failures.empty()) fail("`{}` failed:\n{}", commands, typed.output);
  }

  void expect_use_of(const std::string& file) const {
    std::string users = fs::exists(scene_) ? read_file(scene_) : "";
    for (const Block& block : page_.blocks) users += block.text;
    if (users.find(file) == std::string::npos) fail("neither the page nor its scene uses {}", file);
  }

  std::string with_stand_ins(std::string text) const {
    for (const StandIn& stand_in : kStandIns) {
      if (stand_in.page == topic_) text = replaced(text, stand_in.shown, stand_in.used);
    }
    if (text.find("example.com") != std::string::npos) fail("it names another host, and needs a stand-in");
    return text;
  }

  static void check_developers_lines(const std::string& text) {
    for (const std::string_view line : split(trim(text), '\n')) {
      if (const std::string fault = fault_in_developers_line(line); !fault.empty()) fail("{}", fault);
    }
  }

  void type(const std::string& commands, const Block* shown) {
    const Terminal::Typed typed = terminal_.type(commands);
    const std::string output = replaced(typed.output, site_.scratch().path().native(), "/home/you");
    std::vector<int> failures;
    for (const std::string& code : comments_after(commands, "# exits with ")) failures.push_back(std::stoi(code));
    if (typed.failures != failures) fail("its commands fail with [{}]:\n{}", fmt::join(typed.failures, " "), output);
    const bool as_shown = shown != nullptr ? fits(without_accidents(shown->text), without_accidents(output), true)
                                           : fits(join(comments_after(commands, "# prints: "), "..."), output, false);
    if (!as_shown) fail("it prints otherwise:\n{}", output);
    expect_success("let_deliveries_move");
  }

  void take_json(const Block& block, bool exempt) {
    for (const JsonExample& example :
         examples_in(block.text, fmt::format("LINE_{}", block.line), site_.scratch().path())) {
      const std::string text = example.document.dump();
      const bool runs = !example.is_settings && !exempt;
      site_.scratch().write("example.json", runs ? with_stand_ins(text) : text);
      expect_success(example.is_settings ? "check_settings example.json"
                     : runs              ? "start_daemons; etlctl apply example.json"
                                         : "etlctl apply example.json --dry-run");
      if (!runs) continue;
      for (const Json& job : example.document.value("jobs", Json::array())) {
        expect_success(fmt::format("run_job {}.{} {}", example.document["system"].get<std::string>(),
                                   job["name"].get<std::string>(), job.value("source", "")));
      }
    }
  }

  const Page& page_;
  const std::string topic_;
  const fs::path scene_;
  const LiveSite site_;
  Terminal terminal_{site_};
};

}  // namespace

std::string follow(const Page& page) {
  if (page.blocks.empty()) return "";
  std::string place = "in its scene";
  try {
    Reader reader(page);
    reader.set_scene();
    for (auto block = page.blocks.begin(); block != page.blocks.end(); ++block) {
      place = fmt::format("line {}", block->line);
      const auto next = block + 1;
      const bool shows_output = block->language == "sh" && next != page.blocks.end() && next->follows_block &&
                                next->language == "text" && next->file.empty();
      reader.take(*block, shows_output ? &*next : nullptr);
      if (shows_output) ++block;
    }
    place = "after its last block";
    reader.leave_scene();
  } catch (const std::exception& error) {
    return fmt::format("{}, {}: {}", page.name.native(), place, error.what());
  }
  return "";
}

}  // namespace etl::test
