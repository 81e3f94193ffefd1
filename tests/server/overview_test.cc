#include "absl/strings/str_cat.h"
#include "server/spec/proto_time.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

using testing::ElementsAre;
using testing::IsNan;

class OverviewTest : public ServiceTest {
 protected:
  absl::StatusOr<v1::Overview> TryOverview(int first_variable) {
    return service_->GetOverview(
        Text{absl::StrCat("session_id: 's' first_variable: ", first_variable)});
  }
  v1::Overview Overview() { return Unwrap(TryOverview(0)); }
};

TEST_F(OverviewTest, ImprovementsCountResultsInTheOrderOfArrival) {
  Create(absl::StrCat(kPlane, "objectives { direction: DIRECTION_MAXIMIZE }"));
  EXPECT_TRUE(Overview().sample().ids().empty());
  Ask(6, "w");
  now_ += absl::Seconds(2);
  Tell(3, "failure: 'no'");
  Tell(2, "value: 1 constraints: 0");
  Tell(1, "value: 9 constraints: 1");
  now_ += absl::Seconds(3);
  ASSERT_THAT(TryTell("results { trial_id: 5 value: 2 constraints: -1 }"
                      "results { trial_id: 4 value: 0 constraints: -2 }"),
              IsOk());
  CrashAndRestart();

  const v1::Overview overview = Overview();
  const v1::Improvement first = Text{"results: 2 elapsed { seconds: 2 } trial_id: 2 value: 1"};
  const v1::Improvement second = Text{"results: 4 elapsed { seconds: 5 } trial_id: 5 value: 2"};
  EXPECT_THAT(overview.improvements(), ElementsAre(EqualsProto(first), EqualsProto(second)));
  EXPECT_THAT(overview.sample().values(), ElementsAre(9, 1, IsNan(), 0, 2, IsNan()));
  EXPECT_THAT(overview.sample().feasible(), ElementsAre(false, true, false, true, true, false));
  EXPECT_THAT(overview.sample().constraints(0).values(),
              ElementsAre(1, 0, IsNan(), -2, -1, IsNan()));
  ASSERT_EQ(overview.attempts_size(), 6);
  EXPECT_EQ(overview.attempts(3).worker(), "w");
  EXPECT_EQ(FromProto(overview.attempts(3).end_time()), now_);
  EXPECT_FALSE(overview.attempts(5).has_end_time());
}

TEST_F(OverviewTest, ALongSessionIsThinnedAndKeepsItsEnds) {
  constexpr int kTrials = 20'000;
  Create(absl::StrCat(kPlane, "algorithm: 'random'"));
  for (int told = 0; told < kTrials;) {
    v1::TellRequest request = Text{"session_id: 's'"};
    for (const v1::AskResponse asked = Ask(50); const v1::Trial& trial : asked.trials()) {
      v1::Result& result = *request.add_results();
      result.set_trial_id(trial.id());
      result.set_value(-++told);
    }
    ASSERT_THAT(service_->Tell(request), IsOk());
  }
  const v1::Overview overview = Overview();
  // 63 singly, 32 in each of 8 doublings, and 8 of the next.
  ASSERT_EQ(overview.improvements_size(), 63 + (8 * 32) + 8);
  EXPECT_EQ(overview.improvements(0).value(), -1);
  EXPECT_EQ(overview.improvements().rbegin()->value(), -kTrials);
  EXPECT_THAT(overview.moments_size(), testing::AllOf(testing::Gt(50), testing::Le(100)));
  EXPECT_GT(overview.moments().rbegin()->results(), kTrials * 15 / 16);
  EXPECT_EQ(overview.sample().ids_size(), 313);
  EXPECT_EQ(overview.sample().ids(2), 129);
  ASSERT_EQ(overview.attempts_size(), 300);
  EXPECT_EQ(overview.attempts(299).trial_id(), kTrials);
}

TEST_F(OverviewTest, TheLastMomentOfAStoppedSessionIsItsDistribution) {
  Create(absl::StrCat(kPlane, "algorithm: 'cma-es' seed: 1"), "max_evaluations: 203");
  Evaluate(203);
  const v1::Overview overview = Overview();
  const v1::Moment& last = *overview.moments().rbegin();
  const v1::Gaussian now = Unwrap(service_->GetDistribution(Text{"session_id: 's'"})).gaussian();
  EXPECT_EQ(last.results(), 203);
  EXPECT_EQ(last.step_size(), now.step_size());
  EXPECT_FLOAT_EQ(last.axis_lengths(1), now.axis_lengths(1));
  EXPECT_FLOAT_EQ(last.standard_deviations().at("x[1]"), now.standard_deviations(1));
  EXPECT_LT(last.axis_lengths(0), overview.moments(0).axis_lengths(0) / 10);
}

TEST_F(OverviewTest, ColumnsAreAWindowOnTheVariablesAndPutConstrainedMetricsFirst) {
  Create(
      "parameters { name: 'x' vector { size: 20 } } constraints { metric: 'z' upper: 1 }"
      "parameters { name: 'c' choice { options { text: 'p' } options { text: 'q' } } }");
  const v1::Trial trial = AskOne();
  Tell(1, "value: 1 metrics { key: 'a' value: 2 } metrics { key: 'z' value: 3 }");
  EXPECT_EQ(Overview().sample().variables_size(), 12);
  const v1::TrialSample sample = Unwrap(TryOverview(19)).sample();
  EXPECT_EQ(sample.variable_count(), 21);
  ASSERT_EQ(sample.variables_size(), 2);
  EXPECT_EQ(sample.variables(0).name(), "x[19]");
  EXPECT_THAT(sample.variables(0).values(), ElementsAre(trial.params().at("x").array().values(19)));
  EXPECT_THAT(sample.variables(1).values(), ElementsAre(trial.params().at("c").text() == "q"));
  const v1::Column constrained = Text{"name: 'z' values: 3"};
  const v1::Column other = Text{"name: 'a' values: 2"};
  EXPECT_THAT(sample.metrics(), ElementsAre(EqualsProto(constrained), EqualsProto(other)));
  EXPECT_THAT(TryOverview(21), IsFieldError("first_variable", "from 0 to 20"));
  EXPECT_THAT(TryOverview(-1), IsFieldError("first_variable", "from 0 to 20"));
}

}  // namespace
}  // namespace natgrad::server
