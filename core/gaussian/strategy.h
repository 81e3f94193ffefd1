// The interface of an evolution strategy: a normal distribution on R^n, and the rule that adapts it
// to a ranked generation. A strategy knows nothing of spaces, bounds or tickets. run/gaussian_run.h
// makes an Optimizer of it, and composed_strategy.h implements it. z, y and x are as in gaussian.h.
#pragma once

#include <Eigen/Core>
#include <functional>
#include <memory>
#include <span>

#include "core/distribution.h"
#include "core/gaussian/sample.h"
#include "core/support/random.h"

namespace natgrad {

class Strategy {
 public:
  virtual ~Strategy() = default;

  virtual const Eigen::VectorXd& mean() const = 0;
  virtual void set_mean(const Eigen::VectorXd& mean) = 0;
  virtual double step_size() const = 0;

  // The standard deviation of each coordinate. Setting them keeps the correlations.
  virtual Eigen::VectorXd Deviations() const = 0;
  virtual void SetDeviations(const Eigen::VectorXd& deviations) = 0;

  // Sets the correlations from their Cholesky factor, before the first sample is drawn. A strategy
  // without a full covariance matrix ignores the call.
  virtual void SetCorrelations(const Eigen::MatrixXd& factor) = 0;

  // Whether rounding has made the distribution unusable.
  virtual bool singular() const = 0;

  // Returns one sample. `group` is about how many will be drawn before the next update.
  virtual Sample Draw(Random& random, int group) = 0;

  // Compresses a sample that has just been drawn (Sample::Pack).
  virtual void Pack(Sample& sample) const = 0;

  // Computes y and z from the sample's position, and shortens both if necessary so that |z| <=
  // max_length. Returns whether they were shortened.
  virtual bool Locate(Sample& sample, double max_length) const = 0;

  // Adapts the distribution to a generation, sorted best first. It has at least two samples, and
  // its size may differ from call to call. If all outcomes tie, the distribution only widens.
  virtual void Update(std::span<ScoredSample> ranked) = 0;

  // The weight of each sample in the last update of the mean. None is negative, and they sum to 1.
  virtual std::span<const double> mean_weights() const = 0;

  // The summary's `variables` are left for the caller to fill in.
  virtual GaussianSummary Summarize() const = 0;

  virtual void Transfer(Archive& archive) = 0;
};

// Makes a strategy that starts as N(mean, step_size^2 I). A factory must own what it captures.
using StrategyFactory =
    std::function<std::unique_ptr<Strategy>(const Eigen::VectorXd& mean, double step_size)>;

}  // namespace natgrad
