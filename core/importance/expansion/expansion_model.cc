#include "core/importance/expansion/expansion_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/linear/kernels.h"

namespace natgrad::importance {
namespace {

// These constants were chosen on the tuning problems of bench/importance.py.

// Only an expansion that is nearly exact extrapolates well. This is the most that its mean squared
// residual may be, as a share of the variance.
constexpr double kMostMisfit = 1e-4;

// A refit often misses the terms that the full fit found, because it lacks the main cluster or its
// search goes astray. All refits count for the held-out error, but only the majority that is
// nearest to the full fit counts for the scatter.
constexpr int kFolds = 5;
constexpr int kKeptRefits = 3;
constexpr int kScatterSites = 512;

// A result's misfit is taken to grow with its difference from the trial's value, plus this share of
// the mean difference. The slopes within a cluster then count.
constexpr double kLeastMisfitShare = 0.1;

ExpansionProblem PartOf(const ExpansionProblem& problem, const std::vector<int>& rows) {
  return {problem.sites(rows, Eigen::indexing::all), problem.values(rows), problem.weights(rows),
          problem.options, problem.likely_knots};
}

}  // namespace

ExpansionModel::ExpansionModel(const Sites& region, std::vector<bool> unordered)
    : unordered_(std::move(unordered)),
      centers_(Eigen::RowVectorXd::Zero(region.cols())),
      scales_(Eigen::RowVectorXd::Ones(region.cols())) {
  for (int i = 0; i < region.cols(); ++i) {
    const double lower = region.col(i).minCoeff();
    const double upper = region.col(i).maxCoeff();
    if (unordered_[i] || lower == upper) continue;
    centers_[i] = (lower + upper) / 2;
    scales_[i] = 2 / (upper - lower);
  }
}

std::optional<ExpansionModel> ExpansionModel::Fit(const Sites& results,
                                                  const Eigen::VectorXd& values,
                                                  const Sites& region, const HeldOutSet& test_set,
                                                  double most_error) {
  ExpansionModel model(region, test_set.metric().unordered);
  model.result_count_ = results.rows();
  model.offset_ = values[0];
  const FactorTable table = model.TableAt(results);
  const Eigen::ArrayXd differences = values.array() - model.offset_;
  ExpansionProblem problem{
      .sites = table.sites(),
      .values = differences,
      .weights = (differences.abs() + kLeastMisfitShare * differences.abs().mean()).inverse(),
      .options = std::vector<int>(results.cols()),
      .likely_knots = table.sites().row(0).transpose()};
  for (int i = 0; i < results.cols(); ++i) {
    if (model.unordered_[i])
      problem.options[i] = 1 + std::lround(std::fmax(results.col(i).maxCoeff(), 0));
  }

  std::optional<Expansion> full = FitExpansion(problem);
  if (!full) return std::nullopt;
  model.full_ = *std::move(full);
  model.misfit_ = (model.full_.ValuesAt(table) - differences).square().mean();
  if (!(model.misfit_ <= kMostMisfit * test_set.variance())) return std::nullopt;

  for (const HeldOutFold& fold : test_set.Folds(results, kFolds)) {
    std::optional<Expansion> refit = FitExpansion(PartOf(problem, fold.training_rows));
    if (!refit) return std::nullopt;
    const Eigen::ArrayXd predictions = model.offset_ + refit->ValuesAt(model.TableAt(fold.sites));
    model.held_out_error_ += (fold.weights * (predictions - fold.values).square()).sum();
    if (!(model.held_out_error_ < most_error)) return std::nullopt;
    model.refits_.push_back(*std::move(refit));
  }
  model.DropFarthestRefits(region.topRows(std::min<int>(kScatterSites, region.rows())));
  return model;
}

void ExpansionModel::DropFarthestRefits(const Sites& sites) {
  while (std::ssize(refits_) > kKeptRefits) {
    int farthest = 0;
    Scatter(sites).colwise().squaredNorm().maxCoeff(&farthest);
    refits_.erase(refits_.begin() + farthest);
  }
}

FactorTable ExpansionModel::TableAt(const Sites& sites) const {
  return {(sites.rowwise() - centers_) * scales_.asDiagonal(), unordered_};
}

Eigen::MatrixXd ExpansionModel::Scatter(const Sites& sites) const {
  const FactorTable table = TableAt(sites);
  const Eigen::ArrayXd means = full_.ValuesAt(table);
  const int count = std::ssize(refits_);
  Eigen::MatrixXd scatter(sites.rows(), count);
  for (int k = 0; k < count; ++k) scatter.col(k) = refits_[k].ValuesAt(table) - means;
  return scatter / std::sqrt(count);
}

Predictions ExpansionModel::Predict(const Sites& sites) const {
  return {Means(sites), (Scatter(sites).rowwise().squaredNorm().array() + misfit_).sqrt()};
}

Eigen::MatrixXd ExpansionModel::Covariance(const Sites& sites) const {
  const Eigen::MatrixXd scatter = Scatter(sites).transpose();
  return TransposedProduct(scatter, scatter);
}

Eigen::ArrayXXd ExpansionModel::MeansAfterMoves(const Sites& sites,
                                                std::span<const Move> moves) const {
  Eigen::ArrayXXd means(sites.rows(), 1 + moves.size());
  means.col(0) = full_.ValuesAt(TableAt(sites));
  for (size_t m = 0; m < moves.size(); ++m) {
    Sites moved = sites;
    moved(Eigen::indexing::all, moves[m].coordinates) = moves[m].values;
    means.col(1 + m) = full_.ValuesAt(TableAt(moved));
  }
  return offset_ + means;
}

}  // namespace natgrad::importance
