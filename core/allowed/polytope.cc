// With A the planes' factors, c their offsets and m their multipliers, the point is
// x(m) = clamp(-A'm) and the dual function's gradient is the residual A x(m) + c.
#include "core/allowed/polytope.h"

#include <algorithm>
#include <cmath>

#include "core/model/quadratic_program.h"

namespace natgrad {
namespace {

constexpr int kMaxDualSteps = 50;
// The planes whose multipliers change in one step, which is the size that MinimizeNonNegative
// suits.
constexpr size_t kMaxWorkingPlanes = 150;
// The limit on the sum over all steps of the cube of that number.
constexpr size_t kMaxDualWork = 15'000'000;
// Added to the dual's Hessian, which is singular if planes are dependent or meet only bounds.
constexpr double kPlaneRidge = 1e-10;
// The iteration ends when the residuals are this share of the first ones.
constexpr double kSolvedShare = 1e-13;
// A proof of emptiness needs a gap of this share of the sizes of its terms.
constexpr double kProofGap = 1e-9;

class DualAscent {
 public:
  explicit DualAscent(Polytope polytope)
      : polytope_(std::move(polytope)),
        multipliers_(Eigen::VectorXd::Zero(std::ssize(polytope_.planes))),
        residuals_(multipliers_.size()),
        unclamped_(Eigen::VectorXd::Zero(polytope_.lower.size())) {
    for (Polytope::Plane& plane : polytope_.planes) {
      double length = 0;
      for (const auto& [coordinate, factor] : plane.terms)
        length = std::max(length, std::abs(factor));
      double squares = 0;
      for (const auto& [coordinate, factor] : plane.terms) squares += std::pow(factor / length, 2);
      length *= std::sqrt(squares);
      for (auto& [coordinate, factor] : plane.terms) factor /= length;
      plane.offset /= length;
    }
  }

  PolytopePoint Solve() {
    using enum PolytopePoint::Verdict;
    double tolerance = 0;
    size_t work = 0;
    for (int step = 0; step < kMaxDualSteps; ++step) {
      const double error = Measure();
      if (step == 0) tolerance = kSolvedShare * error;
      if (error <= std::max(tolerance, kSolvedShare * point_.lpNorm<Eigen::Infinity>())) {
        return {point_, kInside};
      }
      if (step > 0 && ProvesEmpty()) return {point_, kEmpty};
      const std::vector<int> working = WorkingPlanes();
      work += working.size() * working.size() * working.size();
      if (work > kMaxDualWork) return {point_, kTooLarge};
      if (!Advance(NewtonStep(working))) break;
    }
    return {point_, kUndecided};
  }

 private:
  Eigen::VectorXd Clamped(const Eigen::VectorXd& point) const {
    return point.cwiseMax(polytope_.lower).cwiseMin(polytope_.upper);
  }

  // How far the plane is from the conditions of optimality.
  double Error(int plane) const {
    const bool tight = polytope_.planes[plane].equality || multipliers_[plane] > 0;
    return tight ? std::abs(residuals_[plane]) : std::max(residuals_[plane], 0.0);
  }

  // Updates the point and the residuals, and returns the greatest error.
  double Measure() {
    point_ = Clamped(unclamped_);
    double worst = 0;
    for (int i = 0; i < residuals_.size(); ++i) {
      long double sum = polytope_.planes[i].offset;
      for (const auto& [coordinate, factor] : polytope_.planes[i].terms) {
        sum += factor * point_[coordinate];
      }
      residuals_[i] = static_cast<double>(sum);
      worst = std::max(worst, Error(i));
    }
    return worst;
  }

  // Farkas's lemma: the planes, weighted by the multipliers, are broken everywhere in the box.
  bool ProvesEmpty() const {
    const double total = multipliers_.lpNorm<1>();
    double least = 0;
    double size = 0;
    const auto add = [&](double term) {
      least += term;
      size += std::abs(term);
    };
    for (int i = 0; i < multipliers_.size(); ++i) add(multipliers_[i] * polytope_.planes[i].offset);
    for (int i = 0; i < unclamped_.size(); ++i) {
      const double bound = unclamped_[i] > 0 ? polytope_.upper[i] : polytope_.lower[i];
      if (std::isfinite(bound)) {
        add(-unclamped_[i] * bound);
      } else if (std::abs(unclamped_[i]) > kProofGap * total) {
        return false;
      }
    }
    return least > kProofGap * size;
  }

