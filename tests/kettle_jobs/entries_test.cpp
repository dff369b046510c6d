#include "base/text.hpp"
#include "flow_files/zip_archive.hpp"
#include "job_rig.hpp"
#include "transfer/rig/servers.hpp"

namespace etl::test {
namespace {

using Entries = JobRig;
using ::testing::StartsWith;

Lines with(Lines options, const Lines& more) {
  options.insert(options.begin(), more.begin(), more.end());
  return options;
}

TEST_F(Entries, ConditionsGiveKettlesVerdicts) {
  folder.write(".kettle/kettle.properties", "S=abc\nN=10\nD=2024-06-01\nB=yes\n");
  folder.write("d/a.txt", "12345");
  folder.write("d/sub/b.csv", "12345");
  sql("CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1), (2)");
  const auto of = [](const char* name, const char* type, const Lines& more) {
    return with({"valuetype=variable", fmt::format("variablename={}", name), fmt::format("fieldtype={}", type)}, more);
  };
  const std::vector<std::tuple<const char*, Lines, const char*>> cases{
      {"SIMPLE_EVAL", of("${S}", "string", {"comparevalue=abc"}), "true"},
      {"SIMPLE_EVAL", of("S", "string", {"successcondition=notstatwith", "comparevalue=a"}), "false"},
      {"SIMPLE_EVAL", of("S", "string", {"successcondition=notendwith", "comparevalue=a"}), "true"},
      {"SIMPLE_EVAL", of("S", "string", {"successcondition=regexp", "comparevalue=b"}), "false"},
      {"SIMPLE_EVAL", of("S", "string", {"successcondition=inlist", "comparevalue=x, abc"}), "true"},
      {"SIMPLE_EVAL", of("NONE", "string", {"successwhenvarset=Y"}), "false"},
      {"SIMPLE_EVAL", of("N", "number", {"successnumbercondition=greater", "comparevalue=9"}), "true"},
      {"SIMPLE_EVAL", of("N", "number", {"successnumbercondition=smaller", "comparevalue=10.0"}), "false"},
      {"SIMPLE_EVAL", of("N", "number", {"successnumbercondition=between", "minvalue=1", "maxvalue=10"}), "true"},
      {"SIMPLE_EVAL", of("S", "number", {"comparevalue=1"}), "error"},
      {"SIMPLE_EVAL",
       of("D", "datetime", {"mask=yyyy-MM-dd", "successnumbercondition=smallequal", "comparevalue=2024-5-31"}),
       "false"},
      {"SIMPLE_EVAL", of("B", "boolean", {"successbooleancondition=true"}), "true"},
      {"EVAL", {"script=errors == 0 && rows.size() == 0 && parent_job.getVariable('N') == '10'"}, "true"},
      {"EVAL", {"script=lines_read"}, "false"},
      {"EVAL", {"script=nothing()"}, "error"},
      {"FILES_EXIST", {fields({{"name=d/a.txt"}, {"name=d/none"}})}, "false"},
      {"FOLDER_IS_EMPTY", {"foldername=d", "specify_wildcard=Y", "wildcard=.*csv"}, "true"},
      {"FOLDER_IS_EMPTY", {"foldername=d", "specify_wildcard=Y", "wildcard=.*csv", "include_subfolders=Y"}, "false"},
      {"FILE_COMPARE", {"filename1=d/a.txt", "filename2=d/sub/b.csv"}, "true"},
      {"FILE_COMPARE", {"filename1=d/a.txt", "filename2=main.kjb"}, "false"},
      {"EVAL_FILES_METRICS", {"comparevalue=10", fields({{"source_filefolder=d", "include_subFolders=Y"}})}, "true"},
      {"WAIT_FOR_FILE", {"filename=d/a.txt"}, "true"},
      {"WAIT_FOR_FILE", {"filename=none", "maximum_timeout=1"}, "false"},
      {"CREATE_FOLDER", {"foldername=d", "fail_of_folder_exists=Y"}, "false"},
      {"DELETE_FILE", {"filename=none", "fail_if_file_not_exists=Y"}, "false"},
      {"FILE_EXISTS", {"filename=C:\\none"}, "error"},
      {"TABLE_EXISTS", {"connection=warehouse", "tablename=t"}, "true"},
      {"TABLE_EXISTS", {"connection=warehouse", "tablename=none"}, "false"},
      {"COLUMNS_EXIST", {"connection=warehouse", "tablename=t", fields({{"name=N"}})}, "true"},
      {"COLUMNS_EXIST", {"connection=warehouse", "tablename=t", fields({{"name=m"}})}, "error"},
      {"CHECK_DB_CONNECTIONS", {"connections/connection/name=none"}, "error"},
      {"EVAL_TABLE_CONTENT",
       {"connection=warehouse", "tablename=t", "success_condition=rows_count_greater", "limit=2"},
       "false"},
      {"WAIT_FOR_SQL",
       {"connection=warehouse", "tablename=t", "success_condition=rows_count_greater_equal", "rows_count_value=2"},
       "true"},
      {"TRUNCATE_TABLES", {"connection=warehouse", fields({{"name=t"}})}, "true"},
      {"EVAL_TABLE_CONTENT", {"connection=warehouse", "tablename=t", "limit=0"}, "true"}};
  for (const auto& [type, options, expected] : cases)
    EXPECT_THAT(verdict(type, options), StartsWith(expected)) << type << " " << join(options, " ");
}

TEST_F(Entries, SqlCommitsEachStatementAndPassesRowsOn) {
  write_file(home.settings_file(),
             R"({"kettle": {"connections": {"HIS库": "warehouse"}, "paths": {"D:\\etl": "files"}}})");
  folder.write("files/a.sql",
               "\xEF\xBB\xBF"
               "CREATE TABLE t (s TEXT);\r\n-- a;\r\nINSERT INTO t VALUES ('${Internal.Job.Name};');\r\noops");
  EXPECT_THAT(
      verdict("SQL", {"connection=his库", "sqlfromfile=T", "sqlfilename=d:\\ETL\\a.sql", "useVariableSubstitution=T"}),
      HasSubstr("line 4: "));
  EXPECT_EQ(outcome(job({entry("q", "EVAL_TABLE_CONTENT",
                               {"connection=warehouse", "is_custom_sql=Y", "custom_sql=SELECT s FROM t;", "limit=1",
                                "add_rows_result=Y"}),
                         entry("js", "EVAL", {"script=rows[0].getString('S', '') == 'main;'"}),
                         says("say", "$1", {"arg_from_previous=Y"})})),
            "main;");
}

TEST_F(Entries, FilesAreCopiedMovedAndDeleted) {
  folder.write("a/1.txt", "1");
  folder.write("a/sub/2.txt", "2");
  folder.write("a/3.csv", "3");
  folder.write("b/1.txt", "old");
  const auto from_a = [](const char* target) {
    return fields({{"source_filefolder=EMPTY_SOURCE_URL-0-a", fmt::format("destination_filefolder={}", target),
                    "wildcard=.*\\.txt"}});
  };
  EXPECT_THAT(verdict("COPY_FILES", {from_a("none")}), HasSubstr("there is no folder"));
  EXPECT_EQ(verdict("COPY_FILES", {"include_subfolders=Y", from_a("b")}), "true");
  EXPECT_EQ(under("b"), "1.txt=old sub/2.txt=2");
  EXPECT_THAT(verdict("MOVE_FILES", {"iffileexists=fail", from_a("b")}), HasSubstr("1.txt exists"));
  EXPECT_EQ(verdict("MOVE_FILES", {"iffileexists=overwrite_file", from_a("b")}), "true");
  EXPECT_EQ(under("a") + " | " + under("b"), "3.csv=3 sub/2.txt=2 | 1.txt=1 sub/2.txt=2");
  EXPECT_EQ(verdict("COPY_MOVE_RESULT_FILENAMES",
                    {"action=move", "destination_folder=c", "CreateDestinationFolder=Y", "SpecifyFormat=Y",
                     "date_time_format='_x'", "AddDateBeforeExtension=Y"},
                    {entry("add", "ADD_RESULT_FILENAMES", {"include_subfolders=Y", fields({{"name=a"}})}),
                     entry("drop", "DELETE_RESULT_FILENAMES", {"specify_wildcard=Y", "wildcard=2.*"})}),
            "true");
  const std::string append =
      entry("w", "WRITE_TO_FILE", {"filename=c/w", "content=话", "encoding=GBK", "appendFile=Y"});
  EXPECT_EQ(verdict("WRITE_TO_FILE", {"filename=c/w", "content=!", "appendFile=Y"},
                    {append, entry("n", "CREATE_FILE", {"filename=c/n/e"})}),
            "true");
  EXPECT_EQ(under("c"), "3_x.csv=3 n/e= w=\xBB\xB0!");
  EXPECT_EQ(verdict("DELETE_FILES", {fields({{"name=b", "filemask=.*txt"}})}), "true");
  EXPECT_THAT(verdict("DELETE_FOLDERS", {fields({{"name=c"}, {"name=${AUTO_HOME}/a/.."}})}),
              HasSubstr("it will not empty"));
  EXPECT_EQ(under("b") + under("c"), "sub/2.txt=2");
}

TEST_F(Entries, ArchivesArePackedAndUnpackedWithinTheirFolder) {
  folder.write("a/1.txt", "1");
  folder.write("a/sub/话.txt", "2");
  folder.write("a/3.log", "3");
  const Lines pack{"sourcedirectory=a", "zipfilename=z/a.zip", "createparentfolder=Y", "ifzipfileexists=3"};
  EXPECT_EQ(verdict("ZIP_FILE", with(pack, {"include_subfolders=Y", "wildcardexclude=.*log", "afterzip=1"})), "true");
  EXPECT_THAT(verdict("ZIP_FILE", pack), HasSubstr("a.zip exists"));
  EXPECT_EQ(under("a"), "3.log=3");
  EXPECT_EQ(verdict("ZIP_FILE", with(pack, {"ifzipfileexists=1"})), "true");
  folder.write("u/1.txt", "older");
  EXPECT_EQ(verdict("UNZIP", {"zipfilename=z", "targetdirectory=u", "iffileexists=OVERWRITE_ZIP_BIG", "afterunzip=1"}),
            "true");
  EXPECT_EQ(under("u") + under("z"), "1.txt=older 3.log=3 sub/话.txt=2");

  flow::write_zip(folder.path() / "bad.zip", {{"fine", "1"}, {"x\\../../outside", "2"}});
  EXPECT_THAT(verdict("UNZIP", {"zipfilename=bad.zip", "targetdirectory=v", "createfolder=Y"}),
              HasSubstr("outside the folder"));
  EXPECT_EQ(under("v"), "");
}

TEST_F(Entries, FtpAndFtpsGetPutAndDelete) {
  const Servers servers({"ftp", "ftps"});
  write_file(home.settings_file(), Json{{"kettle", {{"ca_file", servers.folder.path() / "tls.crt"}}}}.dump());
  const auto at = [&](const char* name, const Lines& more) {
    return with({"servername=127.0.0.1", fmt::format("port={}", servers.port(name)), "username=etl",
                 "password=Encrypted 2be98afc86ac88281a559bd75cd93a2df", "connection_type=AUTH_TLS_FTP_CONNECTION",
                 "ftpdirectory=out"},
                more);
  };
  servers.offer("out/a.dat", "a\n");
  servers.offer("out/b.dat", "b");
  servers.offer("out/c.txt", "c");
  folder.write("in/b.dat", "old");
  EXPECT_EQ(verdict("FTP", at("ftp", {"targetdirectory=in", "wildcard=.*dat", "binary=N", "only_new=Y", "active=Y",
                                      "movefiles=Y", "movetodirectory=done", "createmovefolder=Y"})),
            "true");
  EXPECT_EQ(verdict("FTPS_GET", at("ftps", {"targetdirectory=in", "wildcard=c.*", "remove=Y"})), "true");
  EXPECT_EQ(under("in"), "a.dat=a\n b.dat=old c.txt=c");
  EXPECT_EQ(verdict("FTPS_PUT", at("ftps", {"localDirectory=in", "only_new=Y", "remove=Y"})), "true");
  EXPECT_EQ(verdict("FTP_DELETE", at("ftp", {"protocol=FTP", "wildcard=[ad].*"})), "true");
  EXPECT_EQ(contents(servers.served() / "out") + " | " + under("in"), "b.dat=b c.txt=c done/a.dat=a\n | b.dat=old");
  EXPECT_EQ(verdict("FTP_PUT", at("ftp", {"localDirectory=in"})), "true");
  EXPECT_EQ(read_file(servers.served() / "out/b.dat"), "old");
  servers.folder.write("listing", "../x.dat\r\n");
  EXPECT_THAT(verdict("FTP", at("ftp", {"targetdirectory=in"})), HasSubstr("is refused"));
}

TEST_F(Entries, SftpChecksTheHostKey) {
  const Servers servers({"sftp"});
  if (servers.finds_account_locked()) GTEST_SKIP() << kLockedAccount;
  const Lines at{"servername=127.0.0.1",
                 fmt::format("serverport={}", servers.port("sftp")),
                 "username=" + own_user_name(),
                 "usekeyfilename=Y",
                 "keyfilename=" + (servers.folder.path() / "user_key").native(),
                 "sftpdirectory=" + (servers.served() / "up").native()};
  folder.write("a/1.txt", "1");
  const Lines put = with(at, {"localdirectory=a", "createRemoteFolder=Y", "aftersftpput=move", "destinationfolder=sent",
                              "createdestinationfolder=Y"});
  folder.write("etc/known_hosts", "");
  EXPECT_THAT(verdict("SFTPPUT", put), HasSubstr("etc/known_hosts"));
  folder.write("etc/known_hosts", servers.known_host());
  EXPECT_EQ(verdict("SFTP", with(at, {"targetdirectory=back", "createtargetfolder=Y"}), {entry("put", "SFTPPUT", put)}),
            "true");
  EXPECT_EQ(under("a") + under("sent") + under("back"), "1.txt=11.txt=1");
}

TEST_F(Entries, HttpFetchesWhatMailThenSends) {
  const Servers servers({"http", "smtp"});
  servers.offer("secret 1.csv", "rates");
  const std::string fetch = entry("get", "HTTP",
                                  {"url=" + servers.origin("http") + "/secret 1.csv", "username=etl",
                                   "password=open sesame", "targetfilename=in/r.csv"});
  EXPECT_EQ(
      verdict("MAIL",
              {"server=127.0.0.1", fmt::format("port={}", servers.port("smtp")), "replyto=etl@example.com",
               "replytoname=夜间, batch", "destination=a@example.com b@example.com",
               "subject=${Internal.Job.Name} 完成", "comment=Hello", "include_files=Y", "filetypes/filetype=GENERAL"},
              {fetch}),
      "true");
  const Json mail = servers.mails().at(0);
  EXPECT_EQ(mail["recipients"], Json({"a@example.com", "b@example.com"}));
  EXPECT_EQ(mail["From"], "\"夜间, batch\" <etl@example.com>");
  EXPECT_EQ(mail["Subject"], "main 完成");
  EXPECT_THAT(mail["text"].get<std::string>(), ::testing::AllOf(StartsWith("Hello"), HasSubstr("get: true")));
  EXPECT_EQ(mail["files"], Json({{"r.csv", "rates"}}));
  EXPECT_THAT(verdict("HTTP", {"url=" + servers.origin("http") + "/none", "targetfilename=in/r.csv"}),
              HasSubstr("status 404"));
  EXPECT_EQ(verdict("HTTP", {"url=" + servers.origin("http") + "/up", "uploadfilename=in/r.csv",
                             "targetfilename=in/r.csv", "file_appended=Y"}),
            "true");
  EXPECT_EQ(under("in") + " " + read_file(servers.served() / "up"), "r.csv=ratesthanks rates");
  EXPECT_EQ(verdict("WEBSERVICE_AVAILABLE", {"url=" + servers.origin("http") + "/none"}), "false");
}

}  // namespace
}  // namespace etl::test
