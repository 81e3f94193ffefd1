// A normal distribution on R^n, in the form that evolution strategies adapt:
//
//   z ~ N(0, I),   y = A z,   x = mean + step_size * scales .* y
//
// Here A A' is the covariance matrix C, and .* multiplies element by element. These are eqs. 38 to
// 40 of Hansen's tutorial (arXiv:1604.00772), with the addition of the scales, which stretch single
// coordinates without changing C. The code calls z "whitened", y the "step" and x the "position".
#pragma once

#include <Eigen/Core>
#include <memory>
#include <utility>

#include "core/distribution.h"
#include "core/gaussian/lazy_covariance.h"
#include "core/gaussian/normal_draws.h"
#include "core/gaussian/sample.h"
#include "core/support/archive.h"
#include "core/support/random.h"

namespace natgrad {

// Fills in the axis lengths and correlations of `summary`, from its standard deviations and A.
void SummarizeShape(const Eigen::MatrixXd& factor, GaussianSummary& summary);

// `Covariance` stores C. It is LazyCovariance, DirectionCovariance or IdentityCovariance, and has
// Multiply, Solve, deviations, singular and Transfer as the first of those documents them.
template <typename Covariance>
class BasicGaussian {
 public:
  // Starts with C = I and all scales 1.
  BasicGaussian(Eigen::VectorXd mean, double step_size)
      : mean_(std::move(mean)),
        step_size_(step_size),
        scales_(Eigen::VectorXd::Ones(mean_.size())),
        covariance_(mean_.size()) {}

  int dimension() const { return mean_.size(); }
  const Eigen::VectorXd& mean() const { return mean_; }
  double step_size() const { return step_size_; }
  bool singular() const { return covariance_.singular(); }

  // The standard deviation of each coordinate of x.
  Eigen::VectorXd Deviations() const {
    return step_size_ * scales_.cwiseProduct(covariance_.deviations());
  }

  // Returns one sample. Up to `group` are generated together (normal_draws.h).
  Sample Draw(Random& random, int group) {
    const int n = dimension();
    const auto [whitened, step] = draws_.Next(random, n, group, covariance_);
    Sample sample(n);
    auto z = sample.mutable_whitened();
    auto y = sample.mutable_step();
    auto x = sample.mutable_position();
    // With few variables, one plain loop is twice as fast as three vector expressions.
    for (int i = 0; i < n; ++i) {
      z[i] = whitened[i];
      y[i] = step[i];
      x[i] = mean_[i] + step_size_ * (scales_[i] * step[i]);
    }
    return sample;
  }

  // Compresses a sample whose step refers to the current mean and scales. Sample::Pack explains
  // `reach`.
  void Pack(Sample& sample, double reach = 1) const {
    Eigen::VectorXd scales = step_size_ * scales_;
    if (!placement_ || placement_->mean != mean_ || placement_->scales != scales) {
      placement_ = std::make_shared<Placement>(Placement{mean_, std::move(scales)});
    }
    sample.Pack(placement_, reach);
  }

  // Computes y and z from the sample's position, and shortens both if necessary so that |z| <=
  // max_length. Returns whether they were shortened. The position does not change, and a sample
  // that was packed is packed again.
  bool Locate(Sample& sample, double max_length) const {
    // Steps are clamped to this before whitening. It is far beyond any `max_length`, and small
    // enough that nothing overflows.
    constexpr double kFar = 1e50;
    auto step = sample.mutable_step();
    auto whitened = sample.mutable_whitened();
    step = (sample.position() - mean_).cwiseQuotient(step_size_ * scales_);
    step = step.cwiseMin(kFar).cwiseMax(-kFar);
    whitened = step;
    covariance_.Solve(whitened);
    const double length = whitened.norm();
    const bool shortened = length > max_length;
    if (shortened) {
      step *= max_length / length;
      whitened *= max_length / length;
    }
    if (sample.was_packed()) Pack(sample, shortened ? length / max_length : 1);
    return shortened;
  }

  // Moves the mean by a step y.
  void Move(const Eigen::VectorXd& step) { mean_ += step_size_ * scales_.cwiseProduct(step); }
  void set_mean(const Eigen::VectorXd& mean) { mean_ = mean; }
  void ScaleStepSize(double factor) { step_size_ *= factor; }
  // Multiplies the scale of each coordinate by its factor.
  void Stretch(const Eigen::VectorXd& factors) { scales_.array() *= factors.array(); }

  // Changes the scales so that x has the given standard deviations. Correlations do not change.
  void SetDeviations(const Eigen::VectorXd& deviations) {
    scales_.array() *=
        deviations.array() / (step_size_ * scales_.cwiseProduct(covariance_.deviations())).array();
  }

  // Changes to C affect samples only after the next Refactor.
  Covariance& covariance() { return covariance_; }
  void Refactor() {
    covariance_.Refactor();
    draws_.Discard();
  }

  // The summary's `variables` are left for the caller to fill in.
  GaussianSummary Summarize() const {
    const Eigen::VectorXd deviations = Deviations();
    GaussianSummary summary{.step_size = step_size_,
                            .standard_deviations = {deviations.begin(), deviations.end()}};
    if (dimension() > kMaxDescribedCovariance) return summary;
    Eigen::MatrixXd factor;
    covariance_.Multiply(Eigen::MatrixXd::Identity(dimension(), dimension()), factor);
    SummarizeShape(factor, summary);
    return summary;
  }

  void Transfer(Archive& archive) { archive(mean_, step_size_, scales_, covariance_, draws_); }

 private:
  Eigen::VectorXd mean_;
  double step_size_;
  Eigen::VectorXd scales_;
  Covariance covariance_;
  NormalDraws draws_;
  // A cache of the last Placement, so that samples packed under one distribution share it. Not
  // saved.
  mutable std::shared_ptr<Placement> placement_;
};

// The distribution with a full covariance matrix.
using Gaussian = BasicGaussian<LazyCovariance>;

}  // namespace natgrad
