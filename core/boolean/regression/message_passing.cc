#include "core/boolean/regression/message_passing.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/boolean/regression/candidates.h"
#include "core/boolean/regression/sparse_prior.h"

namespace natgrad {
namespace {

// These constants are heuristics with no recorded tuning. The iteration ends early if the noise
// keeps more than kStalledNoiseShare over kStallWindow iterations, or falls to kSolvedNoiseShare of
// its first level.
constexpr int kMaxIterations = 60;
constexpr int kStallWindow = 5;
constexpr double kStalledNoiseShare = 0.99;
constexpr double kSolvedNoiseShare = 0.02;
// Keeps the factor of the Onsager term below 1, so that the residuals cannot grow by themselves.
constexpr double kGreatestOnsagerFactor = 0.98;
// The most work of an iteration, and a rough estimate for each candidate, in nanoseconds.
constexpr double kMaxIterationCost = 60e6;
constexpr double kCandidateCost = 6;
// The end of the quantizer's range in standard deviations: 8 levels of 0.335 (sign_matrix.cc).
constexpr double kResidualClip = 2.68;

double RootMeanSquare(const std::vector<double>& numbers) {
  return std::sqrt(std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0.0) /
                   numbers.size());
}

void Center(std::vector<double>& numbers) {
  const double mean = std::reduce(numbers.begin(), numbers.end()) / numbers.size();
  for (double& number : numbers) number -= mean;
}

// With A the columns, y the targets and N their number, it repeats
//
//   r = x + A'z / N,   x = E[coefficient | r],   z = y - A x + z sum(dx / dr) / N.
//
// The last term is the Onsager correction. It makes each r equal to its coefficient plus normal
// noise with the standard deviation |z| / N.
class MessagePassing {
 public:
  MessagePassing(const LeastSquares& fit, const Candidates& candidates, WorkMeter& meter)
      : samples_(fit.samples()),
        families_(candidates.families()),
        meter_(meter),
        targets_(fit.targets()) {
    Center(targets_);
    residuals_ = targets_;
    std::array<int, kTermClasses> numbers;
    numbers.fill(-1);
    std::vector<double> chances;
    const auto add = [&](int family, int spin, TermClass term_class) {
      if (term_class == kNoClass) return;
      if (numbers[term_class] < 0) {
        numbers[term_class] = chances.size();
        chances.push_back((candidates.terms(term_class) + 0.5) / (candidates.size(term_class) + 2));
      }
      columns_.push_back(
          {family, static_cast<int16_t>(spin), static_cast<uint8_t>(numbers[term_class])});
    };
    for (int family = 0; family < std::ssize(families_); ++family) {
      const int first = families_[family].first;
      for (int i = 0; i < std::ssize(families_[family].classes); ++i) {
        add(family, first + i, families_[family].classes[i]);
      }
    }
    for (size_t term = 1; term < fit.support().size(); ++term) {
      Monomial base = fit.support()[term];
      const int last = base.back();
      base.pop_back();
      families_.push_back({base, last, {candidates.support_classes()[term]}});
      add(families_.size() - 1, last, candidates.support_classes()[term]);
    }
    histograms_.resize(chances.size());
    prior_.emplace(std::move(chances), RootMeanSquare(targets_));
  }

  double noise() const { return RootMeanSquare(residuals_) / std::sqrt(samples_.rows()); }

  void Iterate() {
    const double deviation = noise();
    Estimate(deviation);
    prior_->Learn(histograms_, deviation);
    Shrink();
  }

  std::vector<Monomial> Support(int max_terms) const {
    std::vector<const Column*> likely;
    for (const Column& column : columns_) {
      if (prior_->posterior(column.term_class, column.bin).probability > 0.5) {
        likely.push_back(&column);
      }
    }
    std::ranges::stable_sort(likely, {},
                             [](const Column* column) { return -std::abs(column->value); });
    likely.resize(std::min<size_t>(likely.size(), max_terms));
    std::vector<Monomial> support;
    support.reserve(likely.size());
    for (const Column* column : likely) support.push_back(MonomialOf(*column));
    return support;
  }

