#include "server/session/report_contents.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "server/json/json.h"
#include "server/session/goal.h"
#include "server/session/overview.h"
#include "server/session/trial_list.h"

namespace natgrad::server {
namespace {

constexpr PageLimit kBestReported = {.rows = 100, .bytes = size_t{256} << 10U};
constexpr PageLimit kFailuresReported = {.rows = 50, .bytes = size_t{256} << 10U};

ListQuery InState(v1::TrialState state, PageLimit limit) {
  return {
      .conditions = {{.column = Condition::Column::kState, .operand = static_cast<double>(state)}},
      .limit = limit};
}

// Infeasible trials come last, unless there are no others.
TrialOrder BestFirst(const v1::Session& session) {
  return {.key = [goal = Goal(session.spec()),
                  any_feasible = session.has_best_trial()](const v1::Trial& trial) {
    return any_feasible && !trial.feasible() ? std::nullopt : SortKey(goal.Orient(trial.value()));
  }};
}

std::string JsonList(const google::protobuf::RepeatedPtrField<v1::Trial>& trials) {
  const auto append = [](std::string* out, const v1::Trial& trial) { *out += PrintJson(trial); };
  return absl::StrCat("[", absl::StrJoin(trials, ",", append), "]");
}

}  // namespace

std::string ReportContents::Json() const {
  return absl::StrCat(R"({"time":)", PrintJson(time), R"(,"overview":)", PrintJson(overview),
                      R"(,"distribution":)", PrintJson(distribution),
                      analysis ? R"(,"analysis":)" + PrintJson(*analysis) : "", R"(,"best":)",
                      JsonList(best), R"(,"failed":)", JsonList(failed), "}");
}

absl::StatusOr<ReportContents> ReadReportContents(StoreReader& store, const SessionRow& row) {
  ReportContents contents;
  NATGRAD_ASSIGN_OR_RETURN(contents.overview, ReadOverview(store, row, 0));
  NATGRAD_ASSIGN_OR_RETURN(
      v1::ListTrialsResponse best,
      ListInOrder(store, row.key, InState(v1::TRIAL_STATE_COMPLETED, kBestReported),
                  BestFirst(contents.overview.session())));
  contents.best.Swap(best.mutable_trials());
  NATGRAD_ASSIGN_OR_RETURN(
      v1::ListTrialsResponse failed,
      ListInOrder(store, row.key, InState(v1::TRIAL_STATE_FAILED, kFailuresReported),
                  {.descending = true}));
  contents.failed.Swap(failed.mutable_trials());
  return contents;
}

}  // namespace natgrad::server
