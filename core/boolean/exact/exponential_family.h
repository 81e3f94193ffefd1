// Exponential families on a few spins, computed exactly by summing over all states:
//
//   p(x) = exp(sum_i theta_i T_i(x) - psi(theta))
//
// The sufficient statistics T_i are monomials. theta are the natural parameters, and eta = E[T] the
// expectation parameters. Functions are tables of values, as walsh.h describes. The notation is
// that of L. Malagò's lecture "Applications of Information Geometry to Combinatorial Optimization"
// (Copenhagen, 2014).
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/boolean/exact/state_distribution.h"
#include "core/boolean/polynomial.h"

namespace natgrad {

// Limits that keep an analysis quick. 255 statistics make the saturated family of 8 spins.
inline constexpr int kMaxFamilySpins = 14;
inline constexpr int kMaxFamilyStatistics = 255;

// One distribution of a family.
class FamilyMember {
 public:
  const StateDistribution& distribution() const { return distribution_; }
  const Eigen::VectorXd& natural() const { return natural_; }
  Eigen::VectorXd Expectation() const;

  // The Fisher matrix in the natural parameters, Cov(T, T). Its inverse is the Fisher matrix in the
  // expectation parameters.
  Eigen::MatrixXd Fisher() const;

  // The gradients of E[f] in the natural parameters: the vanilla one is Cov(f, T), and the natural
  // one is inverse(Fisher) times that. In the expectation parameters the two change places.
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

  // The smallest family that has these statistics and every factor of each. The missing factors are
  // appended.
  absl::StatusOr<ExponentialFamily> Hierarchical() const;

  int spins() const { return spins_; }
  int size() const { return masks_.size(); }
  const std::vector<uint32_t>& masks() const { return masks_; }

  // The table of sum_i coefficients_i T_i.
  std::vector<double> Combine(const Eigen::VectorXd& coefficients) const;

  FamilyMember WithNatural(const Eigen::VectorXd& natural) const;

  // The member with these mixed parameters: the first statistics have the given expectation, and
  // the others keep their entries of `natural`. The first entries of `natural` are only a starting
  // guess. Fails unless the expectation is inside the marginal polytope, by a margin of about
  // 1e-10.
  absl::StatusOr<FamilyMember> WithMixed(const Eigen::VectorXd& expectation,
                                         const Eigen::VectorXd& natural) const;

 private:
  ExponentialFamily() = default;

  int spins_ = 0;
  std::vector<uint32_t> masks_;
};

}  // namespace natgrad
