#include "core/analysis/flow.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "core/analysis/unit_range.h"
#include "core/boolean/exact/walsh.h"
#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// A step may have this error, and may move an expectation parameter this far, which makes a plot of
// the flow smooth.
constexpr double kStepError = 1e-8;
constexpr double kLongestMove = 0.05;
// The flow has converged when no state's log probability grows faster than this.
constexpr double kSettledGain = 1e-7;
// Closer to the boundary than this, expectation parameters lose too many digits to go on in them.
constexpr double kLeastClearance = 1e-5;

// The usual control of an embedded Runge-Kutta method: the next step is a safe share of the longest
// acceptable one, within limits on its change. It also shrinks after leaving the polytope.
constexpr double kFirstTimeStep = 0.01;
constexpr double kStepSafety = 0.9;
constexpr double kLeastStepFactor = 0.2;
constexpr double kGreatestStepFactor = 4;
constexpr double kStepFactorOutside = 0.3;

// The Runge-Kutta pair of orders 5 and 4 of Dormand and Prince (1980). The last stage is the new
// point.
constexpr int kStages = 6;
constexpr double kStageWeights[kStages][kStages] = {
    {1. / 5},
    {3. / 40, 9. / 40},
    {44. / 45, -56. / 15, 32. / 9},
    {19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
    {9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
    {35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84}};
constexpr double kErrorWeights[kStages + 1] = {
    71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40};

// An estimate of the distance to the boundary of the marginal polytope.
double Clearance(const FamilyMember& member) {
  Eigen::MatrixXd inverse = member.Fisher();
  return InvertInPlace(inverse) ? 1 / inverse.diagonal().maxCoeff() : 0;
}

// Integrates a flow. Inside this class, f is scaled to a unit range, and time is scaled to match.
class FlowFollower {
 public:
  FlowFollower(const ExponentialFamily& family, std::span<const double> values,
               const FlowOptions& options)
      : family_(family), function_(values), options_(options) {}

  Flow Follow(FamilyMember member) {
    const double duration = options_.duration * function_.scale;
    Flow flow{.points = {PointAt(0, member)}};
    std::optional<FlowEnd> end = Assess(member);
    double time = 0;
    double step = kFirstTimeStep;
    for (int attempt = 0; !end && attempt < kMaxFlowSteps; ++attempt) {
      step = std::min(step, duration - time);
      std::optional<Step> next = TryStep(member, step);
      if (next && next->excess <= 1) {
        time = step < duration - time ? time + step : duration;
        member = std::move(next->member);
        flow.points.push_back(PointAt(time, member));
        end = time < duration ? Assess(member) : FlowEnd::kDuration;
      }
      step *= next ? std::clamp(kStepSafety / next->excess, kLeastStepFactor, kGreatestStepFactor)
                   : kStepFactorOutside;
    }
    flow.end = end.value_or(FlowEnd::kUnfinished);
    return flow;
  }

 private:
  struct Step {
    FamilyMember member;
    double excess;  // The step's length over the longest that would be accepted.
  };

  bool in_expectation() const {
    return options_.parameterization == Parameterization::kExpectation;
  }
  bool natural_gradient() const { return options_.gradient == FlowGradient::kNatural; }

  Eigen::VectorXd Velocity(const FamilyMember& member) const {
    return -(natural_gradient() == in_expectation() ? member.Gradient(function_.values)
                                                    : member.NaturalGradient(function_.values));
  }

  // Returns nothing if a stage falls outside the marginal polytope.
  std::optional<Step> TryStep(const FamilyMember& from, double step) const {
    const Eigen::VectorXd origin = in_expectation() ? from.Expectation() : from.natural();
    std::array<Eigen::VectorXd, kStages + 1> velocities = {Velocity(from)};
    Eigen::VectorXd error = kErrorWeights[0] * velocities[0];
    absl::StatusOr<FamilyMember> member = from;
    for (int stage = 0; stage < kStages; ++stage) {
      Eigen::VectorXd position = origin;
      for (int i = 0; i <= stage; ++i) position += step * kStageWeights[stage][i] * velocities[i];
      member = in_expectation() ? family_.WithMixed(position, member->natural())
                                : family_.WithNatural(position);
      if (!member.ok()) return std::nullopt;
      velocities[stage + 1] = Velocity(*member);
      error += kErrorWeights[stage + 1] * velocities[stage + 1];
    }
    const double move = (member->Expectation() - from.Expectation()).lpNorm<Eigen::Infinity>();
    const double error_ratio = step * error.lpNorm<Eigen::Infinity>() / kStepError;
    return Step{*std::move(member), std::max(move / kLongestMove, std::pow(error_ratio, 0.2))};
  }

  // Whether no state gains probability under the natural flow. A small speed would not show that:
  // the flow also crawls past a vertex that it is about to leave.
  bool Settled(const FamilyMember& member) const {
    const std::vector<double> fit = family_.Combine(member.NaturalGradient(function_.values));
    return member.distribution().Mean(fit) - std::ranges::min(fit) < kSettledGain;
  }

  std::optional<FlowEnd> Assess(const FamilyMember& member) {
    if (Settled(member)) return FlowEnd::kConverged;
    if (!in_expectation()) return std::nullopt;
    const double clearance = Clearance(member);
    const bool approaching = clearance <= std::exchange(last_clearance_, clearance);
    if (clearance >= kLeastClearance) return std::nullopt;
    if (!natural_gradient()) return approaching ? std::optional(FlowEnd::kBoundary) : std::nullopt;
    // The natural gradient flow is the same curve in any parameters, so it goes on in the natural
    // ones.
    options_.parameterization = Parameterization::kNatural;
    return std::nullopt;
  }

  FlowPoint PointAt(double time, const FamilyMember& member) const {
    return {.time = time / function_.scale,
            .natural = member.natural(),
            .expectation = member.Expectation(),
            .value = function_.Original(member.distribution().Mean(function_.values))};
  }

  const ExponentialFamily& family_;
  const UnitRange function_;
  FlowOptions options_;
  double last_clearance_ = 0;
};

}  // namespace

absl::Status CheckFlowLimits(const ExponentialFamily& family) {
  NATGRAD_RETURN_IF_ERROR(CheckSpinCount(family.spins(), kMaxFlowSpins, "flows"));
  if (family.size() <= kMaxFlowStatistics) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "there are ", family.size(), " statistics; the limit for flows is ", kMaxFlowStatistics));
}

absl::StatusOr<Flow> FollowFlow(const ExponentialFamily& family, std::span<const double> values,
                                const FamilyMember& start, const FlowOptions& options) {
  NATGRAD_RETURN_IF_ERROR(CheckFlowLimits(family));
  return FlowFollower(family, values, options).Follow(start);
}

}  // namespace natgrad
