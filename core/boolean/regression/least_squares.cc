#include "core/boolean/regression/least_squares.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// The three tolerances are set a little above the rounding error of the fit.
//
// Keeps A'A invertible when two monomials agree on every sample.
constexpr double kGramRidge = 1e-7;
// A contender must have this share of its length outside the span of the terms.
constexpr double kLeastNovelty = 1e-6;
// Residuals below this share of the total are rounding error, which no term should chase.
constexpr double kRoundingShare = 1e-13;

// Rough estimates of work in nanoseconds (paced_job.h): for an operation of a matrix product, and
// for an element of a pass through memory.
constexpr double kBlockedFlop = 0.04;
constexpr double kStreamedElement = 0.8;

Eigen::Map<const Eigen::VectorXd> AsVector(const std::vector<double>& numbers) {
  return {numbers.data(), std::ssize(numbers)};
}

// Makes column `step` of a pivoted Cholesky factor from the pivot's column of the matrix, and
// removes the pivot's share from the diagonal and from a right-hand side. Returns b_p^2 / M_pp.
double Eliminate(int pivot, const Eigen::VectorXd& column, int step, Eigen::MatrixXd& factor,
                 Eigen::VectorXd& diagonal, Eigen::VectorXd& side) {
  if (step == factor.cols()) factor.conservativeResize(Eigen::NoChange, 2 * step + 16);
  const double root = std::sqrt(diagonal[pivot]);
  const Eigen::VectorXd earlier = factor.row(pivot).head(step);
  factor.col(step) = (column - Product(factor.leftCols(step), earlier)) / root;
  const double share = side[pivot] / root;
  side -= share * factor.col(step);
  diagonal -= factor.col(step).cwiseAbs2();
  diagonal[pivot] = 0;
  return share * share;
}

}  // namespace

LeastSquares::LeastSquares(const SignMatrix& samples, std::vector<double> targets,
                           std::span<const Monomial> support, WorkMeter& meter)
    : samples_(samples), meter_(meter), support_{Monomial()}, columns_(samples.rows()) {
  for (const Monomial& monomial : support) {
    if (!monomial.empty()) support_.push_back(monomial);
  }
  while (true) {
    columns_ = samples_.Products(support_);
    inverse_ = InnerProducts(columns_, columns_);
    inverse_.diagonal().array() += kGramRidge;
    meter_.Spend(1.5 * kBlockedFlop * std::pow(support_.size(), 3));
    if (InvertInPlace(inverse_)) break;
    support_.resize((support_.size() + 1) / 2);
  }
  SetTargets(std::move(targets));
}

Polynomial LeastSquares::polynomial() const {
  Polynomial polynomial;
  for (int i = 0; i < std::ssize(support_); ++i)
    polynomial.push_back({support_[i], coefficients_[i]});
  return polynomial;
}

void LeastSquares::SetTargets(std::vector<double> targets) {
  targets_ = std::move(targets);
  total_squares_ = (AsVector(targets_).array() - AsVector(targets_).mean()).square().sum();
  Solve();
}

// The second pass is iterative refinement. It removes the error that the ridge and the updates of H
// have left.
void LeastSquares::Solve() {
  meter_.Spend(4 * columns_.ProductCost() + 2 * kStreamedElement * inverse_.size());
  coefficients_.setZero(columns_.columns());
  residuals_ = targets_;
  for (int pass = 0; pass < 2; ++pass) {
    coefficients_ += Product(inverse_, AsVector(columns_.TransposeTimes(residuals_)));
    residuals_ = columns_.Times({coefficients_.data(), support_.size()});
    std::ranges::transform(targets_, residuals_, residuals_.begin(), std::minus());
  }
  residual_squares_ = AsVector(residuals_).squaredNorm();
}

double LeastSquares::Variance(double residual_squares, int terms) const {
  return std::max({residual_squares, kRoundingShare * total_squares_, 1e-200}) /
         std::max(samples_.rows() - terms, 1);
}

Eigen::MatrixXd LeastSquares::InnerProducts(const SignMatrix& left, const SignMatrix& right) const {
  meter_.Spend(right.columns() * left.CorrelationCost(1));
  Eigen::MatrixXd products(left.columns(), right.columns());
  std::vector<double> column;
  for (int i = 0; i < right.columns(); ++i) {
    left.Correlate(SignPlanes::Exactly(right.Product({i})), column);
    products.col(i) = AsVector(column);
  }
  return products;
}

void LeastSquares::UpdateInverse(double sign, const Eigen::MatrixXd& columns) {
  meter_.Spend(inverse_.size() * (kBlockedFlop * columns.cols() + 4 * kStreamedElement));
  AddOuterProducts(1, sign, columns, inverse_);
  Symmetrize(inverse_);
}

