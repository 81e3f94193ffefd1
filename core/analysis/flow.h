// Gradient flows: the descent of the stochastic relaxation F = E[f] in continuous time. The
// notation is that of exponential_family.h.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/boolean/exact/exponential_family.h"

namespace natgrad {

// Limits that keep an analysis quick.
inline constexpr int kMaxFlowSpins = 8;
inline constexpr int kMaxFlowStatistics = 63;
inline constexpr int kMaxFlowSteps = 1'000;

enum class FlowGradient : uint8_t { kVanilla, kNatural };
enum class Parameterization : uint8_t { kNatural, kExpectation };

struct FlowOptions {
  FlowGradient gradient = FlowGradient::kNatural;
  Parameterization parameterization = Parameterization::kNatural;
  double duration = std::numeric_limits<double>::infinity();
};

struct FlowPoint {
  double time = 0;
  Eigen::VectorXd natural;
  Eigen::VectorXd expectation;
  double value = 0;
};

enum class FlowEnd : uint8_t {
  kConverged,
  kBoundary,  // Only the vanilla flow in the expectation parameters reaches the boundary.
  kDuration,
  kUnfinished,  // After kMaxFlowSteps.
};

struct Flow {
  // The points in order of time. Consecutive ones differ by at most 0.05 in each expectation
  // parameter.
  std::vector<FlowPoint> points;
  FlowEnd end = FlowEnd::kUnfinished;
};

absl::Status CheckFlowLimits(const ExponentialFamily& family);

// `values` is the table of f.
absl::StatusOr<Flow> FollowFlow(const ExponentialFamily& family, std::span<const double> values,
                                const FamilyMember& start, const FlowOptions& options);

}  // namespace natgrad
