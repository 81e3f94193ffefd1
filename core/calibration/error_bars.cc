// With J the Jacobian of m residuals r by n variables, the covariance of the fit is s^2 (J'J)^-1,
// where s^2 = r'r / (m - n). This is the usual linear approximation of nonlinear regression. J
// leaves out the variables that are held at a bound, and one variable for each direction to which
// the residuals do not respond.
#include "core/calibration/error_bars.h"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace natgrad {
namespace {

using Eigen::ArrayXd;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Axes = std::vector<int>;

// The thresholds of this file are heuristics. bench/standard_errors.py compares the results with
// NIST's certified values.
//
// Lengths are in the units of a FitAxis, in which the range between two bounds is 4 long.
constexpr double kAxisRange = 4;
constexpr double kNearBound = 1e-3 * kAxisRange;
// A variable whose standard error is known only to be larger than this is unidentified.
constexpr double kLargeError = 0.1 * kAxisRange;
// A variable is also unidentified if the others can reproduce its effect to within kRedundant. If
// its standard error is at least half of its value, kNearlyRedundant is enough.
constexpr double kNearlyRedundant = 1e-2;
constexpr double kRedundant = 1e-6;
// A variable is also unidentified if its own effect is below this share of all effects, which
// rounding alone can produce.
constexpr double kRoundingShare = 1e-12;
// A quantity counts as known once it is this many times its estimated error.
constexpr double kSureDeviations = 3;
// The fit has converged if the least-squares solution lies within half a standard error of the best
// trial. Where rounding or noise hides a larger gain from any search, one standard error will do,
// if that step is too short along every axis to change the slopes.
constexpr double kMostSquaredStep = 0.25;
constexpr double kMostHiddenSquaredStep = 1;
constexpr double kLongestHiddenStep = 0.01 * kAxisRange;
// The most noise that the residuals may have, as a share of their length. Noise of this share
// raises the standard errors by about 10%.
constexpr double kMostRoughness = 0.4;

// Linear least squares in some of the columns of a Jacobian.
class LinearFit {
 public:
  LinearFit(const MatrixXd& jacobian, const Axes& axes) {
    const Eigen::Index count = std::ssize(axes);
    // The added rows turn a singular matrix into huge errors rather than into NaN.
    MatrixXd padded(jacobian.rows() + count, count);
    padded << jacobian(Eigen::all, axes),
        std::max(1e-14 * jacobian.norm(), 1e-100) * MatrixXd::Identity(count, count);
    const Eigen::HouseholderQR<MatrixXd> qr(padded);
    basis_ =
        (qr.householderQ() * MatrixXd::Identity(padded.rows(), count)).topRows(jacobian.rows());
    root_ = qr.matrixQR().topRows(count).triangularView<Eigen::Upper>().solve(
        MatrixXd::Identity(count, count));
  }

  // The standard errors if the residuals had a standard deviation of 1.
  ArrayXd UnitErrors() const { return root_.rowwise().norm(); }
  MatrixXd Correlations() const {
    const MatrixXd rows = root_.rowwise().normalized();
    return rows * rows.transpose();
  }
  // The move of the variables that changes the residuals by nearly `change`.
  VectorXd Solve(const VectorXd& change) const { return root_ * (basis_.transpose() * change); }
  // The part of `change` that such a move can make.
  VectorXd Reachable(const VectorXd& change) const {
    return basis_ * (basis_.transpose() * change);
  }

 private:
  MatrixXd basis_;
  MatrixXd root_;  // The inverse of R in J = QR.
};

// How the errors of the slopes change the logarithm of each free variable's standard error. On
// average they lower it, since an error in a slope looks like an effect of its variable.
struct ErrorShifts {
  // The error that remains after correcting for the mean shift. That correction is trusted to
  // within half of its size.
  ArrayXd Doubts() const { return (variance + mean.square() / 4).sqrt(); }

  ArrayXd mean;
  ArrayXd variance;
};

// Classifies each variable as held at a bound, unidentified or estimated, and then computes the
// errors of the estimated ones.
class ErrorBarDerivation {
 public:
  ErrorBarDerivation(const FitSample& sample, const Slopes& slopes)
      : sample_(sample),
        slopes_(slopes),
        jacobian_(slopes.estimate.jacobian),
        residuals_(slopes.estimate.value),
        free_(sample.axes().size()),
        states_(sample.axes().size(), FittedState::kEstimated) {
    residuals_[0] += sample.misfit();
    std::iota(free_.begin(), free_.end(), 0);
  }

