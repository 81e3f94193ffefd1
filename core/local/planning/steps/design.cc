#include "core/local/planning/steps/design.h"

#include <algorithm>
#include <utility>

namespace natgrad {
namespace {

// More samples spread the design more evenly, and push it toward the box's corners.
constexpr int kDesignSamples = 10;
// Bounds the work of a design step.
constexpr int kMaxAvoidedResults = 200;

}  // namespace

Point SpreadInBox(const Box& box, const StepSpace& coordinates, const Evidence& evidence,
                  Random& random) {
  std::vector<Eigen::VectorXd> avoided = {Eigen::VectorXd::Zero(coordinates.dimension())};
  const std::vector<StepResult>& results = evidence.results();
  for (int i = std::max<int>(results.size() - kMaxAvoidedResults, 0); i < results.size(); ++i) {
    avoided.push_back(coordinates.Offset(results[i].point()));
  }
  for (const auto& [ticket, step] : evidence.in_flight()) {
    avoided.push_back(coordinates.Offset(step.point));
  }

  Point farthest;
  double greatest_gap = -1;
  for (int left = kDesignSamples; left > 0; --left) {
    Point sample = box.Sample(coordinates, random);
    const Eigen::VectorXd offset = coordinates.Offset(sample);
    double gap = kInfinity;
    for (const Eigen::VectorXd& other : avoided) gap = std::min(gap, (offset - other).norm());
    if (gap > greatest_gap) {
      greatest_gap = gap;
      farthest = std::move(sample);
    }
  }
  return farthest;
}

}  // namespace natgrad
