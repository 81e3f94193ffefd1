#include "server/query/report_importances.h"

#include <algorithm>
#include <string>
#include <vector>

namespace natgrad::server {
namespace {

// Four variables make six pairs, and three make three. A report thus has at most 18 contours. The
// numbers were chosen to keep the file small enough for mail, and were not tuned.
size_t MostContourVariables(const v1::Spec& spec) { return spec.objectives_size() <= 2 ? 4 : 3; }

// Returns the variables that have a curve, by their effect over the whole space and then near the
// trial.
std::vector<std::string> LeadingVariables(const v1::Importance& importance, size_t most) {
  std::vector<std::string> names;
  for (const v1::RegionEffects* region : {&importance.whole(), &importance.near()}) {
    for (const v1::Effect& effect : region->effects()) {
      const bool is_new = std::ranges::find(names, effect.name()) == names.end();
      if (names.size() < most && effect.has_axis() && is_new) names.push_back(effect.name());
    }
  }
  return names;
}

void AddAllPairs(const std::vector<std::string>& names, v1::GetImportanceRequest& request) {
  for (size_t first = 0; first < names.size(); ++first) {
    for (size_t second = first + 1; second < names.size(); ++second) {
      v1::VariablePair& pair = *request.add_contours();
      pair.set_x(names[first]);
      pair.set_y(names[second]);
    }
  }
}

}  // namespace

google::protobuf::RepeatedPtrField<v1::Importance> ReportedImportances(
    const v1::Session& session, const google::protobuf::RepeatedPtrField<v1::FrontMember>& members,
    ImportanceCall call) {
  google::protobuf::RepeatedPtrField<v1::Importance> importances;
  if (session.progress().completed() == session.progress().curves().stopped_early())
    return importances;
  const auto member = std::find_if(members.begin(), members.end(), [](const v1::FrontMember& each) {
    return !each.beyond_thresholds();
  });
  const int64_t trial_id =
      member == members.end() ? session.progress().best_trial_id() : member->trial().id();
  for (const v1::Objective& objective : session.spec().objectives()) {
    v1::GetImportanceRequest request;
    request.set_session_id(session.id());
    request.set_session_uid(session.uid());
    request.set_metric(objective.metric());
    request.set_trial_id(trial_id);
    absl::StatusOr<v1::Importance> importance = call(request);
    if (!importance.ok()) continue;
    AddAllPairs(LeadingVariables(*importance, MostContourVariables(session.spec())), request);
    if (!request.contours().empty()) {
      if (auto mapped = call(request); mapped.ok()) importance = std::move(mapped);
    }
    *importances.Add() = *std::move(importance);
  }
  return importances;
}

}  // namespace natgrad::server