  std::vector<int> WorkingPlanes() const {
    std::vector<int> working;
    for (int i = 0; i < multipliers_.size(); ++i) {
      if (polytope_.planes[i].equality || multipliers_[i] > 0 || residuals_[i] > 0) {
        working.push_back(i);
      }
    }
    if (working.size() > kMaxWorkingPlanes) {
      std::ranges::stable_sort(working, std::greater(), [&](int plane) { return Error(plane); });
      working.resize(kMaxWorkingPlanes);
    }
    return working;
  }

  // The products of the working planes' factors, over the coordinates that are not clamped.
  Eigen::MatrixXd Gram(const std::vector<int>& working) const {
    const int count = working.size();
    Eigen::MatrixXd gram(count, count);
    Eigen::VectorXd factors = Eigen::VectorXd::Zero(point_.size());
    for (int i = 0; i < count; ++i) {
      const auto& terms = polytope_.planes[working[i]].terms;
      for (const auto& [at, factor] : terms) {
        const bool free = point_[at] == unclamped_[at] && polytope_.lower[at] < polytope_.upper[at];
        factors[at] = free ? factor : 0;
      }
      for (int j = 0; j <= i; ++j) {
        double sum = 0;
        for (const auto& [at, factor] : polytope_.planes[working[j]].terms) {
          sum += factor * factors[at];
        }
        gram(i, j) = gram(j, i) = sum;
      }
      for (const auto& [at, factor] : terms) factors[at] = 0;
    }
    gram.diagonal().array() += kPlaneRidge;
    return gram;
  }

  // The change of the multipliers that maximizes the dual's quadratic model. An equality's
  // multiplier keeps its sign within one step, which makes the model's variables all non-negative.
  Eigen::VectorXd NewtonStep(const std::vector<int>& working) const {
    const int count = working.size();
    Eigen::VectorXd signs(count);
    Eigen::VectorXd sizes(count);
    Eigen::VectorXd slopes(count);
    for (int i = 0; i < count; ++i) {
      const double multiplier = multipliers_[working[i]];
      const double lead = multiplier != 0 ? multiplier : residuals_[working[i]];
      signs[i] = polytope_.planes[working[i]].equality && lead < 0 ? -1 : 1;
      sizes[i] = std::abs(multiplier);
      slopes[i] = signs[i] * residuals_[working[i]];
    }
    const Eigen::MatrixXd hessian = signs.asDiagonal() * Gram(working) * signs.asDiagonal();
    const Eigen::VectorXd next =
        MinimizeNonNegative(hessian, slopes + hessian.lazyProduct(sizes), sizes);
    Eigen::VectorXd change = Eigen::VectorXd::Zero(multipliers_.size());
    for (int i = 0; i < count; ++i) change[working[i]] = signs[i] * (next[i] - sizes[i]);
    return change;
  }

  // Moves the multipliers by the share of `change` at which the dual is greatest. The dual's slope
  // along the way is linear between the shares at which a coordinate meets a bound.
  bool Advance(const Eigen::VectorXd& change) {
    Eigen::VectorXd shift = Eigen::VectorXd::Zero(point_.size());
    for (int i = 0; i < change.size(); ++i) {
      if (change[i] == 0) continue;
      for (const auto& [at, factor] : polytope_.planes[i].terms) shift[at] -= change[i] * factor;
    }
    const double first_slope = change.dot(residuals_);
    if (!(first_slope > 0) || !shift.allFinite()) return false;
    const auto slope = [&](double share) {
      const auto moved = (unclamped_ + share * shift).cwiseMax(polytope_.lower);
      return first_slope - shift.dot(moved.cwiseMin(polytope_.upper) - point_);
    };
    double share = 1;
    if (slope(1) < 0) {
      std::vector<double> kinks = {0, 1};
      for (int i = 0; i < shift.size(); ++i) {
        for (const double bound : {polytope_.lower[i], polytope_.upper[i]}) {
          const double kink = (bound - unclamped_[i]) / shift[i];
          if (kink > 0 && kink < 1) kinks.push_back(kink);
        }
      }
      std::ranges::sort(kinks);
      const auto after = std::partition_point(kinks.begin() + 1, kinks.end() - 1,
                                              [&](double kink) { return slope(kink) >= 0; });
      const double rising = slope(after[-1]);
      share = after[-1] + (after[0] - after[-1]) * rising / (rising - slope(after[0]));
    }
    if (!(share > 0 && share <= 1)) return false;
    multipliers_ += share * change;
    unclamped_ += share * shift;
    return true;
  }

  Polytope polytope_;  // With factors of length 1.
  Eigen::VectorXd multipliers_;
  Eigen::VectorXd residuals_;
  Eigen::VectorXd unclamped_;
  Eigen::VectorXd point_;
};

}  // namespace

PolytopePoint NearestToOrigin(Polytope polytope) { return DualAscent(std::move(polytope)).Solve(); }

}  // namespace natgrad
