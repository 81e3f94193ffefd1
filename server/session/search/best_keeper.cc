#include "server/session/search/best_keeper.h"

namespace natgrad::server {

std::optional<v1::Estimate> BestKeeper::Best() const {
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

void BestKeeper::Report(storage::SessionStatus& status) const {
  if (noisy_) status.set_target_unconfirmed(!incumbent_.target_is_confirmed());
  v1::Progress& progress = *status.mutable_progress();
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
