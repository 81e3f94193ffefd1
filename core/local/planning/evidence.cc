#include "core/local/planning/evidence.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/model/residual_sketch.h"
#include "core/pareto/dominance.h"

namespace natgrad {
namespace {

// Reorders results that are sorted by rank, so that the feasible ones that no other dominates come
// first. Every second member comes first of all, so that cutting the list thins the front evenly.
void PutFrontFirst(std::vector<StepResult>& results) {
  std::vector<Values> feasible;
  for (const StepResult& result : results) {
    if (result.outcome.feasible()) feasible.push_back(result.outcome.Values());
  }
  const std::vector<int> members = NonDominated(feasible);
  absl::flat_hash_map<int64_t, int> priorities;  // By the result's serial number.
  for (int i = 0; i < members.size(); ++i) priorities[results[members[i]].serial] = i % 2;
  std::ranges::stable_sort(results, {}, [&](const StepResult& result) {
    const auto priority = priorities.find(result.serial);
    return priority == priorities.end() ? 2 : priority->second;
  });
}

}  // namespace

void Evidence::AddInFlight(Ticket ticket, Step step) { in_flight_[ticket] = std::move(step); }

void Evidence::Add(Ticket ticket, const Point& point, const Outcome& outcome) {
  auto flight = in_flight_.extract(ticket);
  StepResult result{.step = flight ? std::move(flight.mapped()) : Step{point},
                    .outcome = outcome.ValueAndConstraints(),
                    .serial = ++result_count_};
  result.outcome.gradient = outcome.gradient;
  result.outcome.pieces = outcome.pieces;
  result.outcome.residuals = SketchResiduals(outcome.residuals);
  if (!outcome.residuals.empty()) residual_count_ = outcome.residuals.size();
  if (outcome.stopped_early) {
    result.outcome.failed = true;
    ++stopped_count_;
  }
  std::erase_if(results_, [&](const StepResult& earlier) {
    return earlier.outcome.stopped_early && earlier.point() == point;
  });
  results_.push_back(std::move(result));
  if (results_.size() > kCapacity) ForgetWorseHalf();

  if (outcome.failed || outcome.stopped_early) return;
  ++success_count_;
  if (!outcome.other_values.empty()) {
    const Values values = outcome.Values();
    penalties_.resize(values.size());
    for (int j = 0; j < values.size(); ++j) penalties_[j].Observe(values[j]);
  }
  if (RanksBefore(outcome, best_)) best_ = outcome.ValueAndConstraints();
  if (!highest_ || outcome.value > highest_->value) {
    highest_ = outcome.ValueAndConstraints();
    highest_count_ = 0;
  }
  if (outcome.HasSameNumbers(*highest_)) ++highest_count_;
}

void Evidence::ForgetWorseHalf() {
  std::ranges::stable_sort(results_, RanksBefore, &StepResult::outcome);
  if (!results_.front().outcome.other_values.empty()) PutFrontFirst(results_);
  results_.resize(kCapacity / 2);
  std::ranges::sort(results_, {}, &StepResult::serial);
}

bool Evidence::varied() const {
  return highest_ && highest_count_ < result_count_ - stopped_count_;
}

bool Evidence::HasPenalty(const Outcome& outcome) const {
  for (int j = 0; j < penalties_.size(); ++j) {
    if (penalties_[j].Matches(j == 0 ? outcome.value : outcome.other_values[j - 1])) return true;
  }
  return false;
}

bool Evidence::IsUnusable(const Outcome& outcome) const {
  if (outcome.failed || HasPenalty(outcome)) return true;
  if (highest_count_ < 2 || !outcome.HasSameNumbers(*highest_)) return false;
  if (highest_count_ == success_count_) return true;
  // With several objectives, the highest value may be that of the front's other end.
  return !noisy_ && RanksBefore(best_, outcome) &&
         (!outcome.feasible() || Covers(best_.Values(), outcome.Values()));
}

std::vector<const StepResult*> Evidence::Usable() const {
  std::vector<const StepResult*> usable;
  for (const StepResult& result : results_) {
    if (!IsUnusable(result.outcome)) usable.push_back(&result);
  }
  return usable;
}

std::vector<const StepResult*> Evidence::Stopped() const {
  std::vector<const StepResult*> stopped;
  for (const StepResult& result : results_) {
    if (result.outcome.stopped_early) stopped.push_back(&result);
  }
  return stopped;
}

bool Evidence::HasResultAt(const Point& point) const {
  return std::ranges::find(results_, point, &StepResult::point) != results_.end();
}

bool Evidence::HasFullResultAt(const Point& point) const {
  return std::ranges::any_of(results_, [&](const StepResult& result) {
    return !result.outcome.stopped_early && result.point() == point;
  });
}

bool Evidence::Has(const Point& point) const {
  return HasResultAt(point) || std::ranges::any_of(in_flight_, [&](const auto& each) {
           return each.second.point == point;
         });
}

void Evidence::Transfer(Archive& archive) {
  archive(results_, in_flight_, result_count_, stopped_count_, success_count_, residual_count_,
          best_, highest_, highest_count_, penalties_);
}

}  // namespace natgrad
