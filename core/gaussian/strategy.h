// An evolution strategy: a normal distribution on R^n, and the rule that adapts it to a ranked
// generation. It knows nothing of spaces, bounds or tickets; GaussianRun makes an optimizer of it.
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

  // Before the first sample, from their Cholesky factor. A strategy without a full covariance
  // matrix ignores them.
  virtual void SetCorrelations(const Eigen::MatrixXd& factor) = 0;

  // Whether rounding has made the distribution unusable.
  virtual bool singular() const = 0;

  // About `group` samples will be drawn before the next update.
  virtual Sample Draw(Random& random, int group) = 0;

  // Packs a sample that has just been drawn.
  virtual void Pack(Sample& sample) const = 0;

  // Sets y and z from the sample's position, shortened if need be so that |z| <= max_length.
  // Returns whether they were shortened.
  virtual bool Locate(Sample& sample, double max_length) const = 0;

  // `ranked` has two samples or more, and their number may differ from call to call. A generation
  // of nothing but ties widens the distribution.
  virtual void Update(std::span<ScoredSample> ranked) = 0;

  // What the samples of the last generation that was not flat counted for in the mean. None is
  // negative, and they sum to 1.
  virtual std::span<const double> mean_weights() const = 0;

  // `variables` is left empty.
  virtual GaussianSummary Summarize() const = 0;

  virtual void Transfer(Archive& archive) = 0;
};

// Makes a strategy whose distribution is isotropic. It owns what it captures.
using StrategyFactory =
    std::function<std::unique_ptr<Strategy>(const Eigen::VectorXd& mean, double step_size)>;

}  // namespace natgrad
