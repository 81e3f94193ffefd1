#include "core/model/gaussian_process.h"

#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>
#include <functional>

#include "core/model/hyperparameter_fit.h"
#include "core/model/likelihood.h"
#include "core/support/random.h"

namespace natgrad {
namespace {

using Function = std::function<double(const Eigen::VectorXd&)>;

Eigen::MatrixXd RandomOffsets(int dimension, int count, uint64_t seed) {
  Random random(seed);
  Eigen::MatrixXd offsets(dimension, count);
  for (double& number : offsets.reshaped()) number = random.Uniform(-1, 1);
  return offsets;
}

TrainingInputs InputsAt(const Eigen::MatrixXd& offsets,
                        KernelShape shape = KernelShape::kRationalQuadratic) {
  return {offsets, offsets.colwise().squaredNorm(), shape};
}

Eigen::VectorXd ValuesAt(const Eigen::MatrixXd& offsets, const Function& function) {
  Eigen::VectorXd values(offsets.cols());
  for (int i = 0; i < values.size(); ++i) values[i] = function(offsets.col(i));
  return values;
}

double Wavy(const Eigen::VectorXd& x) { return std::exp(x[0]) * std::sin(2 * x[1]) + x[2]; }

Hyperparameters SomeHyperparameters() {
  return {.metric = Eigen::MatrixXd{{1.2, 0.3, -0.2}, {0, 0.7, 0.4}, {0, 0, 0.9}},
          .trend = 0.5,
          .nugget = 1e-3,
          .remote_nugget = 1e-4,
          .warp = {0.3, 0.8}};
}

GaussianProcess Fitted(const Eigen::MatrixXd& offsets, const Eigen::VectorXd& values) {
  const TrainingInputs inputs = InputsAt(offsets);
  const TrainingOutputs outputs(values);
  const FitSettings settings{.evaluations = 15};
  Hyperparameters hyperparameters;
  CarryOver(inputs, outputs, settings, hyperparameters);
  for (int round = 0; round < 15; ++round) {
    FitHyperparameters(inputs, outputs, settings, hyperparameters);
  }
  return {inputs, outputs, hyperparameters, Eigen::MatrixXd(offsets.rows(), 0)};
}

double Predicted(const GaussianProcess& process, const Eigen::VectorXd& x) {
  return process.Unwarp(0, process.Means(process.At(x))[0]);
}

// At new points, as a share of the function's own deviation there.
double RelativeError(const Function& function, int dimension, int count) {
  const Eigen::MatrixXd offsets = RandomOffsets(dimension, count, 1);
  const GaussianProcess process = Fitted(offsets, ValuesAt(offsets, function));
  const Eigen::MatrixXd fresh = 0.7 * RandomOffsets(dimension, 100, 2);
  const Eigen::VectorXd truth = ValuesAt(fresh, function);
  const Eigen::VectorXd guess =
      ValuesAt(fresh, [&](const auto& x) { return Predicted(process, x); });
  return (guess - truth).norm() / (truth.array() - truth.mean()).matrix().norm();
}

// With two results, y'Py = (y1 - y2)^2 / d and det K 1'inverse(K) 1 = d, where d is the variance of
// their difference. So the loss is log |y1 - y2| whatever the kernel.
TEST(LikelihoodTest, OfTwoResultsIsTheLogarithmOfTheirDifference) {
  Hyperparameters hyperparameters = SomeHyperparameters();
  hyperparameters.warp = {0, 1e9};
  const TrainingInputs inputs = InputsAt(RandomOffsets(3, 2, 1));
  EXPECT_NEAR(EvaluateLikelihood(inputs, Eigen::Vector2d(1, -2), hyperparameters).value().value,
              std::log(3), 1e-10);
}

TEST(LikelihoodTest, DerivativesMatchDifferences) {
  const Eigen::MatrixXd offsets = RandomOffsets(3, 25, 1);
  Eigen::MatrixXd outputs(25, 2);
  outputs << ValuesAt(offsets, Wavy), offsets.colwise().squaredNorm().transpose();
  for (const KernelShape shape : {KernelShape::kRationalQuadratic, KernelShape::kMatern52}) {
    const TrainingInputs inputs = InputsAt(offsets, shape);
    const auto difference = [&](const auto& change) {
      Hyperparameters above = SomeHyperparameters();
      Hyperparameters below = SomeHyperparameters();
      change(above, 1e-5);
      change(below, -1e-5);
      return (EvaluateLikelihood(inputs, outputs, above).value().value -
              EvaluateLikelihood(inputs, outputs, below).value().value) /
             2e-5;
    };
    const LikelihoodLoss loss = EvaluateLikelihood(inputs, outputs, SomeHyperparameters()).value();
    for (int i = 0; i < 9; ++i) {
      EXPECT_NEAR(loss.by_metric(i), difference([&](auto& h, double d) { h.metric(i) += d; }),
                  1e-5);
    }
    EXPECT_NEAR(loss.by_log_trend, difference([](auto& h, double d) { h.trend *= std::exp(d); }),
                1e-5);
    EXPECT_NEAR(loss.by_log_nugget, difference([](auto& h, double d) { h.nugget *= std::exp(d); }),
                1e-5);
    EXPECT_NEAR(loss.by_log_remote_nugget,
                difference([](auto& h, double d) { h.remote_nugget *= std::exp(d); }), 1e-5);
    EXPECT_NEAR(loss.by_warp_center, difference([](auto& h, double d) { h.warp.center += d; }),
                1e-5);
    EXPECT_NEAR(loss.by_log_warp_width,
                difference([](auto& h, double d) { h.warp.width *= std::exp(d); }), 1e-5);
  }
}

TEST(GaussianProcessTest, GradientsMatchDifferences) {
  const Eigen::MatrixXd offsets = RandomOffsets(3, 20, 1);
  for (const KernelShape shape : {KernelShape::kRationalQuadratic, KernelShape::kMatern52}) {
    const GaussianProcess process(InputsAt(offsets, shape),
                                  TrainingOutputs(ValuesAt(offsets, Wavy)), SomeHyperparameters(),
                                  RandomOffsets(3, 4, 2));
    const Eigen::VectorXd x = RandomOffsets(3, 1, 3);
    const Eigen::VectorXd by_mean = process.MeanGradient(process.At(x), Eigen::VectorXd::Ones(1));
    Eigen::VectorXd by_share;
    process.VarianceShare(process.At(x), &by_share);
    for (int i = 0; i < 3; ++i) {
      const auto above = process.At(x + 1e-5 * Eigen::Vector3d::Unit(i));
      const auto below = process.At(x - 1e-5 * Eigen::Vector3d::Unit(i));
      EXPECT_NEAR(by_mean[i], (process.Means(above) - process.Means(below))[0] / 2e-5, 1e-7);
      EXPECT_NEAR(
          by_share[i],
          (process.VarianceShare(above, nullptr) - process.VarianceShare(below, nullptr)) / 2e-5,
          1e-7);
    }
  }
}

TEST(GaussianProcessTest, APointInFlightRemovesTheVarianceThereAndLeavesTheMean) {
  const Eigen::MatrixXd offsets = RandomOffsets(3, 8, 1);
  const TrainingOutputs outputs(ValuesAt(offsets, Wavy));
  const Eigen::VectorXd x = Eigen::Vector3d(2, -2, 2);
  const GaussianProcess before(InputsAt(offsets), outputs, SomeHyperparameters(),
                               Eigen::MatrixXd(3, 0));
  const GaussianProcess after(InputsAt(offsets), outputs, SomeHyperparameters(), x);
  EXPECT_NEAR(Predicted(after, x), Predicted(before, x), 1e-12);
  const double variance = before.VarianceShare(before.At(x), nullptr);
  const double nugget = SomeHyperparameters().nugget;
  EXPECT_NEAR(after.VarianceShare(after.At(x), nullptr), 1 / (1 / variance + 1 / nugget), 1e-12);
}

TEST(HyperparameterFitTest, LearnsASlantedRidgeFromFewerResultsThanAQuadraticNeeds) {
  EXPECT_LT(RelativeError([](const auto& x) { return std::sin(0.8 * x.sum()); }, 8, 40), 0.1);
}

TEST(HyperparameterFitTest, LearnsTheLogarithmThatMakesAnOutputLinear) {
  EXPECT_LT(RelativeError([](const auto& x) { return 7 - std::exp(x.sum()); }, 5, 15), 0.05);
}

TEST(HyperparameterFitTest, LearnsTheRoughness) {
  Random random(5);
  const Eigen::MatrixXd offsets = RandomOffsets(2, 100, 1);
  const GaussianProcess process = Fitted(offsets, ValuesAt(offsets, [&](const auto& x) {
                                           return x.squaredNorm() + 0.01 * random.Normal();
                                         }));
  const double warped = process.Means(process.At(Eigen::Vector2d(0.5, 0.5)))[0];
  EXPECT_NEAR(process.roughness(0) * process.UnwarpSlope(0, warped), 0.01, 0.003);
}

TEST(OutputUnitsTest, TakesTheWholeRangeOfNumbers) {
  const OutputUnits huge(Eigen::Vector3d(-DBL_MAX, DBL_MAX, DBL_MAX));
  EXPECT_EQ(huge.Apply(-DBL_MAX), -1);
  const OutputUnits tiny(Eigen::Vector3d(0, 1e-320, 2e-320));
  EXPECT_EQ(tiny.Apply(2e-320), 1);
  EXPECT_TRUE(std::isfinite(tiny.Apply(1)));
}

}  // namespace
}  // namespace natgrad
