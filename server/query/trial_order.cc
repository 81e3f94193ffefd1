#include "server/query/trial_order.h"

#include <re2/re2.h>

#include <cmath>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/records/history.h"
#include "server/spec/limits.h"
#include "server/spec/proto_time.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {
namespace {

using KeyFunction = decltype(TrialOrder::key);

// A name of the greatest length, with an index and the words around it.
constexpr size_t kMaxOrderBytes = 2 * kMaxNameBytes;

SortKey ValueKey(const v1::Trial& trial) {
  return trial.has_value() ? SortKey(trial.value()) : std::nullopt;
}

SortKey StateKey(const v1::Trial& trial) { return static_cast<double>(trial.state()); }

SortKey WorkerKey(const v1::Trial& trial) {
  return trial.worker().empty() ? std::nullopt : SortKey(trial.worker());
}

SortKey DurationKey(const v1::Trial& trial) {
  if (!trial.has_start_time() || !trial.has_end_time()) return std::nullopt;
  return absl::ToDoubleSeconds(FromProto(trial.end_time()) - FromProto(trial.start_time()));
}

KeyFunction MetricKey(std::string name) {
  return [name = std::move(name)](const v1::Trial& trial) -> SortKey {
    const auto found = trial.metrics().find(name);
    if (found == trial.metrics().end() || std::isnan(found->second)) return std::nullopt;
    return found->second;
  };
}

absl::StatusOr<KeyFunction> VariableKey(const std::string& name, const SessionRow& session) {
  NATGRAD_ASSIGN_OR_RETURN(const auto definition,
                           ParseStored<storage::Definition>(session.definition));
  NATGRAD_ASSIGN_OR_RETURN(const SpaceCodec codec,
                           SpaceCodec::Create(definition.spec().parameters()));
  // Exports and templates write the variable m[0,2] as m[0][2].
  std::string element = name;
  static const LazyRE2 kTwoIndices = {R"((\d)\]\[(\d+\])$)"};
  RE2::Replace(&element, *kTwoIndices, R"(\1,\2)");
  for (int position = 0; position < codec.space().size(); ++position) {
    const std::string variable = codec.space().VariableName(position);
    if (variable != name && variable != element) continue;
    return KeyFunction([codec, position](const v1::Trial& trial) {
      const absl::StatusOr<Point> point = codec.Decode(trial.params());
      return point.ok() ? SortKey((*point)[position]) : std::nullopt;
    });
  }
  return FieldError("order_by",
                    absl::StrCat("the space has no variable \"", name, "\"; its first is \"",
                                 codec.space().VariableName(0), "\""));
}

absl::StatusOr<KeyFunction> KeyNamed(const std::string& field, const SessionRow& session) {
  if (field.empty() || field == "id") return KeyFunction();
  if (field == "value") return KeyFunction(ValueKey);
  if (field == "state") return KeyFunction(StateKey);
  if (field == "worker") return KeyFunction(WorkerKey);
  if (field == "duration") return KeyFunction(DurationKey);
  const std::string name = field.substr(field.find('.') + 1);
  if (field.starts_with("metrics.")) return MetricKey(name);
  if (field.starts_with("params.")) return VariableKey(name, session);
  return FieldError("order_by", absl::StrCat("cannot order by \"", field,
                                             "\", only by id, value, state, worker, duration, "
                                             "params.VARIABLE or metrics.NAME"));
}

}  // namespace

absl::StatusOr<TrialOrder> ParseTrialOrder(const std::string& text, const SessionRow& session) {
  NATGRAD_RETURN_IF_ERROR(CheckSize("order_by", text.size(), kMaxOrderBytes, "bytes"));
  static const LazyRE2 kForm = {R"re((?is)\s*(.*?)(?:\s+(?:asc|(desc)))?\s*)re"};
  std::string field;
  std::string descending;
  if (!RE2::FullMatch(text, *kForm, &field, &descending)) {
    return FieldError("order_by", "is not UTF-8");
  }
  NATGRAD_ASSIGN_OR_RETURN(KeyFunction key, KeyNamed(field, session));
  return TrialOrder{.key = std::move(key), .descending = !descending.empty()};
}

}  // namespace natgrad::server
