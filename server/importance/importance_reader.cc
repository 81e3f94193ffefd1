#include "server/importance/importance_reader.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "base/suggestion.h"
#include "server/importance/analysis_cache.h"
#include "server/importance/analyzed_trials.h"
#include "server/importance/importance_view.h"
#include "server/query/session_view.h"
#include "server/records/history.h"
#include "server/records/stored_records.h"

namespace natgrad::server {
namespace {

// All pairs of six variables.
constexpr int kMaxContours = 15;

absl::Status CheckNameLength(const std::string& field, const std::string& name) {
  // A variable's name is its parameter's, with up to two indices.
  constexpr size_t kMostBytes = kMaxNameBytes + 16;
  if (name.size() <= kMostBytes) return absl::OkStatus();
  return FieldError(field, absl::StrCat("has ", name.size(), " bytes; no name is so long"));
}

absl::StatusOr<int> FindContourVariable(const Space& space, const std::string& field,
                                        const std::string& name) {
  if (name.empty()) return FieldError(field, "is required");
  NATGRAD_RETURN_IF_ERROR(CheckNameLength(field, name));
  std::vector<std::string> names;
  for (const int position : importance::ContourVariables(space)) {
    names.push_back(space.VariableName(position));
    if (names.back() == name) return position;
  }
  for (int position = 0; position < space.size(); ++position) {
    if (space.VariableName(position) != name) continue;
    return FieldError(field, absl::StrCat("\"", name,
                                          "\" cannot change on its own: it is fixed, "
                                          "or tied by a mixture, a manifold or an equality"));
  }
  return FieldError(field, absl::StrCat("\"", name, "\" is no variable of the space",
                                        names.empty() ? "" : "; " + Suggest(name, names)));
}

// Returns the positions of each pair's variables. A space that gets no model gets no contours.
absl::StatusOr<std::vector<std::pair<int, int>>> FindContourPairs(
    const Space& space, const v1::GetImportanceRequest& request) {
  if (request.contours_size() > kMaxContours) {
    return FieldError("contours", absl::StrCat("has ", request.contours_size(),
                                               " pairs; the limit is ", kMaxContours));
  }
  std::vector<std::pair<int, int>> pairs;
  if (importance::CheckSpace(space)) return pairs;
  for (const v1::VariablePair& pair : request.contours()) {
    const std::string field = absl::StrCat("contours[", pairs.size(), "]");
    NATGRAD_ASSIGN_OR_RETURN(const int x, FindContourVariable(space, field + ".x", pair.x()));
    NATGRAD_ASSIGN_OR_RETURN(const int y, FindContourVariable(space, field + ".y", pair.y()));
    if (x == y) return FieldError(field + ".y", "is the same variable as x");
    pairs.emplace_back(x, y);
  }
  return pairs;
}

// Returns a trial with the id 0 if none has a value.
absl::StatusOr<v1::Trial> ReadChosenTrial(const History& history, const v1::Session& session,
                                          int64_t id) {
  if (id == 0) return session.has_best_trial() ? session.best_trial() : session.nearest_trial();
  NATGRAD_ASSIGN_OR_RETURN(storage::TrialRecord record, history.ReadTrial(id));
  if (!record.trial().has_value()) {
    const char* cause = record.trial().stopped_early() ? " was stopped early" : " is not completed";
    return FieldError("trial_id", absl::StrCat("trial ", id, cause),
                      absl::StatusCode::kFailedPrecondition);
  }
  return std::move(*record.mutable_trial());
}

absl::StatusOr<AnalysisCache::Entry> AnalyzeTrials(StoreReader& store, const SessionRow& row,
                                                   const v1::Spec& spec, const SpaceCodec& codec,
                                                   const v1::Trial& trial,
                                                   const std::string& metric) {
  AnalyzedTrials trials{.ended = {.space = codec.space(), .limits = LimitedMetricsOf(spec, trial)}};
  if (trial.id() != 0 && !importance::CheckSpace(codec.space())) {
    NATGRAD_ASSIGN_OR_RETURN(trials, ReadAnalyzedTrials(store, row, spec, codec, trial, metric));
  }
  return std::make_shared<const SessionAnalysis>(trials);
}

}  // namespace

struct ImportanceReader::State {
  AnalysisCache cache;
};

ImportanceReader::ImportanceReader() : state_(std::make_unique<State>()) {}
ImportanceReader::~ImportanceReader() = default;

absl::StatusOr<v1::Importance> ImportanceReader::Read(StoreReader& store, const SessionRow& row,
                                                      const v1::GetImportanceRequest& request) {
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session session, ViewSession(store, row));
  NATGRAD_RETURN_IF_ERROR(RequireSameUid(session.uid(), request.session_uid()));
  NATGRAD_RETURN_IF_ERROR(CheckNameLength("metric", request.metric()));
  const v1::Spec& spec = session.spec();
  NATGRAD_ASSIGN_OR_RETURN(const SpaceCodec codec, SpaceCodec::Create(spec));
  NATGRAD_ASSIGN_OR_RETURN(const auto pairs, FindContourPairs(codec.space(), request));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Trial trial,
                           ReadChosenTrial(History(store, row.key), session, request.trial_id()));
  v1::Importance view;
  view.set_metric(request.metric().empty() ? spec.objectives(0).metric() : request.metric());
  view.set_trial_id(trial.id());

  const AnalysisKey key{.session = row.key,
                        .uid = session.uid(),
                        .metric = view.metric(),
                        .trial_id = trial.id(),
                        .completed = session.progress().completed(),
                        .failed = session.progress().failed(),
                        .retracted = session.progress().retracted()};
  AnalysisCache& cache = state_->cache;
  AnalysisCache::Entry analysis = cache.Find(key);
  const auto compute = [&]() -> absl::Status {
    // Another call may have made the analysis while this one waited.
    if (analysis == nullptr) analysis = cache.Find(key);
    if (analysis == nullptr) {
      NATGRAD_ASSIGN_OR_RETURN(analysis, AnalyzeTrials(store, row, spec, codec, trial, key.metric));
      cache.Keep(key, analysis);
    }
    for (const auto& [x, y] : pairs) {
      if (const std::optional<importance::Contour> contour = analysis->ContourOf(x, y)) {
        *view.add_contours() = ViewContour(codec.space(), *contour);
      }
    }
    return absl::OkStatus();
  };
  if (analysis == nullptr || !pairs.empty()) {
    NATGRAD_RETURN_IF_ERROR(cache.ComputeInTurn(key, compute));
  }
  ViewFindings(codec.space(), analysis->findings(), view);
  return view;
}

}  // namespace natgrad::server
