#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <set>

#include "core/support/archive.h"
#include "core/wrappers/distinct/distinct_points.h"
#include "core/wrappers/distinct/known_points.h"
#include "core/wrappers/first_guess.h"
#include "core/wrappers/generational.h"
#include "core/wrappers/patience.h"
#include "core/wrappers/repeats/repeats.h"
#include "core/wrappers/restarts.h"
#include "tests/core/driver.h"

namespace natgrad {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using enum Convergence::Reason;

// What a Scripted optimizer does, and what it has been told.
struct Script {
  double stride = 1;  // It proposes 0, stride, 2 * stride and so on.
  size_t converge_after = SIZE_MAX;
  int proposals = 0;
  std::vector<double> values;
  std::vector<Ticket> withdrawn;
  std::optional<int64_t> budget;
  std::string adopted;
};

class Scripted final : public Optimizer {
 public:
  explicit Scripted(Script& script) : script_(script) {}

  std::optional<Point> Propose(Ticket /*ticket*/) override {
    if (Converged()) return std::nullopt;
    return Point{script_.stride * script_.proposals++};
  }
  void Observe(Ticket /*ticket*/, const Point& /*point*/, const Outcome& outcome) override {
    script_.values.push_back(outcome.value);
  }
  void Import(const Point& /*point*/, const Outcome& outcome) override {
    script_.values.push_back(outcome.value);
  }
  Preparation Prepare(int count) const override {
    return [count] { return std::to_string(count); };
  }
  void Adopt(std::string_view prepared) override { script_.adopted = prepared; }
  void Withdraw(Ticket ticket) override { script_.withdrawn.push_back(ticket); }
  void SetBudget(std::optional<int64_t> budget) override { script_.budget = budget; }
  int GenerationSize() const override { return 3; }
  std::optional<Convergence> Converged() const override {
    if (script_.values.size() < script_.converge_after) return std::nullopt;
    return Convergence{};
  }
  Distribution Describe() const override { return {.updates = std::ssize(script_.values)}; }
  void Transfer(Archive& /*archive*/) override {}

 private:
  Script& script_;
};

class WrapperTest : public testing::Test {
 protected:
  std::unique_ptr<Optimizer> Inner() { return std::make_unique<Scripted>(script_); }

  std::optional<Point> Ask() { return optimizer_->Propose(++ticket_); }

  // Returns how many of the values were asked for.
  int Evaluate(const std::vector<double>& values) {
    int count = 0;
    for (const double value : values) {
      const std::optional<Point> point = Ask();
      if (!point) break;
      optimizer_->Observe(ticket_, *point, {value});
      ++count;
    }
    return count;
  }

  // For how many points the script is asked to prepare, or "none".
  std::string Prepared(int count) {
    const Preparation preparation = optimizer_->Prepare(count);
    if (!preparation) return "none";
    optimizer_->Adopt(preparation());
    return script_.adopted;
  }

  Script script_;
  Options options_;
  OptionReader reader_{options_};
  std::unique_ptr<Optimizer> optimizer_;
  Ticket ticket_ = 0;
};

// Each run converges after two results.
class RestartsTest : public WrapperTest {
 protected:
  void Start() {
    optimizer_ = WithRestarts(
        [this](int restart, uint64_t seed) {
          EXPECT_EQ(restart, std::ssize(runs_));
          EXPECT_TRUE(seeds_.insert(seed).second);
          return std::make_unique<Scripted>(runs_.emplace_back(Script{.converge_after = 2}));
        },
        0, reader_);
  }

