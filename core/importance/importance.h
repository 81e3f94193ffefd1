// Which parameters matter to a metric, from the results that a search has left. It finds Sobol's
// indices over the whole space and near one trial, each variable's leeway, and contours, or says
// why the results do not support them. docs/internals/importance.md explains the method.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/importance/findings.h"
#include "core/space/space.h"

namespace natgrad::importance {

// The box around the trial reaches this share of each variable's range to either side.
inline constexpr double kBoxReach = 0.1;

// These limits bound the time of an analysis. Its coordinates are limited by kMaxKernelDimension.
inline constexpr int kMaxAnalyzedOptions = 100;      // Of one choice.
inline constexpr int kMaxAnalyzedRuleParts = 200;    // Comparisons, in all rules together.
inline constexpr int kMaxAnalyzedVariables = 1'000;  // With the fixed ones.
inline constexpr int kMaxLimitedMetrics = 24;
inline constexpr int kMaxLimitsTimesCoordinates = 512;

struct LimitedMetric {
  std::string name;
  double lower = -kInfinity;
  double upper = kInfinity;
  std::vector<double> values = {};
};

// Each list of values has an entry for each point. It is NaN where the trial failed or lacks it.
struct Trials {
  Space space;
  bool noisy = false;
  // Canonical points. The first is the trial that the box, the leeways and the contours are about.
  // Time grows as the square of their number, which should be a few thousand at most.
  std::vector<Point> points = {};
  std::vector<double> values = {};
  // If there are more than kMaxLimitedMetrics, they need no values.
  std::vector<LimitedMetric> limits = {};
};

// Returns why no results could give importances for the space, if so.
std::optional<Refusal> CheckSpace(const Space& space);

// The positions of the variables that a contour may have. The space must pass CheckSpace.
std::vector<int> ContourVariables(const Space& space);

// A deterministic function of the trials. Immutable, and safe for concurrent use.
class Analysis {
 public:
  explicit Analysis(const Trials& trials);
  ~Analysis();

  const Findings& findings() const { return findings_; }

  // `x` and `y` are two of ContourVariables. The contour spans the whole space if that has a model,
  // or else the box around the trial if that has one.
  std::optional<Contour> ContourOf(int x, int y) const;

 private:
  struct ContourModels;

  Findings findings_;
  std::unique_ptr<const ContourModels> contours_;  // Null without a model.
};

}  // namespace natgrad::importance
