#include "core/pareto/front_summary.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <functional>
#include <utility>

namespace natgrad {
namespace {

// The margin of the reference point, as a share of the span. It lets the ends of the front count.
// The API promises this value.
constexpr double kReferenceMargin = 0.1;
// Counts of results that agree in this many leading bits share an entry of the growth.
constexpr int kGrowthBits = 7;

struct Extent {
  void Include(const Values& vector) {
    if (best.empty()) best = worst = vector;
    for (size_t i = 0; i < vector.size(); ++i) {
      best[i] = std::min(best[i], vector[i]);
      worst[i] = std::max(worst[i], vector[i]);
    }
  }

  Values best;
  Values worst;
};

double WithMargin(double best, double worst) {
  const double span = worst - best;
  double margin = kReferenceMargin * (span > 0 ? span : std::abs(worst));
  if (std::isinf(span)) margin = kReferenceMargin * worst - kReferenceMargin * best;
  if (span == 0 && worst == 0) margin = 1;
  // The margin may be too small to change the sum, or so large that the sum overflows.
  return std::clamp(worst + margin, std::nextafter(worst, DBL_MAX), DBL_MAX);
}

bool BeatsInEvery(const Values& vector, const Values& reference) {
  return std::ranges::equal(vector, reference, std::less());
}

bool ShareGrowthEntry(uint64_t earlier, uint64_t later) {
  const int dropped_bits = std::max<int>(std::bit_width(earlier), kGrowthBits) - kGrowthBits;
  return earlier >> dropped_bits == later >> dropped_bits;
}

// The hypervolume after n results is that of the present and former members that had come by then.
std::vector<FrontSummary::Growth> GrowthOf(const FrontCopy& front, const Values& reference,
                                           double hypervolume) {
  std::vector<std::pair<int64_t, const Values*>> arrivals;
  arrivals.reserve(front.members.size() + front.former_members.size());
  for (const FrontMember& each : front.members) arrivals.emplace_back(each.arrival, &each.values);
  for (const FormerMember& each : front.former_members) {
    arrivals.emplace_back(each.arrival, &each.values);
  }
  std::ranges::stable_sort(arrivals, {}, [](const auto& arrival) { return arrival.first; });

  std::vector<Values> vectors;
  vectors.reserve(arrivals.size());
  std::vector<size_t> counts;
  for (size_t i = 0; i < arrivals.size(); ++i) {
    vectors.push_back(*arrivals[i].second);
    if (i + 1 == arrivals.size() || !ShareGrowthEntry(arrivals[i].first, arrivals[i + 1].first)) {
      counts.push_back(i + 1);
    }
  }
  const std::vector<double> volumes = HypervolumeGrowth(vectors, reference, counts, hypervolume);

  std::vector<FrontSummary::Growth> growth;
  for (size_t k = 0; k < counts.size(); ++k) {
    if (!growth.empty() && volumes[k] == growth.back().hypervolume) continue;
    growth.push_back({arrivals[counts[k] - 1].first, volumes[k]});
  }
  if (growth.back().results < front.results) growth.push_back({front.results, hypervolume});
  return growth;
}

}  // namespace

Values ReferencePoint(std::span<const Values> vectors, const Values& thresholds) {
  const auto within = [&](const Values& vector) { return !IsBeyondThresholds(vector, thresholds); };
  const bool any_within = std::ranges::any_of(vectors, within);
  Extent extent;
  for (const Values& vector : vectors) {
    if (!any_within || within(vector)) extent.Include(vector);
  }
  Values reference = thresholds;
  for (size_t i = 0; i < reference.size(); ++i) {
    if (std::isinf(reference[i])) reference[i] = WithMargin(extent.best[i], extent.worst[i]);
  }
  return reference;
}

FrontSummary Summarize(const FrontCopy& front) {
  if (front.members.empty()) return {};
  std::vector<Values> vectors;
  vectors.reserve(front.members.size());
  Extent extent;
  for (const FrontMember& member : front.members) {
    vectors.push_back(member.values);
    extent.Include(member.values);
  }
  FrontSummary summary;
  summary.best = std::move(extent.best);
  summary.worst = std::move(extent.worst);
  summary.reference = ReferencePoint(vectors, front.thresholds);
  const HypervolumeEstimate hypervolume = BoundedHypervolume(vectors, summary.reference);
  // Zero is right only if no member spans a volume. Otherwise the product has underflowed.
  const bool spans_volume = std::ranges::any_of(
      vectors, [&](const Values& vector) { return BeatsInEvery(vector, summary.reference); });
  if (spans_volume && !std::isnormal(hypervolume.volume)) return summary;
  summary.hypervolume = hypervolume;
  summary.growth = GrowthOf(front, summary.reference, hypervolume.volume);
  return summary;
}

}  // namespace natgrad
