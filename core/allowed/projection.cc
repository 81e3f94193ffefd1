#include "core/allowed/projection.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "core/allowed/polytope.h"
#include "core/model/smooth_solver.h"

namespace natgrad {
namespace {

// These limits bound the work, and are not tuned. Far from a curved rule, Newton's method gains
// only a constant factor in each step.
constexpr int kMaxNewtonSteps = 100;
constexpr int kMaxStepsWithoutGain = 12;
// The longest step of a logarithm, beyond which the linearization means little.
constexpr double kMaxLogStep = 2;

// An excess below this share of its terms' magnitudes may be floating-point error. An inequality
// that is broken by so little gets a margin, which grows until the inequality holds.
constexpr double kNearlyMet = 1e-9;
constexpr double kMarginGrowth = 4;
// An equality is solved to this share of its terms' magnitudes.
constexpr double kTightEquality = 2 * DBL_EPSILON;
// A point that misses the rules by less than this share, as rounded numbers do, stays on its faces.
constexpr double kKeepsFaces = 1e-4;
// A step that ends within this share of its length from a bound ends on the bound.
constexpr double kReachesBound = 1e-12;

// SLSQP's work grows as the cube of the size. After a move shorter than kLeastSlide scales,
// Newton's point already differs from the nearest one only in the second order.
constexpr size_t kMaxSlidingSize = 30;
constexpr double kLeastSlide = 1e-2;
constexpr int kSlideEvaluations = 30;
constexpr double kSlideTolerance = 1e-8;

bool IsMovable(const RuleGroup& group, const RuleGroup::Member& member, Movable movable) {
  if (!member.variable.discrete()) return movable != Movable::kUnrounded || !member.grid;
  if (movable != Movable::kNumeric || member.variable.levels() <= 2) return false;
  const ParameterKind& kind =
      group.space.parameters()[group.space.ParameterOf(member.position)].kind;
  return std::holds_alternative<Real>(kind) || std::holds_alternative<Integer>(kind);
}

// The derivative of a variable's value with respect to a step in its scale.
double ValuePerStep(const Variable& variable, double value) {
  return variable.log() ? value * variable.scale() : variable.scale();
}

double AfterStep(const Variable& variable, double value, double step) {
  const double change = step * variable.scale();
  const double moved = variable.log() ? value + value * std::expm1(change) : value + change;
  const double slack = kReachesBound * std::abs(moved - value);
  if (step < 0 && moved <= variable.lower() + slack) return variable.lower();
  if (step > 0 && moved >= variable.upper() - slack) return variable.upper();
  return std::clamp(moved, -DBL_MAX, DBL_MAX) + 0.0;
}

// The box of the steps from a point. It has a coordinate for every member.
Polytope StepBounds(const RuleGroup& group, const std::vector<bool>& moves, const Point& point) {
  const int size = group.members.size();
  Polytope box{Eigen::VectorXd::Zero(size), Eigen::VectorXd::Zero(size)};
  for (int i = 0; i < size; ++i) {
    if (!moves[i]) continue;
    const Variable& variable = group.members[i].variable;
    const double value = point[group.members[i].position];
    box.lower[i] = ScaledStep(variable, value, variable.lower());
    box.upper[i] = ScaledStep(variable, value, variable.upper());
  }
  return box;
}

class NewtonProjection {
 public:
  NewtonProjection(const RuleGroup& group, Movable movable, Point& point)
      : group_(group),
        relaxed_(movable == Movable::kNumeric),
        point_(point),
        margins_(group.parts.size()) {
    for (const RuleGroup::Member& member : group.members) {
      moves_.push_back(IsMovable(group, member, movable));
    }
  }

  bool Run() {
    double least_miss = kInfinity;
    bool held = false;
    for (int step = 0, idle = 0; step < kMaxNewtonSteps && idle < kMaxStepsWithoutGain; ++step) {
      std::optional<Linearization> rules = Linearize();
      if (!rules) return false;
      if (rules->hold && (rules->tight || held || step == 0)) return true;
      held = rules->hold;
      idle = rules->miss < least_miss ? 0 : idle + 1;
      least_miss = std::min(least_miss, rules->miss);
      const bool keep_faces = step > 0 || rules->relative_miss < kKeepsFaces;
      if (!Step(std::move(rules->planes), keep_faces)) return held;
    }
    return false;
  }

 private:
  struct Linearization {
    std::vector<Polytope::Plane> planes;
    bool hold = true;
    bool tight = true;         // Whether the equalities hold to the last digits.
    double miss = 0;           // The sum of the broken parts' excesses.
    double relative_miss = 0;  // The greatest of them, as a share of its terms' magnitudes.
  };