  ErrorBars Run() && {
    HoldAtBounds();
    Axes dropped;
    while (const std::optional<int> axis = FindUnidentified()) {
      std::erase(free_, *axis);
      dropped.push_back(*axis);
    }
    for (const int axis : dropped) MarkUnidentified(axis);
    return Summarize();
  }

 private:
  int64_t DegreesOfFreedom() const { return sample_.residual_count() - std::ssize(free_); }
  double Deviation() const { return sample_.misfit() / std::sqrt(DegreesOfFreedom()); }

  // +1 near the upper bound, -1 near the lower one, and otherwise 0.
  int SideOf(int axis) const {
    const FitAxis& bounds = sample_.axes()[axis];
    return static_cast<int>(bounds.upper < kNearBound) -
           static_cast<int>(bounds.lower > -kNearBound);
  }

  // Whether the misfit would fall beyond the variable's bound, once the free ones have adapted.
  bool PressesOnBound(int axis) const {
    const FitAxis& bounds = sample_.axes()[axis];
    const double gap = SideOf(axis) > 0 ? bounds.upper : bounds.lower;
    return std::ranges::all_of(slopes_.errors, [&](const MatrixXd& error) {
      const MatrixXd jacobian = jacobian_ + error;
      const VectorXd at_bound = residuals_ + gap * jacobian.col(axis);
      const VectorXd left = at_bound - LinearFit(jacobian, free_).Reachable(at_bound);
      return SideOf(axis) * jacobian.col(axis).dot(left) < 0;
    });
  }

  void HoldAtBounds() {
    Axes held;
    std::ranges::copy_if(free_, std::back_inserter(held), [&](int i) { return SideOf(i) != 0; });
    std::erase_if(free_, [&](int i) { return SideOf(i) != 0; });
    const auto presses = [&](int axis) { return PressesOnBound(axis); };
    for (auto loose = std::ranges::find_if_not(held, presses); loose != held.end();
         loose = std::ranges::find_if_not(held, presses)) {
      free_.insert(std::ranges::upper_bound(free_, *loose), *loose);
      held.erase(loose);
    }
    for (const int axis : held) {
      states_[axis] = FittedState::kAtBound;
      const FitAxis& bounds = sample_.axes()[axis];
      to_bounds_ += (SideOf(axis) > 0 ? bounds.upper : bounds.lower) * jacobian_.col(axis);
    }
  }

  // Measures the shifts by adding each random error of the slopes, multiplied by `inflation`, to
  // the Jacobian.
  ErrorShifts ShiftsBy(double inflation) const {
    const ArrayXd errors = LinearFit(jacobian_, free_).UnitErrors();
    Eigen::ArrayXXd shifts(errors.size(), std::ssize(slopes_.errors));
    for (int draw = 0; draw < shifts.cols(); ++draw) {
      const LinearFit fit(jacobian_ + inflation * slopes_.errors[draw], free_);
      shifts.col(draw) = (fit.UnitErrors() / errors).log();
    }
    const ArrayXd mean = shifts.rowwise().mean();
    return {.mean = mean, .variance = (shifts.colwise() - mean).square().rowwise().mean()};
  }

  // The free variable that is most surely unidentified, among those whose standard error is in
  // doubt. The slope in a direction without effect is nothing but error, so there only a lower
  // bound on the standard error can be known.
  std::optional<int> FindUnidentified() const {
    if (free_.empty()) return std::nullopt;
    const ArrayXd doubts = ShiftsBy(1).Doubts();
    const ErrorShifts worst = ShiftsBy(kSureDeviations);
    const ArrayXd least_errors = LinearFit(jacobian_, free_).UnitErrors() *
                                 (-(worst.variance + worst.mean.square()).sqrt()).exp();
    std::optional<int> found;
    double largest = 0;
    for (int i = 0; i < std::ssize(free_); ++i) {
      const double error = Deviation() * least_errors[i];
      const double own_share = 1 / (least_errors[i] * jacobian_.col(free_[i]).norm());
      const bool vague = 2 * error > sample_.axes()[free_[i]].magnitude;
      const bool redundant = own_share < (vague ? kNearlyRedundant : kRedundant);
      const bool idle = least_errors[i] * jacobian_.norm() > 1 / kRoundingShare;
      const bool hopeless = idle || (doubts[i] > kMostDoubt && (redundant || error > kLargeError));
      if (hopeless && least_errors[i] > largest) {
        largest = least_errors[i];
        found = free_[i];
      }
    }
    return found;
  }

