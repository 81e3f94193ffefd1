#include "core/importance/expansion/expansion_fit.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "core/linear/kernels.h"

namespace natgrad::importance {
namespace {

// The constants were chosen in a prototype on the tuning problems of bench/importance.py, with
// little search.
constexpr int kFirstDegree = 4;
constexpr int kMostFirstTerms = 600;  // The degree of pairs is lowered to keep this.
constexpr double kFirstVariance = 10;
constexpr double kFirstVarianceDecay = 0.3;  // For each degree and each factor.
constexpr double kFirstNoise = 1e-4;
// The variance of rounding to five digits, as a share of the targets' mean square.
constexpr double kLeastNoise = 1e-10;
constexpr double kJitter = 1e-15;

constexpr int kTiedUpdates = 10;
constexpr int kFirstUpdates = 10;
constexpr int kUpdatesPerRound = 3;
constexpr int kGrowingRounds = 17;
constexpr int kSettlingRounds = 2;

constexpr int kAddedPerRound = 8;
constexpr double kLeastGain = 4;        // Of q^2 / s, for a new term.
constexpr double kGainDecay = 0.85;     // For each degree and each kink, in ranking new terms.
constexpr double kLeastFreedom = 1e-3;  // A term stays if the results determine this much of it.
constexpr int kMostParents = 50;
constexpr int kMostKinkParents = 8;

constexpr int kKnotGrid = 6;
constexpr double kOutermostKnot = 0.95;
constexpr double kKnotDamping = 100;  // The inverse variance of a knot's step.

class ExpansionFit {
 public:
  explicit ExpansionFit(const ExpansionProblem& problem)
      : problem_(problem),
        table_(problem.sites, UnorderedCoordinates(problem)),
        targets_(problem.values * problem.weights),
        mean_square_(targets_.array().square().mean()),
        noise_(kFirstNoise * mean_square_) {
    expansion_.knots = problem.likely_knots;
    for (int degree = kFirstDegree; degree > 0; --degree) {
      expansion_.terms = FirstTerms(degree);
      if (std::ssize(expansion_.terms) <= kMostFirstTerms) break;
    }
    for (const Term& term : expansion_.terms) {
      variances_.push_back(kFirstVariance * problem.values.square().mean() *
                           std::pow(kFirstVarianceDecay, Complexity(term) + std::ssize(term)));
    }
  }

  std::optional<Expansion> Run() {
    if (!Update(kTiedUpdates, Tying::kSameCoordinates) || !Update(kFirstUpdates))
      return std::nullopt;
    for (int round = 0; round < kGrowingRounds + kSettlingRounds; ++round) {
      MoveKnots();
      DropTerms();
      if (round < kGrowingRounds) AddTerms();
      if (expansion_.terms.empty() || !Update(kUpdatesPerRound)) return std::nullopt;
    }
    return expansion_;
  }

 private:
  // Whether terms change their variances by one factor, which first finds the pairs that interact.
  enum class Tying : uint8_t { kNone, kSameCoordinates };

  struct Candidate {
    Term term;
    int new_kink = -1;  // The coordinate that would get its first kink, at `knot`.
    double knot = 0;
  };

  int dimension() const { return problem_.sites.cols(); }
  bool IsOrdered(int i) const { return problem_.options[i] == 0; }

  bool HasKink(int i) const {
    return std::ranges::any_of(expansion_.terms,
                               [&](const Term& term) { return FactorOf(term, i).kinked; });
  }

  int Complexity(const Term& term) const {
    int sum = 0;
    for (const auto& [i, degree, kinked] : term) sum += IsOrdered(i) ? degree + kinked : 1;
    return sum;
  }

  std::vector<Term> FirstTerms(int degree_of_pairs) const {
    std::vector<Factor> factors;
    for (int i = 0; i < dimension(); ++i) {
      const int count = IsOrdered(i) ? kFirstDegree : problem_.options[i];
      for (int degree = 1; degree <= count; ++degree) factors.push_back({i, degree});
    }
    std::vector<Term> terms(1);
    for (const Factor& first : factors) {
      terms.push_back({first});
      for (const Factor& second : factors) {
        if (first.coordinate < second.coordinate &&
            Complexity({first, second}) <= degree_of_pairs) {
          terms.push_back({first, second});
        }
      }
    }
    return terms;
  }

  Eigen::VectorXd Column(const Term& term, const Eigen::ArrayXd& knots) const {
    return table_.ValuesOf(term, knots) * problem_.weights;
  }

