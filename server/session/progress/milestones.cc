#include "server/session/progress/milestones.h"

#include <algorithm>
#include <bit>

#include "server/session/search/distribution_view.h"

namespace natgrad::server {
namespace {

// These trade a plot's detail against the size of an Overview, whose comments state them. They were
// not tuned.
constexpr uint64_t kImprovementsPerDoubling = 32;
constexpr uint64_t kMomentsPerDoubling = 16;
constexpr int kOutlinedAxes = 12;
constexpr int kOutlinedDeviations = 12;
constexpr int kOutlinedMarginals = 48;

// Numbers buckets that widen as results grow: one for each result up to twice `per_doubling`, and
// from there `per_doubling` for each doubling. `per_doubling` is a power of two. A bucket keeps
// only its last milestone of each kind.
int64_t BucketOf(uint64_t results, uint64_t per_doubling) {
  const uint64_t doublings = std::bit_width(results / (2 * per_doubling));
  return (per_doubling * doublings) + (results >> doublings);
}

void OutlineGaussian(const GaussianSummary& gaussian, const Space& space, v1::Moment& moment) {
  moment.set_step_size(gaussian.step_size);
  const int axes = gaussian.axis_lengths.size();
  const int kept = std::min(axes, kOutlinedAxes);
  for (int i = 0; i < kept; ++i) {
    moment.add_axis_lengths(gaussian.axis_lengths[i * (axes - 1) / std::max(kept - 1, 1)]);
  }
  for (int i = 0; i < gaussian.standard_deviations.size() && i < kOutlinedDeviations; ++i) {
    (*moment.mutable_standard_deviations())[CoordinateName(space, gaussian.variables[i])] =
        gaussian.standard_deviations[i];
  }
}

v1::Moment Outline(const Distribution& distribution, const Space& space) {
  v1::Moment moment;
  moment.set_algorithm(distribution.algorithm);
  moment.set_updates(distribution.updates);
  moment.set_restarts(distribution.restarts);
  if (distribution.gaussian) OutlineGaussian(*distribution.gaussian, space, moment);
  for (const auto& [variable, probabilities] : distribution.marginals) {
    if (moment.probabilities_size() == kOutlinedMarginals) break;
    (*moment.mutable_probabilities())[space.VariableName(variable)] =
        probabilities.size() == 2 ? probabilities.back() : std::ranges::max(probabilities);
  }
  return moment;
}

}  // namespace

bool Milestones::MomentIsDue(int64_t results_before, int64_t results_now) {
  return BucketOf(results_before, kMomentsPerDoubling) !=
         BucketOf(results_now, kMomentsPerDoubling);
}

void Milestones::NoteImprovement(v1::Improvement improvement) {
  const int64_t place = 2 * BucketOf(improvement.results(), kImprovementsPerDoubling);
  storage::Milestone milestone;
  *milestone.mutable_improvement() = std::move(improvement);
  Add(place, milestone);
}

void Milestones::NoteMoment(int64_t results, const Search& search) {
  if (results == 0) return;
  storage::Milestone milestone;
  *milestone.mutable_moment() = Outline(search.optimizer().Describe(), search.codec().space());
  milestone.mutable_moment()->set_results(results);
  Add((2 * BucketOf(results, kMomentsPerDoubling)) + 1, milestone);
}

void Milestones::Erase(int64_t results_before, int64_t results_now) {
  storage::Milestone erased;
  erased.set_erased(true);
  for (int64_t bucket = BucketOf(results_before, kImprovementsPerDoubling); bucket > 0; --bucket) {
    Add(2 * bucket, erased);
  }
  for (int64_t bucket = BucketOf(results_before, kMomentsPerDoubling);
       bucket > BucketOf(results_now, kMomentsPerDoubling); --bucket) {
    Add((2 * bucket) + 1, erased);
  }
}

void Milestones::Add(int64_t place, const storage::Milestone& milestone) {
  if (!rows_.empty() && rows_.back().place == place) rows_.pop_back();
  rows_.push_back({place, milestone.SerializeAsString()});
}

}  // namespace natgrad::server
