// The critical points of the natural gradient flow of F = E[f], and their stability. The notation
// is that of exponential_family.h.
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

// Where a point lies with respect to the marginal polytope.
enum class CriticalPlace : uint8_t { kVertex, kFace, kInterior, kOutside };

struct CriticalPoint {
  Eigen::VectorXd expectation;
  double value = 0;
  CriticalPlace place = CriticalPlace::kVertex;
  // The eigenvalues of the linearized flow. At a vertex, they are the rates of departure along its
  // edges.
  std::vector<std::complex<double>> eigenvalues;
  CriticalType type = CriticalType::kDegenerate;
};

struct CriticalPoints {
  std::vector<CriticalPoint> points;  // Sorted by place, and then by value.
  // Whether every isolated critical point is listed. If not, the list has every vertex, and the
  // other points that a search found.
  bool complete = false;
};

// `values` is the table of f. If the statistics are independent of each other, the flow is a
// polynomial in their expectations, and the polytope's faces and its outside are searched too.
absl::StatusOr<CriticalPoints> FindCriticalPoints(const ExponentialFamily& family,
                                                  std::span<const double> values);

}  // namespace natgrad