  std::deque<Script> runs_;
  std::set<uint64_t> seeds_;
};

TEST_F(RestartsTest, LateResultsDoNotReachTheNextRunButImportedOnesDo) {
  Start();
  const Point late = Ask().value();
  Evaluate({5, 4});
  optimizer_->Observe(1, late, {3});
  optimizer_->Import(late, {2});
  EXPECT_THAT(runs_.at(1).values, ElementsAre(2));
  EXPECT_EQ(optimizer_->Describe().restarts, 1);
  EXPECT_EQ(optimizer_->Describe().updates, 3);
}

TEST_F(RestartsTest, StopsAfterThreeRestartsWithoutRealGainUnlessThereIsABudget) {
  Start();
  EXPECT_EQ(Evaluate({9, 5, 9, 6, 9, 1e-13, 9, 1e-14, 9, 1e-15, 9, 0, 9, 9}), 12);
  EXPECT_EQ(optimizer_->Converged().value().reason, kConverged);
  optimizer_->SetBudget(40);
  EXPECT_EQ(runs_.back().budget, 28);
  EXPECT_EQ(Evaluate(std::vector(28, 9.0)), 28);
}

TEST_F(RestartsTest, GainsInTinyUnitsAreReal) {
  Start();
  EXPECT_EQ(Evaluate({9e-20, 8e-20, 1, 7e-20, 1, 6e-20, 1, 5e-20, 1, 4e-20}), 10);
}

TEST_F(RestartsTest, TheOptionSetsTheNumber) {
  options_["restarts"] = {1.0};
  Start();
  optimizer_->SetBudget(100);
  EXPECT_EQ(Evaluate({6, 5, 4, 3, 2, 1}), 4);
}

using DistinctPointsTest = WrapperTest;

TEST_F(DistinctPointsTest, RepeatsAreAnsweredWhenTheirTwinEndsAndThenFromMemory) {
  script_.stride = 0;
  optimizer_ = WithDistinctPoints(Inner(), {SpaceOf(Integer{0, 1e6})});
  optimizer_->SetBudget(10);
  EXPECT_EQ(Ask(), Point{0});
  EXPECT_EQ(Ask(), Point{1});
  EXPECT_THAT(script_.values, IsEmpty());
  optimizer_->Observe(1, {0}, {7});
  EXPECT_GT(script_.proposals, 1);
  EXPECT_EQ(script_.values, std::vector(script_.proposals, 7.0));
  EXPECT_GE(Ask().value()[0], 2);
  EXPECT_EQ(script_.values, std::vector(script_.proposals, 7.0));
  EXPECT_LT(script_.proposals, 50);
  EXPECT_EQ(script_.budget, script_.proposals + 7);
}

TEST_F(DistinctPointsTest, OnlyASpaceThatCanBeExhaustedOutlastsTheAlgorithm) {
  script_.converge_after = 1;
  optimizer_ = WithDistinctPoints(Inner(), {SpaceOf(Integer{0, 1999})});
  const std::vector values(3000, 1.0);
  EXPECT_EQ(Evaluate(values), 1);
  EXPECT_EQ(optimizer_->Converged().value().reason, kConverged);
  optimizer_->SetBudget(2000);
  EXPECT_EQ(Evaluate(values), 1999);
  EXPECT_EQ(optimizer_->Converged().value().reason, kExhausted);
}

TEST_F(DistinctPointsTest, AWithdrawnPointComesBackAfterTheSweepHasPassedIt) {
  script_.stride = 0;
  optimizer_ = WithDistinctPoints(Inner(), {SpaceOf(Integer{0, 499})});
  std::vector<Point> points;
  while (const std::optional<Point> point = Ask()) points.push_back(*point);
  ASSERT_EQ(points.size(), 500U);
  for (int ticket = 1; ticket < 500; ++ticket) optimizer_->Observe(ticket, points[ticket - 1], {1});
  optimizer_->Withdraw(500);
  EXPECT_FALSE(optimizer_->Converged());
  EXPECT_EQ(Ask(), points.back());
  optimizer_->Observe(ticket_, points.back(), {1});
  EXPECT_EQ(optimizer_->Converged().value().reason, kExhausted);
}

TEST_F(DistinctPointsTest, AContinuousSpaceIsRememberedInBoundedMemory) {
  optimizer_ = WithDistinctPoints(Inner(), {SpaceOf(Real{0, 1e9})});
  const std::vector values(2 * kRememberedPoints, 1.0);
  Evaluate(values);
  const size_t size = Archive::Size(*optimizer_);
  Evaluate(values);
  EXPECT_EQ(Archive::Size(*optimizer_), size);
  const int proposals = script_.proposals;
  script_.proposals -= 10;
  EXPECT_EQ(Ask(), Point{static_cast<double>(proposals)});
}

TEST_F(DistinctPointsTest, AnAlgorithmThatIsStuckOnOnePointCostsBoundedWork) {
  script_.stride = 0;
  optimizer_ = WithDistinctPoints(Inner(), {SpaceOf(Real{0, 1})});
  std::set<Point> points;
  for (int i = 0; i < 100; ++i) {
    const Point point = Ask().value();
    optimizer_->Observe(ticket_, point, {1});
    points.insert(point);
  }
  EXPECT_EQ(points.size(), 100U);
  EXPECT_LT(script_.proposals, 5000);
}

using PreparationTest = WrapperTest;

TEST_F(PreparationTest, TheFirstGuessNeedsNone) {
  optimizer_ = WithFirstGuess(Inner(), {SpaceOf(Real{0, 9}, {5})});
  EXPECT_EQ(Prepared(1), "none");
  EXPECT_EQ(Prepared(4), "3");
  Ask();
  EXPECT_EQ(Prepared(4), "4");
}

TEST_F(PreparationTest, AGenerationIsPreparedWholeAndOnce) {
  optimizer_ = WithGenerations(Inner(), /*noisy=*/false);
  EXPECT_EQ(Prepared(1), "3");
  Evaluate({1});
  EXPECT_EQ(Prepared(9), "none");
  Evaluate({2, 3});
  EXPECT_EQ(Prepared(9), "3");
}

TEST_F(PreparationTest, RepeatsNeedNone) {
  optimizer_ = WithRepeats(Inner(), {.space = SpaceOf(Real{0, 999}), .noisy = true});
  optimizer_->SetBudget(100);
  for (int asked = 0; asked < 100; ++asked) {
    const bool prepared = Prepared(1) == "1";
    const int proposals = script_.proposals;
    ASSERT_EQ(Evaluate({1.0 + asked % 7}), 1);
    EXPECT_EQ(prepared, script_.proposals > proposals) << asked;
  }
  EXPECT_LT(script_.proposals, 100);
}

using PatienceTest = WrapperTest;

TEST_F(PatienceTest, ALateResultThatDiffersTakesTheStopBack) {
  options_["patience"] = {3.0};
  optimizer_ = WithPatience(Inner(), SpaceOf(Real{0, 99}), reader_);
  for (int i = 0; i < 5; ++i) optimizer_->Import({0}, {1});
  const Point late = Ask().value();
  EXPECT_EQ(Evaluate({1, 1, 1, 1}), 3);
  EXPECT_EQ(optimizer_->Converged().value().message, "all 8 trials gave the same result");
  optimizer_->Observe(1, late, {2});
  EXPECT_EQ(Evaluate({1, 1, 1, 1}), 4);
}

TEST_F(PatienceTest, TheOptionAlsoStopsASearchThatHasABudget) {
  options_["patience"] = {3.0};
  optimizer_ = WithPatience(Inner(), SpaceOf(Real{0, 99}), reader_);
  optimizer_->SetBudget(10);
  EXPECT_EQ(Evaluate({1, 1, 1, 1}), 3);
}

using GenerationalTest = WrapperTest;

TEST_F(GenerationalTest, PassesResultsOnInOrderWhenAllAreIn) {
  optimizer_ = WithGenerations(Inner(), /*noisy=*/false);
  for (const double x : {0, 1, 2}) EXPECT_EQ(Ask(), Point{x});
  EXPECT_EQ(Ask(), std::nullopt);
  optimizer_->Observe(3, {2}, {30});
  optimizer_->Import({9}, {90});
  optimizer_->Observe(1, {0}, {10});
  EXPECT_THAT(script_.values, IsEmpty());
  optimizer_->Withdraw(2);
  EXPECT_THAT(script_.values, ElementsAre(10, 30, 90));
  EXPECT_THAT(script_.withdrawn, ElementsAre(2));
  EXPECT_EQ(Ask(), Point{3});
}

TEST_F(GenerationalTest, DoesNotHandOutAPointImportedAfterItWasDrawn) {
  optimizer_ = WithGenerations(Inner(), /*noisy=*/false);
  Evaluate({10});
  optimizer_->Import({1}, {20});
  Evaluate({30});
  EXPECT_THAT(script_.values, ElementsAre(10, 20, 30));
}

}  // namespace
}  // namespace natgrad
