#include "tests/core/driver.h"

#include <gtest/gtest.h>

#include <stdexcept>
#include <utility>

#include "core/registry.h"
#include "core/space/formulas/rules.h"
#include "core/support/archive.h"
#include "tests/support/status_matchers.h"

namespace natgrad {

Space SpaceOf(ParameterKind kind, std::vector<double> initial) {
  return Unwrap(Space::Create({{"x", std::move(kind), std::move(initial)}}));
}

Space RuledSpace(std::vector<Parameter> parameters, std::vector<std::string> rules) {
  return Unwrap(Space::Create(std::move(parameters), {.rules = std::move(rules)}));
}

RoundingGrids GridsOf(const Space& space, RoundingGrid::Precision precision) {
  RoundingGrids grids;
  for (const int i : space.flat_variables()) {
    if (space.variable(i).discrete()) continue;
    grids.emplace(i, Unwrap(RoundingGrid::Create(precision, space.variable(i))));
  }
  return grids;
}

Objective WithNoise(Objective objective, double deviation, uint64_t seed) {
  return [exact = std::move(objective), deviation, random = Random(seed)](const Point& x) mutable {
    Outcome outcome = exact(x);
    outcome.value += deviation * random.Normal();
    for (double& value : outcome.other_values) value += deviation * random.Normal();
    return outcome;
  };
}

Driver::Driver(std::string algorithm, Problem problem, Objective objective)
    : algorithm_(std::move(algorithm)),
      problem_(std::move(problem)),
      objective_(std::move(objective)),
      optimizer_(Unwrap(MakeOptimizer(algorithm_, problem_))) {}

bool Driver::IsAllowed(const Point& point) const {
  const Space& space = problem_.space;
  if (!space.Contains(point) || !space.rules().Hold(point)) return false;
  Point finished = point;
  space.conditions().Canonicalize(finished);
  RoundToGrids(problem_.grids, finished);
  return finished == point;
}

bool Driver::Ask() {
  const std::optional<Point> point = optimizer_->Propose(last_ticket_ + 1);
  if (!point) {
    EXPECT_TRUE(!in_flight_.empty() || optimizer_->Converged()) << "it waits for nothing";
    return false;
  }
  if (!IsAllowed(*point)) {
    throw std::runtime_error("not allowed: " + testing::PrintToString(*point));
  }
  in_flight_.push_back({++last_ticket_, *point});
  points_.push_back(*point);
  return true;
}

Driver::Trial Driver::TakeTrial() {
  std::swap(in_flight_[order_.Below(in_flight_.size())], in_flight_.back());
  Trial trial = std::move(in_flight_.back());
  in_flight_.pop_back();
  return trial;
}

void Driver::Tell() {
  const Trial trial = TakeTrial();
  const Outcome outcome = objective_(trial.point);
  if (!outcome.stopped_early && RanksBefore(outcome, best_)) {
    best_ = outcome;
    best_point_ = trial.point;
  }
  optimizer_->Observe(trial.ticket, trial.point, outcome);
}

void Driver::Withdraw() { optimizer_->Withdraw(TakeTrial().ticket); }

void Driver::Import(const Point& point) { optimizer_->Import(point, objective_(point)); }

void Driver::Advance(int total, int workers) {
  while (std::ssize(points_) < total) {
    if (in_flight() < workers && Ask()) continue;
    if (in_flight_.empty()) return;
    Tell();
  }
}

void Driver::Run(int total, int workers) {
  Advance(total, workers);
  while (!in_flight_.empty()) Tell();
}

void Driver::Resume() {
  const std::string saved = Archive::Save(*optimizer_);
  optimizer_ = Unwrap(MakeOptimizer(algorithm_, problem_));
  ASSERT_THAT(Archive::Restore(saved, *optimizer_), IsOk());
  ASSERT_TRUE(Archive::Save(*optimizer_) == saved);
}

}  // namespace natgrad
