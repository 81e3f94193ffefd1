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
// A leeway is tested at so many even steps, and so loses at most 0.4% of its length to them.
constexpr int kProbesOfLeeway = 257;

// The part of the space that lies nearer to a stopped trial than to any other. A stopped point that
// has since been run to its end is nearest to nothing.
class StoppedPart {
 public:
  StoppedPart(const AnalyzedTrials& trials, const importance::Region& whole)
      : coordinates_(whole.space(), whole.points()),
        ended_(coordinates_.SitesOf(trials.ended.points)),
        stopped_(coordinates_.SitesOf(trials.stopped)) {}

  bool Contains(const Point& point) const {
    const Eigen::RowVectorXd site = coordinates_.SitesOf({&point, 1}).row(0);
    const importance::SiteMetric& metric = coordinates_.metric();
    return metric.SquaredDistances(stopped_, site).minCoeff() <
           metric.SquaredDistances(ended_, site).minCoeff();
  }

  double ShareOf(const importance::Region& region) const {
    const std::span<const Point> points = region.points();
    const std::span<const Point> probes = points.first(std::min(points.size(), kProbesOfRegion));
    const double count = std::ranges::count_if(probes, [&](const Point& p) { return Contains(p); });
    return count / probes.size();
  }

 private:
  importance::SiteCoordinates coordinates_;
  importance::Sites ended_;
  importance::Sites stopped_;
};

// Moves the end of a leeway back to where it enters the stopped part, or leaves `trusted`.
void ShortenLeeway(const StoppedPart& stopped, const importance::Region& trusted, Point trial,
                   int position, importance::LeewayEnd& end) {
  const importance::VariableRange& range = trusted.ranges()[position];
  double last = trial[position];
  if (end.value == last) return;
  for (const double value : importance::EvenValues(trusted.space().variable(position), last,
                                                   end.value, kProbesOfLeeway)) {
    trial[position] = value;
    const bool is_outside = trusted.width() < 1 && (value < range.lower() || value > range.upper());
    if (is_outside || stopped.Contains(trial)) {
      end = {last, importance::LeewayEnd::Cause::kUnknown};
      return;
    }
    last = value;
  }
}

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
  const StoppedPart stopped(trials, *whole);
  const Point& trial = trials.ended.points.front();
  const importance::Region near = whole->Around(trial, importance::kBoxReach);
  const bool declines_whole = DeclineIfMuchIsStopped(stopped.ShareOf(*whole), findings_.whole);
  const bool declines_near = DeclineIfMuchIsStopped(stopped.ShareOf(near), findings_.near);
  // A contour spans the whole space if that has a model, even one whose effects are not given.
  has_contours_ = !declines_whole && !(declines_near && findings_.whole.refusal);

  // Leeways that only rules set are computed, and owe nothing to the results.
  if (trials.ended.limits.empty()) return;
  for (importance::Leeway& leeway : findings_.leeways) {
    for (importance::LeewayEnd* end : {&leeway.lower, &leeway.upper}) {
      ShortenLeeway(stopped, declines_whole ? near : *whole, trial, leeway.position, *end);
    }
  }
}

}  // namespace natgrad::server
