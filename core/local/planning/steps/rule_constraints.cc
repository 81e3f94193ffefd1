#include "core/local/planning/steps/rule_constraints.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace natgrad {
namespace {

// Bounds the work of a solve. The inequalities that are nearest to binding are kept, and the step
// is moved into the others afterwards.
constexpr int kMaxInequalities = 64;

// An equality adds nothing to the earlier ones if no more than this share of its normal lies
// outside their span.
constexpr double kDependentShare = 1e-7;

// Adds the normal's own direction to the orthonormal `basis`, and returns whether it has one. SLSQP
// fails on equalities that depend on each other.
bool ExtendsBasis(const Eigen::VectorXd& normal, std::vector<Eigen::VectorXd>& basis) {
  Eigen::VectorXd rest = normal;
  for (const Eigen::VectorXd& direction : basis) rest -= rest.dot(direction) * direction;
  if (!(rest.norm() > kDependentShare * normal.norm())) return false;
  basis.push_back(rest.normalized());
  return true;
}

}  // namespace

RuleConstraints::RuleConstraints(const StepSpace& space, const Subspace& subspace,
                                 const Point& start)
    : space_(space), subspace_(subspace), start_(start) {
  if (!space.has_rules()) return;
  inactive_ = space.space().conditions().InactiveVariables(start);
  const Point point = PointAt(subspace.base);
  std::vector<std::pair<double, Constraint>> inequalities;  // Each with its slack.
  std::vector<Constraint> equalities;
  std::vector<Eigen::VectorXd> basis;
  for (const RulePart& part : space.space().rules().parts()) {
    const auto& [formula, relation] = part.comparison;
    Eigen::VectorXd normal;
    const std::optional<double> excess = Excess(formula, point, normal);
    if (!excess || !std::isfinite(*excess + normal.norm())) continue;
    if (relation == Comparison::Relation::kEqual) {
      if (ExtendsBasis(normal, basis)) equalities.push_back({formula, normal.norm()});
    } else if (normal.norm() > 0 || *excess < 0) {
      const double unit = normal.norm() + std::abs(*excess);
      inequalities.push_back({-*excess / unit, {formula, unit}});
    }
  }
  std::ranges::stable_sort(inequalities, {}, [](const auto& each) { return each.first; });
  for (const auto& [slack, inequality] : inequalities) {
    if (constraints_.size() < kMaxInequalities) constraints_.push_back(inequality);
  }
  constraints_.insert(constraints_.end(), equalities.begin(), equalities.end());
  equality_count_ = equalities.size();
}

void RuleConstraints::AddTo(SmoothProblem& problem) const {
  if (constraints_.empty()) return;
  const int earlier = problem.constraint_count;
  problem.constraint_count += constraints_.size();
  problem.equality_count = equality_count_;
  problem.constraints = [this, earlier, others = std::move(problem.constraints)](
                            const Eigen::VectorXd& scaled, Eigen::MatrixXd& normals) {
    Eigen::VectorXd values(earlier + constraints_.size());
    if (earlier > 0) values.head(earlier) = others(scaled, normals);
    const Point point = PointAt(subspace_.Expand(scaled));
    Eigen::VectorXd normal;
    for (int j = earlier; j < values.size(); ++j) {
      const auto& [formula, unit] = constraints_[j - earlier];
      values[j] = Excess(formula, point, normal).value_or(0) / unit;
      normals.col(j) = normal / unit;
    }
    return values;
  };
}

Point RuleConstraints::PointAt(const Eigen::VectorXd& offset) const {
  Point point = space_.Relaxed(offset);
  for (const int index : space_.choices()) point[index] = start_[index];
  return point;
}

std::optional<double> RuleConstraints::Excess(const Formula& excess, const Point& point,
                                              Eigen::VectorXd& normal) const {
  std::vector<double> slopes;
  const std::optional<double> value = excess.Differentiate({point, &inactive_}, slopes);
  std::vector<double> gradient(point.size());
  for (int i = 0; value && i < slopes.size(); ++i) gradient[excess.inputs()[i]] = slopes[i];
  normal = subspace_.Slopes(space_.RelaxedSlopes(point, gradient));
  return value;
}

}  // namespace natgrad