  Eigen::MatrixXd Whitened(Eigen::MatrixXd columns) const {
    for (int k = 0; k < columns.cols(); ++k) SolveTriangle(factor_, columns.col(k));
    return columns;
  }

  // For each term, the mean gain of those with its coordinates, weighted by their freedoms.
  Eigen::ArrayXd TiedGains() const {
    std::map<std::vector<int>, std::vector<int>> groups;
    for (int k = 0; k < gains_.size(); ++k) {
      std::vector<int> coordinates;
      for (const Factor& factor : expansion_.terms[k]) coordinates.push_back(factor.coordinate);
      groups[coordinates].push_back(k);
    }
    Eigen::ArrayXd tied = Eigen::ArrayXd::Zero(gains_.size());
    for (const auto& [coordinates, members] : groups) {
      const double freedom = freedoms_(members).sum();
      if (freedom > 0) tied(members) = (freedoms_(members) * gains_(members)).sum() / freedom;
    }
    return tied;
  }

  bool Update(int times, Tying tying = Tying::kNone) {
    const int count = targets_.size();
    const int terms = std::ssize(variances_);
    Eigen::MatrixXd basis(count, terms);
    for (int k = 0; k < terms; ++k) basis.col(k) = Column(expansion_.terms[k], expansion_.knots);
    auto variances = Eigen::ArrayXd::Map(variances_.data(), terms);
    for (int time = 0; time < times; ++time) {
      const Eigen::MatrixXd scaled = basis * variances.sqrt().matrix().asDiagonal();
      const double noise = noise_ + kJitter * scaled.squaredNorm();
      factor_.setIdentity(count, count);
      AddOuterProducts(noise, 1, scaled, factor_);
      if (!FactorInPlace(factor_)) return false;
      whitened_targets_ = Whitened(targets_);
      const Eigen::MatrixXd whitened = Whitened(basis);
      const Eigen::ArrayXd q = TransposedProduct(whitened, whitened_targets_);
      const Eigen::ArrayXd s = whitened.colwise().squaredNorm().transpose();
      expansion_.coefficients = variances * q;
      freedoms_ = variances * s;
      gains_ = (s > 0).select(q.square() / s, 0);
      variances *= tying == Tying::kNone ? gains_ : TiedGains();
      Eigen::VectorXd residuals = noise * whitened_targets_;
      SolveTransposedTriangle(factor_, residuals);
      noise_ = residuals.squaredNorm() / std::max(count - freedoms_.sum(), kLeastFreedom);
      noise_ = std::max(noise_, kLeastNoise * mean_square_);
    }
    return expansion_.coefficients.allFinite();
  }

  // One damped step of Gauss and Newton on y' inverse(C) y.
  void MoveKnots() {
    Eigen::MatrixXd slopes = Eigen::MatrixXd::Zero(targets_.size(), dimension());
    for (int k = 0; k < std::ssize(expansion_.terms); ++k) {
      const Term& term = expansion_.terms[k];
      for (const auto& [i, degree, kinked] : term) {
        if (!kinked) continue;
        slopes.col(i).array() += expansion_.coefficients[k] *
                                 Column(WithFactor(term, {i, degree}), expansion_.knots).array() *
                                 (expansion_.knots[i] - problem_.sites.col(i).array()).sign();
      }
    }
    slopes = Whitened(std::move(slopes));
    Eigen::MatrixXd normal = TransposedProduct(slopes, slopes);
    normal.diagonal().array() += kKnotDamping;
    Eigen::VectorXd step = TransposedProduct(slopes, whitened_targets_);
    if (!SolveSquare(std::move(normal), step)) return;
    expansion_.knots = (expansion_.knots + step.array()).min(kOutermostKnot).max(-kOutermostKnot);
  }

  // Keeps the terms without which the evidence would fall, sorted from the greatest variance on.
  void DropTerms() {
    std::vector<int> kept;
    for (int k = 0; k < gains_.size(); ++k) {
      if (gains_[k] > 1 - freedoms_[k] && freedoms_[k] > kLeastFreedom) kept.push_back(k);
    }
    std::ranges::stable_sort(kept, std::greater(), [&](int k) { return variances_[k]; });
    const std::vector<Term> terms = std::exchange(expansion_.terms, {});
    const std::vector<double> variances = std::exchange(variances_, {});
    for (const int k : kept) {
      expansion_.terms.push_back(terms[k]);
      variances_.push_back(variances[k]);
    }
  }