 private:
  struct Column {
    int family = 0;
    int16_t spin = 0;
    uint8_t term_class = 0;  // Numbered without gaps.
    uint8_t bin = 0;
    float value = 0;  // r after Estimate, and x after Shrink.
  };

  Monomial MonomialOf(const Column& column) const {
    return Multiply(families_[column.family].base, {column.spin});
  }

  void Estimate(double deviation) {
    const SignPlanes planes = SignPlanes::Quantize(residuals_, kMaxPlanes);
    const double per_row = 1.0 / samples_.rows();
    const double per_deviation = 1 / deviation;
    std::ranges::fill(histograms_, SparsePrior::Histogram{});
    std::vector<double> products;
    int family = -1;
    for (Column& column : columns_) {
      if (std::exchange(family, column.family) != column.family) {
        const Candidates::Family& members = families_[family];
        samples_.Correlate(planes.Times(samples_.Product(members.base)), products, members.first,
                           members.first + members.classes.size());
      }
      column.value += products[column.spin] * per_row;
      column.bin = SparsePrior::Bin(std::abs(column.value) * per_deviation);
      ++histograms_[column.term_class][column.bin];
    }
  }

  void Shrink() {
    std::vector<Monomial> monomials;
    std::vector<double> coefficients;
    double slopes = 0;
    for (Column& column : columns_) {
      const SparsePrior::Posterior& posterior = prior_->posterior(column.term_class, column.bin);
      column.value *= posterior.shrinkage;
      slopes += posterior.slope;
      if (column.value == 0) continue;
      monomials.push_back(MonomialOf(column));
      coefficients.push_back(column.value);
    }
    const SignMatrix used = samples_.Products(monomials);
    meter_.Spend(2 * used.ProductCost());
    const std::vector<double> predictions = used.Times(coefficients);
    const double onsager_factor = std::min(slopes / samples_.rows(), kGreatestOnsagerFactor);
    const double clip = kResidualClip * RootMeanSquare(residuals_);
    for (size_t row = 0; row < residuals_.size(); ++row) {
      residuals_[row] = targets_[row] - predictions[row] +
                        onsager_factor * std::clamp(residuals_[row], -clip, clip);
    }
    Center(residuals_);
  }

  const SignMatrix& samples_;
  std::vector<Candidates::Family> families_;
  WorkMeter& meter_;
  std::vector<double> targets_;
  std::vector<double> residuals_;  // z
  std::vector<Column> columns_;
  std::vector<SparsePrior::Histogram> histograms_;
  std::optional<SparsePrior> prior_;
};

}  // namespace

std::optional<std::vector<Monomial>> ProposeSupport(const LeastSquares& fit, int max_terms,
                                                    WorkMeter& meter) {
  const SignMatrix& samples = fit.samples();
  const Candidates candidates(fit.support(), samples.columns(), {}, meter);
  double count = 0;
  for (const Candidates::Family& family : candidates.families()) count += family.classes.size();
  const double cost =
      count * (kCandidateCost + samples.CorrelationCost(kMaxPlanes) / samples.columns());
  if (cost > kMaxIterationCost || !(fit.total_squares() > 0)) return std::nullopt;

  MessagePassing passing(fit, candidates, meter);
  std::vector<double> noises = {passing.noise()};
  while (std::ssize(noises) <= kMaxIterations && !meter.cancelled()) {
    meter.Spend(cost);
    passing.Iterate();
    noises.push_back(passing.noise());
    const bool stalled = std::ssize(noises) > kStallWindow &&
                         noises.back() > kStalledNoiseShare * noises.end()[-1 - kStallWindow];
    if (stalled || !(noises.back() > kSolvedNoiseShare * noises.front())) break;
  }
  return passing.Support(max_terms);
}

}  // namespace natgrad
