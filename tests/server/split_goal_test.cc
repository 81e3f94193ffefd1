#include "server/spec/results/split_goal.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/str_cat.h"
#include "core/support/random.h"
#include "server/spec/results/verdict.h"
#include "server/spec/spec.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

// A session with one parameter x, and the derived value "d" of the metrics a, b and c.
class SplitSession {
 public:
  SplitSession(const std::string& formula, const std::string& goal)
      : spec_(Unwrap(
            CompleteSpec(Text{absl::StrCat("parameters { name: 'x' real { lower: 0 upper: 1 } } ",
                                           "derived { key: 'd' value: '", formula, "' } ", goal)},
                         1))),
        codec_(Unwrap(SpaceCodec::Create(spec_))),
        split_(Goal(spec_), codec_.space()) {}

  v1::Trial Judge(double a, double b, double c) const {
    v1::Result result = Text{"metrics { key: 'value' value: 1 } constraints: -7"};
    for (const auto& [name, number] : {std::pair("a", a), {"b", b}, {"c", c}}) {
      (*result.mutable_metrics())[name] = number;
    }
    ToldLengths lengths;
    return Unwrap(JudgeResult(Goal(spec_), codec_, {0.5}, result, lengths)).trial;
  }

  Outcome OutcomeOf(const v1::Trial& trial) const { return split_.OutcomeOf(trial, {0.5}); }
  Outcome OutcomeOf(double a, double b, double c) const { return OutcomeOf(Judge(a, b, c)); }

 private:
  v1::Spec spec_;
  SpaceCodec codec_;
  SplitGoal split_;
};

TEST(SplitGoalTest, ALimitIsSplitOnlyOnTheSideWhereEveryPieceMustHold) {
  const SplitSession session("max(a, b, c)", "constraints { metric: 'd' lower: 1 upper: 10 }");
  const Outcome outcome = session.OutcomeOf(2, 5, 3);
  EXPECT_THAT(outcome.constraints, UnorderedElementsAre(-7, 1 - 5, 2 - 10, 5 - 10, 3 - 10));
  EXPECT_THAT(outcome.pieces, ElementsAre());
}

TEST(SplitGoalTest, TheWorstCornerOfAMaximizedObjectiveGivesNegatedPieces) {
  const SplitSession session("min(a, b, c) + x",
                             "objectives { metric: 'd' direction: DIRECTION_MAXIMIZE }");
  const Outcome outcome = session.OutcomeOf(2, 5, 3);
  EXPECT_EQ(outcome.value, -2.5);
  EXPECT_THAT(outcome.pieces, UnorderedElementsAre(-2.5, -5.5, -3.5));
}

TEST(SplitGoalTest, ASmoothObjectiveHasNoPieces) {
  const SplitSession session("a * b", "objectives { metric: 'd' }");
  EXPECT_THAT(session.OutcomeOf(2, 5, 3).pieces, ElementsAre());
}

TEST(SplitGoalTest, APieceWithoutAFiniteValueDoesNotReachTheOptimizer) {
  const SplitSession session("max(a, log(b), c)", "objectives { metric: 'd' }");
  EXPECT_THAT(session.OutcomeOf(2, 0, 3).pieces, UnorderedElementsAre(2, 2, 3));
}

// Tenths make many results land within a rounding error of the limits.
TEST(SplitGoalTest, ThePiecesAreFeasibleExactlyWhenTheTrialIs) {
  for (const char* formula : {"max(a, b) - min(b, c) + 0.1", "(abs(a - b) + max(b, c)) / 3",
                              "0.1 * max(a + c, 3 * b) + min(a, c)"}) {
    SCOPED_TRACE(formula);
    const SplitSession session(
        formula, "objectives { metric: 'd' } constraints { metric: 'd' lower: 0.2 upper: 0.3 }");
    const size_t count = session.OutcomeOf(0, 0, 0).constraints.size();
    Random random(1);
    int feasible = 0;
    for (int i = 0; i < 500; ++i) {
      const auto tenth = [&random] { return 0.1 * random.Below(8); };
      const v1::Trial trial = session.Judge(tenth(), tenth(), tenth());
      const Outcome outcome = session.OutcomeOf(trial);
      ASSERT_EQ(outcome.feasible(), trial.feasible());
      ASSERT_EQ(outcome.constraints.size(), count);
      ASSERT_EQ(std::ranges::max(outcome.pieces), trial.value());
      feasible += trial.feasible() ? 1 : 0;
    }
    EXPECT_GT(feasible, 10);
  }
}

}  // namespace
}  // namespace natgrad::server
