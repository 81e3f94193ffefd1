// The part of Session that answers a repeated request from its receipt.
#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/session/limits.h"
#include "server/session/session.h"

namespace natgrad::server {

// A receipt leaves out the points, which are large and are stored with their trials.
template <typename Response>
std::string Abridge(const Response& response) {
  return response.SerializeAsString();
}

// The points are set aside and put back, which is quicker than a copy without them.
inline std::string Abridge(v1::TellAndAskResponse& response) {
  std::vector<google::protobuf::Map<std::string, v1::Value>> points(response.trials_size());
  const auto swap_points = [&] {
    for (int i = 0; i < points.size(); ++i)
      response.mutable_trials(i)->mutable_params()->swap(points[i]);
  };
  swap_points();
  std::string answer = response.SerializeAsString();
  swap_points();
  return answer;
}

template <typename Response>
absl::StatusOr<Response> Unabridge(const std::string& answer, const History& history) {
  NATGRAD_ASSIGN_OR_RETURN(auto response, ParseStored<Response>(answer));
  if constexpr (std::is_same_v<Response, v1::TellAndAskResponse>) {
    for (v1::Trial& trial : *response.mutable_trials()) {
      NATGRAD_ASSIGN_OR_RETURN(const storage::TrialRecord record, history.ReadTrial(trial.id()));
      *trial.mutable_params() = record.trial().params();
    }
  }
  return response;
}

template <typename Response, typename Request, typename Action>
absl::StatusOr<Response> Session::Once(const Request& request, const Action& act) {
  const std::string& id = request.request_id();
  NATGRAD_RETURN_IF_ERROR(CheckLabel("request_id", id));
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<storage::Receipt> first, journal_.FindReceipt(id));
  if (first) {
    if (first->fingerprint() != ReceiptIndex::Fingerprint(request)) {
      return FieldError("request_id", absl::StrCat("\"", id, "\" was used for a different call"));
    }
    NATGRAD_ASSIGN_OR_RETURN(const History history, journal_.Settle());
    return Unabridge<Response>(first->answer(), history);
  }

  Begin();
  NATGRAD_ASSIGN_OR_RETURN(Response response, act());
  std::optional<storage::Receipt> receipt;
  if (!id.empty()) {
    receipt.emplace();
    receipt->set_request_id(id);
    receipt->set_fingerprint(ReceiptIndex::Fingerprint(request));
    receipt->set_answer(Abridge(response));
  }
  Commit({}, std::move(receipt));
  return response;
}

}  // namespace natgrad::server
