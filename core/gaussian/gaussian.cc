#include "core/gaussian/gaussian.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/linear/kernels.h"

namespace natgrad {
namespace {

constexpr int kMaxGroup = 64;

// Gram-Schmidt that keeps each column's length.
void Orthogonalize(Eigen::Ref<Eigen::MatrixXd> columns) {
  Eigen::Array<double, kMaxGroup, 1> squared_lengths;
  for (int i = 0; i < columns.cols(); ++i) {
    auto column = columns.col(i);
    squared_lengths[i] = column.squaredNorm();
    for (int j = 0; j < i; ++j) {
      if (squared_lengths[j] == 0) continue;
      column -= column.dot(columns.col(j)) / squared_lengths[j] * columns.col(j);
    }
    const double remainder = column.squaredNorm();
    if (remainder > 0) column *= std::sqrt(squared_lengths[i] / remainder);
  }
}

}  // namespace

Gaussian::Gaussian(Eigen::VectorXd mean, double step_size)
    : mean_(std::move(mean)),
      step_size_(step_size),
      scales_(Eigen::VectorXd::Ones(mean_.size())),
      covariance_(mean_.size()) {}

Eigen::VectorXd Gaussian::Deviations() const {
  return step_size_ * scales_.cwiseProduct(covariance_.deviations());
}

Sample Gaussian::Draw(Random& random, int group) {
  if (undrawn_ == 0) DrawGroup(random, std::min(group, kMaxGroup));
  --undrawn_;
  Sample sample(dimension());
  sample.whitened() = whitened_.col(undrawn_);
  sample.step() = steps_.col(undrawn_);
  sample.position() = mean_ + step_size_ * scales_.cwiseProduct(sample.step());
  return sample;
}

void Gaussian::DrawGroup(Random& random, int size) {
  const int n = dimension();
  whitened_.resize(n, size);
  random.FillNormal(std::span<double>(whitened_.data(), whitened_.size()));
  for (int first = 0; first < size; first += n) {
    Orthogonalize(whitened_.middleCols(first, std::min(n, size - first)));
  }
  steps_ = whitened_;
  MultiplyByTriangle(covariance_.factor(), steps_);
  undrawn_ = size;
}

bool Gaussian::Locate(Sample& sample, double max_length) const {
  // Farther than any length that is kept, and near enough that nothing overflows.
  constexpr double kFar = 1e50;
  sample.step() = (sample.position() - mean_).cwiseQuotient(step_size_ * scales_);
  sample.step() = sample.step().cwiseMin(kFar).cwiseMax(-kFar);
  sample.whitened() = sample.step();
  SolveTriangle(covariance_.factor(), sample.whitened());
  const double length = sample.whitened().norm();
  if (length <= max_length) return false;
  sample.step() *= max_length / length;
  sample.whitened() *= max_length / length;
  return true;
}

void Gaussian::Move(const Eigen::VectorXd& step) {
  mean_ += step_size_ * scales_.cwiseProduct(step);
}

void Gaussian::SetDeviations(const Eigen::VectorXd& deviations) {
  scales_.array() *= deviations.array() / Deviations().array();
}

void Gaussian::Refactor() {
  covariance_.Refactor();
  undrawn_ = 0;
}

GaussianSummary Gaussian::Summarize() const {
  const Eigen::VectorXd deviations = Deviations();
  GaussianSummary summary{.step_size = step_size_,
                          .standard_deviations = {deviations.begin(), deviations.end()}};
  if (dimension() > kMaxDescribedCovariance) return summary;

  const Eigen::MatrixXd unit_rows = covariance_.factor().rowwise().normalized();
  const Eigen::MatrixXd correlations = unit_rows.lazyProduct(unit_rows.transpose());
  summary.correlations.assign(correlations.data(), correlations.data() + correlations.size());
  summary.axis_lengths = SingularValues(deviations.asDiagonal() * unit_rows);
  return summary;
}

void Gaussian::Transfer(Archive& archive) {
  archive(mean_, step_size_, scales_, covariance_, whitened_, steps_, undrawn_);
}

}  // namespace natgrad