  std::vector<Factor> NeighboursOf(const Factor& factor, bool may_kink) const {
    const auto& [i, degree, kinked] = factor;
    std::vector<Factor> neighbours = {{i}};
    if (!IsOrdered(i)) {
      for (int option = 1; option <= problem_.options[i]; ++option) {
        neighbours.push_back({i, option});
      }
      return neighbours;
    }
    if (degree > 0) neighbours.push_back({i, degree - 1, kinked});
    if (degree < kGreatestDegree) neighbours.push_back({i, degree + 1, kinked});
    if (may_kink) neighbours.push_back({i, degree, !kinked});
    return neighbours;
  }

  std::vector<Candidate> Candidates() const {
    std::vector<Term> parents(1);
    for (const Term& term : expansion_.terms) {
      if (!term.empty() && std::ssize(parents) < kMostParents) parents.push_back(term);
    }
    std::set<Term> seen(expansion_.terms.begin(), expansion_.terms.end());
    std::vector<Candidate> candidates;
    for (int i = 0; i < dimension(); ++i) {
      const bool has_kink = HasKink(i);
      for (int k = 0; k < std::ssize(parents); ++k) {
        const Factor factor = FactorOf(parents[k], i);
        for (const Factor& neighbour : NeighboursOf(factor, has_kink)) {
          Term term = WithFactor(parents[k], neighbour);
          if (seen.insert(term).second) candidates.push_back({std::move(term)});
        }
        if (has_kink || !IsOrdered(i) || k >= kMostKinkParents) continue;
        const Term kinked = WithFactor(parents[k], {i, factor.degree, true});
        candidates.push_back({kinked, i, problem_.likely_knots[i]});
        for (int step = 1; step <= kKnotGrid; ++step) {
          candidates.push_back({kinked, i, 2.0 * step / (kKnotGrid + 1) - 1});
        }
      }
    }
    return candidates;
  }

  void AddTerms() {
    const std::vector<Candidate> candidates = Candidates();
    const int count = std::ssize(candidates);
    Eigen::MatrixXd columns(targets_.size(), count);
    Eigen::ArrayXd ranks(count);
    for (int c = 0; c < count; ++c) {
      Eigen::ArrayXd knots = expansion_.knots;
      if (candidates[c].new_kink >= 0) knots[candidates[c].new_kink] = candidates[c].knot;
      columns.col(c) = Column(candidates[c].term, knots);
      ranks[c] = std::pow(kGainDecay, Complexity(candidates[c].term));
    }
    // For so many columns, a product with the inverse factor is faster than solving.
    MultiplyByTriangle(Whitened(Eigen::MatrixXd::Identity(targets_.size(), targets_.size())),
                       columns);
    const Eigen::ArrayXd q = TransposedProduct(columns, whitened_targets_);
    const Eigen::ArrayXd s = columns.colwise().squaredNorm().transpose();
    const Eigen::ArrayXd gains = (s > 0).select(q.square() / s, 0);
    ranks *= gains;
    for (int added = 0; added < kAddedPerRound;) {
      int c = 0;
      if (ranks.maxCoeff(&c) <= 0 || !(gains[c] >= kLeastGain)) return;
      ranks[c] = 0;
      if (const int i = candidates[c].new_kink; i >= 0) {
        if (HasKink(i)) continue;
        expansion_.knots[i] = candidates[c].knot;
      }
      expansion_.terms.push_back(candidates[c].term);
      variances_.push_back((gains[c] - 1) / s[c]);
      ++added;
    }
  }

  const ExpansionProblem& problem_;
  FactorTable table_;
  Eigen::VectorXd targets_;  // The weighted values.
  double mean_square_;
  double noise_;
  Expansion expansion_;
  std::vector<double> variances_;
  // The members below, and the expansion's coefficients, are as of the last update.
  Eigen::MatrixXd factor_;  // The Cholesky factor of C.
  Eigen::VectorXd whitened_targets_;
  Eigen::ArrayXd gains_;     // q^2 / s
  Eigen::ArrayXd freedoms_;  // How far the results determine each coefficient, from 0 to 1.
};

}  // namespace

std::vector<bool> UnorderedCoordinates(const ExpansionProblem& problem) {
  return {problem.options.begin(), problem.options.end()};
}

std::optional<Expansion> FitExpansion(const ExpansionProblem& problem) {
  if ((problem.values == 0).all()) return std::nullopt;
  return ExpansionFit(problem).Run();
}

}  // namespace natgrad::importance
