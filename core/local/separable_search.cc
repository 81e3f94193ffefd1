#include "core/local/separable_search.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace natgrad {
namespace {

// These constants are heuristics with no derivation. bench/bbob_evaluations.py measures their
// effect.
//
// Variables interact if the joint point's value is off by this share of its predicted change.
constexpr double kMaxInteraction = 1e-3;
// The search ends when the second half of its stages brought no gain, but within these limits.
constexpr int kLeastStages = 80;
constexpr int kMaxStages = 400;
// A smaller gain does not count. The first stage's values are at most 1.
constexpr double kNegligibleGain = 1e-15;
// Every so many stages halve an interval, since parabolas alone would neglect the rest of the line.
constexpr int kHalvingPeriod = 5;
// Parabolas converge slowly in a bracket with one side this many times as long as the other. The
// next point then moves into the long side, by a share of the difference of the sides.
constexpr double kLopsidedRatio = 20;
constexpr double kLopsidedShift = 0.1;
// Halving aims below the best value by this share of the gap to the median value, which keeps it
// away from the best knot.
constexpr double kHalvingGainShare = 0.01;

const Knot& Lowest(const std::vector<Knot>& knots) {
  return *std::ranges::min_element(knots, {}, &Knot::value);
}

// The vertex of the parabola that dips the deepest below `goal`, around a knot that is lower than
// both neighbours.
std::optional<double> DeepestVertex(const std::vector<Knot>& knots, double goal) {
  std::optional<double> vertex;
  for (int i = 1; i + 1 < knots.size(); ++i) {
    const auto [at, value] = knots[i];
    if (value > std::min(knots[i - 1].value, knots[i + 1].value)) continue;
    const Parabola parabola = Parabola::Through(knots[i - 1], knots[i], knots[i + 1]);
    if (parabola.curvature == 0 || value - parabola.DepthFrom(at) >= goal) continue;
    goal = value - parabola.DepthFrom(at);
    const double left = at - knots[i - 1].at;
    const double right = knots[i + 1].at - at;
    const bool lopsided = std::max(left, right) > kLopsidedRatio * std::min(left, right);
    vertex = lopsided ? at + kLopsidedShift * (right - left) : parabola.vertex;
  }
  return vertex;
}

// The rule of STEP. Returns the middle of the least "difficult" interval: the one in which a
// parabola through its ends needs the least curvature to dip to `goal`.
double EasiestMiddle(const std::vector<Knot>& knots, double goal) {
  double middle = knots.front().at;
  double least = kInfinity;
  for (int i = 1; i < knots.size(); ++i) {
    const double heights = std::sqrt(knots[i - 1].value - goal) + std::sqrt(knots[i].value - goal);
    const double difficulty = heights / (knots[i].at - knots[i - 1].at);
    if (difficulty >= least) continue;
    least = difficulty;
    middle = (knots[i - 1].at + knots[i].at) / 2;
  }
  return middle;
}

double NextOnLine(const std::vector<Knot>& knots, bool halve) {
  const double lowest = Lowest(knots).value;
  if (const auto vertex = DeepestVertex(knots, lowest - kNegligibleGain); vertex && !halve) {
    return *vertex;
  }
  std::vector<double> values;
  values.reserve(knots.size());
  for (const Knot& knot : knots) values.push_back(knot.value);
  std::ranges::nth_element(values, values.begin() + values.size() / 2);
  return EasiestMiddle(
      knots, lowest - kNegligibleGain - kHalvingGainShare * (values[values.size() / 2] - lowest));
}

}  // namespace

SeparableSearch::SeparableSearch(Eigen::VectorXd base, const Eigen::VectorXd& lower,
                                 const Eigen::VectorXd& upper)
    : StagedSearch(base.size() + 2), base_(std::move(base)), joint_(base_.size()) {
  for (int i = 0; i < base_.size(); ++i) {
    const bool low = base_[i] - lower[i] < upper[i] - base_[i];
    joint_[i] = low ? upper[i] : lower[i];
    lines_.push_back({{{base_[i], 0}}, joint_[i], low ? lower[i] : upper[i]});
  }
}

// One probe on each line, then the joint point if it is new, and in the first stage the base.
Eigen::VectorXd SeparableSearch::Probe(int index) const {
  if (index == lines_.size()) return joint_;
  Eigen::VectorXd position = base_;
  if (index < lines_.size()) position[index] = lines_[index].next;
  return position;
}

int SeparableSearch::Advance(std::span<const double> values) {
  const int n = lines_.size();
  if (std::ranges::max(values) == kInfinity) return 0;
  if (stages_++ == 0) {
    base_value_ = values.back();
    for (int i = 0; i < n; ++i) joint_change_ += values[i] - base_value_;
  }
  const double interaction =
      values.size() > n ? std::abs(values[n] - base_value_ - joint_change_) : 0;
  if (interaction > kMaxInteraction * std::abs(joint_change_) + n * kNegligibleGain) return 0;

  const double change_before = stages_ == 1 ? 0 : joint_change_;
  joint_change_ = 0;
  for (int i = 0; i < n; ++i) {
    auto& [knots, next, other_end] = lines_[i];
    if (!std::ranges::binary_search(knots, next, {}, &Knot::at)) {
      knots.insert(std::ranges::upper_bound(knots, next, {}, &Knot::at),
                   {next, values[i] - base_value_});
    }
    next = stages_ == 1 ? other_end : NextOnLine(knots, stages_ % kHalvingPeriod == 0);
    joint_[i] = Lowest(knots).at;
    joint_change_ += Lowest(knots).value;
  }
  if (joint_change_ < change_before - n * kNegligibleGain) last_gain_ = stages_;
  const bool stalled = stages_ >= std::max(kLeastStages, 2 * last_gain_);
  if (stalled || stages_ >= kMaxStages) return 0;
  const bool joint_is_new =
      joint_change_ < change_before && (joint_.array() != base_.array()).count() > 1;
  return joint_is_new ? n + 1 : n;
}

void SeparableSearch::TransferPlan(Archive& archive) {
  archive(base_, base_value_, lines_, joint_, joint_change_, stages_, last_gain_);
}

}  // namespace natgrad
