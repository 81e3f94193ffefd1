#include "core/local/planning/front/known_front.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "core/model/output_warp.h"

namespace natgrad {
namespace {

// Scaled values are clamped to this, so that products of six stay finite.
constexpr double kFarthestValue = 1e6;

// front_step.h says how the constants below were chosen. GuessFloors explains the first two.
constexpr int kFloorRank = 2;
constexpr double kFloorGaps = 10;

// The chance that DrawLonelyMember gives an end. Otherwise it takes the loneliest of a few members.
constexpr double kEndChance = 0.25;
constexpr int kComparedMembers = 6;

}  // namespace

KnownFront::KnownFront(std::span<const StepResult* const> results, std::span<const Values> values,
                       const Values& thresholds) {
  std::vector<int> eligible;
  for (int i = 0; i < results.size(); ++i) {
    if (results[i]->outcome.feasible()) eligible.push_back(i);
  }
  const auto is_within = [&](int i) { return Covers(values[i], thresholds); };
  within_thresholds_ = std::ranges::any_of(eligible, is_within);
  if (within_thresholds_) std::erase_if(eligible, [&](int i) { return !is_within(i); });

  std::vector<Values> eligible_values;
  eligible_values.reserve(eligible.size());
  for (const int i : eligible) eligible_values.push_back(values[i]);
  for (const int i : NonDominated(eligible_values)) {
    members_.push_back(results[eligible[i]]);
    scaled_values_.push_back(eligible_values[i]);
  }
  MeasureSpans(scaled_values_, values);
  for (Values& member : scaled_values_) {
    for (int j = 0; j < member.size(); ++j) member[j] = Scaled(j, member[j]);
  }
  GuessFloors(eligible_values);
}

// A front of few members says little about how far the true one reaches. So the span includes a
// share of the spread of all results, which fades as the members multiply.
void KnownFront::MeasureSpans(std::span<const Values> member_values,
                              std::span<const Values> all_values) {
  Eigen::VectorXd column(all_values.size());
  for (int j = 0; j < all_values.front().size(); ++j) {
    const auto objective = [j](const Values& values) { return values[j]; };
    const auto [least, greatest] = std::ranges::minmax_element(member_values, {}, objective);
    std::ranges::transform(all_values, column.begin(), objective);
    const double unknown_reach = OutputUnits(column).spread() / std::pow(size(), 2);
    least_.push_back((*least)[j]);
    half_spans_.push_back(std::max((*greatest)[j] / 2 - (*least)[j] / 2 + unknown_reach / 2,
                                   std::numeric_limits<double>::min()));
  }
}

// An objective may have a least possible value, such as an error of zero. Smooth models predict
// values below it, and would send step after step there. Ties at the least value suggest such a
// bound. So the floor lies below the least value by kFloorGaps times its gap to the third least.
void KnownFront::GuessFloors(std::span<const Values> values) {
  floors_.assign(least_.size(), -kInfinity);
  if (values.size() <= kFloorRank) return;
  std::vector<double> column(values.size());
  for (int j = 0; j < floors_.size(); ++j) {
    for (int i = 0; i < values.size(); ++i) column[i] = Scaled(j, values[i][j]);
    std::ranges::nth_element(column, column.begin() + kFloorRank);
    floors_[j] = -kFloorGaps * column[kFloorRank];
  }
}

double KnownFront::Scaled(int objective, double value) const {
  return std::clamp((value / 2 - least_[objective] / 2) / half_spans_[objective], -kFarthestValue,
                    kFarthestValue);
}

double KnownFront::SquaredDistance(int left, int right) const {
  const int count = least_.size();
  return (Eigen::VectorXd::Map(scaled_values_[left].data(), count) -
          Eigen::VectorXd::Map(scaled_values_[right].data(), count))
      .squaredNorm();
}

int KnownFront::DrawLonelyMember(Random& random) const {
  if (random.Uniform() < kEndChance) {
    const int j = random.Below(least_.size());
    return std::ranges::min_element(scaled_values_, {},
                                    [j](const Values& each) { return each[j]; }) -
           scaled_values_.begin();
  }
  int loneliest = 0;
  double greatest_gap = -1;
  for (int left = kComparedMembers; left > 0; --left) {
    const int member = random.Below(size());
    double gap = kInfinity;
    for (int other = 0; other < size(); ++other) {
      if (other != member) gap = std::min(gap, SquaredDistance(member, other));
    }
    if (gap > greatest_gap) {
      greatest_gap = gap;
      loneliest = member;
    }
  }
  return loneliest;
}

void KnownFront::SortAround(int member) {
  std::vector<int> order(size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int other) { return SquaredDistance(member, other); });
  const std::vector<const StepResult*> members = std::exchange(members_, {});
  std::vector<Values> scaled_values = std::exchange(scaled_values_, {});
  for (const int i : order) {
    members_.push_back(members[i]);
    scaled_values_.push_back(std::move(scaled_values[i]));
  }
}

}  // namespace natgrad
