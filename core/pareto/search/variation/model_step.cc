#include "core/pareto/search/variation/model_step.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>
#include <vector>

#include "core/model/surrogate/fit_optimum.h"
#include "core/model/surrogate/quadratic_fit.h"

namespace natgrad::como {
namespace {

// A time limit. With more constraints than this, the models leave them out.
constexpr int kMaxModelledConstraints = 32;
// The range of the random margin inside the constraints, as a share of their size in the rows.
constexpr double kLeastConstraintMargin = 1e-6;
constexpr double kGreatestConstraintMargin = 1e-2;

// For each term of the polynomial, the rows that are members, and that are recent results. Members
// alone would say little about the directions across the front. Instance 1 of bbob-biobj was hardly
// sensitive to these.
constexpr double kMemberRowsPerTerm = 0.8;
constexpr double kRecentRowsPerTerm = 1.5;

// The range of the random trust radius, in spreads of the rows. It is not tuned.
constexpr double kLeastModelRadius = 0.3;
constexpr double kGreatestModelRadius = 3;

struct ModelRow {
  const Point* point;
  const Outcome* outcome;
  double distance;  // From the first parent, in the scaled objective that differs most.
};

// Nearest first.
std::vector<ModelRow> RowsAround(const Chart& chart, int member, Random& random) {
  const FrontArchive& archive = chart.archive();
  const int terms = QuadraticFit::MaxTerms(chart.dimension());
  std::vector<ModelRow> rows;
  const auto add = [&](const Point& point, const Outcome& outcome) {
    double distance = 0;
    for (int k = 0; k < archive.objectives(); ++k) {
      distance = std::max(distance,
                          std::abs(archive.scale().Scaled(k, outcome) - archive.scaled(member, k)));
    }
    rows.push_back({&point, &outcome, distance});
  };
  const std::vector<int> members =
      archive.SparseNeighbours(member, std::ceil(kMemberRowsPerTerm * terms), random);
  for (const auto& [point, outcome] : archive.recent()) add(point, outcome);
  std::ranges::stable_sort(rows, {}, &ModelRow::distance);
  const size_t wanted = std::ceil((kMemberRowsPerTerm + kRecentRowsPerTerm) * terms) + 2;
  rows.resize(std::min(rows.size(), wanted - members.size()));
  for (const int other : members) add(archive.point(other), archive.outcome(other));
  std::ranges::stable_sort(rows, {}, &ModelRow::distance);
  return rows;
}

// The outputs for OptimalOffset. It minimizes the objective that differs least across the gap,
// while the others must reach `target`. Unlike a weighted sum, this also works on a concave front.
Eigen::MatrixXd ModelOutputs(const std::vector<ModelRow>& rows, const FrontArchive& archive,
                             const Parents& parents, double share, int constraints) {
  const int objectives = archive.objectives();
  Eigen::MatrixXd outputs(rows.size(), objectives + constraints);
  Eigen::VectorXd across(objectives);
  for (int k = 0; k < objectives; ++k) {
    across[k] = archive.scaled(parents.across_gap, k) - archive.scaled(parents.first, k);
    const double target = archive.scaled(parents.first, k) + share * across[k];
    for (size_t i = 0; i < rows.size(); ++i) {
      outputs(i, k) = archive.scale().Scaled(k, *rows[i].outcome) - target;
    }
  }
  int minimized = 0;
  across.cwiseAbs().minCoeff(&minimized);
  outputs.col(0).swap(outputs.col(minimized));
  for (int j = 0; j < constraints; ++j) {
    auto column = outputs.col(objectives + j);
    for (size_t i = 0; i < rows.size(); ++i) column[i] = rows[i].outcome->constraints[j];
    column /= std::max(column.cwiseAbs().maxCoeff(), DBL_MIN);
  }
  return outputs;
}

}  // namespace

Eigen::VectorXd ModelStep(const Chart& chart, const Parents& parents, Random& random) {
  const FrontArchive& archive = chart.archive();
  const double share = random.Uniform(0.3, 0.7);
  Eigen::VectorXd middle = share * chart.OffsetOf(parents.across_gap);
  const std::vector<ModelRow> rows = RowsAround(chart, parents.first, random);

  const double typical = std::max(rows[rows.size() / 2].distance, DBL_MIN);
  Eigen::MatrixXd offsets(rows.size(), chart.dimension());
  Eigen::VectorXd weights(rows.size());
  size_t constraints = rows.front().outcome->constraints.size();
  for (size_t i = 0; i < rows.size(); ++i) {
    offsets.row(i) = chart.OffsetOf(*rows[i].point) - middle;
    weights[i] = 1 / (1 + rows[i].distance / typical);
    constraints = std::min(constraints, rows[i].outcome->constraints.size());
  }
  if (constraints > kMaxModelledConstraints) constraints = 0;
  const std::optional<QuadraticFit> fit = QuadraticFit::Create(
      offsets, ModelOutputs(rows, archive, parents, share, constraints), weights);
  if (!fit) return middle;

  // The coordinates have no bounds, since those act as mirrors.
  OffsetLimits limits{.least = Eigen::VectorXd::Constant(chart.dimension(), -kInfinity),
                      .greatest = Eigen::VectorXd::Constant(chart.dimension(), kInfinity),
                      .margins = Eigen::VectorXd::Zero(fit->outputs() - 1),
                      .radius = LogUniform(kLeastModelRadius, kGreatestModelRadius, random)};
  limits.margins.tail(constraints)
      .setConstant(LogUniform(kLeastConstraintMargin, kGreatestConstraintMargin, random));
  const std::optional<Eigen::VectorXd> step = OptimalOffset(*fit, limits);
  if (step && step->allFinite()) middle += *step;
  return middle;
}

}  // namespace natgrad::como
