#include "core/gaussian/cma_es.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <numbers>

#include "core/gaussian/run/in_flight_counter.h"
#include "core/registry.h"
#include "core/support/archive.h"
#include "core/support/random.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::Lt;
using ::testing::Pointwise;

// NaN stands for a failure.
using Objective = std::function<double(const Point&)>;

constexpr int kNever = std::numeric_limits<int>::max();

double Sphere(const Point& x) {
  double sum = 0;
  for (const double element : x) sum += (element - 1) * (element - 1);
  return sum;
}

// Of condition 1e6. A reflection turns its axes away from the coordinates.
double Ellipsoid(const Point& x) {
  const int n = x.size();
  double along = 0;
  for (int i = 0; i < n; ++i) along += (x[i] - 1) * (i + 1) * 6 / (n * (n + 1.0) * (2 * n + 1));
  double sum = 0;
  for (int i = 0; i < n; ++i) {
    sum += std::pow(1e6, i / (n - 1.0)) * std::pow(x[i] - 1 - 2 * along * (i + 1), 2);
  }
  return sum;
}

double Rastrigin(const Point& x) {
  double sum = Sphere(x);
  for (const double element : x) sum += 10 - 10 * std::cos(2 * std::numbers::pi * element);
  return sum;
}

std::vector<Parameter> Free(int size) { return {{"x", Vector{.size = size, .scale = {2}}, {-2}}}; }

std::vector<Parameter> Box(int size, double lower, double upper) {
  return {{"x", Vector{.size = size, .lower = {lower}, .upper = {upper}}}};
}

class Search {
 public:
  Search(std::vector<Parameter> parameters, Objective objective, uint64_t seed = 1,
         Options options = {})
      : problem_{.space = Unwrap(Space::Create(std::move(parameters))),
                 .seed = seed,
                 .options = std::move(options)},
        objective_(std::move(objective)),
        optimizer_(Unwrap(MakeOptimizer("cma-es", problem_))) {}

  Optimizer* operator->() const { return optimizer_.get(); }
  const Space& space() const { return problem_.space; }

  Ticket Ask() {
    ++ticket_;
    points_.push_back(optimizer_->Propose(ticket_).value());
    return ticket_;
  }

  double Tell(Ticket ticket) { return Observe(ticket, points_[ticket - 1]); }
  void Import(const Point& point) { optimizer_->Import(point, OutcomeOf(objective_(point))); }

  // The number of evaluations until one is at most `target`, or kNever.
  int RunTo(double target, int limit) {
    for (int count = 1; count <= limit && !optimizer_->Converged(); ++count) {
      if (Tell(Ask()) <= target) return count;
    }
    return kNever;
  }

  void Run(int count) { RunTo(-std::numeric_limits<double>::infinity(), count); }

  // The simulated time until a result is at most `target`, with lognormal times of mean 1.
  double RunFleetTo(double target, int workers, double time_limit) {
    Random random(problem_.seed);
    std::multimap<double, Ticket> running;
    for (double now = 0; now < time_limit;) {
      while (running.size() < workers)
        running.emplace(now + std::exp(random.Normal() - 0.5), Ask());
      const auto finished = running.extract(running.begin());
      now = finished.key();
      if (Tell(finished.mapped()) <= target) return now;
    }
    return kNever;
  }

  void SaveAndRestore() {
    const std::string saved = Archive::Save(*optimizer_);
    optimizer_ = Unwrap(MakeOptimizer("cma-es", problem_));
    ASSERT_THAT(Archive::Restore(saved, *optimizer_), IsOk());
  }

  const std::vector<Point>& points() const { return points_; }

 private:
  static Outcome OutcomeOf(double value) {
    return std::isnan(value) ? Outcome::Failure() : Outcome{value};
  }

  double Observe(Ticket ticket, const Point& point) {
    const double value = objective_(point);
    optimizer_->Observe(ticket, point, OutcomeOf(value));
    return value;
  }

  Problem problem_;
  Objective objective_;
  std::unique_ptr<Optimizer> optimizer_;
  Ticket ticket_ = 0;
  std::vector<Point> points_;
};

