// Reading a curve from output that grows, and noticing a run that takes too long.
#include <cmath>
#include <fstream>
#include <random>

#include "absl/strings/str_cat.h"
#include "client/worker/progress/watch.h"
#include "tests/support/status_matchers.h"

namespace natgrad::worker {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

ProgressSource LogSource(const std::string& pattern) {
  return {Unwrap(ProgressPattern::Create(pattern))};
}

// A reader whose curve is text such as "1:0.5 2:0.25 ".
struct CurveText {
  explicit CurveText(ProgressSource place) : source(std::move(place)) {}

  ProgressSource source;
  std::string text;
  CurveReader reader{source, [this](CurvePoint point) {
                       absl::StrAppend(&text, point.step, ":", point.value, " ");
                     }};
};

// Also checks that it does not matter how the output is cut into pieces.
std::string CurveOf(const ProgressSource& source, const std::string& output) {
  CurveText whole(source);
  whole.reader.Consume(output);
  std::mt19937 random(1);
  for (const size_t longest : {1, 5, 30}) {
    CurveText cut(source);
    for (size_t start = 0, size = 0; start < output.size(); start += size) {
      size = 1 + random() % longest;
      cut.reader.Consume(output.substr(start, size));
    }
    EXPECT_EQ(cut.text, whole.text) << output;
  }
  return whole.text;
}

TEST(CurveReaderTest, TakesStepsInEitherOrderOrCountsThem) {
  EXPECT_EQ(CurveOf(LogSource(R"(i (\d+) f (\S+))"), "i 0 f 3\nother\ni 10 f 2\n"), "0:3 10:2 ");
  EXPECT_EQ(CurveOf(LogSource(R"(f (?P<value>\S+) t (\S+))"), "f 3 t 0.5\n"), "0.5:3 ");
  EXPECT_EQ(CurveOf(LogSource(R"(f (\S+) t (?P<step>\S+))"), "f 3 t 0.5\n"), "0.5:3 ");
  EXPECT_EQ(CurveOf(LogSource(R"(f (\S+))"), "f 3 f 2\nf oops\nf 1\n"), "1:3 2:2 4:1 ");
}

TEST(CurveReaderTest, ReadsWholeLinesWithAnyEnd) {
  EXPECT_EQ(CurveOf(LogSource(R"(^f\s+(\S+)$)"), "\uFEFFf 4\r\nf \x1b[1m3\x1b[0m\rf\n7\nf 2\nf 1"),
            "1:4 2:3 3:2 ");
}

TEST(CurveReaderTest, NeverTakesAFragmentOrAMissingValue) {
  EXPECT_EQ(CurveOf(LogSource(R"(i (\d+) f ([\d.]+))"), "i 1 f 1.5e-05\ni 2 f 2.5D+01\n"),
            "1:1.5e-05 2:25 ");
  EXPECT_EQ(CurveOf(LogSource(R"((\d+)s ([\d.]+))"), "1.5s 3\n2s 4\n"), "2:4 ");
  EXPECT_EQ(CurveOf(LogSource(R"(([\d.]+) dB)"), "-12.5 dB\n"), "");
  EXPECT_EQ(CurveOf(LogSource(R"(f=(\S+))"), "f=None,\nf=****\nf=2,\nf=NaN\nf=-inf\n"),
            "3:2 4:nan 5:-inf ");
}

TEST(CurveReaderTest, PassesOverStepsThatTheServerWouldNotTake) {
  EXPECT_EQ(CurveOf(LogSource(R"((\S+) (\S+))"), "-1 1\nnan 2\n5 3\n5 4\n4 5\ninf 6\n6 7\n"),
            "5:3 6:7 ");
}

TEST(CurveReaderTest, PassesOverALineThatIsTooLong) {
  CurveText curve(LogSource(R"(f (\d))"));
  curve.reader.Consume("f 1\nf 2" + std::string(3 * kMaxProgressLineBytes, ' ') + "f 3\nf 4\n");
  EXPECT_EQ(curve.text, "1:1 2:4 ");
}

TEST(CurveReaderTest, ReadsTablesAsProgramsWriteThem) {
  const ProgressSource source{ProgressColumns{.value = "drag", .step = "t"}};
  for (const char* table : {
           "t,drag\n1,2.5\n2,1.5\n",
           "\uFEFFsep=;\r\nT;Drag\r\ns;N\r\n1;2,5\r\n;\r\n2;1,5\r\n",
           "drag history\n\n# t  lift  drag\n1  0  2.5D0\n# restart\n2  0  1.5\nDone\n",
           "\"drag\"\t\"t\"\n2.5\t1\n\t1.5\n9\t1.7\t9\n\"drag\"\t\"t\"\n1.5\t2\n",
       }) {
    EXPECT_EQ(CurveOf(source, table), "1:2.5 2:1.5 ") << table;
  }
  EXPECT_EQ(CurveOf({ProgressColumns{.value = "drag"}}, "t,drag\n7,2.5\n8,1.5\n"), "1:2.5 2:1.5 ");
}

class GrowingFileTest : public ::testing::Test {
 protected:
  // Writes, and returns the measurements that are new.
  std::string After(std::ios::openmode mode, const std::string& text) {
    std::ofstream(path_, mode) << text;
    file_.ReadNew(curve_.reader, [] { return false; });
    return std::exchange(curve_.text, "");
  }