// Let C be the contenders' columns and V = H A'C. The parts of those columns outside the span of A
// have the Gram matrix S = C'C - C'A V, a Schur complement. Forward selection is a Cholesky
// factorization of S that pivots on the net gain.
int LeastSquares::SelectForward(std::span<const Contender> contenders, int max_terms) {
  const int terms = support_.size();
  const int count = contenders.size();
  if (count == 0 || terms >= max_terms) return 0;
  SignMatrix offered(samples_.rows());
  for (const Contender& contender : contenders)
    offered.Append(samples_.Product(contender.monomial));
  const Eigen::MatrixXd overlaps = InnerProducts(columns_, offered);
  meter_.Spend(2 * kBlockedFlop * terms * count * (terms + count));
  const Eigen::MatrixXd explained = Product(inverse_, overlaps);
  const Eigen::MatrixXd schur =
      InnerProducts(offered, offered) - TransposedProduct(overlaps, explained);

  Eigen::VectorXd novelty = schur.diagonal();
  Eigen::VectorXd correlations = AsVector(offered.TransposeTimes(residuals_));
  Eigen::MatrixXd factor(count, 0);
  std::vector<int> chosen;
  for (double squares = residual_squares_; terms + std::ssize(chosen) < max_terms;) {
    const double variance = Variance(squares, terms + chosen.size());
    int best = -1;
    double best_net_gain = 0;
    for (int i = 0; i < count; ++i) {
      if (novelty[i] < kLeastNovelty * samples_.rows()) continue;
      const double net_gain =
          correlations[i] * correlations[i] / (novelty[i] * variance) - contenders[i].penalty;
      if (net_gain > best_net_gain) std::tie(best, best_net_gain) = std::pair(i, net_gain);
    }
    if (best < 0) break;
    meter_.Spend(kStreamedElement * count * (10 + chosen.size()));
    squares -= Eliminate(best, schur.col(best), chosen.size(), factor, novelty, correlations);
    chosen.push_back(best);
  }
  const int added = chosen.size();
  if (added == 0) return 0;

  // The new H is the old one, padded, plus U U' with U L' = [-V; I] and L the chosen rows' factor.
  Eigen::MatrixXd update = Eigen::MatrixXd::Zero(terms + added, added);
  meter_.Spend(kStreamedElement * update.size() * added / 2);
  for (int step = 0; step < added; ++step) {
    update.col(step).head(terms) = -explained.col(chosen[step]);
    update(terms + step, step) = 1;
    const Eigen::VectorXd earlier = factor.row(chosen[step]).head(step);
    update.col(step) -= Product(update.leftCols(step), earlier);
    update.col(step) /= factor(chosen[step], step);
    support_.push_back(contenders[chosen[step]].monomial);
    columns_.Append(offered.Product({chosen[step]}));
  }
  inverse_.conservativeResizeLike(Eigen::MatrixXd::Zero(terms + added, terms + added));
  UpdateInverse(+1, update);
  Solve();
  return added;
}

// Removing term j raises the residual sum of squares by a_j^2 / H_jj, and eliminates j from H.
int LeastSquares::EliminateBackward(std::span<const double> penalties) {
  const int terms = support_.size();
  Eigen::VectorXd diagonal = inverse_.diagonal();
  Eigen::VectorXd coefficients = coefficients_;
  Eigen::MatrixXd factor(terms, 0);
  std::vector<int> kept(terms);
  std::iota(kept.begin(), kept.end(), 0);
  int removed = 0;
  for (double squares = residual_squares_;; ++removed) {
    const double variance = Variance(squares, terms - removed);
    auto worst = kept.end();
    double worst_net_gain = 0;
    for (auto term = kept.begin() + 1; term != kept.end(); ++term) {
      if (!(diagonal[*term] > 0)) continue;
      const double net_gain =
          coefficients[*term] * coefficients[*term] / (diagonal[*term] * variance) -
          penalties[*term];
      if (net_gain < worst_net_gain) std::tie(worst, worst_net_gain) = std::pair(term, net_gain);
    }
    if (worst == kept.end()) break;
    meter_.Spend(kStreamedElement * terms * (10 + removed));
    squares += Eliminate(*worst, inverse_.col(*worst), removed, factor, diagonal, coefficients);
    kept.erase(worst);
  }
  if (removed == 0) return 0;

  inverse_ = inverse_(kept, kept).eval();
  UpdateInverse(-1, factor(kept, Eigen::seqN(0, removed)));
  for (size_t i = 0; i < kept.size(); ++i) support_[i] = Monomial(support_[kept[i]]);
  support_.resize(kept.size());
  columns_ = samples_.Products(support_);
  Solve();
  return removed;
}

}  // namespace natgrad
