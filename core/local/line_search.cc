#include "core/local/line_search.h"

#include <algorithm>

namespace natgrad {
namespace {

// These constants are heuristics with no recorded tuning. They trade the evaluations of a line
// search against its accuracy.
constexpr int kMaxLineEvaluations = 8;
// The search ends when it expects to add less than this share to its gain.
constexpr double kLeastFurtherGain = 0.04;
// A knot beyond this multiple of the best step says less about it than the slope at the start does.
constexpr double kFarKnotRatio = 4;
// While no step has gained, the next lies between these shares of the shortest step so far.
constexpr double kLeastBacktrack = 0.02;
constexpr double kGreatestBacktrack = 0.4;
// After a gain, the next step lies beyond the first share of the way from the previous knot to the
// best one, and within the second share of the way from the best knot to the following one.
constexpr double kLeastAdvance = 0.1;
constexpr double kGreatestAdvance = 0.7;
// Without a following knot, the step grows by at most these factors: the first if the parabola has
// a minimum, and else the second.
constexpr double kGrowthToVertex = 20;
constexpr double kGrowthWithoutVertex = 4;

}  // namespace

LineSearch::LineSearch(double value, double slope, double longest)
    : knots_{{0, value}}, slope_(slope), longest_(longest), next_(std::min(1.0, longest)) {}

void LineSearch::Record(double value) {
  knots_.insert(std::ranges::upper_bound(knots_, *next_, {}, &Knot::at), {*next_, value});
  next_ = knots_.size() > kMaxLineEvaluations ? std::nullopt : Plan();
  if (next_ && std::ranges::binary_search(knots_, *next_, {}, &Knot::at)) next_.reset();
}

int LineSearch::BestIndex() const {
  return std::ranges::min_element(knots_, {}, &Knot::value) - knots_.begin();
}

// The parabola that models the function around the knot `best`, which is not the start.
Parabola LineSearch::ParabolaAround(int best) const {
  if (best == 1 && (knots_.size() == 2 || knots_[2].at > kFarKnotRatio * knots_[1].at)) {
    return Parabola::Tangent(knots_[0], slope_, knots_[1]);
  }
  const int middle = std::min<int>(best, knots_.size() - 2);
  return Parabola::Through(knots_[middle - 1], knots_[middle], knots_[middle + 1]);
}

std::optional<double> LineSearch::Plan() const {
  const int best = BestIndex();
  if (best == 0) {
    const Knot& shortest = knots_[1];
    const double vertex = Parabola::Tangent(knots_[0], slope_, shortest).vertex;
    return std::clamp(vertex, kLeastBacktrack * shortest.at, kGreatestBacktrack * shortest.at);
  }
  const bool bracketed = best + 1 < knots_.size();
  if (bracketed && knots_[best + 1].value == kInfinity) return std::nullopt;

  const auto [step, value] = knots_[best];
  const Parabola parabola = ParabolaAround(best);
  if (parabola.DepthFrom(step) <= kLeastFurtherGain * (knots_[0].value - value))
    return std::nullopt;
  const double farthest =
      bracketed ? std::lerp(step, knots_[best + 1].at, kGreatestAdvance)
                : std::min(step * (parabola.curvature > 0 ? kGrowthToVertex : kGrowthWithoutVertex),
                           longest_);
  return std::clamp(parabola.vertex, std::lerp(knots_[best - 1].at, step, kLeastAdvance), farthest);
}

}  // namespace natgrad
