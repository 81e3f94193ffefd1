#include "core/boolean/sngd/gradient.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "core/boolean/exact_model.h"
#include "core/boolean/regression/subset_selection.h"
#include "core/boolean/sngd/shaped_values.h"
#include "core/boolean/sngd/spin_transform.h"
#include "core/boolean/sngd/statistics.h"

namespace natgrad {
namespace {

// A fit is exact if it leaves at most this share of the targets' variance: a root mean square error
// of a tenth of kExactTolerance.
constexpr double kExactlyUnexplained = kExactTolerance * kExactTolerance / 100;
// An exact fit needs this many distinct points beyond its parameters, so that it is not exact by
// chance. The value is a heuristic.
constexpr int kSparePoints = 10;

// The work for each spin of a monomial or sample, as a rough estimate in nanoseconds (paced_job.h).
constexpr double kSpinCost = 2;

// How a regression does on a batch that it has not seen.
struct HeldOutFit {
  std::optional<double> r2;
  std::optional<double> rank_correlation;
};

HeldOutFit TestOnBatch(const LearnedModel& regression, const RecentResults& recent,
                       WorkMeter& meter) {
  if (regression.polynomial.empty()) return {};
  meter.Spend(3 * kSpinCost * recent.batch_size * regression.polynomial.size());
  std::vector<Outcome> predictions;
  for (const SpinVector& spins : recent.batch_spins()) {
    predictions.push_back({Evaluate(regression.polynomial, spins)});
    if (!std::isfinite(predictions.back().value)) return {};
  }
  HeldOutFit fit;
  const ShapedValues ranks = ShapedValues::Ranks(recent.batch_outcomes());
  if (ranks.deviation > 0) {
    fit.rank_correlation =
        std::inner_product(ranks.targets.begin(), ranks.targets.end(),
                           ShapedValues::Ranks(predictions).targets.begin(), 0.0) /
        recent.batch_size;
  }
  const std::optional<ShapedValues> raw = ShapedValues::Raw(recent.batch_outcomes());
  if (!raw || regression.of_ranks) return fit;
  double error = 0;
  for (int i = 0; i < recent.batch_size; ++i) {
    error = std::hypot(error, predictions[i].value - recent.batch_outcomes()[i].value);
  }
  error /= std::sqrt(recent.batch_size);
  if (const double r2 = 1 - std::pow(error / raw->deviation, 2); std::isfinite(r2)) fit.r2 = r2;
  return fit;
}

bool StaysExact(const LearnedModel& regression, const RecentResults& recent) {
  const double tolerance = ExactTolerance(regression.polynomial).of_any_result();
  const auto reproduces = [&](const SpinVector& spins, const Outcome& outcome) {
    if (outcome.stopped_early) return true;
    return outcome.feasible() &&
           std::abs(Evaluate(regression.polynomial, spins) - outcome.value) <= tolerance;
  };
  return regression.exact &&
         std::ranges::equal(recent.batch_spins(), recent.batch_outcomes(), reproduces);
}

// The kinds of target that the option "values" allows. The raw values come first.
std::vector<ShapedValues> AllowedShapes(SngdSettings::Values values,
                                        std::span<const Outcome> outcomes) {
  std::vector<ShapedValues> shapes;
  if (values != SngdSettings::Values::kRanks) {
    if (std::optional<ShapedValues> raw = ShapedValues::Raw(outcomes)) {
      shapes.push_back(*std::move(raw));
    }
  }
  if (values != SngdSettings::Values::kRaw || shapes.empty()) {
    shapes.push_back(ShapedValues::Ranks(outcomes));
  }
  return shapes;
}

// Continues forward selection from the support `selected`, on the kind of target that this support
// explains best.
Polynomial SelectTerms(const SngdSettings& settings, const SignMatrix& samples,
                       std::span<const ShapedValues> shapes, std::span<const Monomial> selected,
                       WorkMeter& meter) {
  LeastSquares fit(samples, shapes.front().targets, selected, meter);
  if (shapes.size() > 1) {
    const double raw_squares = fit.residual_squares();
    fit.SetTargets(shapes.back().targets);
    if (raw_squares <= fit.residual_squares()) fit.SetTargets(shapes.front().targets);
  }
  if (fit.total_squares() > 0) {
    SelectSubset(fit, {.max_order = settings.max_order, .max_terms = kMaxCovarianceStatistics},
                 meter);
  }
  Polynomial terms = fit.polynomial();
  terms.erase(terms.begin());  // The constant.
  return terms;
}

std::vector<Monomial> StatisticsFrom(const SngdSettings& settings, const Polynomial& terms,
                                     WorkMeter& meter) {
  if (settings.model == SngdSettings::Model::kTransformed) {
    meter.Spend(3 * kSpinCost * settings.size * (settings.size + terms.size()));
    return StrongestBasis(terms, settings.size);
  }
  std::vector<Monomial> support = SupportOf(terms);
  if (!settings.hierarchical) return support;
  return WithDivisors(support, kMaxCovarianceStatistics).value_or(support);
}

Polynomial WithCoefficients(std::span<const Monomial> statistics,
                            const Eigen::VectorXd& coefficients) {
  Polynomial polynomial;
  polynomial.reserve(statistics.size());
  for (int i = 0; i < coefficients.size(); ++i) {
    polynomial.push_back({statistics[i], coefficients[i]});
  }
  return polynomial;
}

// Converts a regression from targets to the results' units. Returns no terms if they overflow.
Polynomial InResultUnits(const Polynomial& direction, double constant, const ShapedValues& shape) {
  Polynomial polynomial(1);
  polynomial[0].coefficient = shape.mean + shape.deviation * constant;
  std::ranges::move(Scaled(direction, shape.deviation), std::back_inserter(polynomial));
  const auto finite = [](const Term& term) { return std::isfinite(term.coefficient); };
  if (!std::ranges::all_of(polynomial, finite)) polynomial.clear();
  return polynomial;
}

int CountDistinct(std::span<const SpinVector> samples) {
  absl::flat_hash_set<std::string_view> distinct;
  for (const SpinVector& spins : samples) {
    distinct.emplace(reinterpret_cast<const char*>(spins.data()), spins.size());
  }
  return distinct.size();
}

SngdGradient Estimate(const SngdSettings& settings, const RecentResults& results,
                      std::span<const Monomial> selected, WorkMeter& meter) {
  using Method = GradientEstimator::Method;
  SngdGradient gradient;
  const std::vector<ShapedValues> shapes = AllowedShapes(settings.values, results.outcomes);
  meter.Spend(kSpinCost * results.size() * settings.size);
  const SignMatrix samples = SignMatrix::OfSamples(results.spins);
  std::vector<Monomial> statistics = settings.statistics;
  if (settings.selects_statistics()) {
    const Polynomial terms = SelectTerms(settings, samples, shapes, selected, meter);
    gradient.selected = SupportOf(terms);
    statistics = StatisticsFrom(settings, terms, meter);
  }

  if (!settings.natural) {
    const GradientEstimator estimator(samples.Products(statistics), Method::kDiagonal, meter);
    gradient.direction = WithCoefficients(statistics, estimator.Vanilla(shapes.front().targets));
    return gradient;
  }
  const Method method = settings.estimator.value_or(
      std::ssize(statistics) <= kMaxCovarianceStatistics ? Method::kCovariance
                                                         : Method::kRegression);
  const GradientEstimator estimator(samples.Products(statistics), method, meter);
  const auto regress = [&](const ShapedValues& shape) {
    return settings.ridge ? estimator.Natural(shape.targets, *settings.ridge)
                          : estimator.Natural(shape.targets);
  };
  const ShapedValues* shape = &shapes.front();
  GradientEstimator::Fit fit = regress(*shape);
  if (shapes.size() > 1 && fit.unexplained > kExactlyUnexplained) {
    GradientEstimator::Fit of_ranks = regress(shapes.back());
    if (of_ranks.unexplained < fit.unexplained) {
      fit = std::move(of_ranks);
      shape = &shapes.back();
    }
  }
  gradient.direction = WithCoefficients(statistics, fit.coefficients);
  if (method == Method::kDiagonal || shape->deviation == 0) return gradient;
  gradient.regression = {
      .polynomial = InResultUnits(gradient.direction, fit.constant, *shape),
      .of_ranks = shape->of_ranks,
      .exact = !shape->of_ranks && fit.unexplained <= kExactlyUnexplained &&
               CountDistinct(results.spins) > std::ssize(statistics) + kSparePoints,
      .results = results.size()};
  return gradient;
}

}  // namespace

SngdGradient SngdGradient::Next(const SngdSettings& settings, const RecentResults& recent,
                                WorkMeter& meter) const {
  const HeldOutFit held_out = TestOnBatch(regression, recent, meter);
  std::optional<RecentResults> best;
  if (settings.selection < 1) {
    best = recent.Best(std::max<int>(2, std::lround(settings.selection * recent.size())));
  }
  const RecentResults& results = best ? *best : recent;

  SngdGradient next;
  if (StaysExact(regression, recent)) {
    // Keep the exact regression. An objective in the span of the statistics is its own natural
    // gradient at every theta, and results that have gathered near the optimum could no longer
    // determine it.
    next = *this;
    next.regression.results += recent.batch_size;
    const double deviation = ShapedValues::Raw(results.outcomes).value_or(ShapedValues()).deviation;
    for (size_t i = 0; i < direction.size() && deviation > 0; ++i) {
      next.direction[i].coefficient = regression.polynomial[i + 1].coefficient / deviation;
    }
  } else {
    next = Estimate(settings, results, selected, meter);
  }
  if (next.regression.of_ranks == regression.of_ranks) next.regression.held_out_r2 = held_out.r2;
  next.regression.held_out_rank_correlation = held_out.rank_correlation;
  next.trust = next.regression.exact
                   ? 1
                   : std::lerp(trust, std::max(held_out.rank_correlation.value_or(0), 0.0), 0.5);
  return next;
}

void SngdGradient::Transfer(Archive& archive) {
  archive(direction, selected, trust);
  TransferModel(archive, regression);
}

}  // namespace natgrad
