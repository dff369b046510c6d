#include <fcntl.h>
#include <pty.h>
#include <unistd.h>

#include "data/support/step_rig.hpp"

namespace etl::test {
namespace {

class DataCommands : public StepRig {
 protected:
  Launch launch(Lines words) const {
    words.insert(words.begin(), install_prefix() / "bin/etlctl");
    return {.argv = words, .environment = {{"AUTO_HOME", home.root()}}, .folder = folder.path()};
  }
  Finished etlctl(const Lines& words, std::string_view input = {}) const { return run_program(launch(words), input); }

  std::string on_terminal(const Lines& words) const {
    int ours = 0;
    int theirs = 0;
    if (::openpty(&ours, &theirs, nullptr, nullptr, nullptr) != 0) fail_errno("no terminal");
    const Fd screen(ours);
    Launch command = launch(words);
    command.descriptors = {{1, theirs}, {2, theirs}};
    const pid_t pid = spawn(command);
    ::close(theirs);
    std::string shown;
    for (char byte = 0; ::read(screen.get(), &byte, 1) == 1;) shown += byte == '\r' ? "" : std::string{byte};
    wait_for(pid);
    return shown;
  }
};

TEST_F(DataCommands, SqlPrintsPlainlyForScriptsAndAsATableForPeople) {
  sql("CREATE TABLE t (name TEXT, fee DECIMAL(9,2), id BIGINT); INSERT INTO t VALUES ('王伟', 1.5, 9007199254740993), "
      "(NULL, 12, 7)");
  EXPECT_EQ(etlctl({"sql", "SELECT * FROM t"}).out, "王伟|1.50|9007199254740993\n|12.00|7\n");
  EXPECT_EQ(
      Json::parse(etlctl({"sql", "SELECT * FROM t", "--json"}).out),
      Json::parse(
          R"([{"name": "王伟", "fee": "1.50", "id": "9007199254740993"}, {"name": null, "fee": "12.00", "id": 7}])"));
  EXPECT_EQ(on_terminal({"sql", "SELECT name, fee FROM t"}),
            "name    fee\n----  -----\n王伟   1.50\nNULL  12.00\n(2 rows)\n");
  EXPECT_EQ(etlctl({"sql", "-", "--date", "20240601", "--param", "N=it's"}, "SELECT ${TXDATE-1d}, ${N}").out,
            "2024-05-31|it's\n");
}

TEST_F(DataCommands, SeveralStatementsAreAllOrNothing) {
  const Finished failed = etlctl({"sql", "CREATE TABLE t (id INT);\nSELECT \"missing\" FROM t"});
  EXPECT_EQ(failed.exit_code, 1);
  EXPECT_THAT(failed.err, ::testing::ContainsRegex("line 2: .*no such column"));
  EXPECT_EQ(rows("SELECT name FROM sqlite_master"), Lines{});
  EXPECT_EQ(etlctl({"sql", "VACUUM"}).exit_code, 0);
  EXPECT_EQ(etlctl({"sql", "/* only connect */"}).exit_code, 0);
}

TEST_F(DataCommands, LoadAppendsByDefaultAndKeepsNoLedger) {
  sql("CREATE TABLE t (id INT, v TEXT)");
  folder.write("a.dat", "1;\xAB\x7C\nx;\n");
  const Lines words{"load", "a.dat", "--table", "t", "--encoding", "gbk", "--delimiter", ";"};
  const Finished refused = etlctl(words);
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_THAT(refused.err, HasSubstr("a.dat line 2, column id"));
  Lines tolerant = words;
  tolerant.insert(tolerant.end(), {"--max-rejects", "1", "--json"});
  for (int run = 0; run < 2; ++run) {
    const Json report = Json::parse(etlctl(tolerant).out);
    EXPECT_EQ(report["inserted"], 1);
    EXPECT_THAT(read_file(report["rejects_file"].get<std::string>()), HasSubstr(R"("record":"x;")"));
  }
  EXPECT_EQ(rows("SELECT * FROM t"), (Lines{"1|珅", "1|珅"}));
  EXPECT_EQ(rows("SELECT name FROM sqlite_master"), Lines{"t"});
  EXPECT_EQ(etlctl({"load", "a.dat", "--table", "t", "--mode", "replaec"}).exit_code, 2);
}

TEST_F(DataCommands, LoadShowsProgressOnlyOnATerminal) {
  sql("CREATE TABLE t (id INT)");
  folder.write("a.dat", "1\n2\n");
  EXPECT_THAT(on_terminal({"load", "a.dat", "--table", "t"}), HasSubstr("100%  2 rows"));
  EXPECT_THAT(etlctl({"load", "a.dat", "--table", "t"}).err, Not(HasSubstr("%")));
}

TEST_F(DataCommands, CreateProposesTypesThatLoseNothing) {
  folder.write(
      "a.csv",
      "id,area,fee,day,at,Long "
      "No,empty\n1,0755,1.5,2024-06-01,2024-06-01,12345678901234567890,\n-2,10,20.25,,2024-06-01 10:00:00,1,\n");
  Lines words{"load", "a.csv", "--table", "t", "--format", "csv", "--header", "--create", "--dry-run"};
  EXPECT_EQ(
      etlctl(words).out,
      "CREATE TABLE \"t\" (\n  \"id\" BIGINT,\n  \"area\" VARCHAR(16),\n  \"fee\" DECIMAL(18,2),\n  \"day\" DATE,\n"
      "  \"at\" TIMESTAMP,\n  \"Long No\" VARCHAR(64),\n  \"empty\" TEXT\n);\n");
  EXPECT_EQ(rows("SELECT name FROM sqlite_master"), Lines{});
  words.pop_back();
  EXPECT_EQ(etlctl(words).out, "2 read, 2 inserted\n");
  EXPECT_EQ(rows("SELECT area, fee, \"Long No\" FROM t"), (Lines{"0755|1.50|12345678901234567890", "10|20.25|1"}));
}

TEST_F(DataCommands, OdbcNeedsNoHomeAndADsnIsFollowed) {
  folder.write("a.dat", "1|\n2|b\n");
  folder.write("odbc.ini", fmt::format("[dw]\nDriver = SQLite3\nDatabase = {}/dw.db\n", folder.path().native()));
  const auto homeless = [&](const Lines& words) {
    Launch command = launch(words);
    command.environment = {{"AUTO_HOME", ""}, {"ODBCINI", folder.path() / "odbc.ini"}};
    return run_program(command);
  };
  EXPECT_EQ(homeless({"load", "a.dat", "--table", "t", "--create", "--odbc", "DSN=dw"}).out, "2 read, 2 inserted\n");
  const Finished listed =
      homeless({"sql", "SELECT c1, c2 FROM t", "--odbc", "Driver=SQLite3;Database=dw.db;PWD=s3cret"});
  EXPECT_EQ(listed.out, "1|\n2|b\n");
  EXPECT_THAT(listed.err, HasSubstr("ETL_PASSWORD"));
}

}  // namespace
}  // namespace etl::test
