// Builds a Strategy from a normal distribution and an update rule, so that an algorithm of the
// Gaussian family has to write only its rule.
#pragma once

#include <memory>
#include <utility>

#include "core/gaussian/selection.h"
#include "core/gaussian/strategy.h"

namespace natgrad {

// `Normal` is a BasicGaussian. `Rule` has Apply(ranked, normal), selection() and Transfer, as
// CmaUpdate does.
template <typename Normal, typename Rule>
class ComposedStrategy final : public Strategy {
 public:
  ComposedStrategy(Normal normal, Rule rule) : normal_(std::move(normal)), rule_(std::move(rule)) {}

  const Eigen::VectorXd& mean() const override { return normal_.mean(); }
  void set_mean(const Eigen::VectorXd& mean) override { normal_.set_mean(mean); }
  double step_size() const override { return normal_.step_size(); }
  Eigen::VectorXd Deviations() const override { return normal_.Deviations(); }
  void SetDeviations(const Eigen::VectorXd& deviations) override {
    // The margin of a discrete variable restores its deviation after every fall of the step size,
    // so the step size alone could underflow. This moves a factor from the scales back into the
    // step size, and the call below leaves the distribution as asked.
    constexpr double kTinyStepSize = 1e-20;
    constexpr double kRescaling = 1e20;
    if (step_size() < kTinyStepSize && step_size() < kTinyStepSize * deviations.minCoeff()) {
      normal_.ScaleStepSize(kRescaling);
    }
    normal_.SetDeviations(deviations);
  }
  void SetCorrelations(const Eigen::MatrixXd& factor) override {
    if constexpr (requires { normal_.covariance().factor(); }) {
      normal_.covariance().Decay(0);
      for (const auto column : factor.colwise()) normal_.covariance().Add(1, column);
      normal_.Refactor();
    }
  }
  bool singular() const override { return normal_.singular(); }
  Sample Draw(Random& random, int group) override { return normal_.Draw(random, group); }
  void Pack(Sample& sample) const override { normal_.Pack(sample); }
  bool Locate(Sample& sample, double max_length) const override {
    return normal_.Locate(sample, max_length);
  }
  void Update(std::span<ScoredSample> ranked) override {
    if (IsFlat(ranked)) return normal_.ScaleStepSize(kFlatGenerationWidening);
    rule_.Apply(ranked, normal_);
  }
  std::span<const double> mean_weights() const override { return rule_.selection().mean_weights(); }
  GaussianSummary Summarize() const override { return normal_.Summarize(); }
  void Transfer(Archive& archive) override { archive(normal_, rule_); }

 private:
  Normal normal_;
  Rule rule_;
};

// Returns a factory of such strategies. Each constructs its rule as Rule(dimension, settings...).
template <typename Normal, typename Rule, typename... Settings>
StrategyFactory Compose(Settings... settings) {
  return [settings...](const Eigen::VectorXd& mean, double step_size) {
    return std::make_unique<ComposedStrategy<Normal, Rule>>(Normal(mean, step_size),
                                                            Rule(mean.size(), settings...));
  };
}

}  // namespace natgrad