  // Returns nothing if a broken part has no slope to follow.
  std::optional<Linearization> Linearize() {
    const std::vector<bool> inactive = group_.Inactive(point_);
    Linearization rules;
    for (size_t i = 0; i < group_.parts.size(); ++i) {
      const RuleGroup::Part& part = group_.parts[i];
      if (std::ranges::none_of(part.members, [&](int member) { return moves_[member]; })) continue;
      const std::optional<double> excess =
          part.comparison.excess.Differentiate({point_, &inactive}, slopes_);
      if (!excess) continue;
      Polytope::Plane plane{.offset = *excess, .equality = part.is_equality()};
      const double magnitude = AddTerms(part, plane);
      const double size = std::abs(*excess);
      const bool nearly = size <= kNearlyMet * magnitude;
      const bool holds = (relaxed_ && nearly) || group_.Holds(part, point_, inactive);
      if (plane.terms.empty() || !std::isfinite(size + magnitude)) {
        if (holds) continue;
        return std::nullopt;
      }
      if (plane.equality && size > kTightEquality * magnitude) rules.tight = false;
      if (!holds) {
        rules.hold = false;
        rules.miss += size / part.unit;
        rules.relative_miss = std::max(rules.relative_miss, size / magnitude);
        if (nearly && !plane.equality) {
          margins_[i] = std::max(kMarginGrowth * margins_[i], DBL_EPSILON * magnitude);
        }
      }
      plane.offset += margins_[i];
      rules.planes.push_back(std::move(plane));
    }
    return rules;
  }

  // Turns `slopes_` into the plane's terms, and returns the sum of the magnitudes of the part's.
  double AddTerms(const RuleGroup::Part& part, Polytope::Plane& plane) const {
    double magnitude = 0;
    double reach = 0;
    plane.terms.reserve(slopes_.size());
    for (size_t input = 0; input < slopes_.size(); ++input) {
      const int index = part.members[input];
      const RuleGroup::Member& member = group_.members[index];
      const double value = point_[member.position];
      magnitude += std::abs(slopes_[input] * value);
      const double factor = slopes_[input] * ValuePerStep(member.variable, value);
      if (!moves_[index] || factor == 0) continue;
      plane.terms.emplace_back(index, factor);
      reach += std::abs(factor);
    }
    return std::max(magnitude, DBL_EPSILON * reach);
  }

  // With `keep_faces`, variables at a bound stay there unless the rules need them to move. Returns
  // false if no further step can help.
  bool Step(std::vector<Polytope::Plane> planes, bool keep_faces) {
    Polytope steps = StepBounds(group_, moves_, point_);
    steps.planes = std::move(planes);
    bool exact =
        std::ranges::all_of(group_.parts, [](const auto& part) { return part.linear.has_value(); });
    bool on_face = false;
    for (size_t i = 0; i < moves_.size(); ++i) {
      if (!moves_[i]) continue;
      on_face = on_face || steps.lower[i] == 0 || steps.upper[i] == 0;
      const Variable& variable = group_.members[i].variable;
      if (!variable.log()) continue;
      exact = false;
      steps.lower[i] = std::max(steps.lower[i], -kMaxLogStep / variable.scale());
      steps.upper[i] = std::min(steps.upper[i], kMaxLogStep / variable.scale());
    }
    PolytopePoint step;
    if (keep_faces && on_face) {
      Polytope face = steps;
      for (size_t i = 0; i < moves_.size(); ++i) {
        if (face.lower[i] == 0 || face.upper[i] == 0) face.lower[i] = face.upper[i] = 0;
      }
      step = NearestToOrigin(std::move(face));
    }
    if (step.verdict != PolytopePoint::Verdict::kInside) step = NearestToOrigin(std::move(steps));
    if (step.verdict == PolytopePoint::Verdict::kTooLarge || !step.point.allFinite()) return false;
    for (size_t i = 0; i < moves_.size(); ++i) {
      if (step.point[i] == 0) continue;
      double& value = point_[group_.members[i].position];
      value = AfterStep(group_.members[i].variable, value, step.point[i]);
    }
    return !(exact && !keep_faces && step.verdict == PolytopePoint::Verdict::kEmpty);
  }

