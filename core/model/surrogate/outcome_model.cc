#include "core/model/surrogate/outcome_model.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/model/surrogate/fit_optimum.h"

namespace natgrad {
namespace {

// These five constants follow Hansen's lq-CMA-ES.
//
// The model keeps this many results for each of its terms.
constexpr int kResultsPerTerm = 2;
// The share of the capacity that is fitted. The worst results are left out, since they would bend
// the fit where it matters least.
constexpr double kFittedShare = 0.75;
// The weights fall linearly with the rank, from this to 1.
constexpr double kGreatestWeight = 20;
// The model is trusted if Kendall's tau on so many of the latest results is at least this high.
constexpr int kCheckedResults = 15;
constexpr double kLeastRankCorrelation = 0.85;
// The floating-point operations that refits may spend for each result, on average. The value is not
// tuned: a greater one refits large models more often.
constexpr double kWorkPerResult = 2e8;

// The margin of a constraint is the greatest error of so many of the latest results, and at least
// the level of rounding error. The count is a heuristic.
constexpr int kMarginResults = 5;
constexpr double kLeastMargin = 1e-13;

// The value, then the constraints. Halved, so that differences cannot overflow.
Eigen::VectorXd HalfOutputs(const Outcome& outcome, double value_origin) {
  Eigen::VectorXd halves(1 + outcome.constraints.size());
  halves[0] = outcome.value / 2 - value_origin / 2;
  for (int i = 1; i < halves.size(); ++i) halves[i] = outcome.constraints[i - 1] / 2;
  return halves;
}

double Finite(double number) {
  return std::isnan(number) ? DBL_MAX : std::clamp(number, -DBL_MAX, DBL_MAX);
}

// Kendall's tau-a, to which a tie adds nothing.
double KendallTau(const Eigen::RowVectorXd& left, const Eigen::RowVectorXd& right) {
  const auto order = [](double a, double b) { return a < b ? -1 : a > b ? 1 : 0; };
  int sum = 0;
  for (int i = 0; i < left.size(); ++i) {
    for (int j = 0; j < i; ++j) sum += order(left[i], left[j]) * order(right[i], right[j]);
  }
  return 2.0 * sum / (left.size() * (left.size() - 1));
}

}  // namespace

OutcomeModel::OutcomeModel(const Space& space)
    : coordinates_(space, ModelCoordinates::Indicators::kAllButAnchors),
      capacity_(std::max(kCheckedResults,
                         kResultsPerTerm * QuadraticFit::MaxTerms(coordinates_.dimension()))) {}

bool OutcomeModel::HasResultAt(const Point& point) const {
  return std::ranges::find(results_, point, &Result::point) != results_.end();
}

void OutcomeModel::ForgetGuessAt(const Point& point) {
  std::erase_if(results_, [&](const Result& result) {
    return result.outcome.stopped_early && result.point == point;
  });
}

bool OutcomeModel::Add(const Point& point, const Outcome& outcome) {
  if (!outcome.stopped_early) ForgetGuessAt(point);
  if (HasResultAt(point)) return false;
  const bool best = std::ranges::all_of(
      results_, [&](const Result& kept) { return RanksBefore(outcome, kept.outcome); });
  results_.push_back({point, outcome.ValueAndConstraints()});
  if (results_.size() > capacity_) results_.pop_front();
  ++new_results_;
  checked_ = false;
  return best;
}

void OutcomeModel::AddImport(const Point& point, const Outcome& outcome) {
  if (!outcome.stopped_early) ForgetGuessAt(point);
  if (outcome.failed || HasResultAt(point)) return;
  if (results_.size() == capacity_) {
    const auto worst = std::ranges::max_element(results_, RanksBefore, &Result::outcome);
    if (!RanksBefore(outcome, worst->outcome)) return;
    results_.erase(worst);
  }
  Add(point, outcome);
}

void OutcomeModel::RefitIfDue() {
  if (checked_) return;
  const double terms = fit_ ? fit_->terms() : 0;
  const double outputs = fit_ ? fit_->outputs() : 0;
  if (new_results_ * kWorkPerResult >= results_.size() * terms * (terms + 8 * outputs)) Refit();
  trusted_ = fit_ && RanksWell();
  checked_ = true;
}

// The results to fit and their weights, which favor the best. If any result is infeasible, all
// weigh the same, since points on both sides of a constraint's boundary matter.
OutcomeModel::Rows OutcomeModel::WeightedRows() const {
  std::vector<const Result*> rows;
  for (const Result& result : results_) {
    if (!result.outcome.failed) rows.push_back(&result);
  }
  if (!std::ranges::all_of(rows, &Outcome::feasible, &Result::outcome)) {
    return {rows, Eigen::VectorXd::Ones(rows.size())};
  }
  std::ranges::stable_sort(rows, RanksBefore, &Result::outcome);
  rows.resize(std::min<size_t>(rows.size(), kFittedShare * capacity_));
  return {rows, Eigen::VectorXd::LinSpaced(rows.size(), kGreatestWeight, 1)};
}

void OutcomeModel::Refit() {
  new_results_ = 0;
  fit_.reset();
  const auto [rows, weights] = WeightedRows();
  const int count = rows.size();
  if (count < 2) return;
  anchor_ = **std::ranges::min_element(rows, RanksBefore, &Result::outcome);
  coordinates_.SetAnchor(anchor_.point);

  Eigen::MatrixXd offsets(count, coordinates_.dimension());
  Eigen::MatrixXd outputs(count, 1 + anchor_.outcome.constraints.size());
  for (int i = 0; i < count; ++i) {
    offsets.row(i) = coordinates_.Offset(rows[i]->point);
    outputs.row(i) = HalfOutputs(rows[i]->outcome, anchor_.outcome.value);
  }
  scales_ = outputs.cwiseAbs().colwise().maxCoeff().cwiseMax(DBL_MIN);
  outputs.array().rowwise() /= scales_.transpose().array();

  fit_ = QuadraticFit::Create(offsets, outputs, weights);
}

Outcome OutcomeModel::Predict(const Point& point) const {
  const Eigen::VectorXd halves =
      scales_.cwiseProduct(fit_->Values(fit_->Whiten(coordinates_.Offset(point))));
  Outcome outcome{.value = Finite(2 * (anchor_.outcome.value / 2 + halves[0]))};
  for (int i = 1; i < halves.size(); ++i) outcome.constraints.push_back(Finite(2 * halves[i]));
  return outcome;
}

bool OutcomeModel::HasBestLevels(const Point& point) const {
  return coordinates_.SameLevels(anchor_.point, point);
}

// A constraint is checked only if it is violated, in fact or in the prediction.
bool OutcomeModel::RanksWell() const {
  const int count = std::min<int>(results_.size(), kCheckedResults);
  Eigen::MatrixXd actual = Eigen::MatrixXd::Constant(scales_.size(), count, kInfinity);
  Eigen::MatrixXd predicted(scales_.size(), count);
  for (int i = 0; i < count; ++i) {
    const auto& [point, outcome] = results_[results_.size() - 1 - i];
    if (!outcome.failed) actual.col(i) = HalfOutputs(outcome, 0);
    predicted.col(i) = HalfOutputs(Predict(point), 0);
  }
  for (int output = 0; output < scales_.size(); ++output) {
    const bool matters = output == 0 || std::max(actual.row(output).maxCoeff(),
                                                 predicted.row(output).maxCoeff()) > 0;
    if (matters && KendallTau(actual.row(output), predicted.row(output)) < kLeastRankCorrelation) {
      return false;
    }
  }
  return true;
}

// An optimum on a predicted boundary would be infeasible half of the time, so it stays inside by
// the size of the latest prediction errors.
Eigen::VectorXd OutcomeModel::Margins() const {
  Eigen::VectorXd margins = Eigen::VectorXd::Constant(scales_.size(), kLeastMargin);
  for (int i = 1; i <= std::min<int>(results_.size(), kMarginResults); ++i) {
    const auto& [point, outcome] = results_[results_.size() - i];
    if (outcome.failed) continue;
    const Eigen::VectorXd errors = HalfOutputs(outcome, 0) - HalfOutputs(Predict(point), 0);
    margins = margins.cwiseMax(errors.cwiseAbs().cwiseQuotient(scales_));
  }
  return margins.tail(scales_.size() - 1);
}

std::optional<Point> OutcomeModel::Optimum(double radius) const {
  if (!fit_->curved()) return std::nullopt;
  const std::optional<Eigen::VectorXd> offset =
      OptimalOffset(*fit_, {.fixed = coordinates_.discrete_dimension(),
                            .least = coordinates_.LeastOffset(),
                            .greatest = coordinates_.GreatestOffset(),
                            .margins = Margins(),
                            .radius = radius});
  if (!offset || !offset->allFinite()) return std::nullopt;
  Point point = coordinates_.Moved(*offset);
  if (HasResultAt(point)) return std::nullopt;
  return point;
}

void OutcomeModel::Transfer(Archive& archive) {
  archive(results_, new_results_, checked_, trusted_, fit_, anchor_, scales_);
  if (archive.restoring() && fit_ && coordinates_.Fits(anchor_.point))
    coordinates_.SetAnchor(anchor_.point);
}

}  // namespace natgrad
