// The part of Session that queues the user's own points.
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/session/session.h"
#include "server/session/session_receipts.h"
#include "server/spec/limits.h"
#include "server/spec/results/retraction.h"

namespace natgrad::server {
namespace {

// The trials that can stand for a request's designs at one point.
struct TrialsAtPoint {
  struct Holder {
    int64_t id = 0;
    v1::TrialState state = v1::TRIAL_STATE_QUEUED;
  };

  std::vector<Holder> holders;
  size_t designs = 0;  // How many of the request's designs so far are at the point.
};
using TrialsByPoint = absl::flat_hash_map<Point, TrialsAtPoint>;

absl::StatusOr<std::vector<Point>> AdmitDesigns(const v1::EnqueueTrialsRequest& request,
                                                const SpaceCodec& codec) {
  if (request.designs().empty()) return FieldError("designs", "is required");
  NATGRAD_RETURN_IF_ERROR(CheckSize("designs", request.designs_size(), kMaxBatch, "designs"));
  const size_t variables = size_t{1} * request.designs_size() * codec.space().size();
  NATGRAD_RETURN_IF_ERROR(CheckSize("designs", variables, kMaxOpenVariables, "numbers"));
  std::vector<Point> points;
  for (const v1::Design& design : request.designs()) {
    absl::StatusOr<Point> point = codec.AdmitDesign(design.params());
    if (!point.ok()) return Within(absl::StrCat("designs[", points.size(), "]"), point.status());
    points.push_back(*std::move(point));
  }
  return points;
}

// Under noise an imported draw counts, since a fork's copies of the designs' results are such. A
// point that was stopped early is enqueued to run it to its end, unless that trial was the design's
// own and the request only fills gaps.
bool CanStandForDesign(const v1::Trial& trial, bool noisy, bool only_missing) {
  if (trial.stopped_early()) return only_missing && trial.enqueued();
  if (noisy) return trial.enqueued() || trial.imported();
  if (trial.state() == v1::TRIAL_STATE_RETRACTED) return only_missing;
  return trial.state() != v1::TRIAL_STATE_ABANDONED;
}

absl::StatusOr<TrialsByPoint> FindTrialsAt(const std::vector<Point>& points, const Search& search,
                                           const Journal& journal, bool only_missing) {
  TrialsByPoint found;
  for (const Point& point : points) found.try_emplace(point);
  NATGRAD_ASSIGN_OR_RETURN(const History history, journal.AwaitHistory());
  NATGRAD_RETURN_IF_ERROR(history.VisitTrials(0, [&](const v1::Trial& trial) -> absl::Status {
    if (!CanStandForDesign(trial, search.noisy(), only_missing)) return absl::OkStatus();
    NATGRAD_ASSIGN_OR_RETURN(const Point point, search.codec().Decode(trial.params()));
    if (const auto entry = found.find(point); entry != found.end()) {
      entry->second.holders.push_back({trial.id(), trial.state()});
    }
    return absl::OkStatus();
  }));
  return found;
}

// Gives each design the trial that stands for it, or else the next free id.
v1::EnqueueTrialsResponse AcknowledgeDesigns(const std::vector<Point>& points, TrialsByPoint found,
                                             bool noisy, int64_t next_id) {
  v1::EnqueueTrialsResponse response;
  for (const Point& point : points) {
    TrialsAtPoint& at_point = found[point];
    const size_t position = noisy ? at_point.designs++ : 0;
    v1::Acknowledgement& answer = *response.add_acknowledgements();
    answer.set_repeated(position < at_point.holders.size());
    if (!answer.repeated()) at_point.holders.push_back({.id = next_id++});
    answer.set_trial_id(at_point.holders[position].id);
    answer.set_state(at_point.holders[position].state);
  }
  return response;
}

absl::Status RequireRoomFor(const std::vector<v1::Trial>& added, const Ledger& ledger,
                            const Space& space) {
  const auto refuse = [](int64_t needed, int64_t limit, const char* unit) {
    return FieldError(
        "designs",
        absl::StrCat("would leave the session with ", needed, " ", unit, "; the limit is ", limit),
        absl::StatusCode::kResourceExhausted);
  };
  const int64_t open = ledger.open() + std::ssize(added);
  if (open > kMaxOpenTrials) return refuse(open, kMaxOpenTrials, "open trials");
  if (const int64_t numbers = open * space.size(); numbers > kMaxOpenVariables) {
    return refuse(numbers, kMaxOpenVariables, "numbers in open trials");
  }
  int64_t bytes = ledger.open_point_bytes();
  for (const v1::Trial& trial : added) bytes += PointBytes(trial);
  if (bytes > kMaxOpenPointBytes) return refuse(bytes, kMaxOpenPointBytes, "bytes in open trials");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::EnqueueTrialsResponse> Session::Enqueue(
    const v1::EnqueueTrialsRequest& request) {
  using Response = v1::EnqueueTrialsResponse;
  return AnswerIdempotently<Response>(request, [&]() -> absl::StatusOr<Response> {
    NATGRAD_ASSIGN_OR_RETURN(const std::vector<Point> points,
                             AdmitDesigns(request, search_->codec()));
    TrialsByPoint found;
    if (!search_->noisy() || request.only_missing()) {
      NATGRAD_ASSIGN_OR_RETURN(found,
                               FindTrialsAt(points, *search_, journal_, request.only_missing()));
    }
    Response response =
        AcknowledgeDesigns(points, std::move(found), search_->noisy(), ledger_.next_id());
    NATGRAD_RETURN_IF_ERROR(QueueDesigns(points, response));
    *response.mutable_progress() = UpdateProgress();
    return response;
  });
}

absl::Status Session::QueueDesigns(const std::vector<Point>& points,
                                   const v1::EnqueueTrialsResponse& response) {
  std::vector<const Point*> new_points;
  std::vector<v1::Trial> trials;
  for (int i = 0; i < response.acknowledgements_size(); ++i) {
    if (response.acknowledgements(i).repeated()) continue;
    new_points.push_back(&points[i]);
    trials.push_back(TrialAt(points[i]));
  }
  if (trials.empty()) return absl::OkStatus();
  NATGRAD_RETURN_IF_ERROR(RequireRoomFor(trials, ledger_, search_->codec().space()));
  for (size_t i = 0; i < trials.size(); ++i) {
    search_->Reserve(ledger_.next_id(), *new_points[i]);
    ledger_.Enqueue(std::move(trials[i]));
  }
  status_.set_outside_evaluations(status_.outside_evaluations() + std::ssize(trials));
  search_->SetBudget(status_);
  return absl::OkStatus();
}

void Session::WithdrawDesign(int64_t id, const std::string& reason) {
  storage::TrialRecord record = *ledger_.FindOpen(id);
  MarkRetracted(reason, *record.mutable_trial());
  record.mutable_trial()->clear_derived();
  search_->Withdraw(id);
  ledger_.Finish(std::move(record), v1::TRIAL_STATE_QUEUED, now_);
  RefundDesign();
}

void Session::RefundDesign() {
  status_.set_outside_evaluations(status_.outside_evaluations() - 1);
  search_->SetBudget(status_);
}

}  // namespace natgrad::server
