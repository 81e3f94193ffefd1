#include "core/local/planning/steps/step_solver.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/model/minimax.h"

namespace natgrad {
namespace {

// planner.h says how the constants of this folder were chosen.
//
// So many of the box's samples measure how much each model varies.
constexpr int kScaleSamples = 5;

// The number of roundings that are tried. Without continuous variables a rounding costs one
// prediction instead of a solve, so there can be many more.
constexpr int kRoundings = 4;
constexpr int kRoundingsWithoutReals = 60;
// How many variables a random rounding moves from their nearest level, on average.
constexpr double kLevelChanges = 1.2;

// Under rules, most roundings break one, and mending them ignores the models. So this many allowed
// neighbours of the anchor are rated too.
constexpr int kNeighbours = 150;

// The evaluations that SLSQP may spend. MinimizeInValley gets several times as many.
constexpr int kSolverEvaluations = 25;
constexpr int kSolverEvaluationsPerVariable = 2;
constexpr int kValleyEvaluationFactor = 3;

// The tolerance is a share of the box's half width. The margins are shares of a limit's variation
// in the box: ReduceScore aims inside the limits by the first, and ReduceViolation by the second.
constexpr double kSolverTolerance = 1e-6;
constexpr double kLimitMargin = 3e-6;
constexpr double kRestorationMargin = 0.01;

bool IsBetter(const Candidate& left, const Candidate& right) {
  return std::pair(left.violation, left.score) < std::pair(right.violation, right.score);
}

// The median distance from `center`, or 1 if that is of no use as a scale.
double TypicalChange(std::vector<double> numbers, double center) {
  for (double& number : numbers)
    number = std::isfinite(number - center) ? std::abs(number - center) : 0;
  std::ranges::sort(numbers);
  const double median = numbers[numbers.size() / 2];
  return median > 0 ? median : numbers.back() > 0 ? numbers.back() : 1;
}

}  // namespace

std::optional<Candidate> StepSolver::Solve(const Box& box, const RiskAttitude& attitude,
                                           int sample_count) {
  box_ = box;
  attitude_ = attitude;
  best_.reset();
  std::vector<Point> samples(std::max(sample_count, kScaleSamples));
  for (Point& sample : samples) sample = box.Sample(coordinates_, random_);
  MeasureScales(samples, Eigen::VectorXd::Zero(coordinates_.dimension()));
  for (Point& sample : samples) Consider(Rate(std::move(sample)));
  const bool tries_neighbours = coordinates_.has_rules() && coordinates_.discrete_dimension() > 0;
  for (int i = 0; tries_neighbours && i < kNeighbours; ++i) {
    if (auto point = coordinates_.NeighbourOfAnchor(random_)) Consider(Rate(*std::move(point)));
  }
  if (best_ && (sample_count > 0 || tries_neighbours)) Refine(Point(best_->point));
  Refine(coordinates_.anchor());
  return best_;
}

std::optional<Candidate> StepSolver::SolveFrom(const Box& box, const RiskAttitude& attitude,
                                               const Point& start) {
  box_ = box;
  attitude_ = attitude;
  best_.reset();
  std::vector<Point> samples(kScaleSamples);
  for (Point& sample : samples) sample = box.Sample(coordinates_, random_);
  MeasureScales(samples, coordinates_.Offset(start));
  Refine(start);
  return best_;
}

void StepSolver::MeasureScales(const std::vector<Point>& samples, const Eigen::VectorXd& center) {
  std::vector<Eigen::VectorXd> offsets(kScaleSamples);
  for (int i = 0; i < kScaleSamples; ++i) offsets[i] = coordinates_.Offset(samples[i]);
  const auto scale_of = [&](const auto& function) {
    std::vector<double> values(offsets.size());
    std::ranges::transform(offsets, values.begin(), function);
    return TypicalChange(values, function(center));
  };
  score_scale_ =
      scale_of([&](const auto& x) { return acquisition_.Score(x, attitude_.optimism, nullptr); });
  limit_scales_.clear();
  for (int j = 0; j < models_.limit_count(); ++j) {
    limit_scales_.push_back(
        scale_of([&](const auto& x) { return models_.Limit(j, x, 0, nullptr); }));
  }
}

double StepSolver::Violation(const Eigen::VectorXd& offset) const {
  double squares = 0;
  for (int j = 0; j < models_.limit_count(); ++j) {
    squares += std::pow(std::max(models_.Limit(j, offset, attitude_.caution, nullptr), 0.0), 2);
  }
  return std::sqrt(squares);
}

// Saves time by not evaluating the limits for a point whose score cannot win.
Candidate StepSolver::Rate(Point point) const {
  Candidate candidate{.offset = coordinates_.Offset(point)};
  candidate.point = std::move(point);
  candidate.score = acquisition_.Score(candidate.offset, attitude_.optimism, nullptr);
  const bool lost = best_ && best_->violation == 0 && candidate.score >= best_->score;
  candidate.violation = lost ? kInfinity : Violation(candidate.offset);
  return candidate;
}

void StepSolver::Consider(Candidate candidate) {
  if (!std::isfinite(candidate.violation + candidate.score)) return;
  if (best_ && !IsBetter(candidate, *best_)) return;
  if (attitude_.may_repeat || !evidence_.Has(candidate.point)) best_ = std::move(candidate);
}

Point StepSolver::PointAt(const Eigen::VectorXd& offset, const Point& choices) const {
  Point point = coordinates_.Moved(offset);
  for (const int index : coordinates_.choices()) point[index] = choices[index];
  return point;
}

void StepSolver::Refine(const Point& start) {
  const auto consider = [&](const Eigen::VectorXd& offset, const Point& choices) {
    Consider(Rate(coordinates_.Allowed(PointAt(offset, choices), random_)));
  };
  const Eigen::VectorXd relaxed = Descend(start, 0);
  if (coordinates_.ordered().empty()) return consider(relaxed, start);
  for (const Point& rounded : Roundings(relaxed, start)) {
    consider(Descend(rounded, coordinates_.discrete_dimension()), rounded);
  }
}

// The nearest levels, the start's own, and some where a few variables are rounded the other way.
std::vector<Point> StepSolver::Roundings(const Eigen::VectorXd& relaxed, const Point& start) {
  const Point nearest = PointAt(relaxed, start);
  std::vector<Point> roundings = {nearest};
  const auto add = [&](const Point& point) {
    if (std::ranges::find(roundings, point) == roundings.end()) roundings.push_back(point);
  };
  Point own = nearest;
  for (const auto& [index, at] : coordinates_.ordered()) own[index] = start[index];
  add(own);

  const Eigen::VectorXd rest = relaxed - coordinates_.Offset(nearest);
  const bool all_discrete = coordinates_.discrete_dimension() == coordinates_.dimension();
  const int wanted = all_discrete ? kRoundingsWithoutReals : kRoundings;
  for (int attempt = 0; attempt < 2 * wanted && roundings.size() < wanted; ++attempt) {
    Point point = nearest;
    for (const auto& [index, at] : coordinates_.ordered()) {
      if (box_.lower[at] == box_.upper[at]) continue;
      if (random_.Uniform() * coordinates_.ordered().size() > kLevelChanges) continue;
      const Variable& variable = coordinates_.space().variable(index);
      const bool either_way = rest[at] == 0 || (all_discrete && random_.Below(3) == 0);
      const bool up = either_way ? random_.Below(2) == 0 : rest[at] > 0;
      const int64_t level = variable.NearestLevel(point[index]) + (up ? 1 : -1);
      point[index] = variable.Value(std::clamp<int64_t>(level, 0, variable.levels() - 1));
    }
    add(point);
  }
  return roundings;
}

Eigen::VectorXd StepSolver::Descend(const Point& from, int first_free) const {
  Eigen::VectorXd start = coordinates_.Offset(from);
  const std::vector<bool> frozen = coordinates_.FrozenCoordinates(from);
  Subspace subspace{.base = start};
  for (int i = first_free; i < start.size(); ++i) {
    if (box_.lower[i] < box_.upper[i] && !frozen[i]) subspace.free.push_back(i);
  }
  if (subspace.free.empty()) return start;
  subspace.units = (box_.upper - box_.lower)(subspace.free) / 2;
  const RuleConstraints rules(coordinates_, subspace, from);

  Eigen::VectorXd scaled = start(subspace.free).cwiseQuotient(subspace.units);
  if (Violation(start) > 0) scaled = ReduceViolation(subspace, rules, scaled);
  Eigen::VectorXd restored = subspace.Expand(scaled);
  Eigen::VectorXd improved = subspace.Expand(ReduceScore(subspace, rules, scaled));
  // ReduceViolation stalls where limits meet at a sharp angle. ReduceScore linearizes each limit,
  // and so may get inside although it began outside.
  const double violation = Violation(restored);
  return violation == 0 || Violation(improved) < violation ? improved : restored;
}

SmoothProblem StepSolver::ProblemIn(const Subspace& subspace) const {
  return {.lower = box_.lower(subspace.free).cwiseQuotient(subspace.units),
          .upper = box_.upper(subspace.free).cwiseQuotient(subspace.units),
          .max_evaluations = kSolverEvaluations +
                             kSolverEvaluationsPerVariable * static_cast<int>(subspace.free.size()),
          .tolerance = kSolverTolerance};
}

// Minimizes the sum of the squared violations. It aims a little inside the limits, so that the sum
// need not reach its flat bottom. The sum is divided by its curvature at the start.
Eigen::VectorXd StepSolver::ReduceViolation(const Subspace& subspace, const RuleConstraints& rules,
                                            const Eigen::VectorXd& start) const {
  double unit = 0;
  SmoothProblem problem = ProblemIn(subspace);
  problem.objective = [&](const Eigen::VectorXd& scaled, Eigen::VectorXd& gradient) {
    const Eigen::VectorXd offset = subspace.Expand(scaled);
    double squares = 0;
    double steepness = 0;
    bool holds = true;
    Eigen::VectorXd normal;
    for (int j = 0; j < models_.limit_count(); ++j) {
      const double limit = models_.Limit(j, offset, attitude_.caution, &normal);
      const double excess = limit + kRestorationMargin * limit_scales_[j];
      holds = holds && limit <= 0;
      if (excess <= 0) continue;
      squares += excess * excess;
      gradient += 2 * excess * subspace.Slopes(normal);
      steepness += 2 * subspace.Slopes(normal).squaredNorm();
    }
    if (unit == 0) unit = steepness > 0 ? steepness : 1;
    if (holds) gradient.setZero();
    gradient /= unit;
    return holds ? 0 : squares / unit;
  };
  rules.AddTo(problem);
  return MinimizeBySlsqp(problem, start);
}

Eigen::VectorXd StepSolver::ReduceScore(const Subspace& subspace, const RuleConstraints& rules,
                                        const Eigen::VectorXd& start) const {
  SmoothProblem problem = ProblemIn(subspace);
  const double at_start = acquisition_.Score(subspace.Expand(start), attitude_.optimism, nullptr);
  problem.objective = [&](const Eigen::VectorXd& scaled, Eigen::VectorXd& gradient) {
    Eigen::VectorXd slopes;
    const double score = acquisition_.Score(subspace.Expand(scaled), attitude_.optimism, &slopes);
    gradient = subspace.Slopes(slopes) / score_scale_;
    return (score - at_start) / score_scale_;
  };
  problem.constraint_count = models_.limit_count();
  problem.constraints = [&](const Eigen::VectorXd& scaled, Eigen::MatrixXd& normals) {
    const Eigen::VectorXd offset = subspace.Expand(scaled);
    Eigen::VectorXd limits(models_.limit_count());
    Eigen::VectorXd normal;
    for (int j = 0; j < limits.size(); ++j) {
      limits[j] =
          models_.Limit(j, offset, attitude_.caution, &normal) / limit_scales_[j] + kLimitMargin;
      normals.col(j) = subspace.Slopes(normal) / limit_scales_[j];
    }
    return limits;
  };
  rules.AddTo(problem);
  if (const int count = acquisition_.piece_count(); count > 1) {
    const auto pieces = [&](const Eigen::VectorXd& scaled, Eigen::MatrixXd& gradients) {
      const Eigen::VectorXd offset = subspace.Expand(scaled);
      Eigen::VectorXd scores(count);
      Eigen::VectorXd slopes;
      for (int j = 0; j < count; ++j) {
        scores[j] = acquisition_.PieceScore(j, offset, attitude_.optimism, &slopes) - at_start;
        gradients.col(j) = subspace.Slopes(slopes) / score_scale_;
      }
      return Eigen::VectorXd(scores / score_scale_);
    };
    return MinimizeGreatest(problem, pieces, count, start);
  }
  if (!acquisition_.is_sum_of_squares()) return MinimizeBySlsqp(problem, start);
  problem.max_evaluations *= kValleyEvaluationFactor;
  return MinimizeInValley(problem, start);
}

}  // namespace natgrad
