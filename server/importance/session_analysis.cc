#include "server/importance/session_analysis.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_format.h"
#include "core/importance/region/region.h"
#include "core/importance/region/site_coordinates.h"

namespace natgrad::server {
namespace {

using importance::Refusal;

// On a tuning function with a cliff, stopped trials that were nearest to 0.11 of the space hid nine
// tenths of an effect. This is a judgement well below that.
constexpr double kMostStoppedShare = 0.02;
// So many points of a region give a share of that size within about 0.006.
constexpr size_t kProbesOfRegion = 512;
// The reach of the box around the trial, as in core/importance/importance.cc.
constexpr double kReachOfBox = 0.1;

// Measures how much of a region lies nearer to a stopped trial than to any other. A stopped point
// that has since been run to its end is nearest to nothing.
class StoppedShare {
 public:
  StoppedShare(const AnalyzedTrials& trials, const importance::Region& whole)
      : coordinates_(whole.space(), whole.points()),
        ended_(coordinates_.SitesOf(trials.ended.points)),
        stopped_(coordinates_.SitesOf(trials.stopped)) {}

  double Of(const importance::Region& region) const {
    const std::span<const Point> points = region.points();
    const importance::Sites probes =
        coordinates_.SitesOf(points.first(std::min(points.size(), kProbesOfRegion)));
    const importance::SiteMetric& metric = coordinates_.metric();
    double count = 0;
    for (int i = 0; i < probes.rows(); ++i) {
      const double to_stopped = metric.SquaredDistances(stopped_, probes.row(i)).minCoeff();
      if (to_stopped < metric.SquaredDistances(ended_, probes.row(i)).minCoeff()) ++count;
    }
    return count / probes.rows();
  }

 private:
  importance::SiteCoordinates coordinates_;
  importance::Sites ended_;
  importance::Sites stopped_;
};

// Returns whether the share is too great, and if so replaces the effects by a refusal.
bool DeclineIfMuchIsStopped(double share, importance::RegionEffects& effects) {
  if (share <= kMostStoppedShare) return false;
  if (effects.refusal && effects.refusal->kind == Refusal::Kind::kUnsuitedSpace) return true;
  effects = {
      .refusal = Refusal{
          Refusal::Kind::kTooFewResults,
          absl::StrFormat("in %.0f%% of the region, the nearest trial was stopped early, so "
                          "the results show only the better points; a fork with the algorithm "
                          "sobol, without stop_early and with 64 more trials would help",
                          100 * share)}};
  return true;
}

}  // namespace

SessionAnalysis::SessionAnalysis(const AnalyzedTrials& trials)
    : analysis_(trials.ended), findings_(analysis_.findings()) {
  if (trials.stopped.empty()) return;
  const std::optional<importance::Region> whole = importance::Region::Whole(trials.ended.space);
  if (!whole) return;
  const StoppedShare share(trials, *whole);
  const importance::Region near = whole->Around(trials.ended.points.front(), kReachOfBox);
  const bool declines_whole = DeclineIfMuchIsStopped(share.Of(*whole), findings_.whole);
  const bool declines_near = DeclineIfMuchIsStopped(share.Of(near), findings_.near);
  // A contour spans the whole space if that has a model, even one whose effects are not given.
  has_contours_ = !declines_whole && !(declines_near && findings_.whole.refusal);
}

}  // namespace natgrad::server
