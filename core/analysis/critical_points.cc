#include "core/analysis/critical_points.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>

#include "base/status_macros.h"
#include "core/analysis/marginal_polytope.h"
#include "core/analysis/unit_range.h"
#include "core/boolean/exact/walsh.h"
#include "core/linear/kernels.h"
#include "core/support/random.h"

namespace natgrad {
namespace {

// Tolerances for a function of unit range, which lie between rounding error and any real effect.
constexpr double kNegligible = 1e-9;
constexpr double kLeastSingularValue = 1e-8;
constexpr double kSamePoint = 1e-6;
// Walsh coefficients and values below the first number are rounding error, and so are coordinates
// below the second.
constexpr double kRoundingOfValues = 1e-14;
constexpr double kRoundingOfCoordinates = 1e-12;
// The effort of the search for roots, which is not tuned. More starts miss fewer roots.
constexpr int kRootStarts = 48;
constexpr int kRootSteps = 40;

struct Linearization {
  Eigen::VectorXd residual;
  Eigen::MatrixXd jacobian;
};

using Equations = std::function<Linearization(const Eigen::VectorXd&)>;

// Newton's method. Roots that are not isolated have a singular Jacobian, and are left out.
std::optional<Eigen::VectorXd> FindRoot(const Equations& equations, Eigen::VectorXd point,
                                        double longest_step) {
  for (int round = 0; round < kRootSteps; ++round) {
    auto [step, jacobian] = equations(point);
    if (SingularValues(jacobian).back() < kLeastSingularValue) break;
    SolveSquare(jacobian, step);
    const double length = step.norm();
    point -= step / std::max(length / longest_step, 1.0);
    if (length < kNegligible * (1 + point.norm())) return point;
  }
  return std::nullopt;
}

// A start for Newton's method: first the origin, and then random points, alternately near and far.
Eigen::VectorXd RootStart(int attempt, int size, Random& random) {
  const double reach = attempt == 0 ? 0 : attempt % 2 == 1 ? 1 : 2.5;
  Eigen::VectorXd start(size);
  for (double& entry : start) entry = random.Uniform(-reach, reach);
  return start;
}

void AddIfNew(CriticalPoint point, std::vector<CriticalPoint>& points) {
  for (const CriticalPoint& known : points) {
    if ((known.expectation - point.expectation).norm() < kSamePoint) return;
  }
  points.push_back(std::move(point));
}

// A family whose statistics are independent, such as (x2, x1 x2), is the independence model of
// those statistics. There F is multilinear, and the natural gradient flow is
//
//   d eta_i / dt = -(1 - eta_i^2) dF / d eta_i.
class ProductFlow {
 public:
  // Returns nothing if some product of statistics is constant, since they are then dependent.
  static std::optional<ProductFlow> Of(const ExponentialFamily& family,
                                       const std::vector<double>& walsh_coefficients) {
    std::vector<uint32_t> products = {0};
    for (const uint32_t mask : family.masks()) {
      if (std::ranges::count(products, mask) > 0) return std::nullopt;
      for (size_t i = 0, known = products.size(); i < known; ++i) {
        products.push_back(products[i] ^ mask);
      }
    }
    ProductFlow flow;
    flow.size_ = family.size();
    for (const uint32_t product : products)
      flow.coefficients_.push_back(walsh_coefficients[product]);
    return flow;
  }

  CriticalPoints Search() const {
    // If F is quadratic, each face has linear equations, and one start finds their only root.
    CriticalPoints found{.complete = Quadratic()};
    Random random(1);
    const uint32_t count = coefficients_.size();
    for (uint32_t free = 0; free < count; ++free) {
      for (uint32_t corner = 0; corner < count; ++corner) {
        if ((corner & free) != 0) continue;
        const int starts = found.complete || std::popcount(free) <= 2 ? 1 : kRootStarts;
        for (int attempt = 0; attempt < starts; ++attempt) {
          const auto root =
              RootOnFace(free, corner, RootStart(attempt, std::popcount(free), random));
          if (root) AddIfNew(Describe(*root), found.points);
        }
      }
    }
    return found;
  }

 private:
  bool Quadratic() const {
    for (uint32_t subset = 0; subset < coefficients_.size(); ++subset) {
      if (std::popcount(subset) > 2 && std::abs(coefficients_[subset]) > kRoundingOfValues)
        return false;
    }
    return true;
  }

