#include "core/stopping/referee.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "core/support/random.h"

namespace natgrad::stopping {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr int kSteps = 40;

struct Simulation {
  std::function<double(double step)> curve;
  int steps = kSteps;
  std::optional<double> value = {};  // Unset: the curve's end.
  bool feasible = true;
};
using Family = std::function<Simulation(Random&)>;

// Runs trials one after another, and checks what must hold for every stop.
class Study {
 public:
  explicit Study(RefereeSettings settings = {}) : referee_(settings) {}

  // Returns the step at which the run was stopped, or 0.
  int Run(const Simulation& run) {
    const double value = run.value ? *run.value : run.curve(run.steps);
    const bool wins = run.feasible && value < best_;
    ++trial_;
    wins_ += wins;
    steps_offered_ += run.steps;
    for (int step = 1; step <= run.steps; ++step) {
      ++steps_run_;
      referee_.Measure(trial_, {1.0 * step, run.curve(step)});
      if (!referee_.IsHopeless(trial_)) continue;
      guess_ = referee_.GuessValue(trial_);
      EXPECT_TRUE(!guess_ || (std::isfinite(*guess_) && *guess_ > best_));
      referee_.NoteStopped(trial_);
      lost_wins_ += wins;
      ++stops_;
      return step;
    }
    if (wins) best_ = value;
    referee_.NoteValue(trial_, value, run.feasible);
    return 0;
  }

  void RunMany(const Family& family, int count, uint64_t seed) {
    Random random(seed);
    for (int i = 0; i < count; ++i) Run(family(random));
  }

  // Begins another session, and keeps the counts.
  void Restart(RefereeSettings settings) {
    referee_ = Referee(settings);
    best_ = kInf;
  }

  int stops() const { return stops_; }
  double share_run() const { return 1.0 * steps_run_ / steps_offered_; }
  double share_of_wins_lost() const { return 1.0 * lost_wins_ / wins_; }
  std::optional<double> guess() const { return guess_; }

