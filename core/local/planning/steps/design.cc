#include "core/local/planning/steps/design.h"

#include <algorithm>
#include <utility>

#include "core/space/search_coordinates.h"

namespace natgrad {
namespace {

// More samples spread the design more evenly, and push it toward the box's corners.
constexpr int kDesignSamples = 10;
// Bounds the work of a design step.
constexpr int kMaxAvoidedResults = 200;

}  // namespace

Point SpreadInBox(const Box& box, const ModelCoordinates& coordinates, const Evidence& evidence,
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

Point MiddleOfSpace(const Space& space, Random& random) {
  const SearchCoordinates coordinates(space);
  Point middle = coordinates.ToPoint(coordinates.start());
  for (const int index : space.flat_variables()) {
    const Variable& variable = space.variable(index);
    if (variable.kind() == Variable::Kind::kUnordered) middle[index] = variable.Sample(random);
    middle[index] = variable.initial().value_or(middle[index]);
  }
  return middle;
}

}  // namespace natgrad
