// One test for each row of the intake table in docs/deliveries.md, and for the ways files really arrive.

#include <fcntl.h>
#include <gmock/gmock.h>

#include <csignal>

#include "base/text.hpp"
#include "model/zone.hpp"
#include "rig/live_site.hpp"

namespace etl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

constexpr const char* kDate = "2024-06-03";
constexpr const char* kControl = "dir.S20240603";

// The job appends each delivery's bytes to one file, so the test sees what ran, and how often.
class Intake : public testing::Test {
 protected:
  explicit Intake(const std::string& settings = "{}") : site(settings) {}

  void start(const std::string& job = R"("source": "S")", const std::string& first_step = "") {
    site.apply(fmt::format(
        R"({{"name": "A", {}, "steps": [{}{{"command": ["sh", "-c", "cat /dev/null ${{FILES}} >> seen"]}}]}})", job,
        first_step.empty() ? "" : first_step + ","));
    site.up();
  }
  std::string seen() const { return read_file(site.home().root() / "seen"); }
  fs::path in_receive(const std::string& name) const { return site.home().area(Area::Receive) / name; }
  bool waits_because(const std::string& reason) const {
    return eventually([&] { return site.why("A", kDate).find(reason) != std::string::npos; });
  }

  LiveSite site;
};

class IntakeWithShortGrace : public Intake {
 protected:
  IntakeWithShortGrace() : Intake(R"({"grace": "300ms"})") {}
};

// Nothing here may pass by the settle time running out.
class IntakeWithLongSettle : public Intake {
 protected:
  IntakeWithLongSettle() : Intake(R"({"settle": "10m"})") {}
};

TEST_F(IntakeWithLongSettle, ARenamedControlFileIsTakenAtOnceAndArchivedWithItsData) {
  start();
  site.drop("a.dat",
            "\xEF\xBB\xBF"
            "1\r\n2");
  site.drop(kControl,
            "\xEF\xBB\xBF"
            "a.dat\t7\t2\r\n\r\n");
  EXPECT_EQ(site.wait("A", kDate), 0);
  EXPECT_THAT(site.files(Area::Complete),
              ElementsAre(testing::Key("T_A_20240603.dir"), testing::Key("a.dat"), testing::Key(kControl)));
  for (const Area area : {Area::Receive, Area::Queue, Area::Process}) EXPECT_TRUE(fs::is_empty(site.home().area(area)));
}

TEST_F(IntakeWithLongSettle, WhatMayStillGrowWaitsWithoutHoldingUpOtherSources) {
  start(R"("source": ["S", "UNSIZED", "READY"])");
  write_file(in_receive(kControl), "");
  site.drop("u.dat", "u");
  site.drop("dir.UNSIZED20240603", "u.dat\n");
  site.deliver("READY", kDate, "r.dat", "r");
  ASSERT_TRUE(site.arrives(Area::Complete, "r.dat"));
  EXPECT_TRUE(waits_because("source S: its control file may still be being written"));
  EXPECT_TRUE(waits_because("source UNSIZED: u.dat has no stated size"));
}

TEST_F(Intake, AllThreeNameFormsWorkTogetherAndAnEmptyControlFileRunsTheJob) {
  start();
  const Date today = Zone::named("").day_of(wall_clock());
  site.drop("DUNDEFINED0101", "data that only looks like a control file");
  int back = 2;
  for (const std::string& name :
       {"dir.s" + (today - 2).compact(), "DIR.S." + (today - 1).compact(), "Ds" + today.compact().substr(4)}) {
    site.drop(name, "");
    EXPECT_EQ(site.wait("A", (today - back--).iso()), 0) << name;
  }
  EXPECT_THAT(site.files(Area::Receive), ElementsAre(testing::Key("DUNDEFINED0101")));
}

TEST_F(Intake, AnUndefinedSourceGoesToUnknownAndCanBeAcceptedOnceItIsDefined) {
  start(R"("source": "OTHER")");
  site.deliver("S", kDate, "a.dat", "1\n");
  EXPECT_EQ(site.reason(Area::Unknown, kControl), "no job has the source S\n");
  EXPECT_THAT(site.events("unknown"), SizeIs(1));
  site.apply(R"({"name": "A", "source": "S", "steps": [{"command": ["true"]}]})");
  site.ctl({"accept", kControl});
  EXPECT_EQ(site.wait("A", kDate), 0);
  EXPECT_THAT(site.files(Area::Unknown), SizeIs(0));
}

TEST_F(Intake, ShortDataWaitsWithTheReasonAndThenRunsOnce) {
  start();
  write_file(in_receive("a.dat"), std::string(40, 'x'));
  site.drop(kControl, "a.dat 100\n");
  ASSERT_TRUE(waits_because("waits for source S: a.dat has 40 of 100 bytes"));
  site.deliver("S", "2024-06-04", "b.dat", "later");
  ASSERT_TRUE(eventually([&] { return site.why("A", "2024-06-04").find("an older delivery") != std::string::npos; }));
  write_all(open_file(in_receive("a.dat"), O_WRONLY | O_APPEND).get(), std::string(60, 'y'), "a.dat");
  EXPECT_EQ(site.wait("A", "2024-06-04"), 0);
  EXPECT_EQ(seen(), std::string(40, 'x') + std::string(60, 'y') + "later");
  EXPECT_THAT(site.events("waiting"), SizeIs(1));
}