TEST(CmaEsTest, EvaluationCounts) {
  EXPECT_LT(Search(Free(1), Sphere).RunTo(1e-8, 1000), 200);
  EXPECT_LT(Search(Free(10), Sphere).RunTo(1e-8, 5000), 1550);
  EXPECT_LT(Search(Free(10), Ellipsoid).RunTo(1e-8, 10'000), 4300);
  // Here the factor lags several generations behind.
  EXPECT_LT(Search(Free(100), Sphere).RunTo(1e-8, 20'000), 12'000);
}

TEST(CmaEsTest, NegativeWeightsSaveEvaluations) {
  EXPECT_LT(1.15 * Search(Free(10), Ellipsoid).RunTo(1e-8, 10'000),
            Search(Free(10), Ellipsoid, 1, {{"active", {false}}}).RunTo(1e-8, 10'000));
}

TEST(CmaEsTest, DiagonalDecodingHalvesTheEvaluationsOnASeparableObjective) {
  const auto objective = [](const Point& x) {
    double sum = 0;
    for (int i = 0; i < x.size(); ++i) sum += std::pow(2, i) * x[i] * x[i];
    return sum;
  };
  EXPECT_LT(2 * Search(Free(20), objective).RunTo(1e-8, 20'000),
            Search(Free(20), objective, 1, {{"diagonal", {false}}}).RunTo(1e-8, 20'000));
}

TEST(CmaEsTest, RestartsWithTwiceThePopulationFindTheGlobalOptimum) {
  Search search(Box(4, -5, 5), Rastrigin);
  search->SetBudget(100'000);
  EXPECT_NE(search.RunTo(1e-8, 100'000), kNever);
  const Distribution distribution = search->Describe();
  EXPECT_GT(distribution.restarts, 0);
  EXPECT_EQ(distribution.population, 8 << distribution.restarts);
}

TEST(CmaEsTest, MonotoneChangesOfTheObjectiveChangeNoPointNorTheStop) {
  const Options one_run = {{"restarts", {0.0}}};
  Search plain(Free(3), Ellipsoid, 1, one_run);
  plain.Run(10'000);
  ASSERT_TRUE(plain->Converged());
  const std::function<double(double)> changes[] = {[](double f) { return 1e-200 * f; },
                                                   [](double f) { return 1e280 * std::sqrt(f); },
                                                   [](double f) { return std::log(f) - 1000; }};
  for (const auto& change : changes) {
    Search changed(Free(3), [&](const Point& x) { return change(Ellipsoid(x)); }, 1, one_run);
    changed.Run(10'000);
    EXPECT_TRUE(changed.points() == plain.points());
  }
}

TEST(CmaEsTest, StopsWhenRoundingHidesAllProgress) {
  Search search(Free(5), [](const Point& x) { return 1e9 + Sphere(x); }, 1, {{"restarts", {0.0}}});
  search.Run(2000);
  ASSERT_TRUE(search->Converged());
  EXPECT_THAT(*search->Describe().center, Each(DoubleNear(1, 0.01)));
}

TEST(CmaEsTest, AnObjectiveWithoutAMinimumGivesFinitePoints) {
  Search search(Free(2), [](const Point& x) { return x[0]; });
  search->SetBudget(20'000);
  search.Run(20'000);
  EXPECT_GT(search->Describe().restarts, 0);
  for (const Point& point : search.points()) ASSERT_TRUE(search.space().Contains(point));
}

TEST(CmaEsTest, ReachesAnOptimumOnTheBoundsAsFastAsOneInside) {
  const auto excess = [](const Point& x) { return Sphere(x) - 10; };
  EXPECT_LT(Search(Box(10, 2, 12), excess).RunTo(1e-8, 5000), 2200);
  EXPECT_LT(Search({{"x", Vector{.size = 10, .upper = {0}}}}, excess).RunTo(1e-8, 5000), 2200);
}

TEST(CmaEsTest, SolvesInNarrowAndInVastRanges) {
  for (const auto& range : {std::pair{1.0, 1 + 1e-9}, {-1e300, 1e300}, {1e-300, 2e-300}}) {
    const auto objective = [&](const Point& x) {
      const double share = (x[0] - range.first) / (range.second - range.first);
      return std::abs(share - 0.3) + (range.second - x[1]) / (range.second - range.first);
    };
    EXPECT_LT(Search(Box(2, range.first, range.second), objective).RunTo(1e-5, 2000), 700);
  }
}

TEST(CmaEsTest, SolvesAMixOfAllKinds) {
  const std::vector<Parameter> parameters = {
      {"real", Real{1e-3, 1e3, true}},
      {"vector", Vector{.size = 2}},
      {"integer", Integer{-20, 20}},
      {"count", Integer{1, 1000, true}},
      {"stepped", Real{.lower = 0, .upper = 5, .step = 0.25}},
      {"listed", Real{.lower = 1, .upper = 10, .values = {1, 2.2, 4.7, 10}}},
      {"ordinal", Ordinal{5}},
      {"spins", Spins{2}},
      {"bits", Bits{2}},
      {"choice", Choice{6}}};
  const auto objective = [](const Point& x) {
    const Point best = {2, 1, -1, 7, 3, 1.25, 4.7, 4, -1, 1, 1, 0};
    const Point option_costs = {1, 5, 9, 0, 9, 2};
    double sum = option_costs[static_cast<int>(x.back())];
    for (int i = 0; i < best.size(); ++i) sum += (x[i] - best[i]) * (x[i] - best[i]);
    return sum;
  };
  for (int seed = 1; seed <= 10; ++seed) {
    Search search(parameters, objective, seed, {{"restarts", {0.0}}});
    EXPECT_LT(search.RunTo(1e-8, 10'000), 5000) << seed;
  }
}

TEST(CmaEsTest, FindsTheOneGoodOptionOfALongList) {
  const auto objective = [](const Point& x) { return Sphere({x[0], x[1]}) + (x[2] == 17 ? 0 : 1); };
  for (int seed = 1; seed <= 5; ++seed) {
    Search search({Box(2, -5, 5)[0], {"choice", Choice{100}}}, objective, seed);
    EXPECT_LT(search.RunTo(1e-8, 10'000), 5000) << seed;
  }
}

TEST(CmaEsTest, ASettledChoiceKeepsItsOtherOptions) {
  Search search({Box(2, -5, 5)[0], {"choice", Choice{3}}}, Sphere);
  ASSERT_NE(search.RunTo(1e-12, 2000), kNever);
  const std::vector<double> probabilities = search->Describe().marginals.at(0).probabilities;
  EXPECT_THAT(probabilities, Pointwise(DoubleNear(0.005), {0.125 / 3, 1 - 0.25 / 3, 0.125 / 3}));
}

TEST(CmaEsTest, BitsDoNotFreeze) {
  for (int seed = 1; seed <= 3; ++seed) {
    Search search({{"bits", Bits{40}, {0}}}, Sphere, seed, {{"step_size", {1e-6}}});
    EXPECT_LT(search.RunTo(0, 5000), 1500) << seed;
  }
}

TEST(CmaEsTest, WidensUntilItLeavesACrashRegionOrAPlateau) {
  for (const double inside : {std::nan(""), 1e6}) {
    const auto objective = [=](const Point& x) { return x[0] < -1 ? inside : Sphere(x); };
    Search search(Free(4), objective, 1, {{"step_size", {0.02}}, {"restarts", {0.0}}});
    EXPECT_LT(search.RunTo(1e-8, 3000), 1200);
  }
}

TEST(CmaEsTest, UsesLateResultsSafely) {
  std::vector<double> times;
  for (int seed = 1; seed <= 5; ++seed) {
    Search search(Free(10), Ellipsoid, seed, {{"restarts", {0.0}}});
    times.push_back(search.RunFleetTo(1e-8, 40, 400));
    const Distribution distribution = search->Describe();
    EXPECT_NEAR(distribution.population, 30, 1);
    EXPECT_GT(distribution.results_used, 0.98 * search.points().size());
  }
  EXPECT_THAT(times, Each(Lt(170)));
}

TEST(CmaEsTest, ThePopulationFollowsThePointsInFlight) {
  Search search(Box(10, -5, 5), Sphere);
  for (int i = 0; i < 100; ++i) search.Ask();
  EXPECT_EQ(search->Describe().population, 50);
  for (Ticket ticket = 1; ticket <= 30; ++ticket) search->Withdraw(ticket);
  EXPECT_EQ(search->Describe().population, 39);
  for (Ticket ticket = 31; ticket <= 100; ++ticket) search.Tell(ticket);
  const Distribution distribution = search->Describe();
  EXPECT_EQ(distribution.updates, 1);
  EXPECT_EQ(distribution.results_used, 70);
  EXPECT_EQ(distribution.population, 10);
}

TEST(CmaEsTest, StalenessIsBounded) {
  for (const int updates : {kMaxStaleness, kMaxStaleness + 1}) {
    Search search(Box(10, -5, 5), Sphere);
    const Ticket slow = search.Ask();
    search.Run(10 * updates);
    search.Tell(slow);
    search.Run(9);
    EXPECT_EQ(search->Describe().updates, kMaxStaleness + 1);
  }
}

TEST(CmaEsTest, ALargeImportInAnyOrderLeavesTheSearchAtItsBestPoints) {
  Search earlier(Box(10, -50, 50), Sphere, 7);
  earlier.RunTo(1e-2, 5000);
  std::vector<Point> points = earlier.points();
  for (const int own_results : {0, 55}) {
    std::ranges::reverse(points);
    Search search(Box(10, -50, 50), Sphere);
    search.Run(own_results);
    for (const Point& point : points) search.Import(point);
    EXPECT_LT(Sphere(*search->Describe().center), 0.01);
    EXPECT_LT(search.RunTo(1e-8, 5000), 1000);
  }
}

TEST(CmaEsTest, FarBetterImportsDrawTheSearchOutOfALocalOptimum) {
  const auto two_basins = [](const Point& x) {
    return std::min(Sphere(x), 1 + Sphere({x[0] + 9, x[1] + 9}));
  };
  Search search({{"x", Vector{.size = 2, .scale = {0.1}}, {-8}}}, two_basins);
  search.Run(200);
  ASSERT_THAT(*search->Describe().center, Each(DoubleNear(-8, 0.01)));
  for (int i = 0; i < 20; ++i) search.Import({1.1 + 0.05 * i, 0.9});
  EXPECT_LT(search.RunTo(1e-8, 1000), 300);
}

TEST(CmaEsTest, PoorImportsChangeNothing) {
  Search undisturbed(Box(5, -5, 5), Sphere);
  Search disturbed(Box(5, -5, 5), Sphere);
  undisturbed.Run(600);
  disturbed.Run(300);
  Random random(1);
  for (int i = 0; i < 300; ++i) {
    for (int k = 0; k < 5; ++k) disturbed.Import(disturbed.space().Sample(random));
    disturbed.Run(1);
  }
  EXPECT_TRUE(disturbed.points() == undisturbed.points());
}

TEST(CmaEsTest, ResumesExactlyWithDeferredUpdatesFlightsAndImports) {
  const auto run = [](bool interrupt) {
    Search search(Box(120, -5, 5), Sphere);
    Random random(1);
    Ticket late = search.Ask();
    for (int i = 0; i < 400; ++i) {
      search.Tell(std::exchange(late, search.Ask()));
      if (i % 7 == 0) search.Import(search.space().Sample(random));
      if (interrupt && i % 13 == 0) search.SaveAndRestore();
    }
    return search.points();
  };
  EXPECT_TRUE(run(true) == run(false));
}

TEST(CmaEsTest, DescribesTheFreeVariablesUnderItsOptions) {
  Search search({{"fixed", Real{3, 3}}, {"choice", Choice{2}, {1}}, {"x", Vector{.size = 2}}},
                Sphere, 1, {{"population", {24.0}}, {"step_size", {0.25}}});
  const Distribution distribution = search->Describe();
  EXPECT_EQ(distribution.population, 24);
  EXPECT_EQ(distribution.center, (Point{3, 1, 0, 0}));
  EXPECT_EQ(distribution.marginals.at(0).probabilities, (std::vector{0.25, 0.75}));
  EXPECT_EQ(distribution.gaussian->variables, (std::vector{2, 3}));
  EXPECT_EQ(distribution.gaussian->standard_deviations, (std::vector{0.25, 0.25}));
}

// From a start on a bound, about half of the searches settle in a mirror image.
TEST(CmaEsTest, CorrelationsAreThoseOfTheValues) {
  const auto valley = [](const Point& x) {
    return 1e4 * std::pow(x[0] + x[1], 2) + std::pow(x[0] - x[1], 2);
  };
  for (int seed = 0; seed < 20; ++seed) {
    Search search({{"a", Real{-5, 5}, {5}}, {"b", Real{-5, 5}, {-5}}}, valley, seed);
    ASSERT_NE(search.RunTo(1e-9, 5000), kNever);
    EXPECT_THAT(search->Describe().gaussian->correlations,
                Pointwise(DoubleNear(0.1), {1.0, -1.0, -1.0, 1.0}))
        << seed;
  }
}

TEST(CmaEsTest, RefusesWhatItCannotDo) {
  const auto make = [](std::vector<Parameter> parameters, Options options = {}) {
    return MakeOptimizer("cma-es", {.space = Unwrap(Space::Create(std::move(parameters))),
                                    .options = std::move(options)});
  };
  EXPECT_THAT(make(Free(4001)), IsFieldError("algorithm", "at most 4000 dimensions"));
  std::vector<Parameter> choices(101, {"", Choice{10'000}});
  for (int i = 0; i < choices.size(); ++i) choices[i].name = "c" + std::to_string(i);
  EXPECT_THAT(make(choices), IsFieldError("algorithm", "at most 1000000 options"));
  EXPECT_THAT(make({Box(5000, 1, 1)[0], {"y", Real{0, 1}}}), IsOk());
  EXPECT_THAT(make(Free(2), {{"population", {1.0}}}), IsFieldError("options.population", ""));
  EXPECT_THAT(make(Free(2), {{"step_size", {0.0}}}), IsFieldError("options.step_size", ""));
}

}  // namespace
}  // namespace natgrad