  const ScratchFolder folder_ = Unwrap(ScratchFolder::Create());
  const std::filesystem::path path_ = folder_.path() / "log";
  CurveText curve_{LogSource(R"((\d+) (\S+))")};
  GrowingFile file_{path_};
};

TEST_F(GrowingFileTest, FollowsAFileThatComesLateAndIsTruncatedAndReplaced) {
  EXPECT_TRUE(file_.ReadNew(curve_.reader, [] { return false; }));
  EXPECT_FALSE(file_.status().ok());
  EXPECT_EQ(After(std::ios::app, "1 9\n2 8"), "1:9 ");
  EXPECT_EQ(After(std::ios::app, ".5\n3 7"), "2:8.5 ");
  EXPECT_EQ(After(std::ios::trunc, "4 6\n"), "4:6 ");
  EXPECT_EQ(After(std::ios::trunc, "5 5\n"), "5:5 ");
  std::filesystem::remove(path_);
  EXPECT_EQ(After(std::ios::app, "6 4.25\n7 3\n"), "6:4.25 7:3 ");
  EXPECT_EQ(After(std::ios::app, ""), "");
}

TEST(BacklogTest, KeepsEvenlySpacedMeasurementsAndTheNewest) {
  Backlog backlog;
  for (int step = 0; step <= 100'001; ++step) backlog.Add({.step = static_cast<double>(step)});
  const std::vector<CurvePoint> points = backlog.Points();
  EXPECT_LE(points.size(), kMaxBacklog);
  for (size_t i = 0; i + 1 < points.size(); ++i) ASSERT_EQ(points[i].step, 16 * i);
  EXPECT_EQ(points.back().step, 100'001);
  backlog.RemoveThrough(100'000);
  EXPECT_EQ(backlog.Points().size(), 1);
}

TEST(LongRunsTest, NoticesATrialOnceAndOnlyAgainstEnoughFullRuns) {
  const auto now = std::chrono::steady_clock::now();
  LongRuns runs(absl::Hours(9));
  runs.Start(1, "trials/slow", now - std::chrono::hours(4));
  runs.Start(2, "trials/usual", now - std::chrono::hours(2));
  v1::Trial stopped;
  stopped.mutable_start_time()->set_seconds(1000);
  stopped.mutable_end_time()->set_seconds(4600);
  v1::Trial full = stopped;
  full.set_value(1);
  runs.NoteStored({stopped, full, full});
  EXPECT_THAT(runs.TakeNotices(), IsEmpty());
  runs.NoteFullRun(absl::Minutes(10));
  EXPECT_THAT(runs.TakeNotices(),
              ElementsAre(AllOf(HasSubstr("trial 1 has run for 4h"), HasSubstr("at most 1h)"),
                                HasSubstr("trials/slow"), HasSubstr("timeout ends it at 9h"))));
  EXPECT_THAT(runs.TakeNotices(), IsEmpty());

  // The stored hour may have been spent in a queue.
  runs.NoteFullRun(absl::Minutes(20));
  runs.NoteFullRun(absl::Minutes(15));
  EXPECT_THAT(runs.TakeNotices(),
              ElementsAre(AllOf(HasSubstr("trial 2 has run for 2h"), HasSubstr("at most 20m)"))));
}

TEST(WatchTest, DoesNotTakeRareLooksAtAFileForBufferedOutput) {
  const ScratchFolder folder = Unwrap(ScratchFolder::Create());
  const Simulator simulator{.progress = LogSource(R"(f (\S+))")};
  const v1::Trial trial;
  const Audience nobody;
  std::ofstream(folder.path() / "out") << "f 9\nf 8\n";
  for (const int minutes : {1, 30}) {
    Watch watch(simulator, trial, nobody);
    watch.Begin({.folder = folder.path(),
                 .output_file = folder.path() / "out",
                 .time = absl::Now() - absl::Hours(1),
                 .least_pause = absl::Minutes(minutes)});
    EXPECT_EQ(watch.Finish(ProcessResult::End::kExited, Event())->came_at_once, minutes == 1);
  }
}

TEST(WatchTest, ReadsARunOnAnotherMachineFromItsBeginningAndThroughARestart) {
  const ScratchFolder folder = Unwrap(ScratchFolder::Create());
  const RunStart start{.folder = folder.path(),
                       .output_file = folder.path() / "out",
                       .time = absl::Now() - absl::Hours(5)};
  const Simulator simulator{.progress = LogSource(R"(f (\S+))")};
  const v1::Trial trial;
  const Audience nobody;
  Watch watch(simulator, trial, nobody);
  std::ofstream(*start.output_file) << "f 9\nf 8\n";
  watch.Begin(start);
  watch.Suspend();
  std::ofstream(*start.output_file) << "f 9\nf 8\nf 7";
  watch.Begin(start);
  EXPECT_EQ(watch.Finish(ProcessResult::End::kExited, Event())->tally.measurements, 3);

  v1::Result result;
  watch.Complete(result);
  EXPECT_TRUE(result.has_stopped_early() && !result.stopped_early());
  ASSERT_EQ(result.measurements_size(), 3);
  EXPECT_EQ(result.measurements(2).step(), 3);
  EXPECT_EQ(result.measurements(2).value(), 7);
}

}  // namespace
}  // namespace natgrad::worker
