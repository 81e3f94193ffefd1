#include "server/request/request_limits.h"

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "core/space/formulas/derived_values.h"
#include "core/space/formulas/rules.h"
#include "core/space/space.h"
#include "google/protobuf/struct.pb.h"
#include "natgrad/v1/service.pb.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// The limit of any field that is not in the table below, so that a new field has one from the
// start.
constexpr size_t kMaxItemsOfAnyField = 1'000'000;
// The limit of the lists that hold a handful of items in real use.
constexpr size_t kMaxItemsOfShortList = 1'000;

template <typename Message>
const google::protobuf::FieldDescriptor* FieldOf(const char* name) {
  return Message::descriptor()->FindFieldByName(name);
}

}  // namespace

size_t MaxItemsOf(const google::protobuf::FieldDescriptor& field) {
  static const absl::flat_hash_map<const google::protobuf::FieldDescriptor*, size_t> limits = {
      {FieldOf<v1::TellRequest>("results"), kMaxBatch},
      {FieldOf<v1::TellAndAskRequest>("results"), kMaxBatch},
      {FieldOf<v1::ReportMeasurementsRequest>("measurements"), kMaxBatch},
      {FieldOf<v1::GetCurvesRequest>("trial_ids"), kMaxCurves},
      {FieldOf<v1::RenewLeasesRequest>("leases"), kMaxBatch},
      {FieldOf<v1::ImportTrialsRequest>("trials"), kMaxBatch},
      {FieldOf<v1::ImportedTrial>("params"), kMaxParameters},
      {FieldOf<v1::EnqueueTrialsRequest>("designs"), kMaxBatch},
      {FieldOf<v1::Design>("params"), kMaxParameters},
      {FieldOf<v1::RetractTrialsRequest>("trial_ids"), kMaxBatch},
      {FieldOf<v1::Session>("labels"), kMaxItemsOfShortList},
      {FieldOf<v1::Result>("constraints"), kMaxConstraints},
      // A copy of a stored trial's metrics also has its derived values and its plain value.
      {FieldOf<v1::Result>("metrics"), kMaxMetrics + kMaxDerivedValues + 1},
      {FieldOf<v1::Result>("gradient"), kMaxParameters},
      {FieldOf<v1::Result>("residuals"), kMaxResiduals},
      {FieldOf<v1::Result>("measurements"), kMaxBatch},
      {FieldOf<v1::Spec>("parameters"), kMaxParameters},
      {FieldOf<v1::Spec>("objectives"), kMaxItemsOfShortList},
      {FieldOf<v1::Spec>("constraints"), kMaxConstraints},
      {FieldOf<v1::Spec>("rules"), kMaxRules},
      {FieldOf<v1::Spec>("derived"), kMaxDerivedValues},
      {FieldOf<v1::SessionChanges>("parameters"), kMaxParameters},
      {FieldOf<v1::SessionChanges>("bounds"), kMaxParameters},
      {FieldOf<v1::SessionChanges>("constraints"), kMaxConstraints},
      {FieldOf<v1::SessionChanges>("dropped_rules"), kMaxRules},
      {FieldOf<v1::SessionChanges>("added_rules"), kMaxRules},
      {FieldOf<v1::SessionChanges>("derived"), size_t{2} * kMaxDerivedValues},
      {FieldOf<v1::SessionChanges>("objectives"), kMaxItemsOfShortList},
      {FieldOf<v1::GetImportanceRequest>("contours"), kMaxItemsOfShortList},
      {FieldOf<v1::Function>("digests"), kMaxFunctionParts},
      {FieldOf<v1::Real>("values"), kMaxOptions},
      {FieldOf<v1::Choice>("options"), kMaxOptions},
      {FieldOf<v1::Ordinal>("options"), kMaxOptions},
      {FieldOf<v1::Array>("shape"), kMaxItemsOfShortList},
      {FieldOf<google::protobuf::FieldMask>("paths"), kMaxItemsOfShortList},
      {FieldOf<google::protobuf::Struct>("fields"), kMaxItemsOfShortList},
  };
  const auto found = limits.find(&field);
  return found == limits.end() ? kMaxItemsOfAnyField : found->second;
}

absl::Status TooManyItems(const google::protobuf::FieldDescriptor& field) {
  return absl::InvalidArgumentError(
      absl::StrCat("has too many items; the limit is ", MaxItemsOf(field)));
}

absl::Status TooManyItemsInAll() {
  return absl::ResourceExhaustedError(
      absl::StrCat("has more than ", kMaxRequestItems,
                   " messages, list items and map entries; send it in parts"));
}

absl::Status RequestTooLarge(size_t max_bytes) {
  return absl::ResourceExhaustedError(absl::StrCat("is over the limit of ", max_bytes, " bytes"));
}

}  // namespace natgrad::server
