// Where the natural gradient descent of E[f] stands still, and how it behaves nearby.
#pragma once

#include <Eigen/Core>
#include <complex>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/boolean/exact/exponential_family.h"

namespace natgrad {

inline constexpr int kMaxCriticalSpins = 5;

enum class CriticalType : uint8_t { kStable, kUnstable, kSaddle, kCenter, kDegenerate };

// With respect to the marginal polytope.
enum class CriticalPlace : uint8_t { kVertex, kFace, kInterior, kOutside };

struct CriticalPoint {
  Eigen::VectorXd expectation;
  double value = 0;
  CriticalPlace place = CriticalPlace::kVertex;
  // Of the linearized flow. At a vertex, the rate of departure along each edge.
  std::vector<std::complex<double>> eigenvalues;
  CriticalType type = CriticalType::kDegenerate;
};

struct CriticalPoints {
  std::vector<CriticalPoint> points;  // By place, then by value.
  // Whether every isolated one is listed. If not, every vertex is, and what a search found.
  bool complete = false;
};

// `values` is the table of f. Where the statistics are independent of each other, the flow is a
// polynomial in their expectations, and the faces and the outside are searched too.
absl::StatusOr<CriticalPoints> FindCriticalPoints(const ExponentialFamily& family,
                                                  std::span<const double> values);

}  // namespace natgrad
