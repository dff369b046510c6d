#include "flow_script/script_engine.hpp"

#include <csignal>

#include "expression/faults.hpp"
#include "flow/files/reading.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::flow {
namespace {

void cancel_an_endless_script() {
  data::cancel_on_signals();
  ScriptEngine engine;
  engine.define("cancel", [](auto /*given*/) { return ::kill(::getpid(), SIGTERM) == 0; });
  try {
    engine.run("cancel(); while (true) try { while (true); } catch (error) {}", "script");
  } catch (const RowError&) {
    std::_Exit(1);
  } catch (const Error&) {
    std::_Exit(data::is_cancelled() ? 0 : 2);
  }
}

// A cancellation is for good, so it gets a process of its own.
TEST(ScriptEngine, ACancelledRunStopsAnEndlessLoopThatCatchesEverything) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(cancel_an_endless_script(), testing::ExitedWithCode(0), "");
}

TEST(ScriptEngine, MemoryAndDepthAreLimited) {
  ScriptEngine engine;
  EXPECT_THAT([&] { engine.run("(function f() { return 1 + f(); })()", "script"); }, fails_with("callstack limit"));
  EXPECT_THAT([&] { engine.run("var all = []; while (true) all.push(new Uint8Array(1e8));", "script"); },
              fails_with("its limit of 256 MiB"));
}

TEST(ScriptEngine, ErrorsCrossInBothDirections) {
  ScriptEngine engine;
  engine.define("refuse", [](auto given) -> ScriptValue { fail("no {}", text_of(given[0])); });
  EXPECT_EQ(text_of(engine.run("try { refuse(1); } catch (error) { error.message }", "script")), "no 1");
  EXPECT_THAT([&] { engine.run("1;\nrefuse('way')", "mine"); }, fails_with("mine line 2: Error: no way"));
  EXPECT_THAT(ScriptEngine::syntax_error("\n\nvar = 1", "mine").value_or(""), testing::HasSubstr("line 3"));
}

TEST(ScriptEngine, CharactersBeyondSixteenBitsAreTwoHalves) {
  ScriptEngine engine;
  engine.set("text", std::string("a😀한"));
  EXPECT_EQ(text_of(engine.run("text.length + text.slice(1) + (text[1] + text[2] === '😀')", "script")), "4😀한true");
  EXPECT_THAT([&] { engine.run("text.slice(0, 2)", "script"); }, fails_with("half of a character"));
}

}  // namespace
}  // namespace etl::flow
