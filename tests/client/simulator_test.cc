#include "base/status_macros.h"
#include "client/worker/evaluator.h"
#include "client/worker/input/inputs.h"
#include "tests/support/status_matchers.h"

namespace natgrad::worker {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// Runs a script, whose $0 is the trial's seed, for the last number that it prints.
Simulator Script(const std::string& script) {
  Simulator simulator{.program = "sh", .metrics = {{.name = "value"}}};
  simulator.spec.add_objectives()->set_metric("value");
  for (const std::string& word : {std::string("-c"), script, std::string("{{trial.seed}}")}) {
    simulator.arguments.push_back(Unwrap(Template::Parse(word, PlaceholderShapes({}))));
  }
  return simulator;
}

absl::StatusOr<v1::Result> RunOnce(const Simulator& simulator) {
  v1::Trial trial;
  trial.set_seed(42);
  const Event never;
  NATGRAD_ASSIGN_OR_RETURN(const Evaluation evaluation,
                           Evaluator(simulator, {}).Evaluate(trial, {never, never}));
  return evaluation.result;
}

double ValueOf(const Simulator& simulator) {
  const v1::Result result = Unwrap(RunOnce(simulator));
  EXPECT_EQ(result.failure(), "");
  return result.metrics().contains("value") ? result.metrics().at("value") : -1;
}

std::string FailureOf(const Simulator& simulator) { return Unwrap(RunOnce(simulator)).failure(); }

TEST(Simulator, ReadsStandardOutputAlone) { EXPECT_EQ(ValueOf(Script("echo $0; echo 1 >&2")), 42); }

TEST(Simulator, StartsInAnEmptyFolderWithNoInput) {
  EXPECT_EQ(ValueOf(Script("cat; ls -A | wc -l")), 0);
}

TEST(Simulator, ReadsAMetricFromAFile) {
  Simulator simulator = Script("echo 1; echo 2 > out.txt");
  simulator.metrics[0].source.file = "out.txt";
  EXPECT_EQ(ValueOf(simulator), 2);
  simulator.metrics[0].source.file = "other.txt";
  EXPECT_THAT(FailureOf(simulator), HasSubstr("other.txt: No such file"));
}

TEST(Simulator, FailsOnAnExitCodeWithTheEndOfBothStreams) {
  EXPECT_EQ(FailureOf(Script("echo 1; printf 'bad \\377' >&2; exit 3")),
            "exit code 3\nstandard output:\n1\nstandard error:\nbad ?");
}

TEST(Simulator, FailsOnACrash) {
  EXPECT_THAT(FailureOf(Script("echo 1; ulimit -c 0; kill -SEGV $$")),
              StartsWith("killed by signal 11"));
}

TEST(Simulator, IsInterruptedByAKillUnlessTheJobExplainsItsExitCode) {
  EXPECT_TRUE(Unwrap(RunOnce(Script("echo 1; kill -KILL $$"))).killed());
  Simulator simulator = Script("echo 1; exit 137");
  EXPECT_TRUE(Unwrap(RunOnce(simulator)).killed());
  simulator.fail.exit_codes = {137};
  EXPECT_THAT(FailureOf(simulator), StartsWith("exit code 137"));
}

TEST(Simulator, KeepsOnlyTheEndOfAFlood) {
  EXPECT_EQ(ValueOf(Script("yes word | head -c 40000000; echo 5")), 5);
  const std::string reason = FailureOf(Script("echo 5; yes word | head -c 40000000; echo end"));
  EXPECT_THAT(reason, AllOf(HasSubstr("in the last 8388608 bytes"), EndsWith("word\nend")));
  EXPECT_LT(reason.size(), 2000);
}

TEST(Simulator, DoesNotWaitForAChildThatHoldsItsOutputOpen) {
  EXPECT_EQ(ValueOf(Script("sleep 1000 & echo 6")), 6);
}

TEST(Simulator, TimesOutWhileItPrints) {
  Simulator simulator = Script("yes 1");
  simulator.timeout = absl::Milliseconds(50);
  EXPECT_THAT(FailureOf(simulator), StartsWith("timed out after 50ms"));
}

TEST(Simulator, ReportsAProgramThatCannotStart) {
  EXPECT_THAT(RunOnce({.program = "no-such-simulator"}),
              IsError(absl::StatusCode::kFailedPrecondition, "cannot start no-such-simulator"));
}

}  // namespace
}  // namespace natgrad::worker