  const RuleGroup& group_;
  const bool relaxed_;
  Point& point_;
  std::vector<bool> moves_;      // For each member.
  std::vector<double> margins_;  // For each part.
  std::vector<double> slopes_;
};

bool IsCurved(const RuleGroup& group) {
  return std::ranges::any_of(group.parts, [&](const RuleGroup::Part& part) {
    const auto is_log = [&](int member) { return group.members[member].variable.log(); };
    return part.continuous && (!part.linear || std::ranges::any_of(part.members, is_log));
  });
}

// Returns a point that nearly keeps the rules and is nearer to `origin` than `start` is, if SLSQP
// finds one. Its variables are the steps from `origin`.
Point SlideTowards(const RuleGroup& group, const Point& origin, const Point& start) {
  std::vector<int> sliding;
  std::vector<int> coordinates(group.members.size(), -1);
  for (int i = 0; i < std::ssize(group.members); ++i) {
    if (group.members[i].variable.discrete()) continue;
    coordinates[i] = sliding.size();
    sliding.push_back(i);
  }
  const std::vector<bool> inactive = group.Inactive(start);
  std::vector<const RuleGroup::Part*> parts;
  for (const RuleGroup::Part& part : group.parts) {
    if (part.continuous && part.comparison.excess.Evaluate({start, &inactive}))
      parts.push_back(&part);
  }
  const auto equalities = std::ranges::stable_partition(
      parts, [](const RuleGroup::Part* part) { return !part->is_equality(); });

  const int size = sliding.size();
  Point point = start;
  const auto move_to = [&](const Eigen::VectorXd& steps) {
    for (int i = 0; i < size; ++i) {
      const RuleGroup::Member& member = group.members[sliding[i]];
      point[member.position] = AfterStep(member.variable, origin[member.position], steps[i]);
    }
  };
  std::vector<double> slopes;
  Eigen::VectorXd units;  // The lengths of the parts' gradients at the start.
  SmoothProblem problem{.objective =
                            [](const Eigen::VectorXd& steps, Eigen::VectorXd& gradient) {
                              gradient = steps;
                              return steps.squaredNorm() / 2;
                            },
                        .lower = Eigen::VectorXd(size),
                        .upper = Eigen::VectorXd(size),
                        .constraint_count = static_cast<int>(parts.size()),
                        .max_evaluations = kSlideEvaluations,
                        .tolerance = kSlideTolerance,
                        .equality_count = static_cast<int>(equalities.size())};
  problem.constraints = [&](const Eigen::VectorXd& steps, Eigen::MatrixXd& normals) {
    move_to(steps);
    Eigen::VectorXd values(parts.size());
    for (int i = 0; i < values.size(); ++i) {
      const std::optional<double> excess =
          parts[i]->comparison.excess.Differentiate({point, &inactive}, slopes);
      values[i] = excess.value_or(0);
      for (size_t input = 0; excess && input < slopes.size(); ++input) {
        const int index = parts[i]->members[input];
        if (coordinates[index] < 0) continue;
        const RuleGroup::Member& member = group.members[index];
        normals(coordinates[index], i) =
            slopes[input] * ValuePerStep(member.variable, point[member.position]);
      }
    }
    if (units.size() == 0) {
      units = normals.colwise().norm().transpose();
      for (double& unit : units) unit = unit > 0 ? unit : 1;
    }
    normals *= units.cwiseInverse().asDiagonal();
    return Eigen::VectorXd(values.cwiseQuotient(units));
  };
  Eigen::VectorXd steps(size);
  for (int i = 0; i < size; ++i) {
    const RuleGroup::Member& member = group.members[sliding[i]];
    const double from = origin[member.position];
    problem.lower[i] = ScaledStep(member.variable, from, member.variable.lower());
    problem.upper[i] = ScaledStep(member.variable, from, member.variable.upper());
    steps[i] = ScaledStep(member.variable, from, start[member.position]);
  }
  move_to(MinimizeBySlsqp(problem, steps));
  return point;
}

}  // namespace

bool HasNumericLevels(const RuleGroup& group) {
  return std::ranges::any_of(group.members, [&](const RuleGroup::Member& member) {
    return member.variable.discrete() && IsMovable(group, member, Movable::kNumeric);
  });
}

bool Project(const RuleGroup& group, Movable movable, Point& point) {
  return NewtonProjection(group, movable, point).Run();
}

bool ProjectToNearest(const RuleGroup& group, Point& point) {
  if (std::max(group.members.size(), group.parts.size()) > kMaxSlidingSize || !IsCurved(group)) {
    return Project(group, Movable::kContinuous, point);
  }
  const Point origin = point;
  if (!Project(group, Movable::kContinuous, point)) return false;
  const double moved = group.SquaredDistance(group.ValuesIn(origin), group.ValuesIn(point));
  if (moved < kLeastSlide * kLeastSlide) return true;
  Point nearer = SlideTowards(group, origin, point);
  if (Project(group, Movable::kContinuous, nearer)) point = std::move(nearer);
  return true;
}

}  // namespace natgrad