  // The mixed derivative of F by the coordinates whose bits are set in `by`.
  double Derivative(const Eigen::VectorXd& point, uint32_t by) const {
    double sum = 0;
    for (uint32_t subset = by; subset < coefficients_.size(); subset = (subset + 1) | by) {
      double term = coefficients_[subset];
      for (const int i : MonomialOfMask(subset ^ by)) term *= point[i];
      sum += term;
    }
    return sum;
  }

  double SecondDerivative(const Eigen::VectorXd& point, int i, int j) const {
    return i == j ? 0 : Derivative(point, 1U << i | 1U << j);
  }

  // The coordinates outside `free` stay at those of the vertex `corner`.
  std::optional<Eigen::VectorXd> RootOnFace(uint32_t free, uint32_t corner,
                                            const Eigen::VectorXd& start) const {
    const Monomial axes = MonomialOfMask(free);
    const int count = axes.size();
    const auto embed = [&](const Eigen::VectorXd& on_face) {
      Eigen::VectorXd point(size_);
      for (int i = 0; i < size_; ++i) point[i] = SignAt(1U << i, corner);
      for (int i = 0; i < count; ++i) point[axes[i]] = on_face[i];
      return point;
    };
    if (count == 0) return embed(start);
    const Equations stationary = [&](const Eigen::VectorXd& on_face) {
      const Eigen::VectorXd point = embed(on_face);
      Linearization at{Eigen::VectorXd(count), Eigen::MatrixXd(count, count)};
      for (int i = 0; i < count; ++i) {
        at.residual[i] = Derivative(point, 1U << axes[i]);
        for (int j = 0; j < count; ++j)
          at.jacobian(i, j) = SecondDerivative(point, axes[i], axes[j]);
      }
      return at;
    };
    const std::optional<Eigen::VectorXd> root = FindRoot(stationary, start, /*longest_step=*/1e9);
    return root ? std::optional(embed(*root)) : std::nullopt;
  }

  CriticalPoint Describe(const Eigen::VectorXd& point) const {
    Eigen::MatrixXd jacobian(size_, size_);
    int on_boundary = 0;
    for (int i = 0; i < size_; ++i) {
      const double variance = 1 - point[i] * point[i];
      for (int j = 0; j < size_; ++j) jacobian(i, j) = -variance * SecondDerivative(point, i, j);
      jacobian(i, i) = 2 * point[i] * Derivative(point, 1U << i);
      if (std::abs(variance) < kNegligible) {
        ++on_boundary;
        // Rounding error here would grow to its square root in the eigenvalues.
        for (int j = 0; j < size_; ++j) jacobian(i, j) *= i == j ? 1 : 0;
      }
    }
    using enum CriticalPlace;
    const bool outside = point.lpNorm<Eigen::Infinity>() > 1 + kNegligible;
    const CriticalPlace within = on_boundary == size_ ? kVertex
                                 : on_boundary > 0    ? kFace
                                                      : kInterior;
    return {point, Derivative(point, 0), outside ? kOutside : within, Eigenvalues(jacobian)};
  }