  // Marks a dropped variable as unidentified, and with it each free variable that can compensate
  // for it, since that one is no better known.
  void MarkUnidentified(int dropped) {
    states_[dropped] = FittedState::kUnidentified;
    if (free_.empty()) return;
    const LinearFit fit(jacobian_, free_);
    const ArrayXd moves = fit.Solve(jacobian_.col(dropped));
    ArrayXd squares = ArrayXd::Zero(moves.size());
    for (const MatrixXd& error : slopes_.errors) {
      const MatrixXd jacobian = jacobian_ + error;
      squares += (LinearFit(jacobian, free_).Solve(jacobian.col(dropped)).array() - moves).square();
    }
    const ArrayXd sure =
        moves.abs() - kSureDeviations * (squares / std::ssize(slopes_.errors)).sqrt();
    const ArrayXd errors = Deviation() * fit.UnitErrors();
    for (int i = 0; i < std::ssize(free_); ++i) {
      if (sure[i] > std::max(errors[i] / 2, kRedundant))
        states_[free_[i]] = FittedState::kUnidentified;
    }
  }

  ErrorBars Summarize() {
    ErrorBars bars;
    Uncertainty& uncertainty = bars.uncertainty;
    uncertainty.degrees_of_freedom = DegreesOfFreedom();
    uncertainty.residual_deviation = Deviation();
    uncertainty.standard_errors.resize(states_.size());
    VectorXd at_least_squares = residuals_ + to_bounds_;
    double step = 0;
    if (!free_.empty()) {
      const LinearFit fit(jacobian_, free_);
      step = fit.Solve(at_least_squares).lpNorm<Eigen::Infinity>();
      at_least_squares -= fit.Reachable(at_least_squares);
      const ErrorShifts shifts = ShiftsBy(1);
      const ArrayXd errors = Deviation() * fit.UnitErrors() * (-shifts.mean).exp();
      bars.doubt = shifts.Doubts().maxCoeff<Eigen::PropagateNaN>();
      Axes estimated;
      for (int i = 0; i < std::ssize(free_); ++i) {
        const int axis = free_[i];
        if (errors[i] > kAxisRange &&
            std::isfinite(sample_.axes()[axis].upper - sample_.axes()[axis].lower)) {
          states_[axis] = FittedState::kUnidentified;
        }
        if (states_[axis] != FittedState::kEstimated) continue;
        uncertainty.standard_errors[axis] = errors[i] * sample_.axes()[axis].unit;
        estimated.push_back(i);
      }
      const MatrixXd correlations =
          fit.Correlations()(estimated, estimated).cwiseMin(1).cwiseMax(-1);
      uncertainty.correlations.assign(correlations.data(),
                                      correlations.data() + correlations.size());
    }
    uncertainty.states = states_;

    const double gain = residuals_.squaredNorm() - at_least_squares.squaredNorm();
    if (sample_.misfit() == 0) return bars;
    const double variance = Deviation() * Deviation();
    // Noise gives the sum of squares a standard deviation of 2 * roughness * Deviation().
    const double hidden =
        step > kLongestHiddenStep ? 0 : kSureDeviations * 2 * slopes_.roughness * Deviation();
    if (gain > std::clamp(hidden, kMostSquaredStep * variance, kMostHiddenSquaredStep * variance)) {
      uncertainty.flaw = FitFlaw::kNotConverged;
    } else if (slopes_.roughness > kMostRoughness * sample_.misfit()) {
      uncertainty.flaw = FitFlaw::kTooRough;
    }
    return bars;
  }

  const FitSample& sample_;
  const Slopes& slopes_;
  const MatrixXd& jacobian_;
  // The residuals at the best trial, without their rounding or noise.
  VectorXd residuals_;
  // How the residuals change when the held variables move onto their bounds.
  VectorXd to_bounds_ = VectorXd::Zero(residuals_.size());
  Axes free_;
  std::vector<FittedState> states_;
};

}  // namespace

ErrorBars DeriveErrorBars(const FitSample& sample, const Slopes& slopes) {
  return ErrorBarDerivation(sample, slopes).Run();
}

}  // namespace natgrad
