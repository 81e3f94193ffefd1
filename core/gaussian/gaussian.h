// A normal distribution on R^n, in the form that evolution strategies adapt:
//
//   z ~ N(0, I),   y = A z,   x = mean + step_size * scales .* y
//
// where A A' is the covariance matrix C. The scales stretch single coordinates without touching C.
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

// Fills in the axes and the correlations, from the standard deviations and A.
void SummarizeShape(const Eigen::MatrixXd& factor, GaussianSummary& summary);

// `Covariance` stores C in some form. LazyCovariance shows what it has to offer.
template <typename Covariance>
class BasicGaussian {
 public:
  // Isotropic.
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

  // Samples are made up to `group` at a time.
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

  // For a sample of the distribution as it is now. See Sample::Pack for `reach`.
  void Pack(Sample& sample, double reach = 1) const {
    Eigen::VectorXd scales = step_size_ * scales_;
    if (!placement_ || placement_->mean != mean_ || placement_->scales != scales) {
      placement_ = std::make_shared<Placement>(Placement{mean_, std::move(scales)});
    }
    sample.Pack(placement_, reach);
  }

  // Sets y and z from the sample's position, shortened if need be so that |z| <= max_length.
  // Returns whether they were shortened. A sample that was packed is packed again.
  bool Locate(Sample& sample, double max_length) const {
    // Farther than any length that is kept, and near enough that nothing overflows.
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

  void Move(const Eigen::VectorXd& step) { mean_ += step_size_ * scales_.cwiseProduct(step); }
  void set_mean(const Eigen::VectorXd& mean) { mean_ = mean; }
  void ScaleStepSize(double factor) { step_size_ *= factor; }
  void Stretch(const Eigen::VectorXd& factors) { scales_.array() *= factors.array(); }

  // Stretches each coordinate to the given standard deviation. Correlations stay.
  void SetDeviations(const Eigen::VectorXd& deviations) {
    scales_.array() *=
        deviations.array() / (step_size_ * scales_.cwiseProduct(covariance_.deviations())).array();
  }

  // Changes to C reach the samples at the next Refactor.
  Covariance& covariance() { return covariance_; }
  void Refactor() {
    covariance_.Refactor();
    draws_.Discard();
  }

  // `variables` is left empty.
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
  // The last one made, so that packed samples share it. Not part of the state.
  mutable std::shared_ptr<Placement> placement_;
};

// With a full covariance matrix.
using Gaussian = BasicGaussian<LazyCovariance>;

}  // namespace natgrad