  int size_ = 0;
  // The coefficient in F of each product of statistics, by its mask.
  std::vector<double> coefficients_;
};

// Every vertex is a critical point. Along an edge the family has only two points, and their log
// odds change at the rate of the difference of their values.
std::vector<CriticalPoint> CriticalVertices(const MarginalPolytope& polytope,
                                            const std::vector<double>& values) {
  std::vector<CriticalPoint> points;
  for (const PolytopeVertex& vertex : polytope.vertices()) {
    CriticalPoint& point = points.emplace_back();
    point.expectation.resize(vertex.statistics.size());
    std::ranges::copy(vertex.statistics, point.expectation.data());
    for (const uint32_t state : vertex.states) point.value += values[state] / vertex.states.size();
  }
  for (size_t from = 0; from < points.size(); ++from) {
    for (size_t to = 0; to < points.size(); ++to) {
      if (to == from || !polytope.Adjacent(from, to)) continue;
      points[from].eigenvalues.emplace_back(points[from].value - points[to].value);
    }
  }
  return points;
}

void SearchInterior(const ExponentialFamily& family, const std::vector<double>& values,
                    std::vector<CriticalPoint>& points) {
  const Equations velocity = [&](const Eigen::VectorXd& natural) {
    constexpr double kDifference = 1e-5;
    const auto at = [&](int axis, double shift) -> Eigen::VectorXd {
      Eigen::VectorXd shifted = natural;
      shifted[axis] += shift;
      return -family.WithNatural(shifted).NaturalGradient(values);
    };
    Linearization linear{at(0, 0), Eigen::MatrixXd(family.size(), family.size())};
    for (int axis = 0; axis < family.size(); ++axis) {
      linear.jacobian.col(axis) =
          (at(axis, kDifference) - at(axis, -kDifference)) / (2 * kDifference);
    }
    return linear;
  };
  Random random(1);
  for (int attempt = 0; attempt < kRootStarts; ++attempt) {
    const Eigen::VectorXd start =
        RootStart(attempt, family.size(), random) / std::sqrt(family.size());
    const std::optional<Eigen::VectorXd> root = FindRoot(velocity, start, /*longest_step=*/1);
    if (!root) continue;
    const FamilyMember member = family.WithNatural(*root);
    AddIfNew({member.Expectation(), member.distribution().Mean(values), CriticalPlace::kInterior,
              Eigenvalues(velocity(*root).jacobian)},
             points);
  }
}

// Whether f is a combination of the statistics. Then F is linear in the expectation parameters, and
// only vertices are isolated critical points.
bool SpansFunction(const ExponentialFamily& family, std::vector<double> walsh_coefficients) {
  walsh_coefficients[0] = 0;
  for (const uint32_t mask : family.masks()) walsh_coefficients[mask] = 0;
  return std::ranges::all_of(walsh_coefficients,
                             [](double c) { return std::abs(c) < kRoundingOfValues; });
}

CriticalType TypeOf(const std::vector<std::complex<double>>& eigenvalues) {
  size_t attracting = 0;
  size_t repelling = 0;
  size_t circling = 0;
  for (const std::complex<double> eigenvalue : eigenvalues) {
    attracting += eigenvalue.real() < 0;
    repelling += eigenvalue.real() > 0;
    circling += eigenvalue.real() == 0 && eigenvalue.imag() != 0;
  }
  if (attracting == eigenvalues.size()) return CriticalType::kStable;
  if (repelling == eigenvalues.size()) return CriticalType::kUnstable;
  if (circling == eigenvalues.size()) return CriticalType::kCenter;
  return attracting > 0 && repelling > 0 ? CriticalType::kSaddle : CriticalType::kDegenerate;
}

// Removes rounding error, returns to the function's own units, and names the type.
void Classify(const UnitRange& function, CriticalPoint& point) {
  for (double& coordinate : point.expectation) {
    if (std::abs(coordinate) < kRoundingOfCoordinates) coordinate = 0;
  }
  point.value = function.Original(point.value);
  if (std::abs(point.value) < kRoundingOfValues * function.scale) point.value = 0;
  for (std::complex<double>& eigenvalue : point.eigenvalues) {
    const double noise = kNegligible * std::max(1.0, std::abs(eigenvalue));
    const auto clean = [&](double part) {
      return std::abs(part) < noise ? 0 : part * function.scale;
    };
    eigenvalue = {clean(eigenvalue.real()), clean(eigenvalue.imag())};
  }
  std::ranges::sort(point.eigenvalues, {},
                    [](std::complex<double> z) { return std::pair(z.real(), z.imag()); });
  point.type = TypeOf(point.eigenvalues);
}

}  // namespace

absl::StatusOr<CriticalPoints> FindCriticalPoints(const ExponentialFamily& family,
                                                  std::span<const double> values) {
  NATGRAD_RETURN_IF_ERROR(CheckSpinCount(family.spins(), kMaxCriticalSpins, "critical points"));
  const UnitRange function(values);
  const std::vector<double> coefficients = WalshCoefficients(function.values);
  CriticalPoints found;
  if (const std::optional<ProductFlow> product = ProductFlow::Of(family, coefficients)) {
    found = product->Search();
  } else {
    NATGRAD_ASSIGN_OR_RETURN(const MarginalPolytope polytope, MarginalPolytope::Create(family));
    found = {CriticalVertices(polytope, function.values), SpansFunction(family, coefficients)};
    if (!found.complete) SearchInterior(family, function.values, found.points);
  }
  for (CriticalPoint& point : found.points) Classify(function, point);
  std::ranges::stable_sort(found.points, {},
                           [](const CriticalPoint& at) { return std::pair(at.place, at.value); });
  return found;
}

}  // namespace natgrad