TEST_F(Intake, AControlFileStillEmptyOrHalfWrittenWaitsForItsWriter) {
  start();
  site.drop("a.dat", "a\n");
  site.drop("b.dat", "b\n");
  {
    const Fd control = open_file(in_receive(kControl), O_WRONLY | O_CREAT);
    ASSERT_TRUE(waits_because("still open for writing"));
    write_all(control.get(), "a.dat 2\n", kControl);
    ASSERT_TRUE(waits_because("may still be being written"));
    ASSERT_TRUE(waits_because("still open for writing"));
    write_all(control.get(), "b.dat 2\n", kControl);
  }
  EXPECT_EQ(site.wait("A", kDate), 0);
  EXPECT_EQ(seen(), "a\nb\n");
}

TEST_F(IntakeWithShortGrace, DataThatStopsComingIsCorruptAndAStrayFileRaisesAnEvent) {
  start();
  site.drop("stray.dat", "nobody lists me");
  site.drop("a.dat", "1234");
  site.drop(kControl, "a.dat 10\nb.dat 1\n");
  EXPECT_THAT(site.reason(Area::Corrupt, kControl),
              HasSubstr("a.dat has 4 of 10 bytes, and nothing has changed for 300ms"));
  EXPECT_EQ(site.files(Area::Corrupt).count("a.dat"), 1U);
  EXPECT_THAT(site.try_ctl({"accept", kControl}).err, HasSubstr("lacks a.dat"));
  ASSERT_TRUE(eventually([&] { return !site.events("unclaimed").empty(); }));
  EXPECT_THAT(site.events("unclaimed"), ElementsAre(HasSubstr("stray.dat")));
}

TEST_F(Intake, WrongFiguresAndUnsafeNamesAreCorrupt) {
  start();
  const fs::path outside = site.scratch().write("home/DATA/outside", "1\n");
  site.drop("long.dat", "12345");
  site.drop("two.dat", "1\n2\n");
  fs::create_symlink(outside, in_receive("link.dat"));
  const std::vector<std::pair<const char*, const char*>> cases{
      {"long.dat 4", "long.dat has 5 bytes, but the control file states 4"},
      {"two.dat 4 3", "two.dat has 2 records, but the control file states 3"},
      {"../outside 2", R"("../outside" names a folder)"},
      {"link.dat 2", "link.dat is a symlink"}};
  Date date = Date::parse(kDate);
  for (const auto& [line, reason] : cases) {
    const std::string control = "dir.S" + (++date).compact();
    site.drop(control, line);
    EXPECT_THAT(site.reason(Area::Corrupt, control), HasSubstr(reason));
  }
  EXPECT_EQ(read_file(outside), "1\n");
  EXPECT_THAT(site.events("corrupt"), SizeIs(4));
  EXPECT_THAT(site.json({"status"}), SizeIs(0));
  EXPECT_THAT(site.why("A", "2024-06-04"), HasSubstr("went to fail/corrupt: long.dat has 5 bytes"));
}

TEST_F(Intake, TheSameAgainIsADuplicateAndNewContentAfterADoneRunNeedsAccepting) {
  start();
  site.deliver("S", kDate, "a.dat", "1\n");
  ASSERT_EQ(site.wait("A", kDate), 0);
  site.deliver("S", kDate, "a.dat", "1\n");
  EXPECT_THAT(site.reason(Area::Duplicate, kControl), HasSubstr("same source, date and content"));
  site.deliver("S", kDate, "a.dat", "2\n");
  ASSERT_TRUE(site.arrives(Area::Duplicate, kControl, 2));
  EXPECT_THAT(site.events("correction"), SizeIs(1));
  EXPECT_EQ(seen(), "1\n");

  site.ctl({"accept", "S", "--date", kDate});
  EXPECT_EQ(site.wait("A", kDate), 0);
  EXPECT_EQ(seen(), "1\n2\n");
  EXPECT_EQ(read_file(site.files(Area::Complete).find("a.dat")->second), "2\n");
  EXPECT_EQ(site.files(Area::Duplicate).count("a.dat"), 2U);
}

TEST_F(Intake, ACorrectionWaitsForTheRunningAttemptAndReplacesItsDeliveryIfItFails) {
  const Gate gate(site);
  start(R"("source": "S")", gate.step());
  site.deliver("S", kDate, "a.dat", "bad\n");
  ASSERT_TRUE(gate.entered());
  EXPECT_EQ(read_file(site.home().area(Area::Process) / "a.dat"), "bad\n");
  site.deliver("S", kDate, "a.dat", "good\n");
  ASSERT_TRUE(eventually([&] { return site.ctl({"arriving"}).find("it is a correction") != std::string::npos; }));
  gate.open(1);
  gate.open(0);
  EXPECT_EQ(site.wait("A", kDate), 0);
  EXPECT_EQ(seen(), "good\n");
  EXPECT_THAT(site.reason(Area::Duplicate, kControl), HasSubstr("replaced by a correction"));
  EXPECT_EQ(read_file(site.files(Area::Duplicate).find("a.dat")->second), "bad\n");
  EXPECT_THAT(site.files(Area::Error), SizeIs(0));
}

