#include "core/boolean/sngd/gradient_estimator.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>

#include "core/boolean/gibbs_sampler.h"
#include "core/boolean/sngd/shaped_values.h"
#include "tests/core/boolean/sngd/objectives.h"
#include "tests/core/boolean/spin_samples.h"

namespace natgrad {
namespace {

using Method = GradientEstimator::Method;

class Sampled {
 public:
  Sampled(std::vector<SpinVector> samples, const Polynomial& objective)
      : samples_(std::move(samples)) {
    std::vector<Outcome> outcomes;
    outcomes.reserve(samples_.size());
    for (const SpinVector& spins : samples_) outcomes.push_back({Evaluate(objective, spins)});
    values_ = *ShapedValues::Raw(outcomes);
  }

  // In the units of the objective.
  std::vector<double> Vanilla(const std::vector<Monomial>& statistics) {
    return Unshaped(Estimator(statistics, Method::kDiagonal).Vanilla(values_.targets));
  }
  std::vector<double> Natural(const std::vector<Monomial>& statistics, Method method,
                              std::optional<double> ridge) {
    const GradientEstimator estimator = Estimator(statistics, method);
    return Unshaped(ridge ? estimator.Natural(values_.targets, *ridge).coefficients
                          : estimator.Natural(values_.targets).coefficients);
  }

 private:
  GradientEstimator Estimator(const std::vector<Monomial>& statistics, Method method) {
    return {SignMatrix::OfSamples(samples_).Products(statistics), method, meter_};
  }
  std::vector<double> Unshaped(const Eigen::VectorXd& gradient) const {
    std::vector<double> numbers;
    for (const double number : gradient) numbers.push_back(number * values_.deviation);
    return numbers;
  }

  std::vector<SpinVector> samples_;
  ShapedValues values_;
  WorkMeter meter_;
};

// Each point as often as its probability says, to one part in 200,000.
Sampled ToyInProportion(const Polynomial& theta) {
  std::vector<SpinVector> samples;
  for (const auto& [spins, probability] : SpinProbabilities(theta, 2)) {
    samples.insert(samples.end(), std::lround(100'000 * probability), spins);
  }
  return {samples, ToyProblem()};
}

std::vector<SpinVector> TiltedSamples(int count, int size) {
  GibbsSampler sampler({{{0}, 0.8}, {{1, 2}, -0.7}, {{0, 3}, 0.5}}, size);
  Random random(1);
  std::vector<SpinVector> samples(count);
  for (SpinVector& spins : samples) spins = sampler.Sample({}, 5, {}, random);
  return samples;
}

auto AreNear(const std::vector<double>& expected, double tolerance) {
  return testing::Pointwise(testing::DoubleNear(tolerance), expected);
}

TEST(GradientEstimatorTest, GivesTheExactGradientsOnTheIndependenceModel) {
  Sampled toy = ToyInProportion({{{0}, 0.3}, {{1}, -0.2}});
  EXPECT_THAT(toy.Vanilla({{0}, {1}}), AreNear({0.3732606092, 2.7619777921}, 2e-4));
  for (const Method method : {Method::kDiagonal, Method::kCovariance, Method::kRegression}) {
    EXPECT_THAT(toy.Natural({{0}, {1}}, method, 0), AreNear({0.4078740393, 2.8739378374}, 2e-4));
  }
}

TEST(GradientEstimatorTest, AnObjectiveInTheSpanOfTheStatisticsIsItsOwnNaturalGradient) {
  Sampled toy = ToyInProportion({{{0}, 0.3}, {{1}, -0.2}, {{0, 1}, 0.5}});
  const std::vector<Monomial> statistics = SupportOf(ToyProblem());
  EXPECT_THAT(toy.Vanilla(statistics), AreNear({1.3658356132, 3.1176867659, 2.7964796576}, 2e-4));
  for (const Method method : {Method::kCovariance, Method::kRegression}) {
    EXPECT_THAT(toy.Natural(statistics, method, std::nullopt), AreNear({1, 2, 3}, 1e-8));
  }
}

// The objective is outside the span, and 30 samples are fewer than the statistics.
TEST(GradientEstimatorTest, CovariancesAndRegressionAgree) {
  const std::vector<Monomial> statistics = SupportOf(RandomGlass(5, 1));
  Polynomial objective = RandomGlass(5, 2);
  objective.push_back({{0, 7, 9}, 4});
  for (const int count : {30, 200}) {
    Sampled sampled(TiltedSamples(count, 25), objective);
    for (const std::optional<double> ridge : {std::optional<double>(), {1e-6}, {0.5}}) {
      EXPECT_THAT(sampled.Natural(statistics, Method::kRegression, ridge),
                  AreNear(sampled.Natural(statistics, Method::kCovariance, ridge), 1e-5));
    }
  }
}

TEST(GradientEstimatorTest, ARidgeShrinksAndASharedStatisticStaysStill) {
  Sampled sampled({{1, 1}, {1, -1}}, ToyProblem());
  for (const Method method : {Method::kDiagonal, Method::kCovariance, Method::kRegression}) {
    EXPECT_THAT(sampled.Natural({{0}, {1}}, method, 0), AreNear({0, 5}, 1e-8));
    EXPECT_THAT(sampled.Natural({{0}, {1}}, method, 0.25), AreNear({0, 4}, 1e-8));
  }
}

TEST(GradientEstimatorTest, TheAutomaticRidgeBeatsNoneWhenSamplesBarelySuffice) {
  const Polynomial glass = RandomGlass(7, 3);
  Polynomial objective = glass;
  objective.push_back({{1, 20, 40}, 5});
  Sampled sampled(TiltedSamples(115, 49), objective);
  const auto error = [&](std::optional<double> ridge) {
    const std::vector<double> fit = sampled.Natural(SupportOf(glass), Method::kCovariance, ridge);
    double squares = 0;
    for (size_t i = 0; i < fit.size(); ++i) squares += std::pow(fit[i] - glass[i].coefficient, 2);
    return squares;
  };
  EXPECT_LT(error(std::nullopt), error(0) / 2);
}

TEST(ShapedValuesTest, HugeValuesAndLastBitsKeepTheirProportions) {
  for (const auto& [low, high] : {std::pair(-DBL_MAX, DBL_MAX), std::pair(1.0, 1 + DBL_EPSILON),
                                  std::pair(0.0, 4 * DBL_TRUE_MIN)}) {
    const ShapedValues shaped = ShapedValues::Raw(std::vector<Outcome>{{high}, {low}}).value();
    EXPECT_THAT(shaped.targets, AreNear({1, -1}, 1e-15));
    EXPECT_EQ(shaped.deviation, high / 2 - low / 2);
  }
  EXPECT_THAT(ShapedValues::Raw(std::vector<Outcome>{{0.1}, {0.1}, {0.1}})->targets,
              testing::Each(0));
  EXPECT_FALSE(ShapedValues::Raw(std::vector{Outcome{1}, Outcome::Failure()}));
  EXPECT_FALSE(ShapedValues::Raw(std::vector{Outcome{1}, Outcome{0, {1}}}));
}

}  // namespace
}  // namespace natgrad
