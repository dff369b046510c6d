// Copies each row of t into u twice, by both ways of writing, and then ends as its option "then" says.

#include <csignal>
#include <etlauto/plugin.hpp>

namespace {

struct Doubler : etlauto::Plugin {
  static constexpr const char* kOptions[] = {"then", nullptr};

  static void check(etlauto::Step& step) { step.option("then"); }

  static void run(etlauto::Step& step) {
    step.query("SELECT id, v FROM t WHERE id > ?", {0}, [&](const etlauto::Row& row) {
      step.insert("u", {"id", "v"}, {{row[0], row[1]}});
      step.count("inserted",
                 1 + step.execute("INSERT INTO u VALUES (?, ?)", {-std::stoi(std::string(*row[0])), row[1]}));
    });
    const std::string then = step.option("then");
    if (then == "throw") throw std::runtime_error("asked to throw");
    if (then == "crash") std::raise(SIGKILL);
    if (then == "abort") {
      std::signal(SIGABRT, SIG_DFL);  // past a sanitizer's handler
      std::raise(SIGABRT);
    }
    if (then == "commit") step.execute("COMMIT");
    if (then != "swallow") return;
    try {
      step.execute("DELETE FROM missing");
    } catch (const std::runtime_error& error) {
      step.log(error.what());
    }
  }
};

}  // namespace

ETLAUTO_PLUGIN(Doubler)
