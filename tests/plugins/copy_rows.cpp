// A user's plugin, for timing the SDK: it copies the table t to u, by `insert` or by a statement for each row.

#include <etlauto/plugin.hpp>

struct CopyRows : etlauto::Plugin {
  static constexpr const char* kOptions[] = {"by", nullptr};

  static void run(etlauto::Step& step) {
    constexpr std::size_t kRowsAtOnce = 1000;
    const bool singly = step.option("by") == "execute";
    std::vector<std::vector<etlauto::Value>> rows;
    const auto flush = [&] { step.insert("u", {"id", "memo"}, std::exchange(rows, {})); };
    step.query("SELECT id, memo FROM t", {}, [&](const etlauto::Row& row) {
      if (singly) return void(step.execute("INSERT INTO u VALUES (?, ?)", {row[0], row[1]}));
      rows.push_back({row[0], row[1]});
      if (rows.size() == kRowsAtOnce) flush();
    });
    flush();
  }
};

ETLAUTO_PLUGIN(CopyRows)
