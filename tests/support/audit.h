#pragma once

#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "server/service/service.h"

namespace natgrad::server {

// The values that a session has acknowledged, by trial.
using Told = std::map<int64_t, double>;

// The first way in which a stored session differs from what its clients were told, or from its own
// counts. Empty: none.
inline std::string Audit(Service& service, const std::string& id, const Told& told) {
  v1::GetSessionRequest get;
  get.set_session_id(id);
  const absl::StatusOr<v1::Session> session = service.GetSession(get);
  if (absl::IsNotFound(session.status())) return told.empty() ? "" : "the session is lost";
  if (!session.ok()) return session.status().ToString();

  Told stored;
  std::map<v1::TrialState, int64_t> counts;
  int64_t last_id = 0;
  v1::ListTrialsRequest list;
  list.set_session_id(id);
  do {
    const absl::StatusOr<v1::ListTrialsResponse> page = service.ListTrials(list);
    if (!page.ok()) return page.status().ToString();
    for (const v1::Trial& trial : page->trials()) {
      if (trial.id() != ++last_id) return absl::StrCat("trial ", last_id, " is lost");
      ++counts[trial.state()];
      if (trial.has_value()) stored[trial.id()] = trial.value();
    }
    list.set_page_token(page->next_page_token());
  } while (!list.page_token().empty());

  for (const auto& [trial, value] : told) {
    if (!stored.contains(trial)) return absl::StrCat("the result of trial ", trial, " is lost");
    if (stored[trial] != value) return absl::StrCat("trial ", trial, " has another result");
  }
  const v1::Progress& progress = session->progress();
  const bool counted = progress.running() == counts[v1::TRIAL_STATE_RUNNING] &&
                       progress.queued() == counts[v1::TRIAL_STATE_QUEUED] &&
                       progress.completed() == counts[v1::TRIAL_STATE_COMPLETED] &&
                       progress.failed() == counts[v1::TRIAL_STATE_FAILED] &&
                       progress.abandoned() == counts[v1::TRIAL_STATE_ABANDONED];
  return counted ? "" : "the trials differ from their counts: " + progress.ShortDebugString();
}

}  // namespace natgrad::server
