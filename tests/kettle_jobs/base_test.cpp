#include <random>

#include "job_rig.hpp"
#include "kettle_base/paths.hpp"
#include "kettle_base/variables.hpp"

namespace etl::test {
namespace {

using kettle::Element;
using kettle::Variables;

std::string refusal(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(KettleXml, ReadsOptionsAsKettleDoesAndNamesEveryObstacle) {
  const Element root = Element::parse(
      "<job><Sep> </Sep><on> y\n</on><n>x</n><f><a>1</a><a>&#x32;</a></f><mode>odd</mode></job>", "a.kjb");
  EXPECT_EQ(root.text("sep"), " ");
  EXPECT_TRUE(root.flag("on") && root.flag("absent", true) && !root.flag("n", true));
  EXPECT_EQ(root.integer("n", 7), 7);
  EXPECT_EQ(root.list("f/a").at(1).integer(""), 2);
  const Element labelled = root.labelled("entry \"E\"");
  labelled.choice("mode", {"plain"});
  for (int time = 0; time < 2; ++time) labelled.refuse_flag("on", "magic");
  EXPECT_EQ(root.obstacles(), (Lines{"entry \"E\": option mode = odd", "entry \"E\": magic (on)"}));
}

TEST(KettleXml, FollowsTheDeclaredEncodingAndRefusesWhatIsPastItsLimits) {
  const TempFolder folder;
  const auto name = [&](const std::string& bytes) { return Element::load(folder.write("a.kjb", bytes)).text("name"); };
  const auto refused = [&](const std::string& bytes) { return refusal([&] { name(bytes); }); };
  EXPECT_EQ(name("<?xml version='1.0' encoding='GBK'?>\r\n<job><name>\xBB\xB0\xB5\xA5</name></job>"), "话单");
  EXPECT_EQ(name("\xEF\xBB\xBF<?xml version='1.0' encoding='UTF-8'?><job><name>话单</name></job>"), "话单");
  EXPECT_THAT(refused("<job>\n<name>\xBB\xB0</name></job>"), HasSubstr("line 2 is not valid UTF-8"));
  EXPECT_THAT(refused("<job>\n\n<name></job>"), HasSubstr("line 3 is not well-formed"));
  EXPECT_THAT(refused("<!DOCTYPE job [<!ENTITY e 'x'>]><job>&e;</job>"), HasSubstr("entities"));
  std::string deep;
  for (int level = 0; level < 100000; ++level) deep += "<a>";
  for (int level = 0; level < 100000; ++level) deep += "</a>";
  EXPECT_THAT(refused(deep), HasSubstr("nested more than 100 deep"));
  EXPECT_THAT(refused(std::string(kettle::kLargestFile + 1, ' ')), HasSubstr("larger than the limit"));
}

TEST(KettleVariables, ExpandInKettlesOrderAndReachAsFarAsTheyAreTold) {
  const auto process =
      std::make_shared<Variables>(ParameterMap{{"A", "${B}!"}, {"B", "b"}, {"N", "A"}, {"LOOP", "${LOOP}"}});
  EXPECT_EQ(process->expand("${A} ${%%N%%} $[41,42] ${none} 50%% $[x] ${"), "b! b! AB ${none} 50%% $[x] ${");
  EXPECT_THAT(refusal([&] { process->expand("${LOOP}"); }), HasSubstr("LOOP is defined in terms of itself"));
  const auto outer = std::make_shared<Variables>(process);
  const auto inner = std::make_shared<Variables>(outer);
  inner->set("X", "1", kettle::Reach::Parent);
  inner->set("B", std::nullopt, kettle::Reach::Root);
  EXPECT_EQ(outer->expand("${X} ${B}") + process->expand(" ${X}"), "1 ${B} ${X}");
}

TEST(KettleVariables, PropertiesFollowJava) {
  EXPECT_EQ(kettle::parse_properties(
                "\xEF\xBB\xBF# c\r\na = 1 \r\nb:x\\\r\n   y\rc\\ d \\u8bdd\\ud83d\\ude00\\ \n! c\nw=D:\\\\x\ne", "p"),
            (ParameterMap{{"a", "1"}, {"b", "xy"}, {"c d", "话😀 "}, {"w", "D:\\x"}, {"e", ""}}));
  EXPECT_THAT(refusal([] { kettle::parse_properties("a=1\nb=C:\\users", "p"); }), HasSubstr("p: line 2: \\u must be"));
}

TEST(KettlePasswords, AreRevealed) {
  const Variables variables(ParameterMap{{"P", "Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde"}});
  EXPECT_EQ(kettle::reveal_password("${P}", variables), "password");
  EXPECT_EQ(kettle::reveal_password("Encrypted -1a5079185f7edf968cdf93909198df9e932547245ff0362d685beb54cf2c624221",
                                    variables),
            "密码 is long and then some more");
  EXPECT_EQ(kettle::reveal_password("Encrypted ", variables), "");
  EXPECT_EQ(kettle::reveal_password("plain", variables), "plain");
}

TEST(KettlePaths, AreMapped) {
  const std::map<std::string, fs::path> mapping{
      {"D:\\", "/d"}, {"d:/ETL/in", "/in"}, {"\\\\nas\\share", "/nas"}, {"/opt/x", "/x"}};
  const std::vector<std::pair<std::string, std::string>> cases{{"D:\\a\\b.txt", "/d/a/b.txt"},
                                                               {"file:///D:/etl/IN/a%20b", "/in/a b"},
                                                               {"D:/etl/input", "/d/etl/input"},
                                                               {"\\\\NAS\\share\\f", "/nas/f"},
                                                               {"file:////nas/share/f", "/nas/f"},
                                                               {"file:///tmp/a\\b", "/tmp/a/b"},
                                                               {"/opt/x/y", "/x/y"},
                                                               {"/opt/X/y", "/opt/X/y"},
                                                               {"100%25.txt", "100%25.txt"}};
  for (const auto& [name, path] : cases) EXPECT_EQ(kettle::map_path(name, mapping), path);
  EXPECT_THAT(refusal([&] { kettle::map_path("C:\\a", mapping); }), HasSubstr(R"({"paths": {"C:": )"));
  EXPECT_THAT(refusal([&] { kettle::map_path("ftp://u:sesame@h/a", mapping); }),
              ::testing::AllOf(HasSubstr("ftp:"), Not(HasSubstr("sesame"))));
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    std::string path = "/";
    for (int count = 0; count < 8; ++count) path += "a%25 #?:F"[random() % 9];
    EXPECT_EQ(kettle::map_path(kettle::file_uri(path + "z"), {}), path + "z");
  }
}

}  // namespace
}  // namespace etl::test
