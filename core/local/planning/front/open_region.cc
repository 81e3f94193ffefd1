#include "core/local/planning/front/open_region.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/problem.h"

namespace natgrad {
namespace {

constexpr int kLowestLevel = 0;
constexpr int kReferenceLevel = 1;
constexpr int kFirstMemberLevel = 2;

// The decomposition needs members that differ in every objective, so each is shifted by this much
// more than the one before it.
constexpr double kTieBreak = 1e-10;

// A point that no member is strictly better than in all objectives, and that cannot rise in any.
// It takes objective k from the point `definers[k]`, which is a column of the levels. The paper's
// dummy points, which have the reference's value in one objective and minus infinity in the
// others, are kReferenceLevel.
struct UpperBound {
  std::array<int, kMaxObjectives> definers;
};

// The level of the highest value in `objective` among the definers of the objectives before `end`,
// without that objective's own.
int HighestOfOthers(const Eigen::MatrixXd& levels, const UpperBound& bound, int objective,
                    int end) {
  int highest = kLowestLevel;
  for (int k = 0; k < end; ++k) {
    const int definer = bound.definers[k];
    if (k == objective || definer == kReferenceLevel) continue;
    if (levels(objective, definer) > levels(objective, highest)) highest = definer;
  }
  return highest;
}

// The paper's Algorithm 1: each bound that lies strictly above the member gives way to those of its
// projections onto the member that are bounds themselves.
std::vector<UpperBound> WithMember(const std::vector<UpperBound>& bounds,
                                   const Eigen::MatrixXd& levels, int member) {
  const int count = levels.rows();
  std::vector<UpperBound> updated;
  for (const UpperBound& bound : bounds) {
    bool above = true;
    for (int j = 0; j < count && above; ++j) {
      above = levels(j, member) < levels(j, bound.definers[j]);
    }
    if (!above) {
      updated.push_back(bound);
      continue;
    }
    for (int j = 0; j < count; ++j) {
      if (levels(j, member) <= levels(j, HighestOfOthers(levels, bound, j, count))) continue;
      updated.push_back(bound);
      updated.back().definers[j] = member;
    }
  }
  return updated;
}

// E[max(level - y, 0)] for a random y, and its derivatives by y's mean and deviation.
struct Shortfall {
  double value = 0;
  double by_mean = 0;
  double by_deviation = 0;
};

// y is normal, apart from a small share of Student's t with two degrees of freedom. That heavy tail
// keeps the gain above zero far behind the front, and so gives the solver a slope there.
Shortfall ShortfallOf(double level, double mean, double deviation) {
  constexpr double kHeavyShare = 1e-4;
  if (level == -kInfinity) return {};
  const double z = (level - mean) / deviation;
  const double below = std::erfc(-z / std::numbers::sqrt2) / 2;
  const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  const double root = std::sqrt(z * z + 2);
  const double heavy = z > 0 ? (z + root) / 2 : 1 / (root - z);
  return {deviation * std::lerp(z * below + density, heavy, kHeavyShare),
          -std::lerp(below, heavy / root, kHeavyShare), std::lerp(density, 1 / root, kHeavyShare)};
}

}  // namespace

OpenRegion::OpenRegion(std::span<const Values> members, const Values& floors,
                       const Values& reference, int max_boxes)
    : levels_(reference.size(), kFirstMemberLevel + members.size()) {
  const int count = reference.size();
  levels_.col(kLowestLevel) = Eigen::VectorXd::Map(floors.data(), count);
  levels_.col(kReferenceLevel) = Eigen::VectorXd::Map(reference.data(), count);
  std::vector<UpperBound> bounds(1);
  bounds.front().definers.fill(kReferenceLevel);
  int used = kFirstMemberLevel;
  for (; used < levels_.cols() && bounds.size() < max_boxes; ++used) {
    levels_.col(used) =
        Eigen::ArrayXd::Map(members[used - kFirstMemberLevel].data(), count) + kTieBreak * used;
    bounds = WithMember(bounds, levels_, used);
  }
  levels_.conservativeResize(count, used);

  lower_.resize(count, bounds.size());
  upper_.resize(count, bounds.size());
  for (int box = 0; box < bounds.size(); ++box) {
    for (int j = 0; j < count; ++j) {
      lower_(j, box) = HighestOfOthers(levels_, bounds[box], j, j);
      upper_(j, box) = bounds[box].definers[j];
    }
  }
}

int OpenRegion::member_count() const { return levels_.cols() - kFirstMemberLevel; }

// The expected volume that y covers of one box is the product, over the objectives, of the
// shortfall at the box's upper level less that at its lower one.
OpenRegion::LogGain OpenRegion::ExpectedGain(const Eigen::VectorXd& means,
                                             const Eigen::VectorXd& deviations) const {
  const int count = levels_.rows();
  std::vector<Shortfall> shortfalls(levels_.size());
  for (int level = kLowestLevel; level < levels_.cols(); ++level) {
    for (int j = 0; j < count; ++j) {
      shortfalls[level * count + j] = ShortfallOf(levels_(j, level), means[j], deviations[j]);
    }
  }

  LogGain gain{.by_means = Eigen::VectorXd::Zero(count),
               .by_deviations = Eigen::VectorXd::Zero(count)};
  double total = std::numeric_limits<double>::min();
  std::array<double, kMaxObjectives> sides;
  for (int box = 0; box < lower_.cols(); ++box) {
    const auto upper = [&](int j) -> auto& { return shortfalls[upper_(j, box) * count + j]; };
    const auto lower = [&](int j) -> auto& { return shortfalls[lower_(j, box) * count + j]; };
    double volume = 1;
    for (int j = 0; j < count; ++j) {
      sides[j] = std::max(upper(j).value - lower(j).value, 0.0);
      volume *= sides[j];
    }
    if (!(volume > 0)) continue;
    total += volume;
    for (int j = 0; j < count; ++j) {
      const double section = volume / sides[j];
      gain.by_means[j] += section * (upper(j).by_mean - lower(j).by_mean);
      gain.by_deviations[j] += section * (upper(j).by_deviation - lower(j).by_deviation);
    }
  }
  gain.value = std::log(total);
  gain.by_means /= total;
  gain.by_deviations /= total;
  return gain;
}

}  // namespace natgrad