 private:
  Referee referee_;
  int64_t trial_ = 0;
  double best_ = kInf;
  std::optional<double> guess_;
  int wins_ = 0;
  int lost_wins_ = 0;
  int stops_ = 0;
  int steps_run_ = 0;
  int steps_offered_ = 0;
};

// Ten sessions of 50 trials.
Study Sessions(const Family& family, RefereeSettings settings = {}) {
  Study study;
  for (int seed = 1; seed <= 10; ++seed) {
    study.Restart(settings);
    study.RunMany(family, 50, seed);
  }
  return study;
}

Simulation Decay(double limit, double height = 1, double time = 8) {
  return {[=](double step) { return limit + height * std::exp(-step / time); }};
}

Simulation RandomDecay(Random& random) {
  const double limit = random.Uniform(1, 2);
  const double height = random.Uniform(1, 2);
  return Decay(limit, height, random.Uniform(4, 8));
}

Family Mapped(const std::function<double(double)>& map) {
  return [=](Random& random) {
    return Simulation{[map, run = RandomDecay(random)](double t) { return map(run.curve(t)); }};
  };
}

void ExpectSavesSafely(const char* name, const Family& family, double share_run,
                       RefereeSettings settings = {}) {
  const Study study = Sessions(family, settings);
  EXPECT_LT(study.share_run(), share_run) << name;
  EXPECT_LT(study.share_of_wins_lost(), settings.noisy ? 0.2 : 0.12) << name;
}

TEST(RefereeTest, SavesStepsAndKeepsWinnersWhateverTheValues) {
  ExpectSavesSafely("plain", RandomDecay, 0.5);
  ExpectSavesSafely("negative", Mapped([](double x) { return x - 10; }), 0.5);
  ExpectSavesSafely("either sign", Mapped([](double x) { return x - 1.3; }), 0.5);
  ExpectSavesSafely("decades", Mapped([](double x) { return std::pow(10, 20 * x - 50); }), 0.5);
  ExpectSavesSafely("offset", Mapped([](double x) { return 1e6 + x; }), 0.5);
  ExpectSavesSafely("huge", Mapped([](double x) { return DBL_MAX / 3 * (x - 1.5); }), 0.5);
  ExpectSavesSafely("ties", Mapped([](double x) { return std::round(10 * x); }), 0.6);
}

TEST(RefereeTest, SavesStepsAndKeepsWinnersWhateverTheShape) {
  const auto slow_starters_win = [](Random& random) {
    const double time = random.Uniform(1, 10);
    const double limit = 2 - 0.1 * time + random.Uniform(0, 0.3);
    return Decay(limit, 4 - limit, time);
  };
  ExpectSavesSafely("crossing", slow_starters_win, 0.7);
  const auto cumulative = [](Random& random) {
    const double early = random.Uniform(0, 5);
    const double rate = random.Uniform(0.1, 0.5);
    return Simulation{[=](double t) { return early * std::tanh(t / 3) + rate * t; }};
  };
  ExpectSavesSafely("cumulative", cumulative, 0.6);
  const auto oscillating = [](Random& random) {
    const double limit = random.Uniform(1, 2);
    const double pace = random.Uniform(0.5, 1.5);
    return Simulation{[=](double t) { return limit + 2 * std::cos(pace * t) * std::exp(-t / 7); }};
  };
  ExpectSavesSafely("oscillating", oscillating, 0.75);
  const auto overfitting = [](Random& random) {
    const double rate = random.Uniform(0.02, 0.4);
    const double limit = random.Uniform(1, 1.3);
    return Simulation{[=](double t) { return limit + std::exp(-rate * t) + 0.05 * rate * t; }};
  };
  ExpectSavesSafely("overfitting", overfitting, 0.75);
  const auto noisy = [](Random& random) {
    std::vector<double> noise(kSteps + 1);
    for (double& each : noise) each = 0.03 * random.Normal();
    return Simulation{[=, run = RandomDecay(random)](double t) { return run.curve(t) + noise[t]; }};
  };
  ExpectSavesSafely("noisy", noisy, 0.65, {.noisy = true});
  const auto any_length = [](Random& random) {
    Simulation run = RandomDecay(random);
    run.steps = 20 + random.Below(60);
    return run;
  };
  ExpectSavesSafely("lengths", any_length, 0.6);
  const auto warm_up = [](Random& random) {
    return Simulation{
        [run = RandomDecay(random)](double t) { return t < 6 ? kNan : run.curve(t); }};
  };
  ExpectSavesSafely("warm-up", warm_up, 0.6);
}

TEST(RefereeTest, LearnsHowAnotherQuantityRelatesToTheObjective) {
  for (const double factor : {-1.0, 300.0}) {
    const auto proxy = [=](Random& random) {
      const Simulation run = RandomDecay(random);
      return Simulation{.curve = [=](double t) { return factor * run.curve(t); },
                        .value = run.curve(kSteps)};
    };
    ExpectSavesSafely("proxy", proxy, 0.65);
  }
}

TEST(RefereeTest, StopsNothingIfCurvesPredictNothing) {
  const auto unrelated = [](Random& random) {
    Simulation run = RandomDecay(random);
    run.value = random.Uniform(1, 2);
    return run;
  };
  EXPECT_EQ(Sessions(unrelated).stops(), 0);
  const auto white_noise = [](Random& random) {
    std::vector<double> values(kSteps + 1);
    for (double& value : values) value = random.Normal();
    return Simulation{[=](double t) { return values[t]; }};
  };
  EXPECT_LE(Sessions(white_noise).stops(), 2);
  const auto alike_until_the_end = [](Random& random) {
    return Simulation{[value = random.Uniform()](double t) { return t < kSteps ? 5 : value; }};
  };
  EXPECT_EQ(Sessions(alike_until_the_end).stops(), 0);
  EXPECT_EQ(Sessions([](Random&) { return Decay(1); }).stops(), 0);
}

TEST(RefereeTest, NeverStopsNearTheEnd) {
  Study study;
  study.RunMany(RandomDecay, 20, 1);
  for (const double late : {1e3, kNan}) {
    const Simulation leader = Decay(0.5, 1.5, 6);
    EXPECT_EQ(study.Run({.curve = [=](double t) { return t < 34 ? leader.curve(t) : late; },
                         .value = 1.9}),
              0);
  }
}

TEST(RefereeTest, GuessesTheFinalValueOfParallelCurves) {
  Study study;
  for (const double limit : {-1.0, -1.2, -1.1, -1.4, -1.3}) study.Run(Decay(limit, 0.1));
  ASSERT_GT(study.Run(Decay(-1.15, 0.1)), 0);
  EXPECT_NEAR(study.guess().value(), -1.15, 0.01);
}

TEST(RefereeTest, TheBarIsTheBestFeasibleValue) {
  Study study({.limited = true});
  const auto infeasible = [](Random& random) {
    Simulation run = Decay(random.Uniform(1, 3));
    run.feasible = false;
    return run;
  };
  study.RunMany(infeasible, 20, 1);
  EXPECT_EQ(study.stops(), 0);
  EXPECT_EQ(study.Run(Decay(2.5)), 0);
  EXPECT_EQ(study.Run(Decay(2.4)), 0);
  EXPECT_GT(study.Run(Decay(2.9)), 0);
}

TEST(RefereeTest, StopsADivergenceButNotALapse) {
  Study study;
  study.Run(Decay(2));
  const auto missing = [](double from, double to, double value) {
    return Simulation{[=](double t) { return t >= from && t <= to ? value : Decay(1).curve(t); }};
  };
  EXPECT_EQ(study.Run(missing(10, 20, kNan)), 12);
  EXPECT_EQ(study.Run(missing(10, 20, kInf)), 12);
  EXPECT_EQ(study.Run(missing(10, 11, kNan)), 0);
  EXPECT_EQ(study.Run(missing(10, 30, -kInf)), 0);
}

// Runs trials 1, 2 and so on in step with each other, and returns those that are stopped.
std::vector<int> StoppedInFirstBatch(int workers, const std::function<Simulation(int)>& run_of,
                                     RefereeSettings settings = {}) {
  Referee referee(settings);
  std::vector<int> stopped;
  for (int step = 1; step <= kSteps / 2; ++step) {
    for (int trial = 1; trial <= workers; ++trial) {
      if (std::ranges::count(stopped, trial) > 0) continue;
      referee.Measure(trial, {1.0 * step, run_of(trial).curve(step)});
      if (!referee.IsHopeless(trial)) continue;
      referee.NoteStopped(trial);
      stopped.push_back(trial);
    }
  }
  return stopped;
}

TEST(RefereeTest, ThinsOutAFirstBatchUnlessThereAreLimits) {
  using testing::AllOf, testing::Each, testing::Ge, testing::Gt, testing::Lt, testing::SizeIs;
  for (const int workers : {8, 32}) {
    // The last trial starts worst and slowest.
    const auto run_of = [&](int trial) {
      return trial == workers ? Decay(-100, 200, 100) : Decay(trial, 1, 2);
    };
    EXPECT_THAT(StoppedInFirstBatch(workers, run_of),
                AllOf(SizeIs(Ge(workers / 4)), Each(AllOf(Gt(workers / 2), Lt(workers)))));
    EXPECT_THAT(StoppedInFirstBatch(workers, run_of, {.limited = true}), testing::IsEmpty());
  }
}

TEST(RefereeTest, AFirstBatchOfRisingCurvesKeepsThoseThatGainOnTheLeader) {
  // The last trial is behind until step 35, and wins.
  const auto crossing = [](int trial) {
    return Simulation{[=](double t) { return trial + (1 - trial / 35.0) * t; }};
  };
  EXPECT_THAT(StoppedInFirstBatch(8, crossing), testing::IsEmpty());
  const auto parting = [](int trial) { return Simulation{[=](double t) { return trial * t; }}; };
  EXPECT_THAT(StoppedInFirstBatch(8, parting), testing::UnorderedElementsAre(5, 6, 7, 8));
}

TEST(RefereeTest, AFirstBatchKeepsASlowStarterThatOnlyJitters) {
  const auto run_of = [](int trial) {
    if (trial < 8) return Decay(trial, 1, 2);
    return Simulation{[](double t) { return t < 25 ? 9 + 1e-3 * std::sin(t) : 0; }};
  };
  EXPECT_THAT(StoppedInFirstBatch(8, run_of), testing::UnorderedElementsAre(5, 6, 7));
}

TEST(RefereeTest, JudgesLongCurvesWithIrregularStepsThatStartLate) {
  Referee referee({});
  Random random(1);
  // Returns the share of the run that was done.
  const auto run = [&](int trial, double limit) {
    for (double done = 0; done < 1; done += random.Uniform(0, 2e-3)) {
      referee.Measure(trial, {1e4 + done, limit + std::exp(-5 * done)});
      if (random.Below(20) == 0 && referee.IsHopeless(trial)) return done;
    }
    referee.NoteValue(trial, limit + std::exp(-5), true);
    return 1.0;
  };
  for (int trial = 1; trial <= 5; ++trial) EXPECT_EQ(run(trial, 2 - 0.1 * trial), 1);
  EXPECT_LT(run(6, 1.9), 0.4);
}

TEST(RefereeTest, SurvivesAnyNumbers) {
  const std::vector<double> numbers = {0, -0.0, 1, -1, DBL_MAX, -DBL_MAX, DBL_MIN, 5e-324, 1e-300};
  Random random(1);
  for (int session = 0; session < 20; ++session) {
    Referee referee({.noisy = session % 2 == 0});
    const auto number = [&] { return numbers[random.Below(1 + session % numbers.size())]; };
    double best = kInf;
    for (int trial = 0; trial < 80; ++trial) {
      const double scale = session % 3 == 0 ? 1e307 : 1;
      double value = 0;
      for (int step = 0; step < 5; ++step) {
        value = number();
        referee.Measure(trial, {scale * step, random.Below(10) == 0 ? kNan : value});
        const bool hopeless = referee.IsHopeless(trial);
        const std::optional<double> guess = referee.GuessValue(trial);
        ASSERT_TRUE(!guess || (std::isfinite(*guess) && *guess > best));
        ASSERT_FALSE(hopeless && step == 4);
      }
      best = std::min(best, value);
      referee.NoteValue(trial, value, true);
    }
    EXPECT_FALSE(referee.IsHopeless(1000));
    EXPECT_EQ(referee.GuessValue(1000), std::nullopt);
  }
}

}  // namespace
}  // namespace natgrad::stopping
