// The part of Session that answers a repeated request from its receipt.
#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/session/session.h"
#include "server/spec/limits.h"

namespace natgrad::server {

// A receipt leaves out the points, which are large and are stored with their trials.
template <typename Response>
std::string SerializeWithoutPoints(const Response& response) {
  return response.SerializeAsString();
}

// The points are set aside and put back, which is quicker than a copy without them.
inline std::string SerializeWithoutPoints(v1::TellAndAskResponse& response) {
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
absl::StatusOr<Response> ResponseFromReceipt(const storage::Receipt& receipt,
                                             const Journal& journal) {
  NATGRAD_ASSIGN_OR_RETURN(auto response, ParseStored<Response>(receipt.answer()));
  if constexpr (std::is_same_v<Response, v1::TellAndAskResponse>) {
    NATGRAD_ASSIGN_OR_RETURN(const History history, journal.AwaitHistory());
    for (v1::Trial& trial : *response.mutable_trials()) {
      NATGRAD_ASSIGN_OR_RETURN(const storage::TrialRecord record, history.ReadTrial(trial.id()));
      *trial.mutable_params() = record.trial().params();
    }
  }
  return response;
}

// Returns nothing for a request without an id.
template <typename Request, typename Response>
std::optional<storage::Receipt> ReceiptOf(const Request& request, Response& response) {
  if (request.request_id().empty()) return std::nullopt;
  storage::Receipt receipt;
  receipt.set_request_id(request.request_id());
  receipt.set_fingerprint(ReceiptIndex::Fingerprint(request));
  receipt.set_answer(SerializeWithoutPoints(response));
  return receipt;
}

template <typename Request>
absl::StatusOr<std::optional<storage::Receipt>> Session::FindReceipt(const Request& request) const {
  const std::string& id = request.request_id();
  NATGRAD_RETURN_IF_ERROR(CheckLabel("request_id", id));
  NATGRAD_ASSIGN_OR_RETURN(std::optional<storage::Receipt> first, journal_.FindReceipt(id));
  if (first && first->fingerprint() != ReceiptIndex::Fingerprint(request)) {
    return FieldError("request_id", absl::StrCat("\"", id, "\" was used for a different call"));
  }
  return first;
}

template <typename Response, typename Request, typename Action>
absl::StatusOr<Response> Session::AnswerIdempotently(const Request& request, const Action& act) {
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<storage::Receipt> first, FindReceipt(request));
  if (first) return ResponseFromReceipt<Response>(*first, journal_);
  BeginCall();
  NATGRAD_ASSIGN_OR_RETURN(Response response, act());
  Commit({}, ReceiptOf(request, response));
  return response;
}

}  // namespace natgrad::server
