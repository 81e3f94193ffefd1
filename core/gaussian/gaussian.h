// A normal distribution on R^n, in the form that evolution strategies adapt:
//
//   z ~ N(0, I),   y = A z,   x = mean + step_size * scales .* y
//
// where A A' is the covariance matrix C. The scales stretch single coordinates without touching C.
#pragma once

#include <Eigen/Core>

#include "core/archive.h"
#include "core/distribution.h"
#include "core/gaussian/lazy_covariance.h"
#include "core/gaussian/sample.h"
#include "core/random.h"

namespace natgrad {

class Gaussian {
 public:
  // Isotropic.
  Gaussian(Eigen::VectorXd mean, double step_size);

  int dimension() const { return mean_.size(); }
  const Eigen::VectorXd& mean() const { return mean_; }
  double step_size() const { return step_size_; }
  bool singular() const { return covariance_.singular(); }

  // The standard deviation of each coordinate of x.
  Eigen::VectorXd Deviations() const;

  // Samples are made up to `group` at a time, by one matrix product. Those of a group have
  // orthogonal z as far as the dimension allows, which explores better than independent ones and
  // leaves the distribution of each unchanged.
  Sample Draw(Random& random, int group);

  // Sets y and z from the sample's position, shortened if need be so that |z| <= max_length.
  // Returns whether they were shortened.
  bool Locate(Sample& sample, double max_length) const;

  // mean <- mean + step_size * scales .* step
  void Move(const Eigen::VectorXd& step);
  void set_mean(const Eigen::VectorXd& mean) { mean_ = mean; }
  void ScaleStepSize(double factor) { step_size_ *= factor; }

  void Stretch(const Eigen::VectorXd& factors) { scales_.array() *= factors.array(); }

  // Stretches each coordinate to the given standard deviation. Correlations stay.
  void SetDeviations(const Eigen::VectorXd& deviations);

  // Changes to C reach the samples at the next Refactor.
  LazyCovariance& covariance() { return covariance_; }
  void Refactor();

  // `variables` is left empty.
  GaussianSummary Summarize() const;

  void Transfer(Archive& archive);

 private:
  void DrawGroup(Random& random, int size);

  Eigen::VectorXd mean_;
  double step_size_;
  Eigen::VectorXd scales_;
  LazyCovariance covariance_;

  // The current group's z and y. The first `undrawn_` columns are yet to be handed out.
  Eigen::MatrixXd whitened_;
  Eigen::MatrixXd steps_;
  int undrawn_ = 0;
};

}  // namespace natgrad
