#include "core/local/line_search.h"

#include <algorithm>

namespace natgrad {
namespace {

constexpr int kMaxLineEvaluations = 8;
// The search ends when it expects to add less than this share to its gain.
constexpr double kLeastFurtherGain = 0.04;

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

// A knot far beyond the best says less than the slope at the start.
Parabola LineSearch::ParabolaAround(int best) const {
  if (best == 1 && (knots_.size() == 2 || knots_[2].at > 4 * knots_[1].at)) {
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
    return std::clamp(vertex, 0.02 * shortest.at, 0.4 * shortest.at);
  }
  const bool bracketed = best + 1 < knots_.size();
  if (bracketed && knots_[best + 1].value == kInfinity) return std::nullopt;

  const auto [step, value] = knots_[best];
  const Parabola parabola = ParabolaAround(best);
  if (parabola.DepthFrom(step) <= kLeastFurtherGain * (knots_[0].value - value))
    return std::nullopt;
  const double farthest = bracketed ? std::lerp(step, knots_[best + 1].at, 0.7)
                                    : std::min(step * (parabola.curvature > 0 ? 20 : 4), longest_);
  return std::clamp(parabola.vertex, std::lerp(knots_[best - 1].at, step, 0.1), farthest);
}

}  // namespace natgrad
