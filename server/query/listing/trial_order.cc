#include "server/query/listing/trial_order.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/query/listing/filter_text.h"
#include "server/query/listing/order_text.h"
#include "server/query/listing/pooled_trials.h"
#include "server/query/listing/sortable_text.h"
#include "server/records/history.h"
#include "server/records/nearest_trial.h"
#include "server/spec/goal.h"

namespace natgrad::server {
namespace {

using KeyFunction = std::function<SortKey(const v1::Trial&)>;

// The groups of the order "best".
constexpr int kAtBestPoint = 0;
constexpr int kFeasible = 1;
constexpr int kInfeasible = 2;

absl::StatusOr<KeyFunction> KeyByField(const std::string& name, const v1::Spec& spec,
                                       const History& history) {
  const absl::StatusOr<TrialField> field = FindTrialField(name, spec);
  if (!field.ok()) return FieldError("order_by", std::string(field.status().message()));
  NATGRAD_RETURN_IF_ERROR(CheckMetricIsKnown("order_by", name, history));
  return KeyFunction([read = field->read](const v1::Trial& trial) -> SortKey {
    std::optional<FieldValue> value = read(trial);
    if (!value) return {.group = SortKey::kLacksField, .id = trial.id()};
    return {.value = *std::move(value), .id = trial.id()};
  });
}

absl::StatusOr<KeyFunction> KeyByMerit(const v1::Spec& spec, const History& history,
                                       const SessionRow& session) {
  NATGRAD_ASSIGN_OR_RETURN(auto status, ParseStored<storage::SessionStatus>(session.status.body));
  NATGRAD_RETURN_IF_ERROR(AddMissingLimitRecord(spec, history, status));
  // Under noise the best point is chosen by its mean, and a lucky draw elsewhere must not lead it.
  std::vector<int64_t> best_ids;
  if (const int64_t id = status.progress().best_trial_id(); id != 0) best_ids.push_back(id);
  NATGRAD_ASSIGN_OR_RETURN(const TrialTest is_at_best_point,
                           TestForPooledTrials(spec, history, best_ids));
  return KeyFunction([is_at_best_point, goal = Goal(spec),
                      scales = status.limit_record()](const v1::Trial& trial) -> SortKey {
    if (!trial.has_value()) return {.group = SortKey::kLacksField, .id = trial.id()};
    if (!trial.feasible()) {
      return {kInfeasible, DistanceFromLimits(ReadLimits(goal, trial), scales), trial.id()};
    }
    if (is_at_best_point(trial)) return {.group = kAtBestPoint, .id = trial.id()};
    if (goal.has_several_objectives()) {
      return {kFeasible, SortableText(goal.OutcomeOf(trial).Values()), trial.id()};
    }
    return {kFeasible, goal.Orient(trial.value()), trial.id()};
  });
}

}  // namespace

absl::StatusOr<TrialOrder> TrialOrder::Parse(const std::string& text, StoreReader& store,
                                             const SessionRow& session) {
  NATGRAD_ASSIGN_OR_RETURN(const OrderText parsed, OrderText::Parse(text));
  const std::string& name = parsed.field;
  TrialOrder order;
  order.descending_ = parsed.descending;
  order.by_id_ = absl::EqualsIgnoreCase(name, "id");
  if (order.by_id_) {
    order.key_of_ = [](const v1::Trial& trial) { return SortKey{.id = trial.id()}; };
    return order;
  }
  NATGRAD_ASSIGN_OR_RETURN(const auto definition,
                           ParseStored<storage::Definition>(session.definition));
  const v1::Spec& spec = definition.spec();
  const History history(store, session.key);
  NATGRAD_ASSIGN_OR_RETURN(order.key_of_,
                           absl::EqualsIgnoreCase(name, "best")
                               ? KeyByMerit(spec, history, session)
                               : KeyByField(FieldWithoutQuotes(name), spec, history));
  return order;
}

bool TrialOrder::Precedes(const SortKey& left, const SortKey& right) const {
  const auto in_direction = [&](const auto& first, const auto& second) {
    return descending_ ? second < first : first < second;
  };
  if (by_id_) return in_direction(left.id, right.id);
  if (left.group != right.group) {
    const bool one_lacks_field = std::max(left.group, right.group) == SortKey::kLacksField;
    return one_lacks_field ? left.group < right.group : in_direction(left.group, right.group);
  }
  return left.value == right.value ? left.id < right.id : in_direction(left.value, right.value);
}

}  // namespace natgrad::server
