#include "server/session/search/best_keeper.h"

#include "core/support/stable_hash.h"

namespace natgrad::server {

BestKeeper::BestKeeper(const Goal& goal, bool noisy)
    : goal_(&goal), noisy_(noisy), incumbent_(noisy) {
  if (goal.has_several_objectives()) front_.emplace(goal.Thresholds(), noisy);
}

void BestKeeper::Observe(int64_t trial_id, const Point& point, const Outcome& outcome) {
  front_gained_ = false;
  if (outcome.stopped_early) return;
  if (front_) front_gained_ = front_->Observe(trial_id, point, outcome);
  if (!front_ || noisy_) incumbent_.Observe(trial_id, point, outcome);
}

bool BestKeeper::HasValueAt(const Point& point) const {
  const PooledResults* pool = incumbent_.Find(StableHash(point));
  return pool != nullptr && pool->values > 0;
}

std::optional<v1::Estimate> BestKeeper::Best() const {
  if (front_) {
    const std::optional<FrontMember> first = front_->first();
    if (!first) return std::nullopt;
    return ToEstimate(*first);
  }
  const std::optional<Incumbent::Best> best = incumbent_.best();
  if (!best) return std::nullopt;
  return ToEstimate(*best);
}

std::vector<v1::Estimate> BestKeeper::Leaders(size_t count) const {
  std::vector<v1::Estimate> leaders;
  if (!noisy_) return leaders;
  for (const Incumbent::Best& each : incumbent_.Leaders(count)) leaders.push_back(ToEstimate(each));
  return leaders;
}

FrontCopy BestKeeper::CopyFront() const {
  if (front_) return front_->Copy();
  FrontCopy copy;
  if (const std::optional<Incumbent::Best> best = incumbent_.best()) {
    FrontMember& member = copy.members.emplace_back();
    member.id = best->id;
    member.values.push_back(best->value);
    if (best->standard_error) member.standard_errors.push_back(*best->standard_error);
    member.results = best->results;
    member.feasible_results = best->feasible_results;
  }
  return copy;
}

void BestKeeper::Report(storage::SessionStatus& status) const {
  if (noisy_) status.set_target_unconfirmed(!incumbent_.target_is_confirmed());
  v1::Progress& progress = *status.mutable_progress();
  if (front_) progress.set_front_size(front_->size());
  if (const std::optional<v1::Estimate> best = Best()) {
    progress.set_best_trial_id(best->trial_id());
    progress.set_best_value(best->value());
    if (noisy_) *progress.mutable_best_estimate() = *best;
  } else {
    progress.clear_best_trial_id();
    progress.clear_best_value();
    progress.clear_best_estimate();
  }
}

void BestKeeper::Transfer(Archive& archive) {
  incumbent_.Transfer(archive);
  if (front_) front_->Transfer(archive);
}

v1::Estimate BestKeeper::ToEstimate(const FrontMember& member) const {
  Incumbent::Best best{.id = member.id,
                       .value = member.values.front(),
                       .results = member.results,
                       .feasible_results = member.feasible_results};
  if (!member.standard_errors.empty()) best.standard_error = member.standard_errors.front();
  return ToEstimate(best);
}

v1::Estimate BestKeeper::ToEstimate(const Incumbent::Best& best) const {
  v1::Estimate estimate;
  estimate.set_trial_id(best.id);
  estimate.set_value(goal_->Orient(best.value));
  if (best.standard_error) estimate.set_standard_error(*best.standard_error);
  estimate.set_results(best.results);
  estimate.set_feasible_results(best.feasible_results);
  return estimate;
}

}  // namespace natgrad::server
