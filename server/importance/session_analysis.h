// An analysis of importance that allows for the trials that were stopped early.
//
// Such a trial has no value, and it lacks one because that value would have been poor. A model of
// the other trials therefore misses whatever makes the metric poor, and no test on those trials can
// reveal that. So a region is declined if much of it is known only from stopped trials. What
// spoils the objective often breaks a limit too, so a leeway ends where they begin.
#pragma once

#include <optional>
#include <vector>

#include "core/importance/importance.h"

namespace natgrad::server {

struct AnalyzedTrials {
  // The trials that ran to their end or failed.
  importance::Trials ended;
  // The points of the trials that were stopped early. Empty also if the others include a fair
  // sample of the space.
  std::vector<Point> stopped = {};
};

// Immutable, and safe for concurrent use.
class SessionAnalysis {
 public:
  explicit SessionAnalysis(const AnalyzedTrials& trials);

  const importance::Findings& findings() const { return findings_; }

  // As Analysis::ContourOf, but there is no contour of a region that is declined here.
  std::optional<importance::Contour> ContourOf(int x, int y) const {
    return has_contours_ ? analysis_.ContourOf(x, y) : std::nullopt;
  }

 private:
  importance::Analysis analysis_;
  importance::Findings findings_;
  bool has_contours_ = true;
};

}  // namespace natgrad::server
