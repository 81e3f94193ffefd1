// Runs an optimizer as a session does, and checks its contract on the way.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/random.h"

namespace natgrad {

using Objective = std::function<Outcome(const Point&)>;

// One parameter "x".
Space SpaceOf(ParameterKind kind, std::vector<double> initial = {});

Space RuledSpace(std::vector<Parameter> parameters, std::vector<std::string> rules = {});

// One precision for every continuous variable.
RoundingGrids GridsOf(const Space& space, RoundingGrid::Precision precision);

// Adds normal noise to each objective. A copy goes on with the same draws.
Objective WithNoise(Objective objective, double deviation, uint64_t seed = 0);

class Driver {
 public:
  Driver(std::string algorithm, Problem problem, Objective objective);

  Optimizer& optimizer() { return *optimizer_; }
  const std::vector<Point>& points() const { return points_; }
  const Outcome& best() const { return best_; }
  const Point& best_point() const { return best_point_; }
  int in_flight() const { return static_cast<int>(in_flight_.size()); }

  // Whether the point lies in the space, keeps its rules, and is rounded and canonical.
  bool IsAllowed(const Point& point) const;

  // Leaves out so many tickets before the next one.
  void SkipTickets(int64_t count) { last_ticket_ += count; }

  // False if there is no point to be had.
  bool Ask();

  // Each acts on a random trial in flight.
  void Tell();
  void Withdraw();

  void Import(const Point& point);

  // Keeps `workers` trials in flight until `total` points have been asked for or the optimizer has
  // converged. Trials are left in flight in the first case.
  void Advance(int total, int workers = 1);

  // The same, and then tells the rest.
  void Run(int total, int workers = 1);

  // Replaces the optimizer by one restored from its saved state.
  void Resume();

 private:
  struct Trial {
    Ticket ticket;
    Point point;
  };

  Trial TakeTrial();

  std::string algorithm_;
  Problem problem_;
  Objective objective_;
  std::unique_ptr<Optimizer> optimizer_;
  Random order_{7};
  Ticket last_ticket_ = 0;
  std::vector<Trial> in_flight_;
  std::vector<Point> points_;
  Outcome best_ = Outcome::Failure();
  Point best_point_;
};

}  // namespace natgrad
