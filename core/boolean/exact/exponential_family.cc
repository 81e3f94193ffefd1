#include "core/boolean/exact/exponential_family.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "core/boolean/exact/walsh.h"
#include "core/boolean/exact/weighted_fit.h"
#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// Far more steps than a point inside the polytope needs.
constexpr int kMaxNewtonSteps = 200;
// Newton's method doubles its digits with each step, so one this short leaves an error near 1e-12.
constexpr double kLastNewtonStep = 1e-6;
// The inverse Fisher matrix grows without bound toward the polytope's boundary. Beyond this, too
// few digits are left.
constexpr double kLargestInverseFisher = 1e11;

absl::Status CheckFamilySpins(int spins) {
  return CheckSpinCount(spins, kMaxFamilySpins, "an exact family");
}

// The monomials that `wanted` accepts, in their usual order, after those already there.
template <typename Predicate>
void AppendMonomials(int spins, const Predicate& wanted, std::vector<Monomial>& monomials) {
  const size_t given = monomials.size();
  for (uint32_t mask = 1; mask < 1U << spins; ++mask) {
    if (wanted(mask)) monomials.push_back(MonomialOfMask(mask));
  }
  std::sort(monomials.begin() + given, monomials.end(), MonomialBefore);
}

}  // namespace

FamilyMember::FamilyMember(std::vector<uint32_t> masks, Eigen::VectorXd natural,
                           StateDistribution distribution)
    : masks_(std::move(masks)),
      natural_(std::move(natural)),
      distribution_(std::move(distribution)),
      moments_(distribution_.probabilities()) {
  WalshTransform(moments_);
}

Eigen::VectorXd FamilyMember::AtStatistics(const std::vector<double>& table) const {
  Eigen::VectorXd entries(masks_.size());
  for (int i = 0; i < entries.size(); ++i) entries[i] = table[masks_[i]];
  return entries;
}

Eigen::VectorXd FamilyMember::Expectation() const { return AtStatistics(moments_); }

Eigen::MatrixXd FamilyMember::Fisher() const {
  Eigen::MatrixXd fisher(masks_.size(), masks_.size());
  for (int j = 0; j < fisher.cols(); ++j) {
    for (int i = 0; i < fisher.rows(); ++i) {
      fisher(i, j) = moments_[masks_[i] ^ masks_[j]] - moments_[masks_[i]] * moments_[masks_[j]];
    }
  }
  return fisher;
}

Eigen::VectorXd FamilyMember::Gradient(std::span<const double> values) const {
  const double mean = distribution_.Mean(values);
  std::vector<double> table = distribution_.probabilities();
  for (size_t state = 0; state < table.size(); ++state) table[state] *= values[state] - mean;
  WalshTransform(table);
  return AtStatistics(table);
}

Eigen::VectorXd FamilyMember::NaturalGradient(std::span<const double> values) const {
  // The projection of f onto the tangent space is a regression.
  return WeightedFit(masks_, values, distribution_.log_probabilities());
}

absl::StatusOr<ExponentialFamily> ExponentialFamily::Create(int spins,
                                                            std::span<const Monomial> statistics) {
  NATGRAD_RETURN_IF_ERROR(CheckFamilySpins(spins));
  if (statistics.empty() || statistics.size() > kMaxFamilyStatistics) {
    return absl::InvalidArgumentError(absl::StrCat("there are ", statistics.size(),
                                                   " statistics; an exact family has from 1 to ",
                                                   kMaxFamilyStatistics));
  }
  ExponentialFamily family;
  family.spins_ = spins;
  for (const Monomial& statistic : statistics) {
    const auto refuse = [&](const char* cause) {
      return absl::InvalidArgumentError(absl::StrCat("statistic ", family.size() + 1, cause));
    };
    if (statistic.empty()) return refuse(" is constant");
    if (statistic.front() < 0 || statistic.back() >= spins) return refuse(" has an unknown spin");
    const uint32_t mask = MaskOf(statistic);
    if (std::ranges::count(family.masks_, mask) > 0) return refuse(" repeats an earlier one");
    family.masks_.push_back(mask);
  }
  return family;
}

absl::StatusOr<ExponentialFamily> ExponentialFamily::UpToOrder(int spins, int order) {
  NATGRAD_RETURN_IF_ERROR(CheckFamilySpins(spins));
  std::vector<Monomial> statistics;
  AppendMonomials(spins, [&](uint32_t mask) { return std::popcount(mask) <= order; }, statistics);
  return Create(spins, statistics);
}

absl::StatusOr<ExponentialFamily> ExponentialFamily::Hierarchical() const {
  std::vector<Monomial> statistics(size());
  std::ranges::transform(masks_, statistics.begin(), MonomialOfMask);
  const auto is_missing_factor = [&](uint32_t factor) {
    return std::ranges::count(masks_, factor) == 0 &&
           std::ranges::any_of(masks_, [&](uint32_t mask) { return (mask & factor) == factor; });
  };
  AppendMonomials(spins_, is_missing_factor, statistics);
  return Create(spins_, statistics);
}

std::vector<double> ExponentialFamily::Combine(const Eigen::VectorXd& coefficients) const {
  std::vector<double> table(size_t{1} << spins_);
  for (int i = 0; i < size(); ++i) table[masks_[i]] = coefficients[i];
  WalshTransform(table);
  return table;
}

FamilyMember ExponentialFamily::WithNatural(const Eigen::VectorXd& natural) const {
  return {masks_, natural, StateDistribution(Combine(natural))};
}

absl::StatusOr<FamilyMember> ExponentialFamily::WithMixed(const Eigen::VectorXd& expectation,
                                                          const Eigen::VectorXd& natural) const {
  FamilyMember member = WithNatural(natural);
  const int free = expectation.size();
  if (free == 0) return member;
  // Newton's method on psi(theta) - theta . eta, which is convex and has its minimum at the answer.
  // This is the Legendre transform of psi.
  const auto dual = [&](const FamilyMember& at) {
    return at.distribution().log_partition() - at.natural().head(free).dot(expectation);
  };
  // Entropy is not negative, so the dual can fall below this only for a point outside the polytope.
  const double floor = -natural.tail(size() - free).lpNorm<1>();
  for (int round = 0; round < kMaxNewtonSteps && dual(member) >= floor; ++round) {
    Eigen::MatrixXd inverse = member.Fisher().topLeftCorner(free, free);
    if (!InvertInPlace(inverse) || inverse.diagonal().maxCoeff() > kLargestInverseFisher) break;
    const Eigen::VectorXd shortfall = expectation - member.Expectation().head(free);
    Eigen::VectorXd step = Eigen::VectorXd::Zero(size());
    step.head(free) = Product(inverse, shortfall);
    const double length = step.lpNorm<Eigen::Infinity>();
    if (length < kLastNewtonStep) return WithNatural(member.natural() + step);

    const double ceiling = dual(member) + 1e-13 * (1 + member.distribution().log_partition());
    step /= std::max(length, 1.0);
    FamilyMember next = WithNatural(member.natural() + step);
    while (dual(next) > ceiling) next = WithNatural(member.natural() + (step /= 2));
    member = std::move(next);
  }
  return absl::InvalidArgumentError("is not strictly inside the marginal polytope");
}

}  // namespace natgrad
