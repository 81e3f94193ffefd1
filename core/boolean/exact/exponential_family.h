// p(x) = exp(sum_i theta_i T_i(x) - psi(theta)) with monomials T_i, computed exactly by summing
// over all states. theta are the natural parameters, and eta = E[T] the expectation parameters.
// Functions are tables of values, as walsh.h describes.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/boolean/exact/state_distribution.h"
#include "core/boolean/polynomial.h"

namespace natgrad {

inline constexpr int kMaxFamilySpins = 14;
inline constexpr int kMaxFamilyStatistics = 255;

// One distribution of a family.
class FamilyMember {
 public:
  const StateDistribution& distribution() const { return distribution_; }
  const Eigen::VectorXd& natural() const { return natural_; }
  Eigen::VectorXd Expectation() const;

  // Cov(T, T). Its inverse is the Fisher matrix in the expectation parameters.
  Eigen::MatrixXd Fisher() const;

  // Of E[f] in the natural parameters: Cov(f, T), and inverse(Fisher) times that. In the
  // expectation parameters the two change places.
  Eigen::VectorXd Gradient(std::span<const double> values) const;
  Eigen::VectorXd NaturalGradient(std::span<const double> values) const;

 private:
  friend class ExponentialFamily;

  FamilyMember(std::vector<uint32_t> masks, Eigen::VectorXd natural,
               StateDistribution distribution);

  Eigen::VectorXd AtStatistics(const std::vector<double>& table) const;

  std::vector<uint32_t> masks_;
  Eigen::VectorXd natural_;
  StateDistribution distribution_;
  std::vector<double> moments_;  // The mean of every monomial.
};

class ExponentialFamily {
 public:
  // The statistics must differ, and none may be the constant.
  static absl::StatusOr<ExponentialFamily> Create(int spins, std::span<const Monomial> statistics);

  // Every monomial of order 1 to `order`: the independence model at 1, the saturated one at
  // `spins`.
  static absl::StatusOr<ExponentialFamily> UpToOrder(int spins, int order);

  // With every missing factor of a statistic appended.
  absl::StatusOr<ExponentialFamily> Hierarchical() const;

  int spins() const { return spins_; }
  int size() const { return masks_.size(); }
  const std::vector<uint32_t>& masks() const { return masks_; }

  // The table of sum_i coefficients_i T_i.
  std::vector<double> Combine(const Eigen::VectorXd& coefficients) const;

  FamilyMember WithNatural(const Eigen::VectorXd& natural) const;

  // Fails unless the point is inside the marginal polytope, clear of its boundary by about 1e-10.
  absl::StatusOr<FamilyMember> WithExpectation(const Eigen::VectorXd& expectation) const;

  // The first statistics have the given expectation, and the others keep their entries of
  // `natural`, whose first entries are only a guess. Fails as WithExpectation does.
  absl::StatusOr<FamilyMember> WithMixed(const Eigen::VectorXd& expectation,
                                         const Eigen::VectorXd& natural) const;

 private:
  ExponentialFamily() = default;

  int spins_ = 0;
  std::vector<uint32_t> masks_;
};

}  // namespace natgrad
