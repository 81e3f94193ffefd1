#include "core/local/quasi_newton.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

namespace natgrad {
namespace {

// These constants are heuristics with no derivation. bench/bbob_evaluations.py measures their
// effect.
//
// The spacing of the first differences, before a random factor.
constexpr double kFirstSpacing = 1e-2;
// The spacing of later differences, as a share of the last step's length in each coordinate.
constexpr double kUsualRelativeSpacing = 1e-2;
// Differences should exceed the rounding of a value by this factor.
constexpr double kRoundingMargin = 1e3;
// Limits on a step, as a root mean square over the coordinates.
constexpr double kLongestStep = 2;
constexpr double kShortestStep = 1e-13;
// A gain of at most this many times the rounding of the value ends the search.
constexpr double kLeastGainInRoundings = 10;
// The inverse Hessian is scaled up by a weighted geometric mean of s's / s'y and s'y / y'y, but at
// most by kGreatestRescaling.
constexpr double kLongEstimateWeight = 0.7;
constexpr double kShortEstimateWeight = 0.3;
constexpr double kGreatestRescaling = 100;
// After a failed line search the spacing is first widened, and after a second one narrowed.
constexpr double kSpacingWidening = 10;
constexpr double kRelativeSpacingWidening = 3;
constexpr double kSpacingNarrowing = 1e-3;

}  // namespace

QuasiNewton::QuasiNewton(Eigen::VectorXd start, Random& random)
    : StagedSearch(1),
      position_(std::move(start)),
      basis_(Eigen::MatrixXd::Zero(dimension(), dimension())),
      spacing_(kFirstSpacing * random.Uniform(0.5, 1.5)),
      relative_spacing_(kUsualRelativeSpacing) {
  for (int i = 0; i < dimension(); ++i) basis_(i, i) = random.Below(2) == 0 ? 1 : -1;
}

// Differences go forward along each column, and then backward.
Eigen::VectorXd QuasiNewton::Probe(int index) const {
  if (stage_ == Stage::kLine) return position_ + *line_.next() * direction_;
  if (stage_ == Stage::kStart) return position_;
  return position_ + (index < dimension() ? spacing_ : -spacing_) * basis_.col(index % dimension());
}

int QuasiNewton::Advance(std::span<const double> values) {
  if (stage_ == Stage::kStart) {
    value_ = values.front();
    stage_ = Stage::kFirstDifferences;
    return value_ < kInfinity ? 2 * dimension() : 0;
  }
  if (stage_ == Stage::kFirstDifferences) return TakeFirstDifferences(values);
  if (stage_ == Stage::kDifferences) return TakeDifferences(values);
  line_.Record(values.front());
  return line_.next() ? 1 : EndLine();
}

// Central differences also give each coordinate's curvature, which sets its column's length.
int QuasiNewton::TakeFirstDifferences(std::span<const double> values) {
  const int n = dimension();
  slopes_ = Slopes(values);
  Eigen::VectorXd curvatures = slopes_.cwiseAbs() / (2 * kLongestStep);
  for (int i = 0; i < n; ++i) {
    const double second = std::abs(values[i] - value_ + values[n + i] - value_);
    if (second < kInfinity) curvatures[i] = std::max(curvatures[i], second / (spacing_ * spacing_));
  }
  const double greatest = curvatures.maxCoeff();
  if (greatest == 0) return 0;
  for (int i = 0; i < n; ++i) {
    const double length = 1 / std::sqrt(curvatures[i] > 0 ? curvatures[i] : greatest);
    basis_(i, i) *= length;
    slopes_[i] *= length;
  }
  spacing_ *= std::sqrt(greatest);
  central_ = false;
  return BeginLine();
}

int QuasiNewton::TakeDifferences(std::span<const double> values) {
  if (step_.size() > 0) {
    UpdateBasis(Slopes(values));
  } else {
    slopes_ = Slopes(values);
  }
  return BeginLine();
}

// A one-sided difference is corrected for the curvature, which the basis makes about 1.
Eigen::VectorXd QuasiNewton::Slopes(std::span<const double> values) const {
  const int n = dimension();
  Eigen::VectorXd slopes = Eigen::VectorXd::Zero(n);
  for (int i = 0; i < n; ++i) {
    const double ahead = (values[i] - value_) / spacing_;
    const double behind = central_ ? (value_ - values[n + i]) / spacing_ : -kInfinity;
    if (ahead < kInfinity && behind > -kInfinity) {
      slopes[i] = (ahead + behind) / 2;
    } else if (ahead < kInfinity) {
      slopes[i] = central_ ? std::min(ahead, 0.0) : ahead - spacing_ / 2;
    } else if (behind > -kInfinity) {
      slopes[i] = std::max(behind, 0.0);
    }
  }
  return slopes;
}

// The product form of BFGS, with s the step and y the change of the gradient, both in the basis:
//
//   S <- S (I + s v'),   v = s / sqrt(s's s'y) - y / s'y
//
// BFGS is slow to lengthen columns that are too short. So when the step shows less curvature than
// the basis predicts, all columns are first scaled up, as in self-scaling quasi-Newton methods.
void QuasiNewton::UpdateBasis(Eigen::VectorXd slopes) {
  Eigen::VectorXd change = slopes - slopes_;
  slopes_ = std::move(slopes);
  const double along = step_.dot(change);
  if (along > 0) {
    const double shortfall = std::pow(step_.squaredNorm() / along, kLongEstimateWeight) *
                             std::pow(along / change.squaredNorm(), kShortEstimateWeight);
    const double growth = std::sqrt(std::clamp(shortfall, 1.0, kGreatestRescaling));
    ScaleBasis(growth);
    change *= growth;
    const Eigen::VectorXd v = step_ / (step_.norm() * std::sqrt(along)) - change / along;
    const Eigen::VectorXd moved = basis_ * step_;
    basis_.noalias() += moved * v.transpose();
    slopes_ += v * step_.dot(slopes_);
  }
  step_.resize(0);
}

void QuasiNewton::ScaleBasis(double factor) {
  basis_ *= factor;
  slopes_ *= factor;
  step_ /= factor;
}

int QuasiNewton::BeginLine() {
  direction_ = -(basis_ * slopes_);
  const double length = direction_.norm() / std::sqrt(dimension());
  if (!(length > kShortestStep && length < kInfinity)) return 0;
  if (slopes_.squaredNorm() <= DBL_EPSILON * std::abs(value_)) return 0;
  stage_ = Stage::kLine;
  line_ = LineSearch(value_, -slopes_.squaredNorm(), kLongestStep / length);
  return 1;
}

int QuasiNewton::EndLine() {
  const auto [step, value] = line_.best();
  if (step == 0) return RetryDifferences();
  const double gain = std::exchange(value_, value) - value;
  const double rounding = DBL_EPSILON * std::abs(value_);
  position_ += step * direction_;
  step_ = -step * slopes_;
  if (iterations_++ == 0) ScaleBasis(std::sqrt(step));
  if (gain <= kLeastGainInRoundings * rounding ||
      step * direction_.cwiseAbs().maxCoeff() < kShortestStep)
    return 0;

  // With the identity as the Hessian, a step with this gain has this length in each coordinate.
  const double reach = std::sqrt(2 * gain / dimension());
  spacing_ = std::clamp(kRoundingMargin * rounding / reach, relative_spacing_ * reach, reach);
  central_ = failed_lines_ > 0;
  failed_lines_ = 0;
  stage_ = Stage::kDifferences;
  return central_ ? 2 * dimension() : dimension();
}

// The line search found no gain, so the gradient was wrong: the differences were too short for the
// noise, or too long for a kink.
int QuasiNewton::RetryDifferences() {
  if (++failed_lines_ > 2) return 0;
  spacing_ *= failed_lines_ == 1 ? kSpacingWidening : kSpacingNarrowing;
  relative_spacing_ = failed_lines_ == 1
                          ? std::min(kRelativeSpacingWidening * relative_spacing_, 1.0)
                          : kUsualRelativeSpacing;
  central_ = true;
  stage_ = Stage::kDifferences;
  return 2 * dimension();
}

void QuasiNewton::TransferPlan(Archive& archive) {
  archive(stage_, position_, value_, basis_, slopes_, step_, spacing_, relative_spacing_, central_,
          line_, direction_, iterations_, failed_lines_);
}

}  // namespace natgrad