TEST_F(Intake, ACorrectionReplacesADeliveryThatHasNotStarted) {
  start();
  site.ctl({"hold", "T.A"});
  site.deliver("S", kDate, "a.dat", "old\n");
  ASSERT_TRUE(site.arrives(Area::Queue, "a.dat"));
  site.deliver("S", kDate, "a.dat", "new\n");
  ASSERT_TRUE(site.arrives(Area::Duplicate, "a.dat"));
  site.ctl({"release", "T.A"});
  EXPECT_EQ(site.wait("A", kDate), 0);
  EXPECT_EQ(seen(), "new\n");
}

TEST_F(Intake, DatesThatShouldNotRunAreBypassed) {
  start(R"("source": "S", "frequency": "weekdays")");
  site.drop(kControl, "");
  ASSERT_EQ(site.wait("A", kDate), 0);
  const std::vector<std::pair<const char*, const char*>> cases{{"dir.S20240230", "20240230 is not a possible date"},
                                                               {"dir.S21990101", "is after tomorrow"},
                                                               {"dir.S20240608", "not due on 2024-06-08"},
                                                               {"dir.S20240531", "older than 2024-06-03"}};
  for (const auto& [control, reason] : cases) {
    site.drop(control, "");
    EXPECT_THAT(site.reason(Area::Bypass, control), HasSubstr(reason));
  }
  site.ctl({"accept", "dir.S20240531"});
  EXPECT_EQ(site.wait("A", "2024-05-31"), 0);
}

TEST_F(Intake, YesterdaysFilesUnderANewDateAreADuplicateUnlessTheSourceRepeats) {
  start(R"("source": ["S", {"name": "R", "repeats": true}], "order": "any")");
  for (const char* date : {kDate, "2024-06-04"}) {
    site.deliver("S", date, "s.dat", "s");
    site.deliver("R", date, "r.dat", "r");
  }
  EXPECT_THAT(site.reason(Area::Duplicate, "dir.S20240604"), HasSubstr("as s.dat for 2024-06-03"));
  EXPECT_TRUE(site.arrives(Area::Complete, "r.dat", 2));
}

TEST_F(Intake, NamesThatAreNotUtf8OrLookLikeShellSyntaxStayNames) {
  start();
  for (const auto& [date, name] :
       std::map<std::string, std::string>{{kDate, "\xBB\xB0\xB5\xA5.dat"}, {"2024-06-04", "$(touch${IFS}owned);'x"}}) {
    site.deliver("S", date, name, date);
    EXPECT_EQ(site.wait("A", date), 0);
    EXPECT_EQ(site.files(Area::Complete).count(name), 1U);
  }
  EXPECT_EQ(seen(), "2024-06-032024-06-04");
  EXPECT_FALSE(fs::exists(site.home().root() / "owned"));
}

TEST_F(Intake, MoreFilesThanInotifyHoldsAreEachTakenOnce) {
  constexpr int kDeliveries = 200;
  start(R"("source": "S", "order": "any")");
  const pid_t receiver = site.pid_of("etlrecv");
  ::kill(receiver, SIGSTOP);
  // Each gives several notifications, which fills the queue before the deliveries come.
  const std::int64_t queue = parse_integer(trim(read_file("/proc/sys/fs/inotify/max_queued_events"))).value();
  for (std::int64_t i = 0; i < queue / 3; ++i) {
    write_file(in_receive("noise"), "x");
    fs::remove(in_receive("noise"));
  }
  std::string expected;
  const Date first = Date::parse(kDate);
  for (Date date = first; date < first + kDeliveries; ++date) {
    site.deliver("S", date.iso(), date.compact(), date.compact());
    expected += date.compact();
  }
  ::kill(receiver, SIGCONT);
  EXPECT_EQ(site.wait("A", (first + (kDeliveries - 1)).iso()), 0);
  EXPECT_EQ(seen(), expected);
}

TEST_F(Intake, WithTheMasterDownFilesJustWait) {
  site.apply(R"({"name": "A", "source": "S", "steps": [{"command": ["true"]}]})");
  site.ctl({"send", "S", site.scratch().write("a.dat", "1\n"), "--date", kDate});
  EXPECT_THAT(site.try_ctl({"send", "S", site.scratch().write("a.dat", "2\n"), "--date", "2024-06-04"}).err,
              HasSubstr("nothing was sent"));
  EXPECT_THAT(site.files(Area::Receive), SizeIs(2));
  site.up();
  EXPECT_EQ(site.wait("A", kDate), 0);
}

}  // namespace
}  // namespace etl::test
